/** Tiles such as "R7 K13 O F": a colour (R, Y, B or K) and a number, the okey, or a false joker. */
export type Tiles = string | readonly string[];

export type Preset = @presets;

export interface Options {
  preset?: Preset;
@options
}

/** Wherever they are left out, they are those of the export. */
export type Rules = Preset | Options;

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
  rules?: Rules | null;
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
  /** How long an agent that searches, such as `master`, may take, in the place of its fixed amount of work. */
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

export interface Result {
  end: @endings;
  finisher: number | null;
  scores: number[];
}

/** A view as a game gives it. It has the result once the hand is over. */
export interface WholeView extends View, Partial<Result> {
  rules: Options;
  starter: number;
  rack: string;
  rack_sizes: number[];
  piles: string[];
  known: string[];
  melds: (Meld & { tiles: string })[];
  opened: ("runs" | "pairs" | null)[];
  opening_worth: number[];
  penalties: number[];
  totals: number[];
  hand: number;
  turn: Turn;
  /** Empty unless this seat is to move. */
  legal: string[];
}

/** A hand as it was dealt and played. */
export interface HandRecord extends Partial<Result> {
  format?: 1;
  rules?: Rules;
  starter?: number;
  indicator: string;
  racks: readonly Tiles[];
  /** The first tile is the first to be drawn. It may be just the tiles that the moves draw. */
  stock: Tiles;
  /** A draw or a take may name its tile, as in "draw K8", which is checked. */
  moves?: readonly string[];
  totals?: readonly number[];
  hand?: number;
  /** The player in each seat. They differ once a player has left the match. */
  seating?: readonly number[];
}

export interface ScorePart {
  part: @parts;
  points: number;
}

/** One hand. It needs no closing. */
export interface Game {
  /** The seat to move. */
  readonly seat: number;
  readonly over: boolean;
  /** What each seat adds to its total, once the hand is over. */
  readonly scores: number[] | null;
  /** For each seat, the parts that add up to its score. */
  readonly breakdown: ScorePart[][] | null;
  /** A run or a set is listed with three tiles. `play` also takes a longer one. */
  legalMoves(): string[];
  /** An illegal move throws a RefusalError with the rule as its code, and changes nothing. */
  play(move: string): void;
  view(seat: number): WholeView;
  /** It has every seat's tiles. */
  record(): HandRecord;
}

/** Its lists are by player: the seats of the first hand. */
export interface Match {
  /** The game to play: a new one, or the last one again while that is not over. */
  nextHand(): Game;
  readonly over: boolean;
  /** The hands that have been played, void ones aside. */
  readonly hands: number;
  readonly totals: number[];
  /** From 1, as things stand. */
  readonly places: number[];
}

export interface MatchOptions {
  rules?: Rules | null;
  /** It gives the same tiles as in Python. By default a random one. */
  seed?: number | bigint | null;
}

export interface DealOptions extends MatchOptions {
  starter?: number | null;
  totals?: readonly number[] | null;
}

export interface Analysis {
  /** The runs and sets of the highest total value, and that value. */
  melds: string[];
  value: number;
  pairs: number;
  /** For 14 or 15 tiles in Classic: the fewest to exchange for a finish, and its groups with the loose tiles last. */
  distance: number | null;
  groups: string[] | null;
}

export interface Manifest {
  format: 1;
  name: string;
  version: string;
  /** Of okey, which made the export. */
  release: string;
  rules: Options;
  /** By name. The `digest` covers all that decides an agent's play, and `weights` only its net. */
  agents: Record<string, { spec: string; digest: string; weights: string | null }>;
}

/** The rule that a move breaks. */
export type RuleCode = @rule_codes;

export type RefusalCode = @codes | RuleCode;

export class RefusalError extends Error {
  readonly code: RefusalCode;
}

/** Each function throws a RefusalError for bad input. */
export interface Bots {
  readonly game: "classic" | "101";
  readonly agents: readonly string[];
  readonly manifest: Manifest;
  move(request: MoveRequest & { alternatives: number }): Required<MoveAnswer>;
  move(request: MoveRequest): MoveAnswer;
  deal(options?: DealOptions): Game;
  /** It plays the record's moves. If they end the hand, any result that it states must be right. */
  fromRecord(record: HandRecord): Game;
  match(options?: MatchOptions): Match;
  /** Here a tile with the okey's face is the okey. */
  analyse(question: { rack: Tiles; indicator: string; rules?: Rules | null }): Analysis;
}

/** The bytes of bots.wasm, or a WebAssembly.Module of them. */
export type Wasm = ArrayBuffer | ArrayBufferView | object;

export function loadBots(wasm?: Wasm): Promise<Bots>;
