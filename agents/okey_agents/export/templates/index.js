// Okey bots. This file only turns a request into numbers, and the answer back into text.
// The rules, the checks of a view and the agents are all in bots.wasm.
import layout from "./layout.js";

const { offsets, sizes, numbers, words } = layout;
const PAGE = 65536;
const ABSENT = BigInt(layout.absent);
const REQUEST_KEYS = ["view", "agent", "seed", "time_ms", "alternatives"];
const TILES = new Map(words.tiles.map((name, tile) => [name, tile]));

export class RefusalError extends Error {
  constructor(code, message) {
    super(code === "bad_view" ? `bad view: ${message}` : message);
    this.name = "RefusalError";
    this.code = code;
  }
}

/** A value of the wrong type. `field` adds its key, and `move` the code. */
class Malformed extends Error {}

function need(holds, what) {
  if (!holds) throw new Malformed(`${what} is needed`);
}

function field(source, key, read, isNeeded = false) {
  const value = source[key];
  if (value == null && isNeeded) throw new Malformed(`"${key}" is missing`);
  try {
    return value == null ? undefined : read(value);
  } catch (error) {
    throw error instanceof Malformed ? new Malformed(`"${key}": ${error.message}`) : error;
  }
}

function object(value) {
  need(typeof value === "object" && value !== null && !Array.isArray(value), "an object");
  return value;
}

/** A hole in the list becomes undefined, so that no loop skips it. */
function list(value, least, most = least) {
  const fits = Array.isArray(value) && least <= value.length && value.length <= most;
  need(fits, `a list of ${least === most ? "" : "at most "}${most}`);
  return Array.from(value);
}

function whole(value) {
  need(Number.isSafeInteger(value), "a whole number");
  return value;
}

function between(value, low, high) {
  need(whole(value) >= low && value <= high, `a whole number from ${low} to ${high}`);
  return value;
}

const below = (value, limit) => between(value, 0, limit - 1);

/** Some languages write an empty list as {}. */
const isNothing = (value) => !value || (typeof value === "object" && !Object.keys(value).length);

function flag(value) {
  need(typeof value === "boolean", "true or false");
  return Number(value);
}

function word(value, choices) {
  if (!choices.includes(value)) need(false, choices.map((one) => JSON.stringify(one)).join(" or "));
  return choices.indexOf(value);
}

function wordsIn(text) {
  need(typeof text === "string" && text.length <= 4096, 'text such as "R7 K13 O"');
  return text.split(/\s+/).filter(Boolean);
}

function tilesOf(value, most) {
  const names = list(Array.isArray(value) ? value : wordsIn(value), 0, most);
  return names.map((name) => {
    need(name === "?" || TILES.has(name), "a tile such as R7, K13, O or F");
    return TILES.get(name) ?? numbers.NO_TILE;
  });
}

function tileOf(value) {
  const [tile] = list(tilesOf(value, 1), 1);
  need(tile !== numbers.NO_TILE, "a tile that is not hidden");
  return tile;
}

function moveOf(text) {
  const [verb, ...rest] = wordsIn(text);
  const move = { kind: word(verb, words.verbs), meld: 0, end: 0 };
  if (verb === "add" && rest.length === 3) move.end = word(rest.pop(), words.ends);
  if (verb === "add" || verb === "swap") {
    const digits = verb === "add" ? rest.pop() : rest.shift();
    move.meld = below(/^[0-9]{1,9}$/.test(digits) ? Number(digits) : NaN, numbers.MAX_MELDS);
  }
  return { ...move, tiles: tilesOf(rest, numbers.MAX_MOVE_TILES) };
}

/** The options by name, with the preset's own beneath them. */
function optionsOf(rules) {
  const isName = typeof rules === "string" || typeof rules === "number";
  const { preset, ...changes } = isName ? { preset: rules } : object(rules);
  const named = (value) => (value === 101 ? "101" : value);
  if (preset !== undefined) word(named(preset), Object.keys(layout.presets));
  const options = { ...layout.presets[preset], ...changes };
  need(options.game !== undefined, 'a "game" or a "preset"');
  return { ...options, game: named(options.game) };
}

