// The lines of a score: each has its cause, how it is reckoned, and its points.

import { el, signed } from "./dom.js";
import { say } from "./language.js";
import { seatName } from "./seats.js";
import { tile } from "./tiles.js";

export const causeOf = (scene, line) =>
  say(`line.${line.part}`, {
    tile: line.tile && tile(line.tile),
    by: line.by !== null && seatName(scene, line.by),
  });

export function scoreLines(scene, lines) {
  const row = (line) =>
    el(
      "p",
      {},
      el("span", {}, causeOf(scene, line)),
      line.factors.length > 1 && el("small", {}, line.factors.join(" × ")),
      el("b", {}, signed(line.points)),
    );
  return el("div.lines", {}, lines.map(row));
}
