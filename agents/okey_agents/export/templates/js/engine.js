// The module's memory as structs, and calls of its functions.
import layout from "./layout.js";
import { RefusalError } from "./values.js";

const { fields, sizes, numbers, words } = layout;
const PAGE = 65536;
export const ABSENT = layout.absent;

const NUMBERS = {
  int16: [2, (data, at) => data.getInt16(at, true), (data, at, value) => data.setInt16(at, value, true)],
  int32: [4, (data, at) => data.getInt32(at, true)],
  int64: [
    8,
    (data, at) => Number(data.getBigInt64(at, true)),
    (data, at, value) => data.setBigInt64(at, BigInt(value), true),
  ],
  float64: [8, (data, at) => data.getFloat64(at, true), (data, at, value) => data.setFloat64(at, value, true)],
};

export class Struct {
  constructor(data, name, at) {
    this.data = data;
    this.name = name;
    this.fields = fields[name];
    this.at = at;
  }

  /** Null for a number that is absent. */
  get(key, index = 0) {
    const [offset, kind] = this.fields[key];
    const [size, read] = NUMBERS[kind];
    const value = read(this.data, this.at + offset + index * size);
    return value === ABSENT ? null : value;
  }

  /** An undefined value leaves the field as it is. */
  set(key, value, index = 0) {
    const [offset, kind] = this.fields[key];
    const [size, , write] = NUMBERS[kind];
    if (value !== undefined) write(this.data, this.at + offset + index * size, value);
  }

  part(key, index = 0) {
    const [offset, kind] = this.fields[key];
    return new Struct(this.data, kind, this.at + offset + index * sizes[kind]);
  }

  /** Another of this kind, in a list that begins here. */
  next(index) {
    return new Struct(this.data, this.name, this.at + index * sizes[this.name]);
  }

  numbers(key, length) {
    return Array.from({ length }, (_, index) => this.get(key, index));
  }

  parts(key, length) {
    return Array.from({ length }, (_, index) => this.part(key, index));
  }

  get tiles() {
    const [tiles, first] = [[], this.at + this.fields.tiles[0]];
    for (let place = 0, count = this.get("count"); place < count; place++) tiles.push(this.data.getInt8(first + place));
    return tiles;
  }

  set tiles(tiles) {
    const first = this.at + this.fields.tiles[0];
    this.set("count", tiles.length);
    tiles.forEach((tile, place) => this.data.setInt8(first + place, tile));
  }

  get message() {
    const bytes = new Uint8Array(this.data.buffer, this.at + this.fields.message[0]);
    return String.fromCharCode(...bytes.subarray(0, bytes.indexOf(0)));
  }
}

/** It has one struct of each kind, and room for a history at `move`. None outlasts a call. */
export class Engine {
  constructor(exports) {
    const places = {};
    let end = exports.__heap_base.value;
    for (const name in sizes) {
      places[name] = end;
      end += Math.ceil(sizes[name] / 8) * 8 * (name === "move" ? numbers.MAX_HISTORY : 1);
    }
    exports.memory.grow(Math.ceil((end - exports.memory.buffer.byteLength) / PAGE));
    const data = new DataView(exports.memory.buffer);
    for (const name in sizes) this[name] = new Struct(data, name, places[name]);
    this.exports = exports;
    this.bytes = new Uint8Array(data.buffer);
  }

  /** It returns the code. Each argument is a struct or a number. */
  call(verb, ...given) {
    return words.codes[this.exports[layout.prefix + verb](...given.map((each) => each.at ?? each))];
  }

  /** For the game's functions, which take the workspace last. */
  run(verb, ...given) {
    const code = this.call(verb, ...given, this.workspace);
    const rule = this.workspace.get("rule");
    if (code !== "ok") throw new RefusalError(rule ? words.rules[rule] : code, this.workspace.message);
  }

  /** A copy of a struct's first bytes, which the garbage collector frees. */
  save({ name, at }, length = sizes[name]) {
    return new Struct(new DataView(this.bytes.buffer.slice(at, at + length)), name, 0);
  }

  restore(saved) {
    this.bytes.set(new Uint8Array(saved.data.buffer), this[saved.name].at);
    return this[saved.name];
  }
}
