// Starts the page, and switches between the live table and a replay.

import { drawControls } from "./controls.js";
import { advise, button, closeDialog, dialogIsOpen, note, standingNote } from "./dialogs.js";
import { $, fill, sleep } from "./dom.js";
import { listen } from "./gestures.js";
import { language, speak, t } from "./language.js";
import { leave, live, sitAt, watch } from "./live.js";
import { showLobby } from "./lobby.js";
import { pace } from "./motion.js";
import { complain } from "./narration.js";
import * as rack from "./rack.js";
import { showReplay } from "./replay.js";
import { reopen, showResult, showSheet } from "./result.js";
import { goTo, reviewLeft, route } from "./route.js";
import { showSettings } from "./settings.js";

const LAST_LOOK_MS = { usual: 1200, least: 500 };

function drawHeader() {
  fill(
    $("#nav"),
    live.showing && button("show-sheet", t("nav.sheet"), () => showSheet(live.scene)),
    button("show-lobby", t("nav.lobby"), showLobby),
    button("show-settings", t("nav.settings"), showSettings),
  );
  if (!live.showing) return;
  const { match, view } = live.scene;
  const hand = t(match.hands ? "title.hand_of" : "title.hand", {
    hand: view.hand + 1,
    hands: match.hands,
  });
  const short = { day: "numeric", month: "short", timeZone: "UTC" };
  const day = match.day && new Date(match.day).toLocaleDateString(language(), short);
  fill($("#title"), t(`table.${match.table}`), " · ", day ? t("title.daily", { day }) : hand);
}

/** An address may outlive its record, as when the server has been started again. */
function replayFailed(error) {
  const isGone = ["no_match", "no_hand"].includes(error.code);
  if (isGone || document.body.dataset.state !== "replay") goTo(null);
  complain(error);
}

function draw() {
  leave();
  note(null);
  if (route()) showReplay().catch(replayFailed);
  else if (live.scene) sitAt(live.scene);
  else {
    document.body.dataset.state = "empty";
    advise(null);
    for (const id of ["#felt", "#title"]) fill($(id));
  }
  drawHeader();
}

function arrive() {
  closeDialog();
  draw();
  if (route()) return;
  const review = reviewLeft();
  if (!live.scene) showLobby();
  else if (review !== null) reopen(review);
}

live.addEventListener("change", drawControls);
live.addEventListener("deal", () => {
  drawHeader();
  rack.focus();
});
live.addEventListener("replace", ({ detail: before }) => {
  const isLost = before && !live.scene;
  if (isLost) goTo(null);
  else if (!before || !route()) arrive();
  if (isLost) note(t("restarted"));
});
live.addEventListener("connection", () => {
  $("main").inert = live.cutOff;
  standingNote(live.cutOff ? t("no_server") : null);
  if (live.cutOff) return;
  if (route()) draw();
  else if (!dialogIsOpen()) rack.focus();
});
live.addEventListener("end", async () => {
  const { scene } = live;
  await sleep(Math.max(LAST_LOOK_MS.usual * pace(), LAST_LOOK_MS.least));
  if (live.showing && live.scene === scene && !dialogIsOpen()) showResult(scene);
});
addEventListener("popstate", arrive);
addEventListener("languagechange", draw);
rack.upright.addEventListener("change", draw);
listen();

await speak();
watch();
