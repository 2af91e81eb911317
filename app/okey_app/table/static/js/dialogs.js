// The page's one dialog, and its note.

import { $, el, fill } from "./dom.js";
import { t } from "./language.js";

const NOTE_MS = 9000;

const dialog = $("#dialog");
let fading;

dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
$("#note").addEventListener("click", () => note(null));

export const dialogIsOpen = () => dialog.open;

export const closeDialog = () => dialog.close();

export const button = (id, label, onclick, style, more = {}) =>
  el("button.button", { id, onclick, class: [style], ...more }, label);

export function openDialog(title, body, buttons = [], style = "") {
  const close = { id: "close", "aria-label": t("close"), onclick: closeDialog };
  dialog.className = style;
  dialog.setAttribute("aria-labelledby", "dialog-title");
  fill(
    dialog,
    el("div.heading", {}, el("h2", { id: "dialog-title" }, title), el("button.close", close, "×")),
    el("div.body", {}, body),
    el("p.problem", { id: "problem", role: "alert" }),
    buttons.length > 0 && el("div.buttons", {}, buttons),
  );
  if (dialog.open) return;
  dialog.showModal();
  $(".buttons .primary", dialog)?.focus({ preventScroll: true });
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

/** A "bad" note fades, and goes in the dialog if one is open. */
export function note(content, style = "bad") {
  const node = $("#note");
  clearTimeout(fading);
  if (content && dialog.open) return fill($("#problem"), content);
  node.className = style;
  fill(node, content);
  if (content && style === "bad") fading = setTimeout(note, NOTE_MS, null);
}
