// A hand, a match and a rack's analysis. Each game and match keeps its own bytes, and lends them to
// the module for one call, so none needs closing.
import { readRecord, readView, writeRecord, writeText } from "./forms.js";
import layout from "./layout.js";
import { indicatorOf, moveText, tilesOf, tilesText, writeNumbers, writeRules, writeSeed } from "./notation.js";
import { below, field, need, onlyKeys, RefusalError, refusing, whole } from "./values.js";

const { numbers, sizes, words } = layout;
const LOGGED_MOVE_BYTES = 4;

function saveGame(engine) {
  const unused = numbers.MAX_HISTORY - engine.game.get("move_count");
  return engine.save(engine.game, sizes.game - LOGGED_MOVE_BYTES * unused);
}

/** `hand.state` is shared with the game's match, if it has one. */
function gameOf(engine, hand = { state: saveGame(engine) }) {
  const get = (key) => hand.state.get(key);
  const run = (verb, ...given) => engine.run(verb, engine.restore(hand.state), ...given);

  function legalMoves() {
    run("legal_moves", engine.moves);
    return engine.moves.parts("moves", engine.moves.get("count")).map(moveText).sort();
  }

  return {
    get seat() {
      return get("seat");
    },
    get over() {
      return get("over") === 1;
    },
    get scores() {
      return get("over") ? hand.state.numbers("scores", get("players")) : null;
    },
    get breakdown() {
      if (!get("over")) return null;
      run("breakdown_of", engine.breakdown);
      const parts = Array.from({ length: get("players") }, () => []);
      for (const line of engine.breakdown.parts("lines", engine.breakdown.get("count"))) {
        parts[line.get("seat")].push({ part: words.parts[line.get("part")], points: line.get("points") });
      }
      return parts;
    },
    legalMoves,
    play(text) {
      writeText(engine.move, text);
      try {
        run("play", engine.move);
      } catch (error) {
        throw error instanceof RefusalError ? new RefusalError(error.code, `cannot play "${text}": ${error.message}`) : error;
      }
      hand.state = saveGame(engine);
    },
    view(seat) {
      refusing("bad_request", () => field({ seat }, "seat", (value) => below(value, get("players")), true));
      const legal = seat === get("seat") ? legalMoves() : [];
      run("view_of", seat, engine.request, engine.move);
      return readView(engine, legal);
    },
    record() {
      run("record_of", engine.record, engine.move);
      return readRecord(engine);
    },
  };
}

/** Without a seed, one that nobody can guess. */
function seedOf(options) {
  need(options.seed != null || globalThis.crypto, 'where there is no crypto.getRandomValues, a "seed"');
  return options.seed ?? crypto.getRandomValues(new BigUint64Array(1))[0];
}

function writeSetup(engine, options, keys) {
  const { setup } = engine;
  engine.call("begin_setup", setup);
  refusing("bad_request", () => {
    onlyKeys(options, keys);
    writeNumbers(setup, options, ["totals"], writeRules(setup, options));
    setup.set("starter", field(options, "starter", whole));
    if (keys.includes("seed")) field({ seed: seedOf(options) }, "seed", (seed) => writeSeed(setup, seed));
  });
  return setup;
}

export function deal(engine, options) {
  engine.run("deal", writeSetup(engine, options, ["rules", "seed", "starter", "totals"]), engine.game);
  return gameOf(engine);
}

export function fromRecord(engine, record) {
  engine.call("begin_record", engine.record);
  refusing("bad_record", () => writeRecord(engine, record));
  engine.run("from_record", engine.record, engine.move, engine.game);
  return gameOf(engine);
}

export function match(engine, options) {
  engine.run("begin_match", writeSetup(engine, options, ["rules", "seed"]), engine.match);
  let [state, hand] = [engine.save(engine.match), null];

  function settled() {
    if (hand?.game.over) {
      engine.run("settle", engine.restore(state), engine.restore(hand.state));
      [state, hand] = [engine.save(engine.match), null];
    }
    return state;
  }

  return {
    nextHand() {
      settled();
      if (!hand) {
        engine.run("next_hand", engine.restore(state), engine.game);
        hand = { state: saveGame(engine) };
        hand.game = gameOf(engine, hand);
      }
      return hand.game;
    },
    get over() {
      return settled().get("over") === 1;
    },
    get hands() {
      return settled().get("hands");
    },
    get totals() {
      return settled().numbers("totals", state.get("players"));
    },
    get places() {
      return settled().numbers("places", state.get("players"));
    },
  };
}

export function analyse(engine, question) {
  const { analysis, tiles } = engine;
  const setup = writeSetup(engine, question, ["rack", "indicator", "rules"]);
  const indicator = refusing("bad_request", () => {
    tiles.tiles = field(question, "rack", tilesOf, true);
    return field(question, "indicator", indicatorOf, true);
  });
  engine.run("analyse", setup, tiles, indicator, analysis);
  const texts = (groups) => groups.parts("groups", groups.get("count")).map(tilesText);
  const distance = analysis.get("distance");
  return {
    melds: texts(analysis.part("melds")),
    value: analysis.get("value"),
    pairs: analysis.get("pairs"),
    distance,
    groups: distance === null ? null : texts(analysis.part("groups")),
  };
}
