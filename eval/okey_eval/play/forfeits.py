"""The turns that a stand-in played for outside bots."""

from collections import Counter
from collections.abc import Mapping, Sequence

from okey_env.words import plural

# By the agent's place among a run's specs, and the code of its failure.
Forfeits = Counter[tuple[int, str]]
# The same by name, as a result has them.
Replaced = dict[str, dict[str, int]]


def by_name(names: Sequence[str], forfeits: Forfeits) -> Replaced:
    """The commonest code comes first."""
    counts = {name: Counter[str]() for name in names}
    for (place, code), turns in sorted(forfeits.items()):
        counts[names[place]][code] += turns
    return {name: dict(codes.most_common()) for name, codes in counts.items()}


def totals(replaced: Replaced) -> dict[str, int]:
    return {name: sum(codes.values()) for name, codes in replaced.items()}


def forfeit_notes(replaced: Mapping[str, Mapping[str, int]] | None) -> list[str]:
    return [
        f"{name} failed, and forfeited {plural(sum(codes.values()), 'turn')} to a stand-in: "
        f"{', '.join(f'{turns:,} {code}' for code, turns in codes.items())}."
        for name, codes in (replaced or {}).items()
        if codes
    ]
