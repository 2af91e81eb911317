// A match of Classic or 101 against three bots. The export deals, referees and scores; this only draws.
import { loadBots } from "./bots/index.js";

// By player. You are player 0, and the expert plays for you if you ask.
const NAMES = ["You", "Novice", "Regular", "Expert"];
const LEVELS = ["expert", "novice", "regular", "expert"];
// For an export that has the champion, and no agents of those names.
const BY_CHAMPION = { novice: "champion@0.2", regular: "champion@0.6:bold", expert: "champion" };
// `near` is a gap between two turns' values that makes a decision hard.
const GAMES = {
  classic: { near: 0.03, aim: "Make runs and sets of 14 tiles, or seven pairs." },
  101: { near: 2, aim: "Open with runs and sets, or with pairs, and then lay all your tiles. The lowest total wins." },
};
const query = new URLSearchParams(location.search);
let bots, match, game, seating;

const words = (text) => text.split(" ").filter(Boolean);
const put = (id, ...children) => document.getElementById(id).replaceChildren(...children);

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (text, onclick, properties) => make("button", { onclick, disabled: !onclick, ...properties }, text);

function tile(name, onclick = null, isChosen = false) {
  const made = button({ O: "★", F: "✿", "?": "?" }[name] ?? name.slice(1), onclick, { className: `tile ${name[0]}` });
  made.setAttribute("aria-label", name);
  if (onclick) made.setAttribute("aria-pressed", isChosen);
  return made;
}

const group = (...children) => make("span", { className: "group" }, ...children);
const tiles = (names) => names.map((name) => tile(name));

/** The rack's melds or pairs, and then the other tiles. */
function arranged({ rack, indicator, rules }) {
  const { melds, groups, value, pairs } = bots.analyse({ rack, indicator, rules });
  const [sorted, rest] = [(groups ?? melds).map(words), words(rack)];
  for (const name of sorted.flat()) rest.splice(rest.indexOf(name), 1);
  return { groups: [...sorted, rest], worth: `Your runs and sets are worth ${value}. Pairs: ${pairs}.` };
}

/** `chosen` is a tile's place in your rack. */
function show(message, chosen = null) {
  const view = game.view(seating.indexOf(0));
  const { groups, worth } = arranged(view);
  const canChoose = view.legal.length > 0 && view.turn.drawn;
  let places = 0;
  const inRack = (name) => {
    const place = places++;
    return tile(name, canChoose ? () => show(message, place) : null, place === chosen);
  };
  const pile = (text, seat) => {
    const name = make("span", { className: "name" }, NAMES[seating[seat]]);
    return make("div", { className: "row" }, name, group(...tiles(words(text).slice(-8))));
  };
  const stock = make("div", { className: "row" }, make("span", { className: "name" }, "Indicator"), tile(view.indicator));
  stock.append(`${view.stock} in the stock`);
  put("piles", stock, ...view.piles.map(pile));
  put("melds", ...view.melds.map((meld, number) => group(make("small", {}, `#${number}`), ...tiles(words(meld.tiles)))));
  put("rack", ...groups.map((names) => group(...names.map(inRack))));
  put("message", bots.game === "101" && view.legal.length && !view.opened[view.seat] ? `${message} ${worth}` : message);
  const offered = view.legal.filter((move) => !move.includes(" ") || words(move).includes(groups.flat()[chosen]));
  const advice = button("Play for me", view.legal.length ? () => play(turnOf(0).moves) : null, { id: "advice" });
  put("actions", ...offered.map((move) => button(move, () => play([move]))), advice);
}

function showScores() {
  const { finisher } = game.record();
  const row = (tag, ...cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  const rows = game.breakdown.map((parts, seat) => {
    const causes = parts.map(({ part, points }) => `${part.replaceAll("_", " ")} ${points}`).join(", ");
    return row("td", NAMES[seating[seat]], causes, game.scores[seat], match.totals[seating[seat]]);
  });
  const ending = finisher === null ? "Nobody finished." : `${NAMES[seating[finisher]]} finished.`;
  const isOut = match.over || !match.nextHand().record().seating.includes(0);
  show(isOut ? `${ending} Your place in the match is ${match.places[0]}.` : ending);
  put("scores", row("th", "Player", "For", "Hand", "Total"), ...rows);
  put("actions", isOut ? button("New match", () => begin()) : button("Next hand", deal));
}

const agentOf = (level) => (bots.agents.includes(level) ? level : BY_CHAMPION[level]);
const turnOf = (player) => bots.move({ view: game.view(game.seat), agent: agentOf(LEVELS[player]), alternatives: 2 });

function play(moves) {
  moves.forEach((move) => game.play(move));
  if (game.over) return showScores();
  const player = seating[game.seat];
  const start = `Your turn. The tile on offer is the ${NAMES[seating[seating.length - 1]]}'s last.`;
  if (player === 0) return show(game.view(game.seat).turn.drawn ? "Choose a tile to see its moves." : start);
  show(`${NAMES[player]} is playing.`);
  // A bot seems to think longer when its two best turns are close.
  const [best, second] = turnOf(player).choices;
  const gap = second ? best.value - second.value : Infinity;
  const pause = 250 + 900 * Math.exp(-gap / GAMES[bots.game].near);
  setTimeout(() => play(best.moves), pause * (query.get("pace") ?? 1));
}

function deal() {
  game = match.nextHand();
  seating = game.record().seating;
  put("scores");
  play([]);
}

function begin(seed = null) {
  match = bots.match({ seed });
  deal();
}

onerror = (message) => put("message", message);
onunhandledrejection = ({ reason }) => put("message", reason.message);
loadBots().then((loaded) => {
  bots = loaded;
  put("aim", GAMES[bots.game].aim);
  begin(query.has("seed") ? Number(query.get("seed")) : null);
});
