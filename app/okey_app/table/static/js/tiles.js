// Drawing tiles. Each colour has a shape of its own, for eyes that cannot tell them apart.

import { el, words } from "./dom.js";
import { t } from "./language.js";

const NAME = /\b([RYBK](?:1[0-3]|[1-9])|O|F)\b/;

let okeyFace = "R1";

/** The okey is drawn with its printed face, and the false joker with the number it counts as. */
export function setOkey(face) {
  okeyFace = face;
}

export function tileLabel(name) {
  if (name === "?") return t("tile.hidden");
  if (name === "O" || name === "F") return t(`tile.${name}`, { face: tileLabel(okeyFace) });
  return `${t(`colour.${name[0]}`)} ${name.slice(1)}`;
}

export function tile(name, properties = {}) {
  const face = name === "O" || name === "F" ? okeyFace : name;
  const special = { O: "okey", F: "false-joker", "?": "back" }[name];
  const node = el(
    "span.tile",
    { role: "img", "aria-label": tileLabel(name), "data-tile": name, ...properties },
    name !== "?" && [el("b", {}, face.slice(1)), el("i")],
  );
  if (special) node.classList.add(special);
  if (name !== "?") node.dataset.colour = face[0];
  return node;
}

export const nameOf = (piece) => piece.dataset.tile;

export const tileRow = (text) =>
  el(
    "span.tiles",
    {},
    words(text).map((name) => tile(name)),
  );

export const tileGroups = (groups) => el("span.groups", {}, groups.map(tileRow));

/** One of the engine's sentences, with the tiles that it names drawn as tiles. */
export const withTiles = (text) =>
  text.split(NAME).map((piece, index) => (index % 2 ? tile(piece) : piece));
