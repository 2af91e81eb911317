#!/usr/bin/env node
// An Okey bot with no dependencies. It plays both games, under any rules:
//
//     okey eval "cmd:node examples/bot.js" easy --rules classic --hands 400
//
// Each line of standard input is a view, and the answer is one line on standard output. Views
// of many tables arrive interleaved, so the bot keeps no state. Logs belong on standard error.

const COLOURS = "RYBK";

/** The colour and number of a tile. The false joker has the face that follows the indicator's. */
function faceOf(tile, indicator) {
  if (tile !== "F") return { colour: COLOURS.indexOf(tile[0]), number: Number(tile.slice(1)) };
  const { colour, number } = faceOf(indicator);
  return { colour, number: (number % 13) + 1 };
}

/** How well a tile goes with some others: roughly, the melds that it could share with them. */
function usefulness(tile, others, indicator) {
  if (tile === "O") return Infinity;
  if (others.includes(tile)) return 0;
  const face = faceOf(tile, indicator);
  let points = 0;
  for (const name of new Set(others.filter((other) => other !== "O"))) {
    const other = faceOf(name, indicator);
    const gap = Math.abs(other.number - face.number);
    if (other.colour === face.colour) points += [0, 3, 1][gap] ?? 0;
    else if (gap === 0) points += 2;
  }
  return points;
}

function leastUseful(rack, indicator) {
  const worth = rack.map((tile, place) =>
    usefulness(tile, rack.filter((_, other) => other !== place), indicator),
  );
  return rack[worth.indexOf(Math.min(...worth))];
}

function wantsToTake(view, rack) {
  // In 101 a take is legal only if the tile can be laid at once.
  if (view.rules.game === "101") return !view.rules.free_take;
  const leftPile = view.piles.at(view.seat - 1).split(" ");
  return usefulness(leftPile.at(-1), rack, view.indicator) >= 5;
}

function choose(view) {
  const rack = view.rack.split(" ");
  // No legal move leads to a dead end, so laying one meld at a time always completes the turn.
  for (const verb of ["finish", "show", "swap", "run", "set", "add", "pair"]) {
    const move = view.legal.find((legal) => legal.startsWith(verb));
    if (move) return move;
  }
  if (view.turn.drawn) return `discard ${leastUseful(rack, view.indicator)}`;
  if (view.legal.includes("take") && wantsToTake(view, rack)) return "take";
  return view.legal.includes("draw") ? "draw" : "pass";
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(choose(JSON.parse(line))));
