// Talking to the server, which alone knows the rules.

import { $ } from "./dom.js";
import { t } from "./language.js";

const PATIENCE_MS = 3000;

export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

const waiting = $("#waiting");
let pending = 0;

async function request(path, options = {}) {
  const notice = setTimeout(() => {
    waiting.textContent = t("waiting");
    (document.querySelector("dialog[open]") ?? document.body).append(waiting);
    waiting.hidden = false;
  }, PATIENCE_MS);
  pending += 1;
  try {
    const headers = { "X-Okey-Table": "1", ...options.headers };
    const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
      throw new Refusal({ code: "no_server", message: t("no_server") });
    });
    if (response.ok) return response;
    const failure = { error: { code: "server_error", message: t("server_error") } };
    throw new Refusal((await response.json().catch(() => failure)).error);
  } finally {
    clearTimeout(notice);
    pending -= 1;
    if (!pending) {
      waiting.hidden = true;
      document.body.append(waiting);
    }
  }
}

export const get = async (path) => (await request(path)).json();

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export async function upload(file) {
  const path = `file?name=${encodeURIComponent(file.name)}`;
  return (await request(path, { method: "POST", body: file })).json();
}

export async function download(path, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await request(path)).blob());
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
