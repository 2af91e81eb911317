// Once it is loaded it says so. Then it plays so many hands, and sends back every exchange.
import { loadBots } from "./bots/index.js";
import { Hand } from "./hand.js";

const AGENTS = ["master", "champion@0.7:bold", "hard", "house:match"];
const bots = await loadBots();
let state = 1;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;

function playHand(_, seed) {
  const [hand, exchanges] = [new Hand(bots.game, bots.game, random), []];
  while (!hand.isOver) {
    const request = { view: hand.view(), agent: AGENTS[hand.seat], seed };
    exchanges.push([JSON.stringify(request), bots.move(request)]);
    exchanges.at(-1)[1].moves.forEach((move) => hand.play(move));
  }
  return exchanges;
}

onmessage = ({ data: length }) => postMessage(Array.from({ length }, playHand));
postMessage("loaded");
