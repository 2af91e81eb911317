// What a player can ask for, however it is asked: by a button, a tap, a drag or a key.

import { ask, note } from "./dialogs.js";
import { el } from "./dom.js";
import { say, t } from "./language.js";
import { advance, isLegal, live, myTurn, rearranged } from "./live.js";
import { complain } from "./narration.js";
import * as rack from "./rack.js";
import { nameOf, tile } from "./tiles.js";
import { piecesFor } from "./twins.js";

/** The server holds back a move that would cost the player a finish, until the player is sure. */
async function send(path, body, how, at = live.scene.stamp) {
  note(null);
  try {
    await advance(path, body, how, at);
  } catch (error) {
    if (!error.code?.match(/^(loses|lesser)_finish$/)) return complain(error, live.scene);
    const answers = { anyway: t("ask.play_on"), finish: t("action.finish") };
    const doubt = t(`ask.${error.code}${live.scene.view.turn.drawn ? "" : ".take"}`);
    const answer = await ask(t("ask.finish"), el("p", {}, doubt), answers);
    if (answer === "anyway") send(path, { ...body, sure: true }, how, at);
    else if (answer === "finish") finish();
  }
}

/** Whether the table takes moves now. If not, it says why. */
function mayLay() {
  const { view } = live.scene;
  const rule =
    (view.rules.game !== "101" && "other_game") ||
    (view.end && "hand_over") ||
    (!myTurn() && "not_your_turn") ||
    (!view.turn.drawn && "not_drawn");
  if (rule) note(t(`rule.${rule}`));
  return !rule;
}

export const play = (moves, how) => send("play", { moves }, { leaving: piecesFor(moves), ...how });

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
  const { stamp } = live.scene;
  const answer = isLegal(move) ? await secondThoughts(nameOf(piece)) : "discard";
  if (answer === "finish") finish();
  if (answer !== "discard") return;
  send("play", { moves: [move], sure: true }, { ...how, leaving: [piece] }, stamp);
}

function secondThoughts(name) {
  const { finish, warnings } = live.scene.aids;
  const doubts = [
    finish && say("ask.ends_turn"),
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
  if (!live.scene || live.scene.view.end) return;
  const best = live.scene.aids.finish;
  if (best && !piece) return play(best);
  const last = piece ?? rack.choice() ?? rack.groups().at(-1).items.at(-1);
  play([`finish ${nameOf(last)}`], { leaving: [last] });
}

const meldsOf = (kind) =>
  rack.groups().filter(({ text }) => {
    const reading = live.readings.get(text);
    return reading && (reading.kind === "pair") === (kind === "pairs");
  });

const tilesOf = (groups) => ({ leaving: groups.flatMap((group) => group.items) });

/** The kind of meld that the rack is arranged for: "runs", which includes sets, or "pairs". */
export const aim = () => live.scale?.aim ?? "runs";

/** Lay the rack's melds of one kind just as they are arranged. */
export async function layArranged(only = null) {
  await live.weighed;
  if (!mayLay()) return;
  const kind = only ?? aim();
  const groups = rack.groups().map((group) => group.text);
  send("lay", { groups, kind }, tilesOf(meldsOf(kind)));
}

/** The chosen tile's meld. It counts only after the opening, which is laid whole. */
export function chosenMeld() {
  const { opened, seat } = live.scene.view;
  const isChosen = ({ items, text }) => items.includes(rack.choice()) && live.readings.has(text);
  return opened[seat] && rack.groups().find(isChosen);
}

/** Lay the chosen meld alone, or else all of them. */
export async function lay() {
  await live.weighed;
  const group = chosenMeld();
  if (group) play([live.readings.get(group.text).move], tilesOf([group]));
  else layArranged();
}

/** The name of the engine's plan that best suits the rack's arrangement, if it has any. */
export function plan() {
  const names = aim() === "pairs" ? ["open_pairs", "lay_all"] : ["lay_all", "open_pairs"];
  return names.find((name) => live.scene.aids.plans[name]);
}

/** Let the engine's planner make the turn's table moves. */
export async function layPlanned() {
  await live.weighed;
  if (!mayLay()) return;
  const { view, aids } = live.scene;
  const name = plan();
  if (name) play(aids.plans[name]);
  else note(t(view.opened[view.seat] ? "nothing_to_lay" : "cannot_open", aids.need));
}

/** Lay a tile off on a meld, or swap it for an okey there. */
export function place(piece, meld, end) {
  if (!piece) return note(t("choose_first"));
  send("place", { tile: nameOf(piece), meld, end }, { leaving: [piece] });
}
