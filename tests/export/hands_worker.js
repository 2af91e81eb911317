// Once it is loaded it says so. Then it plays so many hands, and sends back every exchange.
import { loadBots } from "./bots/index.js";

const AGENTS = ["master", "champion@0.7:bold", "hard", "house:match"];
const bots = await loadBots();

function playHand(_, seed) {
  const [game, exchanges] = [bots.deal({ seed }), []];
  while (!game.over) {
    const request = { view: game.view(game.seat), agent: AGENTS[game.seat], seed };
    exchanges.push([JSON.stringify(request), bots.move(request)]);
    exchanges.at(-1)[1].moves.forEach((move) => game.play(move));
  }
  return exchanges;
}

onmessage = ({ data: length }) => postMessage(Array.from({ length }, playHand));
postMessage("loaded");
