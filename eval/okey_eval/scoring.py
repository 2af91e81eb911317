"""The standard measurement of an agent on one of the benchmark's tasks."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from okey_agents.spec import AgentLike, Kind, Spec, parse
from okey_env.tasks import Task, task_named
from okey_eval.evaluation import evaluate
from okey_eval.result import Evaluation, Tally, as_json
from okey_eval.statistics import Interval

ZERO, ONE = "medium", "champion-2"  # the agents with these scores
_DECIMALS = 6  # luck is summed in single precision, and `medium` should have exactly 0


@dataclass(frozen=True, kw_only=True)
class Score:
    """The fields of `okey score --json`."""

    agent: str
    task: str
    seed: int
    independent: bool
    hands: int  # against each of the two opponents
    edge: float
    edge_ci95: Interval
    edge_champion: float
    edge_champion_ci95: Interval
    score: float
    score_ci95: Interval

    def to_dict(self) -> dict[str, Any]:
        return as_json(self)


def score(
    agent: AgentLike,
    task: str,
    hands: int | None = None,
    seed: int | None = None,
    *,
    workers: int | None = None,
    _watch: Callable[[int, int], None] = lambda done, total: None,
) -> Score:
    """Play a spec or an object against `medium` and `champion-2`, on deals that nothing else uses.

    By default the task fixes the hands. `seed` is 0 by default, or random with an outside agent.
    """
    chosen, spec = task_named(task), parse(agent)
    _require_fit(spec, chosen)
    wanted = chosen.hands if hands is None else hands

    def against(opponent: str, seed: int | None) -> Evaluation:
        def watch(tally: Tally) -> None:
            done, total = tally.progress
            _watch(done if opponent == ZERO else total + done, 2 * total)

        # Only the score needs the hands that removing luck saves.
        options: dict[str, Any] = {"adjust": opponent == ZERO, "workers": workers}
        options |= {"_purpose": f"score {opponent}", "_watch": watch}
        return evaluate(spec, opponent, chosen.rules, wanted, seed, **options)

    first = against(ZERO, seed)
    second = against(ONE, first.seed)
    assert first.adjusted_edge is not None and first.adjusted_edge_ci95 is not None
    edge, low, high = (
        round(each, _DECIMALS) + 0.0 for each in (first.adjusted_edge, *first.adjusted_edge_ci95)
    )
    unit = chosen.champion_edge
    return Score(
        agent=spec.name,
        task=chosen.name,
        seed=first.seed,
        independent=first.independent,
        hands=first.hands,
        edge=edge,
        edge_ci95=(low, high),
        edge_champion=second.edge,
        edge_champion_ci95=second.edge_ci95,
        score=edge / unit,
        score_ci95=(low / unit, high / unit),
    )


def _require_fit(spec: Spec, task: Task) -> None:
    """Only a policy net says what it sees. A `py:` factory may return one."""
    if spec.kind is not Kind.COMMAND:
        with closing(spec.player(task.rules)) as player:
            if policy := getattr(player.agent, "policy", None):
                task.check(policy.encoding.options, f"the net of {spec.name}")
