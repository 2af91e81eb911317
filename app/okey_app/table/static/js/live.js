// The match being played: showing its scenes, pacing the bots, and keeping up with the server.

import { get, peek, post } from "./api.js";
import { advise, note } from "./dialogs.js";
import { pressEnded, sleep, words } from "./dom.js";
import { drawFelt } from "./felt.js";
import { animate, flyIn, pause, sourceOf } from "./motion.js";
import { complain, isCharged, news, parse } from "./narration.js";
import * as rack from "./rack.js";
import { recall, remember } from "./saved.js";

// How long a move stays on show before the next one, at the normal pace.
const LINGER_MS = { draw: 750, take: 1100, add: 450, discard: 650, show: 1400 };
const USUAL_LINGER_MS = 800;
const CHARGE_LINGER_MS = 2500;
const WATCH_MS = 1000;

/**
 * `scale` is the server's reading of the rack's groups, and is up to date after `weighed`.
 * A "change" event asks for a redraw. "replace" says that the server holds another hand, or none.
 * "connection" says that `cutOff` has changed.
 */
export const live = Object.assign(new EventTarget(), {
  menu: null,
  scene: null,
  news: null,
  scale: null,
  weighed: null,
  readings: new Map(),
  showing: false,
  stalled: false,
  cutOff: false,
});

// Can abandon the request whose answer will be the next scene.
let asking = null;
let cues = 0;
let weighings = 0;

const stamp = () => live.scene?.stamp ?? null;

export const changed = () => live.dispatchEvent(new Event("change"));

export const myTurn = () =>
  live.showing && !live.scene.view.end && live.scene.view.turn.seat === live.scene.view.seat;

export const isLegal = (move) => live.scene.view.legal.includes(move);

function savedRack() {
  const saved = recall("rack");
  return saved?.id === live.scene.id ? saved : { groups: live.scene.sorted.runs };
}

/** Put a match on the table, with the rack as the player left it. */
export function sitAt(scene) {
  Object.assign(live, { scene, news: null, scale: null, readings: new Map(), showing: true });
  drawFelt(scene);
  const { groups, layouts } = savedRack();
  rack.deal(scene.view.rules.game, groups, layouts);
  rack.hold(words(scene.view.rack));
  note(null);
  advise(null);
  live.dispatchEvent(new Event("deal"));
  keepRack();
  cueBot();
}

export function leave() {
  live.showing = false;
}

function show(scene, how = {}) {
  const before = live.scene;
  if (!live.showing) return void (live.scene = scene);
  if (scene.id !== before.id) return sitAt(scene);
  Object.assign(live, { scene, news: news(scene, before) });
  advise(null);
  drawFelt(scene);
  const [arrived] = rack.hold(words(scene.view.rack), how);
  if (how.dragged === undefined) {
    animate(scene, before);
    flyIn(arrived, sourceOf(scene, scene.events[0]?.[1]));
  }
  if (myTurn() || scene.view.rack !== before.view.rack) keepRack();
  else changed();
  if (scene.view.end && !before.view.end) live.dispatchEvent(new Event("end"));
  cueBot();
}

/** The player has moved tiles, so the order kept for the rack's other shape is out of date. */
export const rearranged = () => keepRack({});

/** Save the rack's order, and ask what its groups are worth. */
function keepRack(others = savedRack().layouts) {
  const groups = rack.groups().map((group) => group.text);
  remember("rack", { id: live.scene.id, groups, layouts: { ...others, ...rack.layout() } });
  changed();
  live.weighed = weigh(groups);
}

/** It names no stamp, since the answer holds although a bot has moved meanwhile. */
async function weigh(groups) {
  const weighing = ++weighings;
  const scale = await post("weigh", { groups }).catch(noticeCut);
  await pressEnded();
  if (!scale || weighing !== weighings) return;
  live.scale = scale;
  const readings = groups.map((text, index) => [text, scale.groups[index]]);
  live.readings = new Map(readings.filter(([, reading]) => reading));
  changed();
}

/**
 * Ask for the scene that follows the one stamped `at`, and show it.
 * `how` says which tiles leave the rack, and where a new one goes.
 */
export async function advance(path, body, how = {}, at = stamp()) {
  if (asking) return;
  const request = (asking = new AbortController());
  try {
    const scene = await post(`${path}?at=${at}`, body, request.signal);
    await pressEnded();
    if (stamp() === at) show(scene, how);
  } catch (error) {
    if (request.signal.aborted) return;
    noticeCut(error);
    if (["no_server", "stale", "no_match"].includes(error.code)) await catchUp().catch(noticeCut);
    // If the table has moved on, the page now shows that, and has nothing to complain of.
    if (stamp() === at) throw error;
  } finally {
    if (asking === request) asking = null;
  }
}

const botToMove = () => live.showing && !live.scene.view.end && !myTurn();

/** Let the last move linger, and then have the bot whose turn it is make the next. */
export async function cueBot() {
  const cue = ++cues;
  live.stalled = false;
  const linger = LINGER_MS[parse(live.scene.events.at(-1)?.[1]).verb] ?? USUAL_LINGER_MS;
  await pause(isCharged(live.scene) ? CHARGE_LINGER_MS : linger);
  if (cue !== cues || !botToMove()) return;
  abandon();
  await advance("step").catch((error) => {
    live.stalled = true;
    changed();
    complain(error, live.scene);
  });
}

function abandon() {
  asking?.abort();
  asking = null;
}

function setCutOff(cutOff) {
  if (cutOff === live.cutOff) return;
  live.cutOff = cutOff;
  live.dispatchEvent(new Event("connection"));
}

function noticeCut({ code }) {
  if (code === "no_server") setCutOff(true);
}

/** Show what the server holds, if that is not what the page shows. */
export async function catchUp() {
  const seen = stamp();
  const { menu, scene } = await get("session");
  await pressEnded();
  const [before, isFirst] = [live.scene, !live.menu];
  live.menu = menu;
  if (stamp() !== seen || (!isFirst && (scene?.stamp ?? null) === seen)) return;
  abandon();
  setCutOff(false);
  note(null);
  if (scene && scene.id === before?.id) return show(scene);
  live.scene = scene;
  live.dispatchEvent(new CustomEvent("replace", { detail: before }));
}

/** An answer can be lost, another tab can move, and the server can be started again. */
export async function watch() {
  let wasBehind = false;
  for (; ; await sleep(WATCH_MS)) {
    if (document.hidden && live.menu) continue;
    try {
      const seen = stamp();
      const isBehind = !live.menu || ((await peek("stamp")) !== seen && stamp() === seen);
      if (live.cutOff) await resume();
      // An answer that is on its way has one more round in which to arrive.
      else if (isBehind && (wasBehind || !asking)) await catchUp();
      wasBehind = isBehind;
    } catch (error) {
      if (!live.cutOff) complain(error);
      noticeCut(error);
    }
  }
}

async function resume() {
  await catchUp();
  setCutOff(false);
  if (!live.showing) return;
  keepRack();
  cueBot();
}
