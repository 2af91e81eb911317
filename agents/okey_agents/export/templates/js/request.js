// A request for a turn becomes numbers, and the answer becomes text.
import layout from "./layout.js";
import { bySeat, indicatorOf, moveOf, moveText, pileOf, tileOf, tilesOf } from "./notation.js";
import { writeMove, writeNumbers, writeRules, writeSeed } from "./notation.js";
import { below, between, field, flag, list, need, object, onlyKeys, RefusalError, refusing, whole, word } from "./values.js";

const { numbers, words } = layout;

/** Some languages write an empty list as {}. */
const isNothing = (value) => !value || (typeof value === "object" && !Object.keys(value).length);

function writeSettings(to, request) {
  onlyKeys(request, ["view", "agent", "seed", "time_ms", "alternatives"]);
  field(request, "view", object, true);
  field(request, "agent", (spec) => writeAgent(to, spec), true);
  field(request, "seed", (seed) => writeSeed(to, seed));
  for (const key of ["time_ms", "alternatives"]) {
    const most = numbers[`MAX_${key.toUpperCase()}`];
    to.set(key, field(request, key, (value) => between(value, 1, most)));
  }
}

/** What cannot be read becomes a number out of range, and is refused in its turn. */
function writeAgent(to, spec) {
  need(typeof spec === "string" && spec.length <= 64, 'a name such as "champion"');
  const [, name, skill, manner] = /^([^@:]*)(?:@([^:]*))?(?::(.*))?$/s.exec(spec.trim().toLowerCase());
  to.set("agent", layout.agents.indexOf(name));
  if (skill !== undefined) {
    const digits = skill.trim().replace(",", ".");
    to.set("skill", /^-?([0-9]+\.?[0-9]*|\.[0-9]+)$/.test(digits) ? Number(digits) : Infinity);
  }
  const given = manner?.split(",").map((each) => each.trim()) ?? [];
  const styles = given.filter((each) => each !== "match");
  if (styles.length) to.set("style", words.styles.indexOf(styles.join()));
  if (styles.length < given.length) to.set("match", 1);
}

function writeView({ request, move: history }, view) {
  need(view.format == null || view.format === 1, "format 1");
  const [to, rules] = [request.part("view"), writeRules(request, view)];
  to.set("indicator", field(view, "indicator", indicatorOf));
  for (const key of ["seat", "stock", "starter", "hand", "finisher"]) to.set(key, field(view, key, whole));
  for (const key of ["rack", "draws"]) field(view, key, (value) => (to.part(key).tiles = tilesOf(value)));
  bySeat(view, "piles", rules, (pile, seat) => (to.part("piles", seat).tiles = pileOf(pile)));
  bySeat(view, "known", rules, (known, seat) => (to.part("known", seat).tiles = isNothing(known) ? [] : tilesOf(known)));
  bySeat(view, "opened", rules, (how, seat) => to.set("opened", word(how, words.opened), seat));
  writeNumbers(to, view, ["rack_sizes", "opening_worth", "penalties", "totals", "scores"], rules);
  if (view.shown_by === null) to.set("shown_by", numbers.NO_SEAT);
  to.set("shown_by", field(view, "shown_by", (seat) => below(seat, numbers.MAX_SEATS)));
  to.set("end", field(view, "end", (end) => word(end, words.endings)));
  to.set("meld_count", field(view, "melds", (melds) => writeMelds(to, melds)));
  const hasLimits = rules.get("extra_pairs") !== null || rules.get("layoff_cap") !== null;
  field(view, "turn", (turn) => writeTurn(to.part("turn"), object(turn), hasLimits));
  const isTold = !rules.get("visible_discards");
  request.set("history_count", field(view, "history", (entries) => writeHistory(history, entries, isTold)));
}

function writeMelds(to, melds) {
  list(melds, 0, numbers.MAX_MELDS).forEach((meld, place) => {
    field(object(meld), "kind", (kind) => word(kind, words.melds), true);
    const tiles = field(meld, "tiles", (value) => tilesOf(value, numbers.MAX_MOVE_TILES), true);
    const kind = meld.kind === "other" ? numbers.OTHER : words.verbs.indexOf(meld.kind);
    writeMove(to.part("melds", place), meld.seat, { kind, meld: 0, end: 0, tiles });
  });
  return melds.length;
}

function writeTurn(to, turn, hasLimits) {
  for (const key of ["seat", "number", "adds"]) to.set(key, field(turn, key, whole));
  for (const key of ["drawn", "opening", "opened_now"]) to.set(key, field(turn, key, flag));
  to.set("must_use", turn.must_use === null ? numbers.NO_TILE : field(turn, "must_use", tileOf));
  if (!hasLimits) return;
  to.set("melds", field(turn, "melds", whole));
  field(turn, "grown", (entries) => {
    const grown = new Map();
    for (const entry of list(entries, 0, numbers.MAX_MELDS)) {
      const [meld, low, high] = list(entry, 3).map(whole);
      need(!grown.has(below(meld, numbers.MAX_MELDS)) || !(low || high), "one entry for each meld");
      if (low || high) grown.set(meld, [low, high]);
    }
    for (let meld = 0; meld < numbers.MAX_MELDS; meld++) {
      to.set("grown_low", grown.get(meld)?.[0] ?? 0, meld);
      to.set("grown_high", grown.get(meld)?.[1] ?? 0, meld);
    }
  });
}

/** Where the rules hide discards, a history is not read. */
function writeHistory(history, given, isTold) {
  const entries = list(given, 0, numbers.MAX_HISTORY);
  if (!isTold) return 0;
  entries.forEach((entry, place) => {
    const [seat, text] = list(entry, 2);
    writeMove(history.next(place), seat, moveOf(text));
  });
  return entries.length;
}

function readChoice(choice) {
  const value = choice.get("value");
  const moves = choice.parts("moves", choice.get("move_count")).map(moveText);
  return { moves, value: Number.isNaN(value) ? null : value };
}

export function move(engine, request) {
  const { answer } = engine;
  engine.call("begin", engine.request);
  refusing("bad_request", () => writeSettings(engine.request, request));
  refusing("bad_view", () => writeView(engine, request.view));
  const code = engine.call("choose", engine.request, engine.move, answer, engine.workspace, 0);
  if (code === "unknown_agent") {
    throw new RefusalError(code, `"${request.agent}": ${answer.message}; these are ${layout.agents.join(", ")}`);
  }
  if (code !== "ok") throw new RefusalError(code, answer.message);
  const choices = answer.parts("choices", answer.get("choice_count")).map(readChoice);
  const moves = [...choices[0].moves];
  return request.alternatives == null ? { moves } : { moves, choices };
}
