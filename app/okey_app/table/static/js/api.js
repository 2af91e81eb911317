// Talking to the server, which alone knows the rules.

import { $ } from "./dom.js";
import { t } from "./language.js";

const PATIENCE_MS = 3000;
const PEEK_MS = 20000;

export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

const waiting = $("#waiting");
let pending = 0;

async function answerTo(path, options) {
  const headers = { "X-Okey-Table": "1", ...options.headers };
  const lost = () => {
    throw new Refusal({ code: "no_server", message: t("no_server") });
  };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(lost);
  const text = await response.text().catch(lost);
  if (response.ok) return text;
  const failure = { code: "server_error", message: t("server_error") };
  throw new Refusal(text.startsWith('{"error"') ? JSON.parse(text).error : failure);
}

async function request(path, options = {}) {
  const notice = setTimeout(() => {
    waiting.textContent = t("waiting");
    (document.querySelector("dialog[open]") ?? document.body).append(waiting);
    waiting.hidden = false;
  }, PATIENCE_MS);
  pending += 1;
  try {
    return await answerTo(path, options);
  } finally {
    clearTimeout(notice);
    pending -= 1;
    if (!pending) {
      waiting.hidden = true;
      document.body.append(waiting);
    }
  }
}

export const get = async (path) => JSON.parse(await request(path));

/** A request that the player is not waiting for. */
export const peek = async (path) =>
  JSON.parse(await answerTo(path, { signal: AbortSignal.timeout(PEEK_MS) }));

export async function post(path, body = {}, signal = null) {
  const headers = { "Content-Type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(body), signal };
  return JSON.parse(await request(path, options));
}

export async function upload(file) {
  const path = `file?name=${encodeURIComponent(file.name)}`;
  return JSON.parse(await request(path, { method: "POST", body: file }));
}

export async function download(path, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([await request(path)]));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
