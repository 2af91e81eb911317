// After a hand: every rack, how each score came about, and the match's score sheet.

import { download, get } from "./api.js";
import { reviewPanel } from "./coaching.js";
import { button, closeDialog, openDialog } from "./dialogs.js";
import { el, plain, signed } from "./dom.js";
import { avatar } from "./felt.js";
import { language, t } from "./language.js";
import { scoreLines } from "./lines.js";
import { advance, changed, live } from "./live.js";
import { showLobby } from "./lobby.js";
import { complain, outcome } from "./narration.js";
import { goTo } from "./route.js";
import { agentName, isPerson, playerName, seatName, seatsOf } from "./seats.js";
import { tileGroups } from "./tiles.js";

let lastShown = null;

export const wasShown = (scene) => lastShown === scene.stamp;

/** `source` and `index` name the hand's record; by default it is the match's last. */
export function showResult(scene, source = "match", index = scene.match.played.length - 1) {
  const { match, stamp } = scene;
  if (stamp) lastShown = stamp;
  changed();
  const rows = seatsOf(scene).map((seat) => seatResult(scene, seat));
  const aside = el(
    "aside",
    {},
    match && [el("h3", {}, t("sheet")), sheet(scene, index)],
    reviewPanel(scene, source, index),
  );
  openDialog(
    outcome(scene),
    [
      stamp && match.over && verdict(scene),
      el("div.columns", {}, el("ul.results", {}, rows), aside),
    ],
    match
      ? [
          saveButton(match),
          button("replay", t("action.replay"), () => goTo({ source, index })),
          stamp && nextButton(scene),
        ]
      : [],
    "wide",
  );
}

export async function reopen(index) {
  const { scene } = live;
  if (scene.view.end && index === scene.match.played.length - 1) return showResult(scene);
  await get(`result/${index}`).then((earlier) => showResult(earlier, "match", index), complain);
}

export function showSheet(scene) {
  const { match } = scene;
  openDialog(t("sheet"), sheet(scene), match.played.length ? [saveButton(match)] : []);
}

export function nextButton(scene, id = "next-hand") {
  if (scene.match.over) return button(id, t("action.new-match"), showLobby, "primary");
  const next = () => advance("next-hand", {}, {}, scene.stamp).then(closeDialog, complain);
  return button(id, t("action.next-hand"), next, "primary");
}

function saveButton(match) {
  const name = `okey-${match.table}-${match.day ?? new Date().toISOString().slice(0, 10)}.jsonl`;
  return button("save", t("action.save"), () => download("records", name).catch(complain));
}

/** The other players with the same place. Partners share theirs in any case. */
function tiedWith({ match: { places }, teams }, player) {
  const isRival = (other) => other !== player && !(teams && other === (player ^ 2));
  return [...places.keys()].filter((other) => isRival(other) && places[other] === places[player]);
}

function verdict(scene) {
  const { day, places } = scene.match;
  const tied = tiedWith(scene, 0).map((player) => playerName(scene, player));
  const blanks = {
    place: t(`rank.${places[0]}`),
    who: new Intl.ListFormat(language()).format(tied),
  };
  const won = places[0] === 1 && !tied.length;
  return el(
    "p.verdict",
    { class: [won && "won"] },
    day ? t("verdict.daily", { day }) : t("verdict.over"),
    " ",
    t(won ? "verdict.won" : tied.length ? "verdict.tied" : "verdict.placed", blanks),
  );
}

function seatResult(scene, seat) {
  const { racks, lines, doubles } = scene.breakdown;
  const finished = scene.view.finisher === seat;
  const agent = !isPerson(scene, seat) && scene.agents[seat];
  return el(
    "li",
    { class: [finished && "finisher"] },
    el(
      "h3",
      {},
      avatar(scene, seat),
      seatName(scene, seat),
      agent && el("small", {}, agentName(agent)),
      finished && doubles.map((reason) => el("span.badge.gold", {}, t(`double.${reason}`))),
      el("span.score", {}, signed(scene.view.scores[seat])),
    ),
    racks[seat].length > 0 && tileGroups(racks[seat]),
    scoreLines(scene, lines[seat]),
  );
}

/** The number of each hand opens its result. `current` is the hand whose result is on show. */
function sheet(scene, current = null) {
  const { players, played, totals, places, start, limit, hands } = scene.match;
  const most = scene.view.rules.max_hands;
  const row = (label, cell, style) =>
    el(
      "tr",
      { class: [style] },
      el("th", {}, label),
      players.map((_, player) => el("td", {}, cell(player))),
    );
  const scoreIn = (hand) => (player) =>
    hand.seating.includes(player) ? signed(hand.scores[hand.seating.indexOf(player)]) : "–";
  const names = players.map((_, player) => el("th", { scope: "col" }, playerName(scene, player)));
  const place = (player) => `${tiedWith(scene, player).length ? "=" : ""}${places[player]}.`;
  let counted = 0;
  const handRow = (hand, index) => {
    const label = hand.end === "void" ? t("sheet.void") : ++counted;
    const link = { id: `result-${index}`, title: t("sheet.open"), onclick: () => reopen(index) };
    return row(el("button", link, label), scoreIn(hand), index === current && "current");
  };
  return [
    el(
      "table.sheet",
      { id: "sheet" },
      el("tr", {}, el("th"), names),
      row(t("sheet.start"), () => plain(start)),
      played.map(handRow),
      row(t("total"), (player) => plain(totals[player]), "totals"),
      played.length > 0 && row(t("sheet.place"), place),
    ),
    el(
      "p.quiet",
      {},
      hands ? t("sheet.hands", { n: hands }) : t("sheet.limit", { limit: plain(limit) }),
      " ",
      !hands && most > 0 && [t("sheet.max_hands", { n: most }), " "],
      t(`sheet.goal.${scene.view.rules.game}`),
      played.length > 0 && [" ", t("sheet.reopen")],
    ),
  ];
}
