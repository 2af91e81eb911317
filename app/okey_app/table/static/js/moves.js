// What a player can ask for, however it is asked: by a button, a tap, a drag or a key.

import { ask, note } from "./dialogs.js";
import { el } from "./dom.js";
import { say, t } from "./language.js";
import { isLegal, live, rearranged, send } from "./live.js";
import * as rack from "./rack.js";
import { tile } from "./tiles.js";

const nameOf = (piece) => piece.dataset.tile;

export const play = (moves, how) => send("play", { moves }, how);

export const draw = (how) => play([isLegal("pass") ? "pass" : "draw"], how);

export const take = (how) => play(["take"], how);

export const show = () => play(["show"]);

export function sort(kind) {
  rack.sort(live.scene.sorted[kind]);
  rearranged();
}

export async function discard(piece = rack.choice(), how = {}) {
  if (!piece) return note(t("choose_first"));
  const move = `discard ${nameOf(piece)}`;
  if (!isLegal(move) && isLegal(`finish ${nameOf(piece)}`)) return finish(piece);
  const answer = isLegal(move) ? await secondThoughts(nameOf(piece)) : "discard";
  if (answer === "finish") finish();
  else if (answer === "discard") play([move], { ...how, leaving: [piece] });
}

function secondThoughts(name) {
  const { finish, warnings } = live.scene.aids;
  const doubts = [
    finish && say("ask.finish"),
    name === "O" && say("ask.okey"),
    name !== "O" && warnings[name] && say("ask.playable"),
    warnings[name] && say("ask.cost", { points: warnings[name] }),
  ].filter(Boolean);
  if (!doubts.length) return "discard";
  const safe = finish ? { finish: t("action.finish") } : { keep: t("ask.keep") };
  const body = el(
    "div.doubt",
    {},
    tile(name),
    el(
      "div",
      {},
      doubts.map((doubt) => el("p", {}, doubt)),
    ),
  );
  return ask(t("ask.title"), body, { discard: t("ask.anyway"), ...safe });
}

/** With a tile, finish with just that one. Without, make the best finish there is. */
export function finish(piece) {
  const best = live.scene.aids.finish;
  if (best && !piece) return play(best, { leaving: [rack.choice()] });
  const last = piece ?? rack.choice() ?? rack.groups().at(-1).items.at(-1);
  play([`finish ${nameOf(last)}`], { leaving: [last] });
}

const meldsOf = (kind) =>
  rack.groups().filter(({ text }) => {
    const reading = live.readings.get(text);
    return reading && (reading.kind === "pair") === (kind === "pairs");
  });

const tilesOf = (groups) => ({ leaving: groups.flatMap((group) => group.items) });

/** Lay the rack's runs and sets, or its pairs, just as they are arranged. */
export function layArranged(kind) {
  const groups = rack.groups().map((group) => group.text);
  send("lay", { groups, kind }, tilesOf(meldsOf(kind)));
}

export const layGroup = (group) => play([live.readings.get(group.text).move], tilesOf([group]));

/** Let the engine's planner make the turn's table moves. */
export function layPlanned(name) {
  const kind = name === "open_pairs" ? "pairs" : "runs";
  play(live.scene.aids.plans[name], tilesOf(meldsOf(kind)));
}

/** Lay a tile off on a meld, or swap it for an okey there. */
export function place(piece, meld, end) {
  if (!piece) return note(t("choose_first"));
  send("place", { tile: nameOf(piece), meld, end }, { leaving: [piece] });
}
