"""The cheapest choice of pieces that meets a turn's duties, by branch and bound."""

from typing import Annotated, NamedTuple

import numpy as np

from okey_env.core.moves import MAX_PLAN
from okey_env.core.state import PAIR, SET, SWAP_ALL, WITH_RUNS, Public
from okey_env.core.tiles import (
    ALL_FACES,
    COLOURS,
    NO_TILE,
    NUMBERS,
    OKEY,
    OKEY_BIT,
    ONES,
    Tiles,
    completers,
    face_points,
    has,
    how_many,
    in_some_meld,
    joined,
    minus,
    okeys,
    only,
    points,
    size,
    with_okeys,
    without,
)
from okey_env.jit import count, highest, inlined, kernel
from okey_env.jit.intrinsics import inside
from okey_env.jit.structs import Array, Scratch, Struct
from okey_env.okey101.pieces import MANY_WILD, NEW, NO_PIECE, Piece, Pieces
from okey_env.okey101.proofs import (
    Proofs,
    hardest,
    is_refuted,
    note_refuted,
    prepare_proofs,
    state_key,
)
from okey_env.okey101.scoring import HELD_OKEY_POINTS
from okey_env.okey101.value import Memo, clear_memo, is_worth, most_pairs

# Goals. ANY_WAY stops at the first legal turn; the others are the planned actions'.
ANY_WAY, LEAST_HELD, LEAST_HELD_BUT_OKEYS, LEAST_LAID = range(4)
IMPOSSIBLE = 1 << 30
# More than any rack's points, so that an okey is laid only if the turn's duties need it.
_PRECIOUS_OKEY = 512
_LAID_OKEY = 4
# After so many visits, a branch is entered only once it is proved to hold a better plan.
_SHORT_SEARCH = 96


class Planner(Struct):
    """All the working memory of 101. Its memo serves every rack that one entry solves."""

    memo: Memo
    proofs: Proofs
    found: Pieces
    visits: int
    goal: int
    twin: int  # the tile that is a pair by itself
    swaps_back: bool  # a taken okey is laid in the first piece, only to be swapped for again
    has_melds: bool  # the opening has begun, so lay-offs can add to it
    need: int  # the points or pairs that the opening lacks
    whole_rack: int  # the tiles in the opening that would leave only the last
    bonus: int  # for okeys won by swaps
    best_cost: int
    best_count: int
    chosen: Annotated[Array, np.int16, MAX_PLAN]
    best: Annotated[Array, np.int16, MAX_PLAN]


_planner_in = inside(Planner)


@kernel
def new_planner(scratch: Scratch) -> Planner:
    """It takes all of the scratch memory, so pass it on: a second one would overwrite it."""
    planner = _planner_in(scratch)
    clear_memo(planner.memo)
    return planner


class Node(NamedTuple):
    once: int  # the tiles not yet laid or left
    twice: int
    left: int  # how many are left in the rack
    cost: int
    worth: int
    core_size: int
    early_okeys: int
    allowance: int
    ends: int
    depth: int


@inlined
def _lay(planner: Planner, node: Node, index: int) -> Node:
    piece = planner.found.pieces[index]
    planner.chosen[node.depth] = index
    rest = without(Tiles(node.once, node.twice), with_okeys(piece.faces, piece.okeys))
    rest = minus(rest, piece.faces if piece.doubled else 0)
    cost = piece.size + _LAID_OKEY * piece.okeys if planner.goal == LEAST_LAID else 0
    return Node(
        rest.once,
        rest.twice,
        node.left,
        node.cost + cost,
        node.worth + piece.worth,
        node.core_size + piece.core_size,
        node.early_okeys - piece.core_okeys,
        node.allowance - piece.spends,
        node.ends | piece.end_bit,
        node.depth + 1,
    )


@inlined
def _leave(planner: Planner, node: Node, tiles: Tiles) -> Node:
    rest = without(Tiles(node.once, node.twice), tiles)
    cost = 0
    if planner.goal == LEAST_HELD or planner.goal == LEAST_HELD_BUT_OKEYS:
        for_okeys = HELD_OKEY_POINTS * okeys(tiles) if planner.goal == LEAST_HELD else 0
        cost = points(tiles) + for_okeys
    return Node(
        rest.once,
        rest.twice,
        node.left + size(tiles),
        node.cost + cost,
        node.worth,
        node.core_size,
        node.early_okeys,
        node.allowance,
        node.ends,
        node.depth,
    )


@kernel
def _has_room(planner: Planner, node: Node, piece: Piece) -> bool:
    """Whether a chain still fits beside one that was chosen for its run's other end."""
    room = planner.found.room[piece.meld] - piece.size
    for depth in range(node.depth):
        other = planner.found.pieces[planner.chosen[depth]]
        room -= other.size if other.meld == piece.meld else 0
    return bool(room >= 0)


