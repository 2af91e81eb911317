"""What a move costs and what a hand scores, worked out from views' JSON without the kernels."""

from oracle_racks import OKEY, Notation, is_seven_pairs, least_leftover, plus, points, real
from oracle_turns import DEFAULTS as TURN_DEFAULTS
from oracle_turns import Turn, layoffs

DEFAULTS = TURN_DEFAULTS | {
    "one_colour": "off",
    "counted": False,
    "red_black_doubles": False,
    "playable_penalty": 101,
    "okey_penalty": 101,
    "unopened_penalty": 202,
    "finisher_doubles": "all",
    "take_fine": "off",
    "swap_fine": 0,
    "bonus_points": None,
    "bonus_pairs": None,
    "playable_swap": False,
    "held_okey": "flat",
    "in_one_go": "first",
    "pairs_finish_doubles": True,
    "max_multiplier": None,
    "stock_out": "racks",
}
RED_AND_BLACK = {0, 3}


def _side(rules, seat):
    return {seat, (seat + 2) % 4} if rules["teams"] else {seat}


def discard_cost(view, word):
    rules, turn = DEFAULTS | view["rules"], Turn(view)
    tile, melds = turn.text.tile(word), turn.start.melds
    if tile == OKEY:
        return rules["okey_penalty"]
    playable = {fitting for meld in melds for fitting, *_ in layoffs(meld)}
    if rules["playable_swap"]:
        playable |= {
            price[0] for meld in melds for price, *_ in turn.swaps(meld) if len(price) == 1
        }
    return rules["playable_penalty"] * (tile in playable)


def charges(view, move):
    """What a move of 101, made from this view after the draw, adds to each seat's penalties."""
    rules, seat, turn = DEFAULTS | view["rules"], view["seat"], Turn(view)
    (verb, *words), before = move.split(), turn.start
    after, added = dict(turn.steps(before)).get(move), [0] * rules["players"]
    if verb == "discard":
        added[seat] += discard_cost(view, words[0])
    if verb == "swap" and (owner := view["melds"][int(words[0])]["seat"]) not in _side(rules, seat):
        added[owner] += rules["swap_fine"]
    if before.must_use and not before.opened:
        _, number = turn.text.okey_face if before.must_use == OKEY else before.must_use
        twenties = number * (20 if after.opened == "pairs" else 10)
        fines = {"off": 0, "flat": 101, "tens": 10 * number, "tens_twenties": twenties}
        added[seat - 1] += fines[rules["take_fine"]]
    if before.opening and not (after and after.opening):
        least = rules["bonus_pairs" if before.opened == "pairs" else "bonus_points"]
        added[seat] -= 101 * (least is not None and before.worth >= least)
    return added


def _multipliers_101(rules, view, with_okey):
    """The hand's and the finisher's own, from the finisher's view before its last move."""
    kind, seats_opened = view["opened"][view["seat"]], sum(map(bool, view["opened"]))
    in_one_go = {"first": kind == "runs" and seats_opened == 1, "any": True, "off": False}
    doublings = [
        with_okey,
        kind == "pairs" and rules["pairs_finish_doubles"],
        view["turn"]["opened_now"] and in_one_go[rules["in_one_go"]],
    ]
    own = doublings if rules["finisher_doubles"] == "all" else [with_okey]
    return [min(2 ** sum(each), rules["max_multiplier"] or 8) for each in (doublings, own)]


def _rack_cost(rules, opened, rack, multiplier, stock_out):
    for_okeys = 101 * rack.count(OKEY)
    if stock_out in ("okeys", "nothing"):
        return for_okeys if stock_out == "okeys" else 0
    if not opened:
        held = for_okeys if rules["held_okey"] == "everyone" else 0
        return (rules["unopened_penalty"] + held) * multiplier
    if opened == "pairs" and stock_out != "plain":
        multiplier *= 2
    if rules["held_okey"] == "flat":
        return points(rack) * multiplier + for_okeys
    return (points(rack) + for_okeys) * multiplier


def _scores_101(rules, view, last, racks, penalties):
    if last is None and all(kind == "pairs" for kind in view["opened"]):
        return [0] * len(racks)
    multiplier, own = _multipliers_101(rules, view, last == OKEY) if last else (1, 0)
    figures = [
        _rack_cost(rules, opened, rack, multiplier, "racks" if last else rules["stock_out"])
        for opened, rack in zip(view["opened"], racks, strict=True)
    ]
    for seat in _side(rules, view["seat"]) if last else ():
        figures[seat] = -101 * own if seat == view["seat"] else 0
    sides = (_side(rules, seat) for seat in range(len(racks)))
    return [sum(figures[member] + penalties[member] for member in side) for side in sides]


def _classic_multiplier(rules, view, last, kept):
    indicator = Notation.under(view["indicator"]).indicator
    twin = indicator if rules["indicator_pair"] and view["shown_by"] == view["seat"] else None
    colours = {colour for colour, _ in real(kept)}
    counting = {"off": set(), "any": colours, "red_black": RED_AND_BLACK}[rules["one_colour"]]
    one_colour = len(colours) == 1 and colours <= counting
    return 2 ** ((last == OKEY) + is_seven_pairs(kept, twin) + one_colour)


def _scores_classic(rules, view, last, racks):
    text, losses = Notation.under(view["indicator"]), []
    for side in (_side(rules, seat) for seat in range(len(racks))):
        loss = 0
        if last and view["seat"] not in side:
            loose = (least_leftover(racks[at], text.okey_face[1], rules["ace_high"]) for at in side)
            loss = sum(loose) if rules["counted"] else 2
            loss *= _classic_multiplier(rules, view, last, racks[view["seat"]])
        if view["shown_by"] not in (None, *side):
            loss += rules["show_points"]
        losses.append(loss)
    doubled = rules["red_black_doubles"] and text.indicator[0] in RED_AND_BLACK
    return [-loss * (2 if doubled else 1) for loss in losses]


def scores(view, move, racks, penalties):
    """Of the hand that this move ends. `racks` and `penalties` are every seat's after it."""
    rules, text = DEFAULTS | view["rules"], Notation.under(view["indicator"])
    racks = [plus((), text.read(rack)) for rack in racks]
    last = text.tile(move.split()[1]) if move.startswith("finish") else None
    if rules["game"] == "classic":
        return _scores_classic(rules, view, last, racks)
    return _scores_101(rules, view, last, racks, penalties)
