// Starts the page, and switches between the live table and a replay.

import { get } from "./api.js";
import { drawControls } from "./controls.js";
import { button, closeDialog, dialogIsOpen, note } from "./dialogs.js";
import { $, fill } from "./dom.js";
import { listen } from "./gestures.js";
import { speak, t } from "./language.js";
import { leave, live, sitAt } from "./live.js";
import { setMenu, showLobby } from "./lobby.js";
import { pause } from "./motion.js";
import { complain } from "./narration.js";
import { narrow } from "./rack.js";
import { showReplay } from "./replay.js";
import { showResult, showSheet } from "./result.js";
import { goTo, route } from "./route.js";
import { showSettings } from "./settings.js";

const LAST_LOOK_MS = 1200;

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
  fill($("#title"), t(`table.${match.table}`), " · ", match.day ? t("title.daily", match) : hand);
}

/** An address may outlive its record, as when the server has been started again. */
function replayFailed(error) {
  if (document.body.dataset.state !== "replay") goTo(null);
  complain(error);
}

function draw() {
  leave();
  note(null);
  if (route()) showReplay().catch(replayFailed);
  else if (live.scene) sitAt(live.scene);
  else {
    document.body.dataset.state = "empty";
    for (const id of ["#felt", "#title"]) fill($(id));
  }
  drawHeader();
}

function arrive() {
  closeDialog();
  draw();
  if (!route() && !live.scene) showLobby();
}

live.addEventListener("change", drawControls);
live.addEventListener("deal", drawHeader);
live.addEventListener("end", async () => {
  const { scene } = live;
  await pause(LAST_LOOK_MS);
  if (live.showing && live.scene === scene && !dialogIsOpen()) showResult(scene);
});
addEventListener("popstate", arrive);
addEventListener("languagechange", draw);
narrow.addEventListener("change", draw);
listen();

await speak();
const session = await get("session").catch(complain);
if (session) {
  setMenu(session.menu);
  live.scene = session.scene;
  arrive();
}
