"""An evaluation as text."""

from okey_eval.play.forfeits import forfeit_notes
from okey_eval.reports.leaks import leak_lines
from okey_eval.reports.wording import (
    columns,
    decimals_for,
    rules_in_words,
    shortened,
    sides_in_words,
    with_interval,
)
from okey_eval.result import HABITS, Evaluation
from okey_eval.statistics import ENOUGH_DEALS, Interval


def heading(result: Evaluation) -> str:
    a, b = sides_in_words(result.lineup, bool(result.rules.get("teams")))
    played = f"{result.hands:,} hands"
    if result.matches is not None:
        played = f"{result.matches:,} matches, {played}"
    deals = "independent" if result.independent else "duplicate"
    played += f", {deals} deals, seed {result.seed}"
    return f"{a} against {b}: {rules_in_words(result.rules)}; {played}"


def summary(result: Evaluation, deals: int) -> str:
    figures = (f"{label:<15}{text}" for label, text in _headlines(result))
    verdict = [result.verdict, *forfeit_notes(result.replaced)]
    lines = [heading(result), "", *figures, "", *verdict, "", *columns(_habits(result))]
    if result.leaks is not None:
        lines += ["", *leak_lines(result.leaks, str(result.reference), deals)]
    return "\n".join(lines)


def verdict_by_decisions(result: Evaluation, deals: int) -> str:
    """With its figure, and with the interval only if that can be trusted."""
    assert result.decision_edge is not None and result.decision_edge_ci95 is not None
    if deals < ENOUGH_DEALS:
        edge = f"{result.decision_edge:+.{decimals_for(abs(result.decision_edge))}f}"
        return f"{result.verdict} So far the edge by decisions is {edge} points a hand."
    edge = with_interval(result.decision_edge, result.decision_edge_ci95)
    return f"{result.verdict} The edge by decisions is {edge} points a hand."


def _headlines(result: Evaluation) -> list[tuple[str, str]]:
    lines = [("edge", f"{with_interval(result.edge, result.edge_ci95)} points a hand")]
    if result.adjusted_edge is not None and result.adjusted_edge_ci95 is not None:
        lines += [("adjusted edge", with_interval(result.adjusted_edge, result.adjusted_edge_ci95))]
    if result.decision_edge is not None and result.decision_edge_ci95 is not None:
        edge = with_interval(result.decision_edge, result.decision_edge_ci95)
        lines += [("by decisions", f"{edge}, with {result.reference} as the reference")]
    lines += [("hands won", _share(result.win_rate, result.win_rate_ci95))]
    if result.match_win_rate is not None and result.match_win_rate_ci95 and result.places:
        places = (f"{place}: {share:.1%}" for place, share in enumerate(result.places, start=1))
        lines += [("matches won", _share(result.match_win_rate, result.match_win_rate_ci95))]
        lines += [("places", "   ".join(places))]
    if result.matches_cut_short:
        lines += [("cut short", f"{result.matches_cut_short:,} matches never reached their end")]
    return lines


def _share(share: float, interval: Interval) -> str:
    return f"{share:.1%} (95%: {interval[0]:.1%} to {interval[1]:.1%})"


def _habits(result: Evaluation) -> list[list[str]]:
    rows = [["for each seat", *(shortened(name) for name in result.agents)]]
    for habit in HABITS:
        if habit.name in result.play[0]:
            form = ".1%" if habit.name.endswith("_rate") else ".2f"
            values = (side[habit.name] for side in result.play)
            rows.append([habit.label, *("-" if v is None else format(v, form) for v in values)])
    return [*rows, ["time for a move", *map(_duration, result.seconds_per_move)]]


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds * 1e6:.1f} us" if seconds < 1e-3 else f"{seconds * 1e3:,.1f} ms"
