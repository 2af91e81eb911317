// The language, the bots' pace, and how to play.

import { openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { LANGUAGES, language, speak, t } from "./language.js";
import { PACES } from "./motion.js";
import { recall, remember } from "./saved.js";

const HELP = ["draw", "arrange", "discard", "finish", "open", "lay_off", "tiles"];
const KEYS = {
  "← → ↑ ↓": "choose",
  "Shift + ← → ↑ ↓": "move",
  "D / T": "draw",
  "Enter / X": "discard",
  "F / S": "finish",
  "R / P": "sort",
  "O / A": "open",
  "Tab, Enter": "lay_off",
  "H / L": "hint",
};

/** A row of buttons, one of them pressed. `options` maps each value to its label. */
export function segmented(name, options, current, pick) {
  const buttons = Object.entries(options).map(([value, label]) => {
    const pressed = String(value === String(current));
    return el(
      "button",
      { id: `${name}-${value}`, "aria-pressed": pressed, onclick: () => pick(value) },
      label,
    );
  });
  const row = el("div.segmented", { role: "group", "aria-label": t(name) }, buttons);
  return el("div.field", {}, t(name), row);
}

export const languageChoice = (reopen) =>
  segmented("language", LANGUAGES, language(), async (code) => {
    await speak(code);
    dispatchEvent(new Event("languagechange"));
    reopen();
  });

export function showSettings() {
  const paces = Object.fromEntries(Object.keys(PACES).map((name) => [name, t(`pace.${name}`)]));
  const pace = segmented("pace", paces, recall("pace", "normal"), (name) => {
    remember("pace", name);
    showSettings();
  });
  const keys = Object.entries(KEYS).map(([keys, job]) => [
    el("dt", {}, keys),
    el("dd", {}, t(`keys.${job}`)),
  ]);
  openDialog(t("nav.settings"), [
    el("div.seating", {}, pace, languageChoice(showSettings)),
    el("h3", {}, t("help")),
    el(
      "ul.help",
      {},
      HELP.map((topic) => el("li", {}, t(`help.${topic}`))),
    ),
    el("dl.keys", {}, keys),
  ]);
}