function optionNumber(name, value) {
  if (!Object.hasOwn(layout.options, name)) throw new Malformed(`unknown option "${name}"`);
  const { kind, game } = layout.options[name];
  need(game === null || game === layout.game, `an option of this game, not "${name}",`);
  if (kind === "optional" && (value === null || value === "none")) return undefined;
  const read = Array.isArray(kind) ? (one) => word(one, kind) : kind === "flag" ? flag : whole;
  return field({ [name]: value }, name, read, true);
}

function seedOf(seed) {
  // By its digits, which are what the server would be sent.
  const isWhole = typeof seed === "bigint" || (Number.isInteger(seed) && Math.abs(seed) < 1e21);
  const number = isWhole ? BigInt(String(seed)) : undefined;
  need(number >= -(2n ** 63n) && number < 2n ** 64n, "a whole number of 64 bits");
  return number;
}

class Bots {
  game = layout.game;
  agents = Object.freeze([...layout.agents]);
  #exports;
  #memory;
  #bytes;
  #at = {};

  constructor(exports) {
    this.#exports = exports;
    let end = exports.__heap_base.value;
    const history = sizes.move * numbers.MAX_HISTORY;
    const parts = { request: sizes.request, answer: sizes.answer, history, space: numbers.WORKSPACE_BYTES };
    for (const [name, size] of Object.entries(parts)) {
      this.#at[name] = end;
      end += size;
    }
    exports.memory.grow(Math.ceil((end - exports.memory.buffer.byteLength) / PAGE));
    this.#memory = new DataView(exports.memory.buffer);
    this.#bytes = new Int8Array(exports.memory.buffer);
  }

  move(request) {
    const { request: at, history, answer, space } = this.#at;
    this.#exports[layout.begin](at);
    let code = "bad_request";
    try {
      this.#writeSettings(at, object(request));
      code = "bad_view";
      this.#writeView(at, request.view);
    } catch (error) {
      throw error instanceof Malformed ? new RefusalError(code, error.message) : error;
    }
    code = words.codes[this.#exports[layout.choose](at, history, answer, space, 0)];
    if (code !== "ok") throw new RefusalError(code, this.#message(code, request.agent));
    const choices = this.#choices();
    const moves = [...choices[0].moves];
    return request.alternatives == null ? { moves } : { moves, choices };
  }

  #put(at, value) {
    if (value !== undefined) this.#memory.setBigInt64(at, BigInt(value), true);
  }

  #writeSettings(at, request) {
    const to = offsets.request;
    for (const key of Object.keys(request)) {
      if (!REQUEST_KEYS.includes(key)) throw new Malformed(`unknown key "${key}"`);
    }
    field(request, "view", object, true);
    field(request, "agent", (spec) => this.#writeAgent(at, spec), true);
    const seed = field(request, "seed", seedOf) ?? 0n;
    this.#put(at + to.seed, BigInt.asIntN(64, seed));
    this.#put(at + to.seed_is_unsigned, seed >= 0n);
    for (const key of ["time_ms", "alternatives"]) {
      const most = numbers[`MAX_${key.toUpperCase()}`];
      this.#put(at + to[key], field(request, key, (value) => between(value, 1, most)));
    }
  }

  /** What cannot be read becomes a number out of range, and is refused in its turn. */
  #writeAgent(at, spec) {
    need(typeof spec === "string" && spec.length <= 64, 'a name such as "champion"');
    const [, name, skill, manner] = /^([^@:]*)(?:@([^:]*))?(?::(.*))?$/s.exec(spec.trim().toLowerCase());
    const to = offsets.request;
    this.#put(at + to.agent, layout.agents.indexOf(name));
    if (skill !== undefined) {
      const digits = skill.trim().replace(",", ".");
      const number = /^-?([0-9]+\.?[0-9]*|\.[0-9]+)$/.test(digits) ? Number(digits) : Infinity;
      this.#memory.setFloat64(at + to.skill, number, true);
    }
    const given = manner?.split(",").map((word) => word.trim()) ?? [];
    const styles = given.filter((word) => word !== "match");
    if (styles.length) this.#put(at + to.style, words.styles.indexOf(styles.join()));
    if (styles.length < given.length) this.#put(at + to.match, 1);
  }

