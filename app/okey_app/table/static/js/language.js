// The page's words, in English and Turkish.

import { recall, remember } from "./saved.js";

export const LANGUAGES = { en: "English", tr: "Türkçe" };

let strings = {};

export const language = () => document.documentElement.lang;

export async function speak(code = recall("language", navigator.language.slice(0, 2))) {
  const known = code in LANGUAGES ? code : "en";
  strings = await (await fetch(`strings/${known}.json`)).json();
  document.documentElement.lang = known;
  remember("language", known);
}

export const has = (key) => key in strings;

/** A string as a list of pieces, since a `{blank}` may be filled with a tile. */
export function say(key, blanks = {}) {
  const text = (blanks.n === 1 && strings[`${key}.one`]) || (strings[key] ?? key);
  return text.split(/\{(\w+)\}/).map((piece, index) => (index % 2 ? blanks[piece] : piece));
}

export const t = (key, blanks) => say(key, blanks).join("");
