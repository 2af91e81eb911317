// Moves, prompts and refusals in words.

import { Refusal } from "./api.js";
import { note } from "./dialogs.js";
import { words } from "./dom.js";
import { has, language, say, t } from "./language.js";
import { isPerson, seatName, seatsOf } from "./seats.js";
import { tile, tileRow, withTiles } from "./tiles.js";

/** A move's verb, and the tiles that it names. */
export function parse(move) {
  const [verb, ...rest] = words(move);
  return { verb, tiles: rest.filter((word) => /^[RYBKOF]/.test(word)) };
}

/** A turn as advice, with its table moves gathered by kind: "Take, lay ..., discard R7". */
export function turnInWords(moves) {
  const steps = new Map();
  for (const { verb, tiles } of moves.map(parse)) {
    const kind = ["run", "set", "pair"].includes(verb) ? "lay" : verb;
    steps.set(kind, [...(steps.get(kind) ?? []), tileRow(tiles.join(" ")), " "]);
  }
  return [...steps].map(([kind, tiles], at) => [at > 0 && " · ", say(`move.${kind}`, { tiles })]);
}

/** The last move of the scene, as news: "Left discards R7". */
export function news(scene, before) {
  if (!scene.events.length) return null;
  const [seat, move] = scene.events.at(-1);
  if (isPerson(scene, seat)) return null;
  const { verb, tiles } = parse(move);
  const taken = words(before?.view.piles[seatsOf(scene).at(seat - 1)]).at(-1);
  const named = { take: taken, show: scene.view.indicator }[verb] ?? tiles.join(" ");
  return say(`news.${verb}`, { who: seatName(scene, seat), tiles: tileRow(named) });
}

export function prompt(scene) {
  const { turn, legal } = scene.view;
  if (scene.view.end) return outcome(scene);
  if (turn.seat !== scene.view.seat) return say("prompt.wait", { who: seatName(scene, turn.seat) });
  if (!turn.drawn) {
    const options = ["draw", "take", "pass"].filter((move) => legal.includes(move));
    return say(`prompt.${options.join("_")}`);
  }
  if (scene.aids.finish) return say("prompt.finish");
  if (turn.must_use) return say("prompt.use", { tile: tile(turn.must_use) });
  if (!legal.some((move) => move.startsWith("discard"))) return say("prompt.opening");
  if (!Object.keys(scene.aids.plans).length) return say("prompt.discard");
  return say(scene.view.opened[scene.view.seat] ? "prompt.lay" : "prompt.open");
}

export function outcome(scene) {
  const { end, finisher } = scene.view;
  if (end !== "finish") return say(`end.${end}`);
  return say(isPerson(scene, finisher) ? "end.you" : "end.finish", {
    who: seatName(scene, finisher),
  });
}

/** The engine explains in English. Another language has a sentence for each rule's code. */
export function complain(error, scene) {
  if (!(error instanceof Refusal)) throw error;
  const { code, message } = error;
  if (language() !== "en" && has(`rule.${code}`)) {
    const taken = scene?.view.turn.must_use;
    return note(say(`rule.${code}`, { ...scene?.aids?.need, tile: taken && tile(taken) }));
  }
  if (!scene || code === "bad_input") return note(t("problem", { message }));
  note(withTiles(`${message[0].toUpperCase()}${message.slice(1)}`));
}
