// The match being played: showing its scenes, sending the player's moves and pacing the bots'.

import { post } from "./api.js";
import { note } from "./dialogs.js";
import { pressEnded, words } from "./dom.js";
import { drawFelt } from "./felt.js";
import { animate, flyIn, pause, sourceOf } from "./motion.js";
import { complain, news, parse } from "./narration.js";
import * as rack from "./rack.js";
import { recall, remember } from "./saved.js";

// How long a move stays on show before the next one, at the normal pace.
const LINGER_MS = { draw: 750, take: 1100, add: 450, discard: 650, show: 1400 };
const USUAL_LINGER_MS = 800;

/** `scale` is the server's reading of the rack's groups. A "change" event asks for a redraw. */
export const live = Object.assign(new EventTarget(), {
  scene: null,
  news: null,
  scale: null,
  readings: new Map(),
  showing: false,
  stalled: false,
});

let sending = false;
let botsRunning = false;
let weighings = 0;

export const changed = () => live.dispatchEvent(new Event("change"));

export const myTurn = () =>
  live.showing && !live.scene.view.end && live.scene.view.turn.seat === live.scene.view.seat;

export const isLegal = (move) => live.scene.view.legal.includes(move);

/** Put a match on the table, with the rack as the player left it. */
export function sitAt(scene) {
  Object.assign(live, { scene, news: null, scale: null, readings: new Map(), showing: true });
  drawFelt(scene);
  const saved = recall("rack");
  const { groups, layout } = saved?.id === scene.id ? saved : { groups: scene.sorted.runs };
  rack.deal(scene.view.rules.game, groups, layout);
  rack.hold(words(scene.view.rack));
  note(null);
  live.dispatchEvent(new Event("deal"));
  rearranged();
  runBots();
}

export function leave() {
  live.showing = false;
}

function show(scene, how = {}) {
  const before = live.scene;
  if (!live.showing) return void (live.scene = scene);
  if (scene.id !== before.id) return sitAt(scene);
  Object.assign(live, { scene, news: news(scene, before) });
  drawFelt(scene);
  const [arrived] = rack.hold(words(scene.view.rack), how);
  if (how.dragged === undefined) {
    animate(scene, before);
    flyIn(arrived, sourceOf(scene, scene.events[0]?.[1]));
  }
  if (myTurn() || scene.view.rack !== before.view.rack) rearranged();
  else changed();
  if (scene.view.end && !before.view.end) live.dispatchEvent(new Event("end"));
}

/** Save the rack's order, and ask what its groups are worth. */
export async function rearranged() {
  const groups = rack.groups().map((group) => group.text);
  remember("rack", { id: live.scene.id, groups, layout: rack.layout() });
  changed();
  const weighing = ++weighings;
  const scale = await post("weigh", { groups }).catch(() => null);
  await pressEnded();
  if (!scale || weighing !== weighings) return;
  live.scale = scale;
  live.readings = new Map(groups.map((text, index) => [text, scale.groups[index]]));
  changed();
}

/** Make a move. `how` says which tiles leave the rack, and where a new one goes. */
export async function send(path, body, how = {}) {
  if (sending) return;
  sending = true;
  try {
    const scene = await post(path, body);
    note(null);
    show(scene, how);
    runBots();
  } catch (error) {
    complain(error, live.scene);
  } finally {
    sending = false;
  }
}

const botToMove = () => live.showing && !live.scene.view.end && !myTurn();

export async function runBots() {
  if (botsRunning) return;
  botsRunning = true;
  live.stalled = false;
  try {
    while (botToMove()) {
      const { id, events } = live.scene;
      await pause(LINGER_MS[parse(events.at(-1)?.[1]).verb] ?? USUAL_LINGER_MS);
      const scene = botToMove() && (await post("step"));
      await pressEnded();
      // A new match may have begun while this one's bot was thinking.
      if (scene && live.scene.id === id) show(scene);
    }
  } catch (error) {
    live.stalled = true;
    changed();
    complain(error, live.scene);
  } finally {
    botsRunning = false;
  }
}