@inlined
def _can_lay(planner: Planner, node: Node, piece: Piece) -> bool:
    held = node.twice if piece.doubled else node.once
    if piece.faces & ~held or piece.end_bit & node.ends:
        return False
    if piece.okeys > okeys(Tiles(node.once, node.twice)) or piece.core_okeys > node.early_okeys:
        return False
    if planner.found.shares_room and piece.meld != NEW and not _has_room(planner, node, piece):
        return False
    return piece.spends <= node.allowance


@inlined
def _final_cost(planner: Planner, node: Node) -> int:
    """The cost of ending the turn's table moves here."""
    rest = Tiles(node.once, node.twice)
    node = _leave(planner, node, rest)
    if node.left == 0 or (node.worth < planner.need and node.core_size != planner.whole_rack):
        return IMPOSSIBLE
    if planner.goal == ANY_WAY:
        return -IMPOSSIBLE
    if planner.goal == LEAST_HELD and node.left == 1:
        # Any finish beats any other turn, and the okey's beats the rest.
        return -IMPOSSIBLE if rest.once == OKEY_BIT else -1
    return node.cost - planner.bonus


@inlined
def _stop(planner: Planner, node: Node) -> None:
    cost = _final_cost(planner, node)
    if cost < planner.best_cost:
        planner.best_cost, planner.best_count = cost, node.depth
        for place in range(node.depth):
            planner.best[place] = planner.chosen[place]


@kernel
def _may_add(planner: Planner, rest: Tiles, early_okeys: int, lacking: int) -> bool:
    """False if these tiles cannot add this much to the opening."""
    tiles = joined(only(rest, ALL_FACES), with_okeys(0, early_okeys))
    if planner.found.opens_with != WITH_RUNS:
        return most_pairs(tiles, planner.twin) >= lacking
    if planner.has_melds:
        if points(tiles) + NUMBERS * early_okeys < lacking:
            return False
        # A lay-off adds its number, and the tiles that are not laid off are worth no more than all.
        lacking -= points(only(tiles, planner.found.wild_uses)) + NUMBERS * early_okeys
    return is_worth(tiles, lacking, planner.memo)


@kernel
def _fewest_tiles(rest: Tiles, lacking: int) -> int:
    """A bound on the tiles that add this much to an opening of runs and sets."""
    tiles, held = 0, okeys(rest)
    for number in range(NUMBERS, 0, -1):
        held += how_many(rest, ONES << (number - 1))
        if held * number >= lacking:
            return tiles + (lacking + number - 1) // number
        tiles, lacking, held = tiles + held, lacking - held * number, 0
    return tiles


@kernel
def _fewest_held(found: Pieces, rest: Tiles) -> int:
    """A bound on the points that stay held of the faces which only a piece with an okey can lay."""
    if found.wild_count >= MANY_WILD:
        return 0
    live = found.plain_uses | (completers(rest.once) if found.opens_with == WITH_RUNS else 0)
    stray, saved = rest.once & ALL_FACES & ~live, 0
    for index in range(found.wild_count):
        faces = found.wild_faces[index]
        saved = max(saved, face_points(faces & stray) if faces & ~rest.once == 0 else 0)
    return max(points(only(rest, stray)) - okeys(rest) * saved, 0)


