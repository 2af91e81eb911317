// Moves, prompts and refusals in words.

import { Refusal } from "./api.js";
import { note } from "./dialogs.js";
import { signed, words } from "./dom.js";
import { has, say, t } from "./language.js";
import { causeOf } from "./lines.js";
import { isPerson, seatName, seatsOf } from "./seats.js";
import { tile, tileRow, withTiles } from "./tiles.js";

/** A move's verb, and the tiles that it names. */
export function parse(move) {
  const [verb, ...rest] = words(move);
  return { verb, tiles: rest.filter((word) => /^[RYBKOF]/.test(word)) };
}

/** A turn as advice, in the order of play. Melds that are laid in a row are told together. */
export function turnInWords(steps) {
  const parts = [];
  for (const { verb, tiles, onto } of steps) {
    if (verb === "lay" && parts.at(-1)?.verb === verb) parts.at(-1).tiles.push(" ", tileRow(tiles));
    else parts.push({ verb, tiles: [tileRow(tiles)], meld: onto && tileRow(onto) });
  }
  return parts.map((part, at) => [at > 0 && " · ", say(`move.${part.verb}`, part)]);
}

const newCharge = (scene) => scene.charges.findLast(({ ago }) => ago <= scene.events.length);

/** Whether the moves that led to this scene brought a penalty, a fine or a bonus. */
export const isCharged = (scene) => Boolean(newCharge(scene));

/** What has just been charged, or else the scene's last move: "Left discards R7". */
export function news(scene, before) {
  const charge = newCharge(scene);
  if (charge) {
    return [seatName(scene, charge.seat), ` ${signed(charge.points)} · `, causeOf(scene, charge)];
  }
  if (!scene.events.length) return null;
  const [seat, move] = scene.events.at(-1);
  if (isPerson(scene, seat)) return null;
  const { verb, tiles } = parse(move);
  const taken = words(before?.view.piles[seatsOf(scene).at(seat - 1)]).at(-1);
  const { indicator } = scene.view;
  const named = { draw: scene.gained, take: scene.gained ?? taken, show: indicator }[verb];
  const key = verb === "draw" && named ? "draw_seen" : verb;
  return say(`news.${key}`, {
    who: seatName(scene, seat),
    tiles: tileRow(named ?? tiles.join(" ")),
  });
}

export function prompt(scene) {
  const { turn, legal } = scene.view;
  if (scene.view.end) return outcome(scene);
  if (turn.seat !== scene.view.seat) return say("prompt.wait", { who: seatName(scene, turn.seat) });
  if (scene.aids.free_draw) return say("prompt.draw_finish");
  if (scene.aids.finish) return say(turn.drawn ? "prompt.finish" : "prompt.take_finish");
  if (legal.includes("show")) return say("prompt.show", { tile: tile(scene.view.indicator) });
  if (!turn.drawn) {
    const options = ["draw", "take", "pass"].filter((move) => legal.includes(move));
    return say(`prompt.${options.join("_")}`);
  }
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

/** The page's own sentence for the error's code, or else the engine's, which is in English. */
export function reasonFor(error, scene) {
  if (!(error instanceof Refusal)) throw error;
  const { code, message } = error;
  const rule = [`rule.${code}.${scene?.view.rules.game}`, `rule.${code}`].find(has);
  if (rule) {
    const taken = scene?.view.turn.must_use;
    return say(rule, { ...scene?.aids?.need, tile: taken && tile(taken) });
  }
  if (has(code)) return t(code);
  if (!scene || code === "bad_input") return t("problem", { message });
  return withTiles(`${message[0].toUpperCase()}${message.slice(1)}`);
}

export const complain = (error, scene) => note(reasonFor(error, scene));
