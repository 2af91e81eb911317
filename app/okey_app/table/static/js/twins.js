// Which of two like tiles on the rack a move means, where the player has not pointed at one.

import { live } from "./live.js";
import { parse } from "./narration.js";
import * as rack from "./rack.js";
import { nameOf } from "./tiles.js";

const areAkin = (one, other) => one[0] === other[0] || one.slice(1) === other.slice(1);

/** How likely it is that a piece is meant. Each figure decides only where those before it tie. */
function claim(group, at, fellows) {
  const piece = group.items[at];
  const beside = [group.items[at - 1], group.items[at + 1]].filter(Boolean);
  return [
    group.items.filter((other) => other !== piece && fellows.includes(nameOf(other))).length,
    -live.readings.has(group.text),
    -beside.filter((other) => areAkin(nameOf(piece), nameOf(other))).length,
    group.first + at,
  ];
}

const byClaim = (one, other) =>
  other.claim.map((figure, at) => figure - one.claim[at]).find(Boolean);

/** The pieces that these moves play: a meld's from where they stand together, others loose. */
export function piecesFor(moves) {
  const found = [];
  for (const { tiles } of moves.map(parse)) {
    for (const name of tiles) {
      const fellows = tiles.toSpliced(tiles.indexOf(name), 1);
      const [best] = rack
        .groups()
        .flatMap((group) => group.items.map((piece, at) => ({ piece, group, at })))
        .filter(({ piece }) => nameOf(piece) === name && !found.includes(piece))
        .map(({ piece, group, at }) => ({ piece, claim: claim(group, at, fellows) }))
        .sort(byClaim);
      if (best) found.push(best.piece);
    }
  }
  return found;
}
