import type { Bots, Wasm } from "./index.js";

export * from "./index.js";
export function loadBots(wasm: Wasm): Promise<Bots>;
