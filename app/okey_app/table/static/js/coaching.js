// The master's hint during a hand, and its review afterwards.

import { get } from "./api.js";
import { button, note } from "./dialogs.js";
import { el, fill } from "./dom.js";
import { language, say, t } from "./language.js";
import { changed, live } from "./live.js";
import { play } from "./moves.js";
import { complain, parse, turnInWords } from "./narration.js";
import * as rack from "./rack.js";
import { goTo } from "./route.js";
import { tile } from "./tiles.js";

const CHOICES_SHOWN = 3;

/** Classic's stakes are a hundredth of 101's, so its figures need decimals. */
function points(value, scene) {
  const digits = scene.view.rules.game === "101" ? 1 : 2;
  const format = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return Math.abs(value).toLocaleString(language(), format);
}

export async function hint() {
  const { scene } = live;
  const advice = await get("hint").catch((error) => complain(error, scene));
  if (!advice || live.scene !== scene || !live.showing) return;
  const [best, ...others] = advice.choices.slice(0, CHOICES_SHOWN);
  const behind = (choice) =>
    choice.behind <= choice.margin ? t("hint.close") : `−${points(choice.behind, scene)}`;
  const follow = button("follow", t("hint.play"), () => play(best.moves), "primary");
  note(
    [
      el("h3", {}, t("hint.title")),
      el("p.choice", {}, el("b", {}, turnInWords(best.moves)), follow),
      others.map((choice) =>
        el("p.choice.quiet", {}, el("span", {}, turnInWords(choice.moves)), behind(choice)),
      ),
    ],
    "advice",
  );
  const { verb, tiles } = parse(advice.move);
  if (verb !== "discard") return;
  rack.choose(rack.find(tiles[0]));
  changed();
}

/** A panel that fills itself with the review of the seat from which the scene is seen. */
export function reviewPanel(scene, source, index) {
  const { seat } = scene.view;
  const panel = el("div", { id: "review" }, el("p.quiet", {}, t("review.thinking")));
  const visit = (moment) => () => goTo({ source, index, seat, step: moment.index });
  const show = ({ moments, decisions }) =>
    moments.length
      ? fill(
          panel,
          moments.map((moment) => momentCard(scene, moment, visit(moment))),
        )
      : fill(panel, el("p.praise", {}, t(decisions ? "review.well_played" : "review.no_choice")));
  get(`review/${source}/${index}?seat=${seat}`).then(show, ({ message }) =>
    fill(panel, el("p.quiet", {}, t("problem", { message }))),
  );
  return [el("h3", {}, scene.match ? t("review") : t("review.of", { seat })), panel];
}

function momentCard(scene, moment, onclick) {
  const line = (label, moves) => el("span", {}, el("small", {}, t(label)), " ", turnInWords(moves));
  const worth = t("review.worth", { turn: moment.turn, points: points(moment.worth, scene) });
  return el(
    "button.card.moment",
    { onclick, title: t("review.open") },
    el("strong", {}, say(`moment.${moment.kind}`, { tile: moment.tile && tile(moment.tile) })),
    el("small", {}, worth),
    line("review.played", moment.played),
    line("review.better", moment.better),
  );
}
