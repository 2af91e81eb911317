// Where each seat is drawn, and what it is called. Play goes round to the right.

import { has, t } from "./language.js";

const PLACES = {
  2: ["self", "across"],
  3: ["self", "right", "left"],
  4: ["self", "right", "across", "left"],
};
const CORNERS = { self: "own", right: "far-right", across: "far-left" };

export const seatsOf = (scene) => [...scene.view.rack_sizes.keys()];

export const leftSeat = (scene) => seatsOf(scene).at(scene.view.seat - 1);

/** In a match a player keeps its place when another is eliminated. */
export function placeOf(scene, seat) {
  if (scene.match) return PLACES[scene.match.players.length][scene.seating[seat]];
  return PLACES[seatsOf(scene).length].at(seat - scene.view.seat);
}

export const cornerOf = (scene, seat) =>
  seat === leftSeat(scene) ? "offered" : CORNERS[placeOf(scene, seat)];

export function playerName(scene, player) {
  const place = PLACES[scene.match.players.length][player];
  return t(scene.teams && place === "across" ? "place.partner" : `place.${place}`);
}

export const seatName = (scene, seat) =>
  scene.match ? playerName(scene, scene.seating[seat]) : t("seat", { seat });

export const isPerson = (scene, seat) => Boolean(scene.match) && seat === scene.view.seat;

export const agentName = (spec) => (has(`agent.${spec}`) ? t(`agent.${spec}`) : spec);
