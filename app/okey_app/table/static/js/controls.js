// The dock during play: the prompt, the opening's meters, the buttons, and what is lit up.

import { hint } from "./coaching.js";
import { button } from "./dialogs.js";
import { $, el, fill } from "./dom.js";
import { t } from "./language.js";
import { cueBot, isLegal, live, myTurn } from "./live.js";
import * as moves from "./moves.js";
import { isCharged, prompt } from "./narration.js";
import * as rack from "./rack.js";
import { nextButton, showResult, wasShown } from "./result.js";

export function drawControls() {
  if (!live.showing) return;
  const { scene } = live;
  const news = !scene.view.end && live.news;
  document.body.dataset.state = scene.view.end ? "over" : myTurn() ? "turn" : "waiting";
  fill(
    $("#status"),
    news && el("span.news", { class: [isCharged(scene) && "charged"] }, news),
    (myTurn() || !news) && el("b", {}, prompt(scene)),
  );
  fill($("#meters"), meters(scene));
  fill($("#actions"), scene.view.end ? afterwards(scene) : [sorting(), actions(scene)]);
  rack.underline(mark);
  rack.decorate("costly", (name) => name !== "O" && scene.aids.warnings[name]);
  rack.decorate("owed", (name) => name === scene.view.turn.must_use && myTurn());
  lightUp(rack.choice());
}

/** Light the places where the turn can go on, given the tile in hand. */
export function lightUp(piece) {
  const name = piece?.dataset.tile;
  const light = (selector, on) => $(selector)?.classList.toggle("inviting", Boolean(on));
  light("#stock", isLegal("draw"));
  light("#offered-pile", isLegal("take"));
  light(
    "#own-pile",
    live.scene.view.legal.some((move) => /^(discard|finish)/.test(move)),
  );
  light(".deck", isLegal(`finish ${name}`));
  live.scene.view.melds.forEach((_, index) =>
    light(`#meld-${index}`, live.scene.aids.fits[name]?.includes(index)),
  );
}

/** A button that is not `possible` is dimmed but still answers, with the rule that forbids it. */
function action(id, act, possible, label = t(`action.${id}`), style = "") {
  const onclick = () => act();
  return button(id, label, onclick, possible ? style : "dim");
}

const sorting = () =>
  el(
    "div.cluster",
    {},
    action("sort-runs", () => moves.sort("runs"), true),
    action("sort-pairs", () => moves.sort("pairs"), true),
    action("hint", hint, myTurn()),
  );

function actions({ view, aids }) {
  const urgency = !aids.free_draw && "primary";
  const finish = action("finish", moves.finish, aids.finish, undefined, urgency);
  const canDiscard = isLegal(`discard ${rack.choice()?.dataset.tile}`);
  return el(
    "div.cluster",
    {},
    live.stalled && action("retry", cueBot, true, undefined, "primary"),
    isLegal("pass") && action("pass", moves.draw, true),
    view.rules.game === "101"
      ? [laying(view, aids), aids.finish && finish]
      : [action("show", moves.show, isLegal("show"), undefined, "primary"), finish],
    action("discard", moves.discard, canDiscard),
  );
}

function laying(view, { finish }) {
  const opened = view.opened[view.seat];
  const ready = (myTurn() && live.scale?.ready) || {};
  const aim = opened === "pairs" ? opened : moves.aim();
  const other = aim === "runs" ? "pairs" : "runs";
  const arranged = (kind, lay) => {
    const label = t(`action.${opened ? "lay" : "open"}-${kind}`);
    return action(`lay-${kind}`, lay, ready[kind], label, !finish && "primary");
  };
  const planned = { lay_all: opened ? "lay-all" : "open-best", open_pairs: "open-best-pairs" };
  return [
    moves.chosenMeld()
      ? action("lay-chosen", moves.lay, myTurn() && view.turn.drawn)
      : arranged(aim, moves.lay),
    ready[other] && arranged(other, () => moves.layArranged(other)),
    moves.plan() && action(planned[moves.plan()], moves.layPlanned, true),
  ];
}

// The next hand is offered only after the result, so that no stray tap can skip that.
const afterwards = (scene) =>
  el(
    "div.cluster.centred",
    {},
    action("result", () => showResult(scene), true),
    wasShown(scene) && nextButton(scene, "go-on"),
  );

function meters({ view, aids }) {
  const opening = myTurn() && view.turn.opening;
  const opened = view.opened[view.seat];
  if (!aids.need || view.end || (opened && !opening)) return null;
  return (opened ? [opened] : ["runs", "pairs"]).map((kind) => {
    const worth = live.scale?.worth[kind] ?? view.opening_worth[view.seat];
    const share = Math.min(1, worth / aids.need[kind]);
    return el(
      "span.meter",
      { id: `meter-${kind}`, "--share": share, class: [share === 1 && "full"] },
      t(`meter.${kind}`),
      el("b", {}, `${worth} / ${aids.need[kind]}`),
    );
  });
}

function mark(group) {
  const reading = live.readings.get(group.text);
  if (!reading) return null;
  const isPair = reading.kind === "pair";
  const figure = el("b", {}, isPair ? t("pair") : reading.worth);
  return el("span.mark", { class: [isPair && "pair"] }, live.scene.aids.need && figure);
}
