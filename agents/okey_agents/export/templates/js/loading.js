// From bots.wasm to the object that a program calls. The rules and the agents are all in that file.
import { Engine } from "./engine.js";
import { analyse, deal, fromRecord, match } from "./game.js";
import layout from "./layout.js";
import { move } from "./request.js";

export function decoded(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

function bytesOf(source) {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (typeof source?.byteLength === "number") return new Uint8Array(source);
  throw new Error("its bytes or a WebAssembly.Module are needed");
}

/** One function uses SIMD. Splicing in its plain form gives the module for engines that have none. */
function withoutSimd(bytes) {
  let done = 0;
  const pieces = layout.splices.flatMap(([start, end, base64]) => {
    const kept = bytes.subarray(done, start);
    done = end;
    return [kept, decoded(base64)];
  });
  pieces.push(bytes.subarray(done));
  const plain = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  pieces.reduce((at, piece) => (plain.set(piece, at), at + piece.length), 0);
  return plain;
}

function compiled(source) {
  if (source instanceof WebAssembly.Module) return source;
  const bytes = bytesOf(source);
  const start = String.fromCharCode(...bytes.subarray(0, 20));
  if (!start.startsWith("\0asm")) throw new Error(`it is not WebAssembly, but begins ${JSON.stringify(start)}`);
  if (bytes.length !== layout.bytes) {
    throw new Error(`it has ${bytes.length} bytes, not ${layout.bytes}: it is cut short, or of another export`);
  }
  return WebAssembly.compile(WebAssembly.validate(bytes) ? bytes : withoutSimd(bytes));
}

async function instanceOf(source) {
  if (typeof WebAssembly === "undefined") throw new Error("this engine has no WebAssembly");
  const module = await compiled(source);
  if (!WebAssembly.Module.customSections(module, layout.manifest.version).length) {
    throw new Error(`it is of another export than this package, ${layout.manifest.version}`);
  }
  const env = Object.fromEntries(layout.maths.map((name) => [name, Math[name.replace(/f$/, "")]]));
  env[layout.clock] = () => performance.now() / 1000;
  return WebAssembly.instantiate(module, { env });
}

export async function load(read, file) {
  let engine;
  try {
    engine = new Engine((await instanceOf(read())).exports);
  } catch (cause) {
    throw new Error(`cannot load ${file}: ${cause.message}`, { cause });
  }
  return {
    game: layout.game,
    agents: Object.freeze([...layout.agents]),
    manifest: JSON.parse(JSON.stringify(layout.manifest)),
    move: (request) => move(engine, request),
    deal: (options = {}) => deal(engine, options),
    fromRecord: (record) => fromRecord(engine, record),
    match: (options = {}) => match(engine, options),
    analyse: (question) => analyse(engine, question),
  };
}
