// Tiles, moves, rules and seeds, between their JSON form and the module's numbers.
import { ABSENT } from "./engine.js";
import layout from "./layout.js";
import { below, field, flag, list, Malformed, need, object, RefusalError, whole, word } from "./values.js";

const { numbers, words } = layout;
const TILES = new Map(words.tiles.map((name, tile) => [name, tile]));
const PILE_TILES = new Map([...TILES, ["?", numbers.NO_TILE]]);
const OPTIONS = new Map(Object.entries(layout.options));
const LONGEST = 4096; // characters of a text, or items of a list, that are read at all

function wordsIn(text) {
  need(typeof text === "string" && text.length <= LONGEST, 'text such as "R7 K13 O"');
  return text.split(/[\s,]+/).filter(Boolean);
}

export function tilesOf(value, most = numbers.TILE_COUNT, known = TILES) {
  const tiles = list(Array.isArray(value) ? value : wordsIn(value), 0, LONGEST).map((name) => {
    const tile = known.get(typeof name === "string" && name.toUpperCase());
    need(tile !== undefined, "a tile such as R7, K13, O or F");
    return tile;
  });
  return list(tiles, 0, most);
}

export const pileOf = (value) => tilesOf(value, numbers.TILE_COUNT, PILE_TILES);
export const tileOf = (value) => list(tilesOf(value, 1), 1)[0];

export function indicatorOf(value) {
  const tile = tileOf(value);
  need(tile < numbers.WILD, "a numbered tile");
  return tile;
}

export const tileName = (tile) => words.tiles[tile] ?? "?";
export const tilesText = ({ tiles }) => tiles.map(tileName).join(" ");

/** Of too many tiles one too many is kept, and likewise of a meld's number, for the module to refuse. */
export function moveOf(text) {
  const [verb, ...rest] = wordsIn(text).map((each) => each.toLowerCase());
  const move = { kind: word(verb, words.verbs), meld: 0, end: 0 };
  if (verb === "add" && rest.length === 3) move.end = word(rest.pop(), words.ends);
  if (verb === "add" || verb === "swap") {
    const digits = verb === "add" ? rest.pop() : rest.shift();
    const hasTiles = verb === "add" ? rest.length === 1 : rest.length > 0;
    need(hasTiles && /^[0-9]{1,9}$/.test(digits), "a form such as add R7 2 or swap 2 B5");
    move.meld = Math.min(Number(digits), numbers.MAX_MELDS);
  }
  move.tiles = tilesOf(rest).slice(0, numbers.MAX_MOVE_TILES);
  return move;
}

export function writeMove(move, seat, { kind, meld, end, tiles }) {
  move.set("seat", below(seat, numbers.MAX_SEATS));
  move.set("kind", kind);
  move.set("meld", meld);
  move.set("end", end);
  move.tiles = tiles;
}

export function moveText(move) {
  const [verb, parts] = [words.verbs[move.get("kind")], move.tiles.map(tileName)];
  if (verb === "swap") parts.unshift(move.get("meld"));
  if (verb === "add") parts.push(move.get("meld"), words.ends[move.get("end")]);
  return [verb, ...parts].join(" ").trimEnd();
}

/** The options by name, with the preset's own beneath them. One that is undefined is left out, as in JSON. */
function optionsOf(rules) {
  const isName = typeof rules === "string" || typeof rules === "number";
  const { preset, ...changes } = isName ? { preset: rules } : object(rules);
  const named = (value) => (value === 101 ? "101" : value);
  if (preset !== undefined) word(named(preset), Object.keys(layout.presets));
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  const options = { ...layout.presets[preset], ...Object.fromEntries(given) };
  need(options.game !== undefined, 'a "game" or a "preset"');
  return { ...options, game: named(options.game) };
}

function optionNumber(name, value) {
  if (!OPTIONS.has(name)) throw new Malformed(`unknown option "${name}"`);
  const { kind, game } = OPTIONS.get(name);
  need(game === null || game === layout.game, `an option of this game, not "${name}",`);
  if (kind === "optional" && (value === null || value === "none")) return undefined;
  const read = Array.isArray(kind) ? (one) => word(one, kind) : kind === "flag" ? flag : whole;
  return field({ [name]: value }, name, read, true);
}

/** The source's rules replace those of the export, with which the struct has begun. */
export function writeRules(struct, source) {
  const rules = struct.part("rules");
  field(source, "rules", (value) => {
    const options = optionsOf(value);
    word(options.game, OPTIONS.get("game").kind);
    if (options.game !== layout.game) {
      throw new RefusalError("wrong_game", `these bots were exported for the game ${layout.game}`);
    }
    for (const name of OPTIONS.keys()) rules.set(name, ABSENT);
    for (const [name, option] of Object.entries(options)) rules.set(name, optionNumber(name, option));
  });
  return rules;
}

export function readRules(rules) {
  const options = {};
  for (const [name, { kind }] of OPTIONS) {
    const value = rules.get(name);
    if (value !== null) options[name] = Array.isArray(kind) ? kind[value] : kind === "flag" ? value === 1 : value;
  }
  return options;
}

export const playersOf = (rules) => rules.get("players") ?? numbers.MAX_SEATS;

/** Calls `write(value, seat)` for each item of a list that has one for each seat. */
export function bySeat(source, key, rules, write) {
  field(source, key, (values) =>
    list(values, playersOf(rules)).forEach((value, seat) => write(value, below(seat, numbers.MAX_SEATS))),
  );
}

export function writeNumbers(struct, source, keys, rules) {
  for (const key of keys) bySeat(source, key, rules, (value, seat) => struct.set(key, whole(value), seat));
}

export function writeSeed(struct, seed) {
  // By its digits, which are what the server would be sent.
  const isWhole = typeof seed === "bigint" || (Number.isInteger(seed) && Math.abs(seed) < 1e21);
  const number = isWhole ? BigInt(String(seed)) : undefined;
  need(number >= -(2n ** 63n) && number < 2n ** 64n, "a whole number of 64 bits");
  struct.set("seed", BigInt.asIntN(64, number));
  struct.set("seed_is_unsigned", number >= 0n);
}
