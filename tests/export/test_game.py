"""The exported game does what Python's does."""

import json
import random
import subprocess
from dataclasses import asdict
from pathlib import Path

import pytest

from conformance import HANDS_IN, stored_hands
from mutations import TILES, as_logged, mutated
from okey_agents import load
from okey_env import Game, Match, OkeyError, Rules, analyse
from okey_env.notation.moves import VERBS
from packages import in_package
from random_hands import play_out, random_move
from rule_mixes import random_rules

pytestmark = [pytest.mark.needs("node"), pytest.mark.parametrize("game", ["classic", "101"])]


@pytest.fixture
def take(exported, game, tmp_path):
    """Takes steps in Node. Returns the codes of those that were refused."""

    def taken(steps):
        steps = list(steps)
        (file := tmp_path / "steps.jsonl").write_text("".join(f"{json.dumps(s)}\n" for s in steps))
        command = ["node", Path(__file__).with_name("steps.mjs"), exported(game, "js"), file]
        assert int(subprocess.check_output(command, timeout=900)) == len(steps)
        return [got["refused"] for *_, got in steps if isinstance(got, dict) and "refused" in got]

    return taken


def some_rules(rng, game):
    return Rules.from_dict(random_rules(rng, game))


def outcome(function, *arguments, code="bad_request", keeps=False):
    try:
        result = function(*arguments)
    except OkeyError as error:
        return {"refused": getattr(error, "code", code)}
    return result if keeps else None


def look(hand, seat):
    view = hand.view(seat).to_dict()
    return "look", seat, [hand.seat, hand.over, hand.scores, hand.breakdown, view, hand.record()]


def doubtful_move(hand, rng):
    """Mostly of tiles in the rack, and often a longer form of a legal one."""
    rack, verb = hand.view(hand.seat).rack, rng.choice(VERBS)
    tiles = rng.sample(rack * 2 + rng.sample(TILES, 3), rng.choice([0, 1, 1, 1, 2, 3, 4]))
    meld = [str(rng.choice([0, 1, 2, 5, 50]))]
    words = {"add": tiles + meld + rng.choice([[], [], ["low"]]), "swap": meld + tiles}
    longer = f"{rng.choice(hand.legal_moves())} {rng.choice(rack)}"
    return rng.choice([" ".join([verb, *words.get(verb, tiles)]), longer, verb.title()])


def test_every_conformance_hand_has_the_same_legal_moves_and_scores(take, game):
    records = (record for name in HANDS_IN for record in stored_hands(name))
    ours = [record for record in records if Rules.from_dict(record["rules"]).game == game]
    steps = [("conform", each, [each["scores"], each["scores"], each["end"]]) for each in ours]
    assert len(steps) > 900 and not take(steps)


def test_seeds_moves_refusals_views_and_records_under_random_rules(take, game, scale):
    def steps(rng):
        for _ in range(40 * scale):
            rules, seed = some_rules(rng, game), rng.choice([7, -rng.getrandbits(63), 2**64 - 1])
            totals = rng.choice([None, [rng.randrange(-9, 99) for _ in range(rules.players)]])
            options = {"starter": rng.choice([None, 1]), "totals": totals}
            hand, medium = Game.deal(rules, seed, **options), load("medium", rules)
            yield "deal", options | {"rules": rules.to_dict(), "seed": str(seed)}, None
            while not hand.over:
                move = medium.act(hand.view(hand.seat)) if seed == 7 else random_move(hand, rng)
                move = doubtful_move(hand, rng) if rng.random() < 0.5 else move
                yield "play", move, outcome(hand.play, move)
                if rng.random() < 0.1:
                    yield look(hand, rng.choice([hand.seat, rng.randrange(rules.players)]))
            yield from (look(hand, 0), ("play", "draw", {"refused": "hand_over"}))
            yield from (("load", hand.record(), None), look(hand, hand.seat))

    assert len(set(take(steps(random.Random(1))))) > (10 if game == "classic" else 16)


