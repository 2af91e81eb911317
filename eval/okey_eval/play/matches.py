"""Many matches at once."""

from okey_env.core.compiler import entry
from okey_env.core.match import MatchState, begin_match, deal_hand, settle_hand
from okey_env.core.records import Ints, Rows
from okey_env.core.state import RuleSet, Table

# Agents that never score would play for ever. Such a match is placed as it then stands.
LONGEST_MATCH = 1000


@entry
def begin_matches(
    matches: Rows[MatchState], rules: RuleSet, keys: Ints, starters: Ints, tables: Rows[Table]
) -> None:
    for index in range(len(matches)):
        begin_match(matches[index], rules, keys[index])
        matches[index].starter = starters[index]
        deal_hand(matches[index], tables[index])


@entry
def deal_next_hands(matches: Rows[MatchState], which: Ints, tables: Rows[Table]) -> None:
    """Settle these finished hands, and deal again wherever the match goes on."""
    for row in range(len(which)):
        match, table = matches[which[row]], tables[which[row]]
        settle_hand(match, table)
        if not match.over and match.deals < max(LONGEST_MATCH, 2 * match.rules.hands):
            deal_hand(match, table)
