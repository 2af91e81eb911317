// The entry for a program that loads bots.wasm itself, and so needs no copy of it in its code.
import { load } from "./loading.js";

export { RefusalError } from "./values.js";

export const loadBots = (wasm) => load(() => wasm, "bots.wasm");