def test_a_log_is_the_same_hand_or_is_refused_with_the_same_code(take, game, scale):
    def steps(rng):
        for seed in range(30 * scale):
            rules = random_rules(rng, game, max_turns=rng.choice([12, 200]))
            record = play_out(Game.deal(rules, seed), rng).record()
            moves, drawn = (log := as_logged(record))["moves"], log["stock"]
            logs = [log, log | {"stock": drawn[:-1]}, log | {"stock": record["stock"]}]
            logs += [as_logged(record | {"moves": record["moves"][: len(moves) // 2]})]
            for at in rng.choices(range(len(moves)), k=10):
                other = f"{rng.choice(['draw', 'take'])} {rng.choice(TILES)}"
                logs += [logs[2] | {"moves": [*moves[:at], other, *moves[at + 1 :]]}]
            for each in logs:
                got = outcome(Game.from_record, each, keeps=True)
                is_refused = isinstance(got, dict)
                yield "load", each, got if is_refused else None
                yield from () if is_refused else [look(got, 0)]

    codes = {"wrong_draw", "wrong_take", "already_drawn", "unreadable_move", "bad_record"}
    assert set(take(steps(random.Random(5)))) >= codes


def test_a_damaged_record_is_refused_exactly_when_python_refuses_it(take, game, scale):
    def steps(rng):
        for seed in range(30 * scale):
            record = play_out(Game.deal(random_rules(rng, game, max_turns=12), seed), rng).record()
            record = as_logged(record) if seed % 2 else record
            for _ in range(30):
                damaged = mutated(record | {"hand": 2}, rng) | {"rules": record["rules"]}
                got = outcome(Game.from_record, damaged, code="bad_record", keeps=True)
                if "NaN" not in json.dumps(damaged):
                    is_refused = isinstance(got, dict)
                    yield "loads", damaged, not is_refused
                    yield from () if is_refused else [look(got, 0)]

    taken = list(steps(random.Random(2)))
    assert not take(taken) and 0.5 < [got for *_, got in taken].count(False) / len(taken) < 0.95


def test_a_match_has_the_same_hands_totals_and_places(take, game):
    def steps(rng):
        limit = {"limit": 18} if game == "classic" else {"limit": 300}
        for seed, changes in enumerate([limit | {"at_limit": "eliminate"}] * 3 + [{"teams": True}]):
            match = Match(rules := Rules(game, max_hands=6, **changes), seed)
            medium = load("medium", rules)
            yield "match", {"rules": rules.to_dict(), "seed": seed}, None
            while not match.over:
                hand = match.next_hand()
                while not hand.over:
                    if not hand.moves or rng.random() < 0.1:
                        yield "next", None, None
                    hand.play(move := medium.act(hand.view(hand.seat)))
                    yield "play", move, None
                yield look(hand, 0)
                yield "standing", None, [match.over, match.hands, match.totals, match.places]
            yield "next", None, {"refused": "bad_request"}

    assert len(take(steps(random.Random(3)))) == 4


def test_a_rack_has_the_same_analysis(take, game, scale):
    def steps(rng):
        for _ in range(300 * scale):
            tiles = rng.choice([TILES[:-1], [*TILES[:15], "O"], TILES[::13] + TILES[11::13] * 2])
            rack = rng.sample(tiles * 2, min(rng.choice([0, 14, 15, 15, 22, 23]), len(tiles)))
            asked = {"rack": rack, "indicator": rng.choice(TILES), "rules": some_rules(rng, game)}
            got = outcome(analyse, *asked.values(), keeps=True)
            asked["rules"] = asked["rules"].to_dict()
            yield "analyse", asked, got if isinstance(got, dict) else asdict(got)

    assert 20 * scale < len(take(steps(random.Random(4)))) < 200 * scale


def test_bad_arguments_are_named(exported, game):
    other = "101" if game == "classic" else "classic"
    ended = play_out(Game.deal({"game": game, "max_turns": 2}, 1), random.Random(1)).record()
    calls = {
        "deal({ sed: 1 })": 'bad_request: unknown key "sed"',
        "deal({ seed: 1.5 })": 'bad_request: "seed": a whole number',
        "deal({ seed: 1, starter: 4 })": 'bad_request: "starter": a whole number from 0 to 3',
        "deal({ seed: 1, totals: [1] })": 'bad_request: "totals": a list of 4',
        f"deal({{ seed: 1, rules: {{ game: '{game}', players: 9 }} }})": '"players" cannot be 9',
        f"match({{ seed: 1, rules: '{other}' }})": "wrong_game: ",
        "deal({ seed: 1 }).view(4)": 'bad_request: "seat": a whole number from 0 to 3',
        "deal({ seed: 1 }).play('draw')": 'already_drawn: cannot play "draw": there is no further',
        "deal({ seed: 1 }).play(7)": "unreadable_move: cannot read the move: text such as",
        "fromRecord({})": 'bad_record: "indicator" is missing',
        "fromRecord({ ...bots.deal({ seed: 1 }).record(), moves: ['take'] })": "drawn: move 1: ",
        "fromRecord({ ...bots.deal({ seed: 1 }).record(), stock: 'O' })": "the moves draw 0",
        "analyse({ rack: 'R1 R1 R1', indicator: 'Y5' })": "bad_request: one R1 too many",
        "analyse({ rack: 'R1 ?', indicator: 'Y5' })": '"rack": a tile such as R7',
        "analyse({ rack: 'R1', indicator: 'O' })": '"indicator": a numbered tile',
        f"fromRecord({json.dumps(ended | {'scores': [7] * 4})})": "seat 0 has 7, but the moves",
    }
    said = in_package(
        exported(game, "js"),
        f"const bots = await loadBots(); return [{', '.join(f'() => bots.{c}' for c in calls)}]"
        ".map((call) => { try { call(); } catch (e) { return `${e.code}: ${e.message}`; } });",
    )
    for message, words in zip(said, calls.values(), strict=True):
        assert words in message


def test_an_undefined_option_is_left_out(exported, game):
    rules = f"{{ preset: '{game}', game: undefined, players: undefined }}"
    dealt = f"return (await loadBots()).deal({{ seed: 1, rules: {rules} }}).record();"
    assert in_package(exported(game, "js"), dealt) == Game.deal(game, 1).record()


def test_a_hand_that_outgrows_its_log_is_refused_its_next_move(exported, game):
    rules = {"game": game, "max_turns": 9_999} | ({"free_take": True} if game == "101" else {})
    said = in_package(
        exported(game, "js"),
        f"""const game = (await loadBots()).deal({{ seed: 1, rules: {json.dumps(rules)} }});
        const discard = game.legalMoves().find((move) => move.startsWith("discard"));
        try {{ for (;;) [discard, "take"].forEach((move) => game.play(move)); }}
        catch (error) {{ return [error.message, game.record().moves.length]; }}""",
    )
    assert said[0].endswith("a hand has at most 10,000 moves") and said[1] == 10_000


def test_ten_thousand_dropped_games_leave_no_memory_behind(exported, game):
    grown = in_package(
        exported(game, "js"),
        """const bots = await loadBots();
        const used = async () => {
          for (const _ of [1, 2]) await new Promise((resolve) => (gc(), setTimeout(resolve, 20)));
          return process.memoryUsage().heapUsed + process.memoryUsage().external;
        };
        const before = await used();
        for (let seed = 0; seed < 10000; seed++) bots.deal({ seed }).legalMoves();
        return (await used()) - before;""",
        "--expose-gc",
    )
    assert grown < 1_000_000
