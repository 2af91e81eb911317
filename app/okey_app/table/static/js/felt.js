// The cloth: the other seats, everybody's discards, the stock and the melds.

import { $, el, fill, plain, signed, words } from "./dom.js";
import { openDialog } from "./dialogs.js";
import { t } from "./language.js";
import { scoreLines } from "./lines.js";
import { agentName, cornerOf, isPerson, placeOf, seatName, seatsOf } from "./seats.js";
import { setOkey, tile, tileGroups, tileLabel, tileRow } from "./tiles.js";

const SMALL_TILE_PX = 20;
const SMALLEST_TILE_PX = 7;

export function drawFelt(scene) {
  const felt = $("#felt");
  const scrolled = $("#melds")?.scrollTop;
  setOkey(scene.okey);
  document.body.dataset.game = scene.view.rules.game;
  const seats = seatsOf(scene);
  const others = seats.filter((seat) => seat !== scene.view.seat).map((seat) => plate(scene, seat));
  fill(
    felt,
    plate(scene, scene.view.seat),
    el("div.others", {}, others),
    seats.map((seat) => pile(scene, seat)),
    deck(scene),
    scene.view.rules.game === "101" && melds(scene),
  );
  fitMelds();
  if (scrolled) $("#melds")?.scrollTo({ top: scrolled });
}

/** Shrink the melds' tiles until all are in sight. Small ones first give up their row per seat. */
function fitMelds() {
  const melds = $("#melds");
  const first = melds && $(".tile", melds);
  if (!first) return;
  const shrinkTo = (least) => {
    melds.style.removeProperty("--tile");
    const overflows = () => melds.scrollHeight > melds.clientHeight;
    for (let size = first.offsetWidth - 1; overflows() && size >= least; size -= 1) {
      melds.style.setProperty("--tile", `${size}px`);
    }
    return !overflows();
  };
  melds.classList.remove("packed");
  if (shrinkTo(SMALL_TILE_PX)) return;
  melds.classList.add("packed");
  shrinkTo(SMALLEST_TILE_PX);
}

new ResizeObserver(fitMelds).observe($("#felt"));

/** A seat's colour, with its number in a replay and otherwise an arrow toward its place. */
export const avatar = (scene, seat) =>
  el("span.avatar", { "data-place": placeOf(scene, seat), "aria-hidden": "true" }, [
    scene.match ? el("i") : seat,
  ]);

function plate(scene, seat) {
  const { view } = scene;
  const place = placeOf(scene, seat);
  const agent = !isPerson(scene, seat) && scene.agents[seat] && agentName(scene.agents[seat]);
  const open = (scene.racks ?? scene.breakdown?.racks)?.[seat];
  const backs = Array.from({ length: view.rack_sizes[seat] }, () => el("i"));
  const size = t("tiles", { n: backs.length });
  return el(
    "div.seat",
    {
      id: `seat-${seat}`,
      "data-place": place,
      class: [!view.end && view.turn.seat === seat && "to-move"],
    },
    el(
      "div.plate",
      {},
      avatar(scene, seat),
      el(
        "span.who",
        {},
        el("b", {}, seatName(scene, seat)),
        agent && el("small", { title: agent }, agent),
      ),
      el(
        "span.total",
        { title: t("total") },
        plain(view.totals[seat] + (view.scores?.[seat] ?? 0)),
      ),
    ),
    place !== "self" &&
      (open
        ? el("div.open-rack", {}, tileGroups(open))
        : el("div.backs", { role: "img", "aria-label": size, title: size }, backs)),
    el("div.badges", {}, badges(scene, seat, open)),
  );
}

