// Taps, drags and keys during play.

import { hint, pendingHint } from "./coaching.js";
import { lightUp } from "./controls.js";
import { advise, dialogIsOpen } from "./dialogs.js";
import { $ } from "./dom.js";
import { enableDragging } from "./drag.js";
import { showDiscards } from "./felt.js";
import { changed, live, myTurn, rearranged } from "./live.js";
import * as moves from "./moves.js";
import * as rack from "./rack.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const KEYS = {
  d: () => moves.draw(),
  t: () => moves.take(),
  x: () => moves.discard(),
  f: () => moves.finish(),
  s: () => moves.show(),
  r: () => moves.sort("runs"),
  p: () => moves.sort("pairs"),
  o: () => moves.lay(),
  a: () => moves.layPlanned(),
  l: () => showDiscards(live.scene),
  h: hint,
  escape: () => advise(null),
};

export function listen() {
  $("#felt").addEventListener("click", (event) => live.showing && tapFelt(event));
  $("#rack").addEventListener("click", (event) => live.showing && tapRack(event));
  const takesKeys = () => live.showing && !live.cutOff && !dialogIsOpen();
  document.addEventListener("keydown", (event) => takesKeys() && type(event));
  // Enter discards, so a button that was clicked must not keep the keyboard's focus.
  const release = (click) => click.detail && click.target.closest("button") && rack.focus();
  for (const part of ["header", "main"]) $(part).addEventListener("click", release, true);
  enableDragging((element) => live.showing && pickUp(element));
}

/** A keyboard's click has no position, and there Shift asks for the low end. */
function endOf(meld, event) {
  if (event.type === "click" && event.detail === 0) return event.shiftKey ? "low" : "high";
  const { left, width } = meld.getBoundingClientRect();
  return event.x < left + width / 2 ? "low" : "high";
}

function tapFelt(event) {
  const meld = event.target.closest(".meld");
  const id = event.target.closest("button")?.id;
  if (meld) moves.place(rack.choice(), Number(meld.dataset.meld), endOf(meld, event));
  else if (id === "stock") moves.draw();
  else if (id === "offered-pile" && myTurn()) moves.take();
  else if (id === "own-pile" && myTurn()) moves.discard();
  else if (id?.endsWith("-pile")) showDiscards(live.scene);
}

/** A finger is wider than a tile, so the whole of a tile's slot answers for it. */
function tapRack(event) {
  const piece = event.target.closest(".tile") ?? rack.pieceIn(rack.slotAt(event));
  if (piece) {
    rack.choose(piece === rack.choice() ? null : piece);
    changed();
  } else if (rack.choice()) {
    rack.move(rack.choice(), rack.slotAt(event));
    rack.choose(null);
    rearranged();
  }
}

function pickUp(element) {
  const piece = element.closest("#rack .tile");
  if (piece) {
    return {
      tile: piece,
      start: () => lightUp(piece),
      drop: (...where) => putDown(piece, ...where),
    };
  }
  const source = element.closest("#stock, #offered-pile");
  if (!source || !myTurn() || !$(".tile", source)) return null;
  const begin = source.id === "stock" ? moves.draw : moves.take;
  const drop = (target, point) =>
    target?.dataset.drop === "rack" && begin({ arriving: rack.slotAt(point), dragged: true });
  return { tile: $(".tile", source), drop };
}

function putDown(piece, target, point) {
  const kind = target?.dataset.drop;
  if (kind === "pile") moves.discard(piece, { dragged: true });
  else if (kind === "deck") moves.finish(piece);
  else if (kind === "meld") moves.place(piece, Number(target.dataset.meld), endOf(target, point));
  else if (kind === "rack") rack.move(piece, rack.slotAt(point));
  rack.choose(null);
  if (kind === "rack") rearranged();
  else changed();
}

/** Discard the chosen tile. Without one, follow the hint that is on show. */
async function enter() {
  await pendingHint();
  if (!rack.choice() && $("#follow")) $("#follow").click();
  else if (rack.choice() || myTurn()) moves.discard();
}

function type(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const arrow = ARROWS[event.key];
  const letter = event.key.toLowerCase();
  const onButton = event.target.closest("button");
  if (arrow && event.shiftKey) {
    rack.nudge(...arrow);
    rearranged();
  } else if (arrow) {
    rack.focus();
    rack.chooseNext(...arrow);
    changed();
  } else if (event.repeat) return;
  else if (event.key === "Enter" && !onButton) enter();
  else if (letter in KEYS) {
    rack.focus();
    KEYS[letter]();
  } else return;
  event.preventDefault();
}
