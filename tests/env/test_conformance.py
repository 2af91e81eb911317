"""Every stored hand, move by move."""

import pytest

from conformance import HANDS_IN, as_dealt, stored_hands
from okey_env import Game


@pytest.mark.parametrize("name", HANDS_IN)
def test_every_stored_hand_has_the_same_legal_moves_result_and_record(name):
    for line, record in enumerate(stored_hands(name), 1):
        game = Game.from_record(as_dealt(record))
        for step, (move, legal) in enumerate(
            zip(record["moves"], record.pop("legal"), strict=True)
        ):
            assert sorted(map(str, game.legal_moves())) == sorted(legal), f"{line=}, {step=}"
            game.play(move)
        assert game.over, f"{line=}"
        assert game.legal_moves() == []
        assert game.scores == record["scores"], f"{line=}"
        assert game.record() == record, f"{line=}"
        assert Game.from_record(record).record() == record, f"{line=}"
    assert line == HANDS_IN[name]
