"""What the page may choose: the presets and the built-in agents, and whatever the command named."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from okey_env.errors import OkeyError
from okey_env.options import PRESETS
from okey_env.rules import Rules
from okey_env.words import either, quote

HOUSE = "house"
_WEAKEST = ("random", "champion@-1", "easy")
_STRONGEST = ("champion:bold", "champion:hasty", "champion", "master")
# Between those the order depends on the rules. A table that is not named has that of its game.
_BETWEEN = {
    "classic": ("champion@0.3", "champion@0.6", "medium", "champion:careful", "hard"),
    "team": ("champion@0.3", "champion@0.6", "medium", "hard", "champion:careful"),
    "counted": ("medium", "hard", "champion@0.3", "champion@0.6", "champion:careful"),
    "101": ("champion@0.3", "medium", "champion@0.6", "hard", "champion:careful"),
    "team101": ("medium", "champion@0.3", "hard", "champion@0.6", "champion:careful"),
    "katlamali": ("champion@0.3", "champion@0.6", "medium", "hard", "champion:careful"),
    "masabasi": ("champion@0.3", "medium", "hard", "champion@0.6", "champion:careful"),
}
USUAL_OPPONENT = "hard"


def by_strength(table: str, game: str) -> list[str]:
    """The built-in opponents from the weakest on, as docs/results.md has them."""
    return [*_WEAKEST, *_BETWEEN.get(table, _BETWEEN[game]), *_STRONGEST]


@dataclass(frozen=True)
class Menu:
    own_agents: Sequence[str] = ()
    own_rules: Rules | None = None

    @property
    def tables(self) -> dict[str, Rules]:
        presets = {name: Rules.preset(name) for name in PRESETS}
        if self.own_rules is None or self.own_rules in presets.values():
            return presets
        return {HOUSE: self.own_rules} | presets

    def rules(self, table: str) -> Rules:
        if table not in self.tables:
            raise OkeyError(f"unknown table {quote(table)}; choose {either(self.tables)}")
        return self.tables[table]

    def agent(self, table: str, name: str) -> str:
        """A spec can name a file or a program, so the page only ever picks from this list."""
        if name not in (*self.own_agents, *by_strength(table, self.rules(table).game)):
            raise OkeyError(f"{quote(name)} is not on offer; name it in `okey play --agent`")
        return name

    def to_dict(self) -> dict[str, Any]:
        named = (name for name, rules in self.tables.items() if rules == self.own_rules)
        return {
            "tables": [
                {
                    "name": name,
                    "players": rules.players,
                    "teams": rules.teams,
                    "options": rules.to_dict(),
                    "agents": by_strength(name, rules.game),
                }
                for name, rules in self.tables.items()
            ],
            "own_agents": list(dict.fromkeys(self.own_agents)),
            "table": next(named, "classic"),
            "opponent": next(iter(self.own_agents), USUAL_OPPONENT),
        }
