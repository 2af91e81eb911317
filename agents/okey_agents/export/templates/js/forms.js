// The JSON forms of a view and a record, from the module's numbers; and a record's way back.
import layout from "./layout.js";
import { bySeat, indicatorOf, moveOf, moveText, playersOf, readRules, tileName, tilesOf, tilesText } from "./notation.js";
import { writeMove, writeNumbers, writeRules } from "./notation.js";
import { field, list, Malformed, need, object, RefusalError, whole, word } from "./values.js";

const { numbers, words } = layout;

const listed = (first, length) => Array.from({ length }, (_, place) => first.next(place));

function readResult(from, players) {
  const end = words.endings[from.get("end")];
  return end && { end, finisher: from.get("finisher"), scores: from.numbers("scores", players) };
}

function readTurn(turn) {
  const [tile, melds] = [turn.get("must_use"), turn.get("melds")];
  const ends = (low, meld) => [meld, low, turn.get("grown_high", meld)];
  const grown = () => turn.numbers("grown_low", numbers.MAX_MELDS).map(ends).filter(([, low, high]) => low || high);
  return {
    seat: turn.get("seat"),
    number: turn.get("number"),
    drawn: turn.get("drawn") === 1,
    must_use: tile === numbers.NO_TILE ? null : tileName(tile),
    opening: turn.get("opening") === 1,
    opened_now: turn.get("opened_now") === 1,
    adds: turn.get("adds"),
    ...(melds !== null && { melds, grown: grown() }),
  };
}

const readMeld = (meld) => ({ seat: meld.get("seat"), kind: words.verbs[meld.get("kind")], tiles: tilesText(meld) });

export function readView({ request, move: history }, legal) {
  const [view, rules] = [request.part("view"), request.part("rules")];
  const [players, shownBy, draws] = [playersOf(rules), view.get("shown_by"), view.part("draws")];
  const isTold = draws.get("count") !== null;
  const entry = (move) => [move.get("seat"), moveText(move)];
  return {
    format: 1,
    rules: readRules(rules),
    seat: view.get("seat"),
    starter: view.get("starter"),
    indicator: tileName(view.get("indicator")),
    rack: tilesText(view.part("rack")),
    stock: view.get("stock"),
    rack_sizes: view.numbers("rack_sizes", players),
    piles: view.parts("piles", players).map(tilesText),
    known: view.parts("known", players).map(tilesText),
    melds: view.parts("melds", view.get("meld_count")).map(readMeld),
    opened: view.numbers("opened", players).map((how) => words.opened[how]),
    opening_worth: view.numbers("opening_worth", players),
    penalties: view.numbers("penalties", players),
    shown_by: shownBy === numbers.NO_SEAT ? null : shownBy,
    totals: view.numbers("totals", players),
    hand: view.get("hand"),
    turn: readTurn(view.part("turn")),
    history: isTold ? listed(history, request.get("history_count")).map(entry) : null,
    ...(isTold && { draws: tilesText(draws) }),
    legal,
    ...readResult(view, players),
  };
}

export function readRecord({ record, move: history }) {
  const [deal, players, hand] = [record.part("deal"), playersOf(record.part("rules")), record.get("hand")];
  return {
    format: 1,
    rules: readRules(record.part("rules")),
    starter: deal.get("starter"),
    indicator: tileName(deal.get("indicator")),
    racks: deal.parts("racks", players).map(tilesText),
    stock: tilesText(deal.part("stock")),
    moves: listed(history, record.get("move_count")).map(moveText),
    ...readResult(record, players),
    ...(hand !== null && { totals: record.numbers("totals", players), hand, seating: record.numbers("seating", players) }),
  };
}

export function writeText(move, text, where = "") {
  try {
    writeMove(move, 0, moveOf(text));
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    const shown = typeof text === "string" ? ` ${JSON.stringify(text.slice(0, 80))}` : "";
    throw new RefusalError("unreadable_move", `${where}cannot read the move${shown}: ${error.message}`);
  }
}

export function writeRecord({ record: to, move: history }, record) {
  need(object(record).format == null || record.format === 1, "format 1");
  const [deal, rules] = [to.part("deal"), writeRules(to, record)];
  deal.set("indicator", field(record, "indicator", indicatorOf));
  deal.set("starter", field(record, "starter", whole));
  bySeat(record, "racks", rules, (rack, seat) => (deal.part("racks", seat).tiles = tilesOf(rack)));
  field(record, "stock", (stock) => (deal.part("stock").tiles = tilesOf(stock)));
  for (const key of ["hand", "finisher"]) to.set(key, field(record, key, whole));
  to.set("end", field(record, "end", (end) => word(end, words.endings)));
  writeNumbers(to, record, ["scores", "totals", "seating"], rules);
  const moves = field(record, "moves", (value) => list(value, 0, numbers.MAX_HISTORY)) ?? [];
  moves.forEach((text, place) => writeText(history.next(place), text, `move ${place + 1}: `));
  to.set("move_count", moves.length);
}