  #writeRules(at, rules) {
    const options = optionsOf(rules);
    word(options.game, layout.options.game.kind);
    if (options.game !== layout.game) {
      throw new RefusalError("wrong_game", `these bots were exported for the game ${layout.game}`);
    }
    for (const offset of Object.values(offsets.rules)) this.#put(at + offset, ABSENT);
    const given = {};
    for (const [name, value] of Object.entries(options)) {
      given[name] = optionNumber(name, value);
      this.#put(at + offsets.rules[name], given[name]);
    }
    return given;
  }

  #writeTiles(at, value) {
    const tiles = tilesOf(value, numbers.TILE_COUNT);
    this.#put(at + offsets.tiles.count, tiles.length);
    this.#bytes.set(tiles, at + offsets.tiles.tiles);
  }

  #writeMove(at, seat, { kind, meld, end, tiles }) {
    const values = { seat: below(seat, numbers.MAX_SEATS), kind, meld, end, count: tiles.length };
    for (const name in values) this.#memory.setInt16(at + offsets.move[name], values[name], true);
    this.#bytes.set(tiles, at + offsets.move.tiles);
  }

  #writeView(request, view) {
    const at = request + offsets.request.view;
    const to = (key) => at + offsets.view[key];
    need(view.format == null || view.format === 1, "format 1");
    const rules = field(view, "rules", (value) => this.#writeRules(request + offsets.request.rules, value), true);
    const bySeat = (key, size, write) =>
      field(view, key, (values) =>
        list(values, rules.players ?? numbers.MAX_SEATS).forEach((value, seat) => {
          write(to(key) + size * below(seat, numbers.MAX_SEATS), value);
        }),
      );
    this.#put(to("indicator"), field(view, "indicator", tileOf));
    for (const key of ["seat", "stock", "starter", "hand", "finisher"]) {
      this.#put(to(key), field(view, key, whole));
    }
    for (const key of ["rack", "draws"]) field(view, key, (value) => this.#writeTiles(to(key), value));
    bySeat("piles", sizes.tiles, (place, pile) => this.#writeTiles(place, pile));
    bySeat("known", sizes.tiles, (place, known) => this.#writeTiles(place, isNothing(known) ? "" : known));
    bySeat("opened", 8, (place, how) => this.#put(place, word(how, words.opened)));
    for (const key of ["rack_sizes", "opening_worth", "penalties", "totals", "scores"]) {
      bySeat(key, 8, (place, value) => this.#put(place, whole(value)));
    }
    if (view.shown_by === null) this.#put(to("shown_by"), numbers.NO_SEAT);
    this.#put(to("shown_by"), field(view, "shown_by", (seat) => below(seat, numbers.MAX_SEATS)));
    this.#put(to("end"), field(view, "end", (end) => word(end, words.endings)));
    this.#put(to("meld_count"), field(view, "melds", (melds) => this.#writeMelds(to("melds"), melds)));
    const hasLimits = rules.extra_pairs !== undefined || rules.layoff_cap !== undefined;
    field(view, "turn", (turn) => this.#writeTurn(to("turn"), object(turn), hasLimits));
    const count = field(view, "history", (history) => this.#writeHistory(history, !rules.visible_discards));
    this.#put(request + offsets.request.history_count, count);
  }

  #writeMelds(at, melds) {
    list(melds, 0, numbers.MAX_MELDS).forEach((meld, place) => {
      field(object(meld), "kind", (kind) => word(kind, words.melds), true);
      const tiles = field(meld, "tiles", (value) => tilesOf(value, numbers.MAX_MOVE_TILES), true);
      const kind = meld.kind === "other" ? numbers.OTHER : words.verbs.indexOf(meld.kind);
      const move = { kind, meld: 0, end: 0, tiles };
      this.#writeMove(at + place * sizes.move, meld.seat, move);
    });
    return melds.length;
  }

  #writeTurn(at, turn, hasLimits) {
    const to = (key) => at + offsets.turn[key];
    for (const key of ["seat", "number", "adds"]) this.#put(to(key), field(turn, key, whole));
    for (const key of ["drawn", "opening", "opened_now"]) this.#put(to(key), field(turn, key, flag));
    this.#put(to("must_use"), turn.must_use === null ? numbers.NO_TILE : field(turn, "must_use", tileOf));
    if (!hasLimits) return;
    this.#put(to("melds"), field(turn, "melds", whole));
    field(turn, "grown", (entries) => {
      const grown = new Map();
      for (const entry of list(entries, 0, numbers.MAX_MELDS)) {
        const [meld, low, high] = list(entry, 3).map(whole);
        need(!grown.has(below(meld, numbers.MAX_MELDS)) || !(low || high), "one entry for each meld");
        if (low || high) grown.set(meld, [low, high]);
      }
      for (let meld = 0; meld < numbers.MAX_MELDS; meld++) {
        this.#put(to("grown_low") + 8 * meld, grown.get(meld)?.[0] ?? 0);
        this.#put(to("grown_high") + 8 * meld, grown.get(meld)?.[1] ?? 0);
      }
    });
  }

  /** Where the rules hide discards, a history is not read. */
  #writeHistory(history, isRead) {
    const entries = list(history, 0, numbers.MAX_HISTORY);
    if (!isRead) return 0;
    entries.forEach((entry, place) => {
      const [seat, text] = list(entry, 2);
      this.#writeMove(this.#at.history + place * sizes.move, seat, moveOf(text));
    });
    return entries.length;
  }

  #message(code, agent) {
    const start = this.#at.answer + offsets.answer.message;
    const message = String.fromCharCode(...this.#bytes.subarray(start, this.#bytes.indexOf(0, start)));
    return code === "unknown_agent" ? `"${agent}": ${message}; these are ${layout.agents.join(", ")}` : message;
  }

  /** What `read` makes of each struct of a list. */
  #each(countAt, at, size, read) {
    const length = this.#memory.getInt32(countAt, true);
    return Array.from({ length }, (_, place) => read(at + place * size));
  }

  #choices() {
    const { answer: inAnswer, choice: inChoice } = offsets;
    const answer = this.#at.answer;
    return this.#each(answer + inAnswer.choice_count, answer + inAnswer.choices, sizes.choice, (at) => {
      const value = this.#memory.getFloat64(at + inChoice.value, true);
      const moves = this.#each(at + inChoice.move_count, at + inChoice.moves, sizes.move, (move) => this.#text(move));
      return { moves, value: Number.isNaN(value) ? null : value };
    });
  }

  #text(at) {
    const read = (name) => this.#memory.getInt16(at + offsets.move[name], true);
    const first = at + offsets.move.tiles;
    const tiles = Array.from(this.#bytes.subarray(first, first + read("count")), (tile) => words.tiles[tile]);
    const verb = words.verbs[read("kind")];
    if (verb === "swap") tiles.unshift(read("meld"));
    if (verb === "add") tiles.push(read("meld"), words.ends[read("end")]);
    return [verb, ...tiles].join(" ").trimEnd();
  }
}

async function bytesAt(url) {
  if (url.protocol === "file:" && globalThis.process?.versions?.node) {
    // By a variable, so that a bundler for browsers does not look for it.
    const name = "node:fs/promises";
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)).readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot load ${url}: status ${response.status}`);
  return response.arrayBuffer();
}

export async function loadBots(wasm) {
  const env = Object.fromEntries(layout.maths.map((name) => [name, Math[name.replace(/f$/, "")]]));
  env[layout.clock] = () => performance.now() / 1000;
  const bytes = wasm ?? (await bytesAt(new URL("./bots.wasm", import.meta.url)));
  const { instance } = await WebAssembly.instantiate(bytes, { env });
  return new Bots(instance.exports);
}
