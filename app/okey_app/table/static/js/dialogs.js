// The page's one dialog, its note, and the panel of advice.

import { $, el, fill } from "./dom.js";
import { t } from "./language.js";

const NOTE_MS = 9000;
const MOST_MORE_REM = 30;

const dialog = $("#dialog");
let fading;
let standing = null;

dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
// A key that is still held from the last move must not answer what that move brought up.
dialog.addEventListener(
  "keydown",
  (key) => key.repeat && key.key === "Enter" && key.preventDefault(),
);
$("#note").addEventListener("click", () => note(null));

export const dialogIsOpen = () => dialog.open;

export const closeDialog = () => dialog.close();

export const button = (id, label, onclick, style, more = {}) =>
  el("button.button", { id, onclick, class: [style], ...more }, label);

const closeButton = (id, onclick) =>
  el("button.close", { id, "aria-label": t("close"), onclick }, "×");

export function openDialog(title, body, buttons = [], style = "") {
  dialog.className = style;
  dialog.setAttribute("aria-labelledby", "dialog-title");
  fill(
    dialog,
    el(
      "div.heading",
      {},
      el("h2", { id: "dialog-title" }, title),
      closeButton("close", closeDialog),
    ),
    el("div.body", {}, body),
    el("p.problem", { id: "problem", role: "alert" }, standing),
    buttons.length > 0 && el("div.buttons", {}, buttons),
  );
  const keepsFocus = dialog.open && dialog.contains(document.activeElement);
  if (!dialog.open) dialog.showModal();
  if (!keepsFocus) $(".buttons .primary", dialog)?.focus({ preventScroll: true });
}

/** Have `show` fill the open dialog again, scrolled as it is. */
export function refreshDialog(show) {
  const top = $(".body", dialog).scrollTop;
  show();
  $(".body", dialog).scrollTo({ top });
}

/** Resolves to the id of the answer, or to null. The last answer is the safe one. */
export function ask(title, body, answers) {
  return new Promise((resolve) => {
    const last = Object.keys(answers).at(-1);
    const buttons = Object.entries(answers).map(([id, label]) => {
      const answer = () => {
        resolve(id);
        dialog.close();
      };
      return button(`answer-${id}`, label, answer, id === last && "primary");
    });
    openDialog(title, body, buttons, "question");
    const dismissed = () => (dialog.open ? listen() : resolve(null));
    // An earlier dialog's "close" may still be on its way.
    const listen = () => dialog.addEventListener("close", dismissed, { once: true });
    listen();
  });
}

/** A note fades, and goes in the dialog if one is open. */
export function note(content) {
  clearTimeout(fading);
  if (dialog.open) fill($("#problem"), standing ?? content);
  fill($("#note"), standing ?? (!dialog.open && content));
  if (content && !dialog.open) fading = setTimeout(note, NOTE_MS, null);
}

/** A standing note takes the place of all others, until null ends it. */
export function standingNote(text) {
  standing = text;
  note(null);
}

/** Advice takes the prompt's place in the dock, so that it covers nothing. Null closes it. */
export function advise(content, action = null, onclose = () => advise(null)) {
  const parts = content && [el("div", {}, content), action, closeButton("close-advice", onclose)];
  fill($("#advice"), parts);
  makeRoom();
}

/** Advice is never cut. Where it is long, the whole table is drawn smaller. */
function makeRoom() {
  const { body, documentElement: root } = document;
  const overflows = () => $("#advice > div") && body.scrollHeight > body.clientHeight;
  root.style.removeProperty("--more");
  for (let more = 1; more <= MOST_MORE_REM && overflows(); more += 1) {
    root.style.setProperty("--more", more);
  }
}

addEventListener("resize", makeRoom);
