// Building elements. Text always goes in as text, so no name or message can become markup.

export const $ = (selector, root = document) => root.querySelector(selector);

/** `el("button.primary", {onclick, "data-x": 1, "--size": 2}, ...children)` */
export function el(kind, properties = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (name === "class") node.classList.add(...shown(value));
    else node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...shown(children));
  return node;
}

/** Replace a node's children, keeping the keyboard's focus on the control of the same id. */
export function fill(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement.id;
  node.replaceChildren(...shown(children));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

// A touch's click comes a moment after the finger lifts.
const CLICK_DELAY_MS = 60;
let pressing = null;

addEventListener("pointerdown", ({ target }) => {
  if (!target.closest("button")) return;
  pressing = new Promise((resolve) => {
    const release = () => setTimeout(resolve, CLICK_DELAY_MS);
    for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
      addEventListener(type, release, { once: true });
    }
  });
});

/** Await this before a redraw that nobody asked for: a button replaced mid-press loses its click. */
export const pressEnded = () => pressing;

const DOUBLE_TAP = { ms: 400, px: 24 };
const idOf = (node) => node?.closest("[id]")?.id;
let lastTap = null;

/** Whether a tap only repeats the last one, or meets what that one brought up under the finger. */
function isEcho(tap) {
  const isSecond =
    lastTap &&
    (tap.detail > 1 || tap.timeStamp - lastTap.time < DOUBLE_TAP.ms) &&
    Math.hypot(tap.x - lastTap.x, tap.y - lastTap.y) < DOUBLE_TAP.px;
  if (!isSecond) return false;
  if (idOf(tap.target) === lastTap.id) return tap.target.closest("button:not([data-repeats])");
  return idOf(document.elementFromPoint(lastTap.x, lastTap.y)) !== lastTap.id;
}

// A double click counts as one. The header's buttons only open dialogs, and so need no guard.
addEventListener(
  "click",
  (tap) => {
    if (!tap.detail || tap.target.closest("header")) lastTap = null;
    else if (isEcho(tap)) tap.stopPropagation();
    else lastTap = { id: idOf(tap.target), x: tap.x, y: tap.y, time: tap.timeStamp };
  },
  { capture: true },
);

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const shown = (items) => items.flat(Infinity).filter((item) => item || item === 0);

export const words = (text) => (text ? text.split(" ") : []);

export const signed = (points) => (points > 0 ? `+${points}` : plain(points));

export const plain = (points) => String(points).replace("-", "−");
