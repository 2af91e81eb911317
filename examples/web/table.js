// A hand of Classic Okey against three exported bots.
import { Hand } from "./hand.js";

const AGENTS = [null, "champion@0.2", "champion@0.6:bold", "champion"];
const NAMES = ["You", "Beginner", "Regular", "Expert"];
const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
const element = (id) => document.getElementById(id);
let hand;

function ask(request) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(request, [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data));
  });
}

/** A bot seems to think longer when its two best turns are close. */
function pause([best, second]) {
  const gap = second ? best.value - second.value : Infinity;
  return new Promise((resolve) => setTimeout(resolve, 250 + 900 * Math.exp(-gap / 0.03)));
}

function button(text, move, className = "") {
  const made = Object.assign(document.createElement("button"), { textContent: text, className });
  made.disabled = !move;
  made.onclick = () => play([move]);
  return made;
}

function tile(name, move) {
  const text = { O: "★", F: hand.okeyFace.slice(1) }[name] ?? name.slice(1);
  const made = button(text, move, `tile ${name === "F" ? hand.okeyFace[0] : name[0]}`);
  made.ariaLabel = name;
  return made;
}

function show(message, { draws = false, discards = false, finish = null } = {}) {
  const order = (name) => (name === "F" ? hand.okeyFace : name);
  const rack = hand.racks[0].toSorted((a, b) => order(a).localeCompare(order(b), "en", { numeric: true }));
  element("rack").replaceChildren(...rack.map((name) => tile(name, discards && `discard ${name}`)));
  const piles = hand.piles.map((pile, seat) => {
    const [row, latest] = [document.createElement("p"), pile.slice(-6)];
    const isOffered = (place) => draws && seat === 3 && place === latest.length - 1;
    row.append(Object.assign(document.createElement("span"), { textContent: NAMES[seat] }));
    row.append(...latest.map((name, place) => tile(name, isOffered(place) && "take")));
    return row;
  });
  element("piles").replaceChildren(...piles);
  const stock = button(`Draw (${hand.stock.length})`, draws && "draw");
  element("actions").replaceChildren("Indicator ", tile(hand.indicator), stock, button("Finish", finish));
  element("message").textContent = message;
  element("again").hidden = !hand.isOver;
}

async function play(moves) {
  moves.forEach((move) => hand.play(move));
  if (hand.isOver) return show(hand.winner === null ? "Nobody won." : `${NAMES[hand.winner]} won.`);
  show(hand.seat ? `${NAMES[hand.seat]} is playing.` : "");
  if (hand.seat) {
    const answer = await ask({ view: hand.view(), agent: AGENTS[hand.seat], alternatives: 2 });
    await pause(answer.choices);
    return play(answer.moves);
  }
  if (hand.racks[0].length === 14) return show("Draw, or take the Expert's last tile.", { draws: true });
  // `easy` finishes whenever it can, so it tells whether you can.
  const last = (await ask({ view: hand.view(), agent: "easy" })).moves.at(-1);
  show("Discard a tile.", { discards: true, finish: last.startsWith("finish") && last });
}

function deal() {
  hand = new Hand("classic");
  play([]);
}

onunhandledrejection = ({ reason }) => (element("message").textContent = reason.message);
worker.onerror = () => (element("message").textContent = "The bots did not load. Export them to bots/ first.");
element("again").onclick = deal;
deal();
