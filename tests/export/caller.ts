import { loadBots, RefusalError, type View } from "okey-bots-classic";
import { loadBots as loadBare } from "okey-bots-classic/bare.js";

const view: View = {
  rules: { preset: "classic", one_colour: "any", hands: null },
  seat: 1,
  indicator: "Y5",
  stock: 48,
  rack: "R1 R2 R3 R4 Y9 Y10 Y11 B4 B5 B6 B7 K1 K8 K9",
  piles: [["K10"], "", "", ""],
  history: [[0, "discard K10"]],
};
const bots = await loadBots();
console.log(bots.move({ view, agent: "champion@0.7", alternatives: 3 }).choices[0].moves.join("; "));
try {
  bots.move({ view, agent: "nobody", seed: 1n });
} catch (error) {
  if (error instanceof RefusalError) console.log(error.code);
}
const game = bots.match({ rules: "team", seed: 7 }).nextHand();
game.play(bots.move({ view: game.view(game.seat), agent: "medium" }).moves[0]);
const { rack, indicator } = bots.fromRecord(game.record()).view(0);
console.log(bots.analyse({ rack, indicator }).groups?.length, game.breakdown?.[0][0].points, bots.manifest.release);
// @ts-expect-error: there is no such preset
export const misspelt: View = { ...view, rules: "clasic" };
// @ts-expect-error: this entry needs the bytes
export const unloaded = () => loadBare();
