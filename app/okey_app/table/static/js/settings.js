// The language, the bots' pace, and how to play.

import { openDialog, refreshDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { LANGUAGES, language, speak, t } from "./language.js";
import { PACES } from "./motion.js";
import { recall, remember } from "./saved.js";

const HELP = {
  help: ["turn", "meld", "okey"],
  "table.classic": ["classic", "ace", "show", "classic_score", "team", "counted"],
  "table.101": ["101", "101_end", "101_score", "101_penalty", "team101"],
  controls: ["draw", "arrange", "discard", "finish", "open", "lay_off"],
};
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
    refreshDialog(reopen);
  });

export function showSettings() {
  const paces = Object.fromEntries(Object.keys(PACES).map((name) => [name, t(`pace.${name}`)]));
  const pace = segmented("pace", paces, recall("pace", "normal"), (name) => {
    remember("pace", name);
    refreshDialog(showSettings);
  });
  const keys = Object.entries(KEYS).map(([keys, job]) => [
    el("dt", {}, keys),
    el("dd", {}, t(`keys.${job}`)),
  ]);
  const advice = (topic) => el("li", {}, t(`help.${topic}`));
  openDialog(t("nav.settings"), [
    el("div.seating", {}, pace, languageChoice(showSettings)),
    Object.entries(HELP).map(([title, topics]) => [
      el("h3", {}, t(title)),
      el("ul.help", {}, topics.map(advice)),
    ]),
    el("dl.keys", {}, keys),
  ]);
}
