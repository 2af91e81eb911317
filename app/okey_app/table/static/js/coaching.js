// The master's hint during a hand, and its review afterwards.

import { get } from "./api.js";
import { advise, button } from "./dialogs.js";
import { $, el, fill } from "./dom.js";
import { language, say, t } from "./language.js";
import { changed, live } from "./live.js";
import { play } from "./moves.js";
import { complain, reasonFor, turnInWords } from "./narration.js";
import * as rack from "./rack.js";
import { visitMoment } from "./route.js";
import { tile } from "./tiles.js";
import { piecesFor } from "./twins.js";

const CHOICES_SHOWN = 3;

/** Classic's stakes are a hundredth of 101's, so its figures need decimals. */
function points(value, scene) {
  const digits = scene.view.rules.game === "101" ? 1 : 2;
  const format = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return Math.abs(value).toLocaleString(language(), format);
}

let asked = null;

/** Settles once the last hint that was asked for is on show. */
export const pendingHint = () => asked;

export function hint() {
  const { scene } = live;
  const isCurrent = () => live.scene === scene && live.showing;
  asked = Promise.all([get(`hint?at=${scene.stamp}`), live.weighed]).then(
    ([{ choices }]) => isCurrent() && showHint(scene, choices),
    (error) => isCurrent() && complain(error, scene),
  );
}

function showHint(scene, choices) {
  const [best, ...others] = choices.slice(0, CHOICES_SHOWN);
  const behind = (choice) =>
    choice.behind <= choice.margin
      ? t("hint.close")
      : t("hint.worse", { points: points(choice.behind, scene) });
  const other = (choice) =>
    el("p.quiet", {}, t("hint.or"), " ", turnBeside(choice, best), ` (${behind(choice)})`);
  advise(
    [
      el("p", {}, el("strong", {}, t("hint.title")), " ", turnInWords(best.steps)),
      others.map(other),
    ],
    button("follow", t("hint.play"), () => play(best.moves), "primary"),
  );
  for (const { meld } of best.steps) $(`#meld-${meld}`)?.classList.add("hinted");
  rack.choose(best.steps[0].verb === "discard" ? piecesFor(best.moves)[0] : null);
  changed();
}

/** A turn that differs from the best one only in its last move is told by that. */
function turnBeside(choice, best) {
  const start = ({ moves }) => moves.slice(0, -1).join();
  if (choice.steps.length < 3 || start(choice) !== start(best)) return turnInWords(choice.steps);
  return [t("hint.same"), " · ", turnInWords(choice.steps.slice(-1))];
}

/** A panel that fills itself with the review of the seat from which the scene is seen. */
export function reviewPanel(scene, source, index) {
  const { seat } = scene.view;
  const panel = el("div", { id: "review" }, el("p.quiet", {}, t("review.thinking")));
  const visit = (moment) => () => visitMoment({ source, index, seat }, moment);
  const card = (moment) => {
    const properties = { onclick: visit(moment), title: t("review.open") };
    return el("button.card.moment", properties, momentInWords(scene, moment));
  };
  const show = ({ moments, decisions }) =>
    moments.length
      ? fill(panel, moments.map(card))
      : fill(panel, el("p.praise", {}, t(decisions ? "review.well_played" : "review.no_choice")));
  get(`review/${source}/${index}?seat=${seat}`).then(show, (error) =>
    fill(panel, el("p.quiet", {}, reasonFor(error))),
  );
  return [el("h3", {}, scene.match ? t("review") : t("review.of", { seat })), panel];
}

export function momentInWords(scene, moment) {
  const line = (label, steps) => el("p", {}, el("small", {}, t(label)), " ", turnInWords(steps));
  const what = say(`moment.${moment.kind}`, { tile: moment.tile && tile(moment.tile) });
  const worth = t("review.worth", { turn: moment.turn, points: points(moment.worth, scene) });
  return [
    el("p", {}, el("strong", {}, what), " ", el("small", {}, worth)),
    line("review.played", moment.played),
    line("review.better", moment.better),
  ];
}
