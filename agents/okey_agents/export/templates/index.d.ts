/** Tiles such as "R7 K13 O F": a colour (R, Y, B or K) and a number, the okey, or a false joker. */
export type Tiles = string | readonly string[];

export type Preset = @presets;

export interface Options {
  preset?: Preset;
@options
}

export interface Meld {
  seat: number;
  kind: "run" | "set" | "pair" | "other";
  /** A run is written from low to high. */
  tiles: Tiles;
}

/** What the seat to move has done so far. */
export interface Turn {
  seat?: number | null;
  number?: number | null;
  drawn?: boolean | null;
  must_use?: string | null;
  opening?: boolean | null;
  opened_now?: boolean | null;
  adds?: number | null;
  melds?: number | null;
  grown?: readonly (readonly [meld: number, low: number, high: number])[] | null;
}

/** All that the seat to move may know. Lists of numbers are by seat. */
export interface View {
  format?: 1 | null;
  rules: Preset | Options;
  seat: number;
  indicator: string;
  rack: Tiles;
  /** How many tiles are left to draw. */
  stock: number;
  /** Each seat's discards, from bottom to top. */
  piles: readonly Tiles[];
  melds?: readonly Meld[] | null;
  /** Every move of the hand, with its seat. */
  history?: readonly (readonly [seat: number, move: string])[] | null;
  starter?: number | null;
  rack_sizes?: readonly number[] | null;
  known?: readonly (Tiles | null)[] | null;
  opened?: readonly ("runs" | "pairs" | null)[] | null;
  opening_worth?: readonly number[] | null;
  penalties?: readonly number[] | null;
  shown_by?: number | null;
  totals?: readonly number[] | null;
  hand?: number | null;
  turn?: Turn | null;
  draws?: Tiles | null;
  /** Ignored. */
  legal?: readonly string[] | null;
}

export interface MoveRequest {
  view: View;
  /** One of `agents`. A net may have a skill, a style and `match`: "champion@@0.7:bold,match". */
  agent: string;
  /** The same view, agent and seed give the same moves. By default 0. */
  seed?: number | bigint | null;
  /** How long `master` may search, in the place of its fixed amount of work. */
  time_ms?: number | null;
  /** Asks for up to so many turns, from 1 to 8, as `choices`. */
  alternatives?: number | null;
}

export interface Choice {
  moves: string[];
  /** The points that the agent then expects from the hand, beside its opponents. */
  value: number | null;
}

export interface MoveAnswer {
  /** Play these in order. After a last move of "draw", ask again with the new rack. */
  moves: string[];
  choices?: Choice[];
}

export type RefusalCode = @codes;

export class RefusalError extends Error {
  readonly code: RefusalCode;
}

export interface Bots {
  readonly game: "classic" | "101";
  readonly agents: readonly string[];
  /** Throws a RefusalError. */
  move(request: MoveRequest & { alternatives: number }): Required<MoveAnswer>;
  move(request: MoveRequest): MoveAnswer;
}

/** `wasm` is the content of bots.wasm, for a program that loads its files in its own way. */
export function loadBots(wasm?: ArrayBuffer | ArrayBufferView): Promise<Bots>;
