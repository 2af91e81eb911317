// Tiles in flight, so that the eye can follow each move.

import { $, sleep, words } from "./dom.js";
import { ghostOf } from "./drag.js";
import { recall } from "./saved.js";
import { leftSeat, seatsOf } from "./seats.js";
import { tile } from "./tiles.js";

export const PACES = { slow: 1.7, normal: 1, fast: 0.4, instant: 0 };

const FLIGHT_MS = 380;
const still = matchMedia("(prefers-reduced-motion: reduce)");

export const pace = () => PACES[recall("pace", "normal")] ?? 1;

export const pause = (ms) => sleep(ms * pace());

const shift = (from, to) => {
  const [a, b] = [from.getBoundingClientRect(), to.getBoundingClientRect()];
  const x = a.left + a.width / 2 - b.left - b.width / 2;
  return `${x}px ${a.top + a.height / 2 - b.top - b.height / 2}px`;
};

/** Fly a copy of `flier` from one element to another. With `lands`, the tile shows on arrival. */
function fly(flier, from, to, lands) {
  if (!flier || !from || !to || still.matches || !pace()) return;
  const ghost = ghostOf(flier);
  const timing = { duration: FLIGHT_MS * Math.min(pace(), 1.2), easing: "ease-in-out" };
  const path = { translate: [shift(from, flier), shift(to, flier)], opacity: [1, lands ? 1 : 0.3] };
  ghost.animate(path, timing).onfinish = () => ghost.remove();
  if (lands) flier.animate({ opacity: [0, 0] }, timing);
}

export const flyIn = (flier, from) => fly(flier, from, flier, true);

/** Show the moves that led to this scene. `before` is the scene that they were made in. */
export function animate(scene, before) {
  for (const [seat, move] of scene.events) {
    const [verb] = words(move);
    const hand = seat === scene.view.seat ? $("#rack") : $(`#seat-${seat} .plate`);
    if (verb === "discard") flyIn($(`#pile-${seat} .top .tile`), hand);
    else if (verb === "show") glow($("#indicator"));
    else if (seat === scene.view.seat) continue;
    else if (verb === "draw") fly($("#stock .tile"), $("#stock"), hand, false);
    else if (verb === "take" && before) flyTaken(seatsOf(scene).at(seat - 1), before, hand);
  }
  scene.view.melds.forEach((meld, index) => {
    if (before && before.view.melds[index]?.tiles !== meld.tiles) glow($(`#meld-${index}`));
  });
}

export const sourceOf = (scene, verb) =>
  ({ draw: $("#stock"), take: $(`#pile-${leftSeat(scene)} .top`) })[verb];

function flyTaken(seat, before, hand) {
  const pile = $(`#pile-${seat} .top`);
  const taken = pile.appendChild(tile(words(before.view.piles[seat]).at(-1) ?? "?"));
  fly(taken, pile, hand, false);
  taken.remove();
}

const glow = (node) => node?.classList.add("changed");