@inlined
def _is_hopeless(planner: Planner, node: Node) -> bool:
    """The bounds only ever cut off what cannot beat the best plan, so they never change a plan."""
    if planner.best_cost == -IMPOSSIBLE:
        return True
    rest = Tiles(node.once, node.twice)
    runs = planner.found.opens_with == WITH_RUNS
    lacking, cost = planner.need - node.worth, node.cost - planner.bonus
    is_short = lacking > 0 and not (runs and node.core_size + size(rest) >= planner.whole_rack)
    wild = min(okeys(rest), node.early_okeys)
    if planner.goal == LEAST_LAID:
        if is_short:
            cost += _fewest_tiles(rest, lacking) if runs else lacking
            wild = min(wild, (planner.best_cost - 1 - cost) // _LAID_OKEY)
    elif rest.once & OKEY_BIT and cost < planner.best_cost < IMPOSSIBLE:
        cost += _fewest_held(planner.found, rest)
    if planner.goal == LEAST_HELD and node.left <= 1 and cost <= NUMBERS:
        # With a finish in hand, only one that keeps an okey for last is better.
        if planner.best_cost < 0 and (node.left == 1 or not has(node.once, OKEY)):
            return True
    elif cost >= planner.best_cost:
        return True
    return is_short and not _may_add(planner, rest, wild, lacking)


@inlined
def _leave_dead(planner: Planner, node: Node) -> Node:
    """Leave the tiles that no piece can use any more."""
    found, rest = planner.found, Tiles(node.once, node.twice)
    live = found.wild_uses if rest.once & OKEY_BIT else found.plain_uses
    live |= in_some_meld(rest) if found.opens_with == WITH_RUNS else 0
    return _leave(planner, node, only(rest, ALL_FACES & ~live))


@kernel
def _duties(planner: Planner, node: Node) -> int:
    """All but its tiles, ends and cost that bears on what can follow a node, as one number."""
    opening = 0 if node.worth >= planner.need else 1 + node.worth * 32 + node.core_size
    return ((opening * 4 + node.early_okeys) * 4 + min(node.left, 2)) * 128 + node.allowance


@kernel
def _can_improve(planner: Planner, node: Node) -> bool:
    """Whether some way to go on from this node beats the best plan so far."""
    found, proofs, node = planner.found, planner.proofs, _leave_dead(planner, node)
    if _is_hopeless(planner, node):
        return False
    if _final_cost(planner, node) < planner.best_cost:
        return True
    rest = Tiles(node.once, node.twice)
    state = state_key(proofs, rest, node.ends, _duties(planner, node))
    if is_refuted(proofs, state, node.cost):
        return False
    # Holding an okey in place of a face costs more only where held okeys count, short of a finish.
    exchanged = 0 if planner.goal == LEAST_HELD and planner.best_cost > 0 else node.once
    tile = hardest(proofs, rest.once)
    index = proofs.first[tile] if node.once else NO_PIECE
    while index != NO_PIECE:
        piece = found.pieces[index]
        if _can_lay(planner, node, piece) and not piece.needless & exchanged:
            if _can_improve(planner, _lay(planner, node, index)):
                return True
        index = proofs.next[index]
    if tile != OKEY and _can_improve(planner, _leave(planner, node, only(rest, 1 << tile))):
        return True
    # Where a run's ends share their room, the state does not tell how much is left.
    if not found.shares_room:
        note_refuted(proofs, state, node.cost)
    return False


@kernel
def _descend(planner: Planner, node: Node) -> None:
    """Branch on the highest tile: each piece that it tops, and then leaving it in the rack."""
    found = planner.found
    planner.visits += 1
    if planner.visits == _SHORT_SEARCH:
        prepare_proofs(planner.proofs, found)
    if planner.visits >= _SHORT_SEARCH and not _can_improve(planner, node):
        return
    while True:
        node = _leave_dead(planner, node)
        if _is_hopeless(planner, node):
            return
        faces = node.once & ALL_FACES
        lays_no_more = planner.goal == ANY_WAY or planner.goal == LEAST_LAID
        if faces == 0 or (lays_no_more and node.worth >= planner.need):
            _stop(planner, node)
            if faces and lays_no_more:
                return
        top = highest(faces) if faces else OKEY
        index = found.first[top] if node.once else NO_PIECE
        while index != NO_PIECE:
            piece = found.pieces[index]
            if _can_lay(planner, node, piece) and not piece.needless & node.once:
                _descend(planner, _lay(planner, node, index))
            index = piece.next
        if faces == 0:
            return
        node = _leave(planner, node, only(Tiles(node.once, node.twice), 1 << top))


@kernel
def _uses(found: Pieces, piece: Piece, tile: int) -> bool:
    """Whether laying the piece does the duty of using this taken tile."""
    if tile == OKEY:
        return (piece.core_okeys if found.owes_opening else piece.okeys) > 0
    return has(piece.faces & piece.core if found.owes_opening else piece.faces, tile)


@kernel
def stand_in_face(public: Public, found: Pieces, piece: Piece) -> int:
    """As a mask, a face of the piece that a taken okey can be laid for and then swapped with."""
    faces = piece.faces & piece.core if found.owes_opening else piece.faces
    if piece.kind == PAIR and not (piece.doubled and public.rules.pair_swap):
        return 0
    if piece.kind == SET and public.rules.set_swap == SWAP_ALL:
        earlier = 0 if piece.meld == NEW else count(public.melds[piece.meld].real)
        faces = faces if earlier + count(faces) == COLOURS else 0
    return faces & -faces


@kernel
def _search(public: Public, planner: Planner, root: Node, must_use: int) -> None:
    found = planner.found
    if must_use == NO_TILE:
        _descend(planner, root)
        return
    for index in range(found.count):
        piece = found.pieces[index]
        if planner.swaps_back:
            does_duty = stand_in_face(public, found, piece) != 0
        else:
            does_duty = _uses(found, piece, must_use)
        if does_duty and _can_lay(planner, root, piece):
            _descend(planner, _lay(planner, root, index))


@kernel
def choose_pieces(public: Public, planner: Planner, must_use: int, allowance: int) -> None:
    """Improve on `planner.best_cost` with the pieces listed, if they allow it."""
    found, rack = planner.found, Tiles(planner.found.once, planner.found.twice)
    planner.visits = 0
    # Precious okeys are let in one by one, and paid for at once, which makes every bound tighter.
    # A plan that pays for more than it lays has been seen before, at its true cost.
    precious = okeys(rack) if planner.goal == LEAST_HELD_BUT_OKEYS else 0
    for laid in range(precious + 1):
        once, twice = without(rack, with_okeys(0, precious - laid))
        cost = _PRECIOUS_OKEY * laid
        root = Node(once, twice, precious - laid, cost, 0, 0, found.early_okeys, allowance, 0, 0)
        _search(public, planner, root, must_use)
