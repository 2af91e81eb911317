// Stepping through a record, with every rack open.

import { get } from "./api.js";
import { momentInWords } from "./coaching.js";
import { advise, button, dialogIsOpen } from "./dialogs.js";
import { $, el, fill } from "./dom.js";
import { drawFelt } from "./felt.js";
import { t } from "./language.js";
import { animate } from "./motion.js";
import { news, outcome, reasonFor } from "./narration.js";
import * as rack from "./rack.js";
import { showResult } from "./result.js";
import { goBack, goTo, reviewLeft, route } from "./route.js";
import { seatName, seatsOf } from "./seats.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

let shown = null;

const change = (parts) => goTo({ ...route(), ...parts });

function stepBy(count) {
  const step = Math.min(route().step, shown.steps) + count;
  change({ step: Math.max(0, Math.min(shown.steps, step)) });
}

document.addEventListener("keydown", (event) => {
  // A number that is being typed keeps the keys. No other control does, the seat's menu included.
  const { target, key } = event;
  const isTyping = target.id === "hand" && target.value !== target.defaultValue;
  if (!route() || !shown || dialogIsOpen() || isTyping || event.altKey || !(key in STEPS)) return;
  event.preventDefault();
  stepBy(STEPS[key]);
});

export async function showReplay() {
  const address = location.hash;
  const { source, index, step, seat, moment } = route();
  const scene = await get(`replay/${source}/${index}?step=${step}&seat=${seat}`).catch((error) => {
    if (error.code !== "bad_input" || !shown) throw error;
    if (location.hash === address) showDamaged(error, index);
  });
  if (!scene || location.hash !== address) return;
  const isNext = shown?.hand === `${source}/${index}` && shown.step + 1 === scene.step;
  const before = isNext ? shown : null;
  shown = { ...scene, hand: `${source}/${index}` };
  document.body.dataset.state = "replay";
  drawFelt(scene);
  rack.deal(scene.view.rules.game, scene.racks[scene.view.seat]);
  if (before) animate(scene, before);
  if (scene.gained) markGained(scene);
  const told = scene.view.end ? outcome(scene) : (news(scene, before) ?? t("replay.dealt"));
  fill($("#title"), t("replay.title", { hand: index + 1, hands: scene.hands }));
  fill(
    $("#status"),
    el("span.news", { id: "step" }, `${scene.step} / ${scene.steps}`),
    el("b", {}, told),
  );
  fill($("#meters"));
  fill($("#actions"), stepping(scene), choosing(scene, source, index));
  const card = moment?.index === scene.step && momentInWords(scene, moment);
  advise(card, null, () => change({ moment: null }));
  if (reviewLeft() !== null) showResult(scene, source, index);
}

/** The file's other hands stay within reach. */
function showDamaged(error, index) {
  shown = { hands: shown.hands, steps: 0 };
  document.body.dataset.state = "replay";
  fill($("#title"), t("replay.title", { hand: index + 1, hands: shown.hands }));
  fill($("#felt"), el("p.damaged", {}, t("replay.damaged"), " ", reasonFor(error)));
  rack.deal(document.body.dataset.game, []);
  for (const id of ["#status", "#meters"]) fill($(id));
  advise(null);
  fill($("#actions"), el("div.cluster", {}, handChoice(shown.hands, index), backButton()));
}

function markGained({ events: [[seat]], view, gained }) {
  const holder = seat === view.seat ? "#rack" : `#seat-${seat} .open-rack`;
  $(`${holder} .tile[data-tile="${gained}"]`).classList.add("fresh");
}

function stepping({ step, steps }) {
  const jump = (id, sign, count) => {
    const disabled = step === (count < 0 ? 0 : steps);
    const more = { "aria-label": t(`replay.${id}`), "data-repeats": true, disabled };
    return button(id, sign, () => stepBy(count), "", more);
  };
  const onchange = (event) => change({ step: event.target.value });
  return el(
    "div.cluster.stepping",
    {},
    jump("first", "«", -Infinity),
    jump("previous", "‹", -1),
    el("input", {
      id: "slider",
      type: "range",
      max: steps,
      value: step,
      onchange,
      "aria-label": t("replay.move"),
    }),
    jump("next", "›", 1),
    jump("last", "»", Infinity),
  );
}

function handChoice(hands, index) {
  const onchange = ({ target }) =>
    target.value &&
    target.reportValidity() &&
    change({ index: target.valueAsNumber - 1, step: 0, moment: null });
  const field = { id: "hand", type: "number", min: 1, max: hands, value: index + 1, onchange };
  return hands > 1 && el("label", {}, t("replay.hand"), el("input", field));
}

const backButton = () => button("leave", t("replay.leave"), goBack);

function choosing(scene, source, index) {
  const seats = seatsOf(scene).map((seat) =>
    el("option", { value: seat, selected: seat === scene.view.seat }, seatName(scene, seat)),
  );
  const pickSeat = (event) => change({ seat: event.target.value, moment: null });
  return el(
    "div.cluster",
    {},
    handChoice(scene.hands, index),
    el("select", { id: "viewpoint", onchange: pickSeat, "aria-label": t("replay.seat") }, seats),
    scene.breakdown && button("result", t("action.result"), () => showResult(scene, source, index)),
    backButton(),
  );
}
