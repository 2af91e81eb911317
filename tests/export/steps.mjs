// Takes the steps in a file, each a line of [verb, argument, what Python got], and stops at the first that differs.
import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, file] = process.argv.slice(2);
const { loadBots, RefusalError } = await import(pathToFileURL(`${folder}/index.js`));
const bots = await loadBots();
let game, match;

const steps = {
  deal: (options) => void (game = bots.deal({ ...options, seed: BigInt(options.seed) })),
  load: (record) => void (game = bots.fromRecord(record)),
  loads: (record) => outcome("load", record) === null,
  play: (move) => game.play(move),
  look: (seat) => [game.seat, game.over, game.scores, game.breakdown, game.view(seat), game.record()],
  match: (options) => void (match = bots.match(options)),
  next: () => void (game = match.nextHand()),
  standing: () => [match.over, match.hands, match.totals, match.places],
  analyse: bots.analyse,
  conform(record) {
    game = bots.fromRecord({ ...record, moves: [] });
    record.moves.forEach((move, place) => {
      deepStrictEqual(game.legalMoves(), [...record.legal[place]].sort());
      game.play(move);
    });
    const sums = game.breakdown.map((parts) => parts.reduce((sum, { points }) => sum + points, 0));
    return [game.scores, sums, game.record().end];
  },
};

function outcome(verb, argument) {
  try {
    return steps[verb](argument) ?? null;
  } catch (error) {
    if (!(error instanceof RefusalError && error.message)) throw error;
    return { refused: error.code };
  }
}

const lines = readFileSync(file, "utf8").trimEnd().split("\n");
for (const line of lines) {
  const [verb, argument, expected] = JSON.parse(line);
  try {
    deepStrictEqual(outcome(verb, argument), expected);
  } catch (error) {
    console.error(verb, JSON.stringify(argument));
    throw error;
  }
}
console.log(lines.length);
