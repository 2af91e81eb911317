// The player's rack: its order, the chosen tile, and the marks under groups that are melds.

import { $, el, fill, words } from "./dom.js";
import { t } from "./language.js";
import { Slots } from "./slots.js";
import { nameOf, tile, tileLabel } from "./tiles.js";

// The same screens as in upright.css.
export const upright = matchMedia("(max-width: 760px) and (orientation: portrait)");

const node = $("#rack");
const marks = el("div.marks");
let slots = new Slots(2, 14);
let chosen = null;
let made = 0;

const pieces = () => slots.items.filter(Boolean);
const piece = (name) => tile(name, { role: "option", id: `piece-${made++}` });

/** Upright on a phone, the 22 tiles of 101 need a third row to stay large enough to touch. */
function emptySlots(game) {
  if (upright.matches) return new Slots(game === "101" ? 3 : 2, 11);
  return new Slots(2, game === "101" ? 17 : 14);
}

function draw() {
  node.parentElement.style.setProperty("--columns", slots.columns);
  node.parentElement.style.setProperty("--rows", slots.rows);
  node.setAttribute("aria-label", t("rack"));
  if (!slots.items.includes(chosen)) chosen = null;
  for (const child of [...node.children]) if (!slots.items.includes(child)) child.remove();
  slots.items.forEach((item, slot) => {
    if (!item) return;
    position(item, slot);
    item.setAttribute("aria-label", tileLabel(nameOf(item)));
    item.setAttribute("aria-selected", item === chosen);
    if (!item.isConnected) node.append(item);
  });
  node.append(marks);
  node.setAttribute("aria-activedescendant", chosen?.id ?? "");
}

function position(item, slot) {
  item.dataset.slot = slot;
  item.style.setProperty("--row", slots.rowOf(slot));
  item.style.setProperty("--column", slot % slots.columns);
  return item;
}

const shape = () => `${slots.rows}x${slots.columns}`;

/** Put up new tiles: in their slots, if one of `layouts` is for this shape, or else by groups. */
export function deal(game, groups, layouts = {}) {
  slots = emptySlots(game);
  if (layouts[shape()]) slots.items = layouts[shape()].map((name) => name && piece(name));
  else slots.arrange(groups.map((group) => words(group).map(piece)));
  marks.replaceChildren();
  draw();
}

export function sort(groups) {
  const loose = pieces();
  const pick = (name) => loose.splice(loose.map(nameOf).indexOf(name), 1)[0];
  slots.arrange(groups.map((group) => words(group).map(pick)));
  draw();
}

/** Agree with the server's rack. Of two like tiles, one in `leaving` goes first. */
export function hold(names, { leaving = [], arriving = null } = {}) {
  const wanted = [...names];
  const goes = (item) => Number(leaving.includes(item));
  for (const item of pieces().sort((one, other) => goes(one) - goes(other))) {
    const index = wanted.indexOf(nameOf(item));
    if (index < 0) slots.items[slots.items.indexOf(item)] = null;
    else wanted.splice(index, 1);
  }
  const arrived = wanted.map(piece);
  for (const item of arrived) {
    const free = slots.freeSlot();
    slots.items[free] = item;
    if (arriving !== null) slots.move(free, arriving);
  }
  if (arrived.length) decorate("fresh", (_, item) => arrived.includes(item));
  draw();
  return arrived;
}

export const layout = () => ({ [shape()]: slots.items.map((item) => item && nameOf(item)) });

export const focus = () => node.focus({ preventScroll: true, focusVisible: false });

export const groups = () =>
  slots.groups().map((group) => {
    const items = group.map((slot) => slots.items[slot]);
    return { first: group[0], items, text: items.map(nameOf).join(" ") };
  });

export function decorate(style, applies) {
  for (const item of pieces()) item.classList.toggle(style, Boolean(applies(nameOf(item), item)));
}

/** `markOf(group)` gives the element to put under a group, if any. */
export function underline(markOf) {
  const lines = groups().map((group) => {
    const mark = markOf(group);
    mark?.style.setProperty("--length", group.items.length);
    return mark && position(mark, group.first);
  });
  fill(marks, lines);
}

export const pieceIn = (slot) => slots.items[slot];

export const choice = () => chosen;

export function choose(item) {
  chosen = item;
  draw();
}

/** Choose the next tile along, or with `rows` the nearest one in another row. */
export function chooseNext(step, rows = 0) {
  const all = pieces();
  if (!chosen) return choose(all.at(step < 0 ? -1 : 0));
  if (!rows) return choose(all.at((all.indexOf(chosen) + step) % all.length));
  const aim = slots.items.indexOf(chosen) + rows * slots.columns;
  const away = (item) => Math.abs(item.dataset.slot - aim);
  const inRow = all.filter((item) => slots.rowOf(item.dataset.slot) === slots.rowOf(aim));
  choose(inRow.sort((one, other) => away(one) - away(other))[0] ?? chosen);
}

export function move(item, slot) {
  if (slot in slots.items && slots.items.includes(item)) {
    slots.move(slots.items.indexOf(item), slot);
  }
  draw();
}

export const nudge = (step, rows = 0) =>
  chosen && move(chosen, slots.items.indexOf(chosen) + step + rows * slots.columns);

export function slotAt({ x, y }) {
  const box = node.getBoundingClientRect();
  const part = (share, count) => Math.min(count - 1, Math.max(0, Math.floor(share * count)));
  const row = part((y - box.top) / box.height, slots.rows);
  return row * slots.columns + part((x - box.left) / box.width, slots.columns);
}