function badges(scene, seat, open) {
  const { view } = scene;
  const known = { title: t("discards"), onclick: () => showDiscards(scene) };
  const opened = view.opened[seat];
  return [
    opened && el("span.badge.good", {}, t(`opened.${opened}`, { n: view.opening_worth[seat] })),
    opened && !open && el("span.badge", {}, t("tiles", { n: view.rack_sizes[seat] })),
    view.penalties[seat] !== 0 && penaltyBadge(scene, seat),
    view.shown_by === seat && el("span.badge.good", {}, t("showed")),
    seat !== view.seat &&
      !open &&
      view.known[seat] &&
      el("button.badge.known", known, t("holds"), tileRow(view.known[seat])),
  ];
}

/** It opens the list of what makes up its sum, where the table is told all of that. */
function penaltyBadge(scene, seat) {
  const points = scene.view.penalties[seat];
  const text = t(points > 0 ? "penalty" : "bonus", { points: signed(points) });
  const style = { class: [points > 0 ? "bad" : "good"] };
  const lines = scene.charges.filter((line) => line.seat === seat);
  const sum = lines.reduce((total, line) => total + line.points, 0);
  if (sum !== points) return el("span.badge", style, text);
  const onclick = () => openDialog(`${seatName(scene, seat)}: ${text}`, scoreLines(scene, lines));
  return el("button.badge", { ...style, onclick }, text);
}

function pile(scene, seat) {
  const corner = cornerOf(scene, seat);
  const [top, ...earlier] = words(scene.view.piles[seat]).reverse();
  const owner = t("pile.of", { who: seatName(scene, seat) });
  const label = { own: t("pile.own"), offered: t("pile.offered") }[corner] ?? owner;
  return el(
    "div.pile",
    { id: `pile-${seat}`, "data-corner": corner, "data-drop": corner === "own" && "pile" },
    el(
      "button.top",
      {
        id: `${corner}-pile`,
        "aria-label": top ? `${label}: ${tileLabel(top)}` : label,
        onclick: corner.startsWith("far") && (() => showDiscards(scene)),
      },
      top && tile(top),
    ),
    earlier.length > 0 &&
      el(
        "button.trail",
        { title: t("discards"), "aria-label": owner, onclick: () => showDiscards(scene) },
        earlier.map((name) => tile(name)),
      ),
  );
}

export function showDiscards(scene) {
  const rows = seatsOf(scene).map((seat) =>
    el(
      "li",
      {},
      el("h3", {}, avatar(scene, seat), seatName(scene, seat)),
      scene.view.piles[seat] ? tileRow(scene.view.piles[seat]) : el("p.quiet", {}, t("none_yet")),
      scene.view.known[seat] &&
        el("p.quiet", {}, t("discards.taken"), " ", tileRow(scene.view.known[seat])),
    ),
  );
  openDialog(t("discards"), [el("p.quiet", {}, t("discards.order")), el("ul.discards", {}, rows)]);
}

function deck(scene) {
  const { stock, indicator } = scene.view;
  const captioned = (caption, content) => el("figure", {}, content, el("figcaption", {}, caption));
  return el(
    "div.deck",
    { "data-drop": "deck" },
    captioned(
      t("stock"),
      el(
        "button.stock",
        { id: "stock", "aria-label": `${t("stock")}: ${stock}`, class: [!stock && "empty"] },
        tile("?"),
        el("span.count", {}, stock),
      ),
    ),
    captioned(t("indicator"), tile(indicator, { id: "indicator" })),
    captioned(t("okey"), tile("O")),
  );
}

function melds(scene) {
  const all = scene.view.melds.map((meld, index) => ({ ...meld, index }));
  const rows = seatsOf(scene).map((seat) => {
    const own = all.filter((meld) => meld.seat === seat);
    const buttons = own.map(({ index, tiles }) =>
      el(
        "button.meld",
        { id: `meld-${index}`, "data-drop": "meld", "data-meld": index },
        tileRow(tiles),
      ),
    );
    const owner = { "data-place": placeOf(scene, seat) };
    return own.length > 0 && el("div.laid", owner, avatar(scene, seat), el("div", {}, buttons));
  });
  return el("div", { id: "melds" }, all.length ? rows : el("p.quiet", {}, t("nobody_opened")));
}
