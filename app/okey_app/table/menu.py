"""What the page may choose: the presets and the built-in agents, and whatever the command named."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from okey_agents.champion.styles import STYLES
from okey_env.errors import OkeyError
from okey_env.options import PRESETS
from okey_env.rules import Rules
from okey_env.words import either, quote

HOUSE = "house"
BUILT_IN = (
    "random",
    "easy",
    "medium",
    "hard",
    "champion@0.3",
    "champion@0.6",
    "champion",
    *(f"champion:{style}" for style in STYLES),
    "master",
)
USUAL_OPPONENT = "hard"


@dataclass(frozen=True)
class Menu:
    own_agents: Sequence[str] = ()
    own_rules: Rules | None = None

    @property
    def agents(self) -> list[str]:
        return list(dict.fromkeys([*self.own_agents, *BUILT_IN]))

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

    def agent(self, name: str) -> str:
        """A spec can name a file or a program, so the page only ever picks from this list."""
        if name not in self.agents:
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
                }
                for name, rules in self.tables.items()
            ],
            "agents": self.agents,
            "table": next(named, "classic"),
            "opponent": next(iter(self.own_agents), USUAL_OPPONENT),
        }
