// The package's entry. It carries bots.wasm as text, since bundlers agree on no way to find a file.
import { decoded, load } from "./loading.js";
import text from "./wasm.js";

export { RefusalError } from "./values.js";

export function loadBots(wasm) {
  return wasm == null ? load(() => decoded(text), "bots.wasm from wasm.js") : load(() => wasm, "bots.wasm");
}
