// The least that a game needs around the bots: it deals, moves tiles, and keeps the history.
// From the history the bots work out all else, and they refuse a view if a move in it was illegal.
const SEATS = 4;
const MAX_TURNS = 200;

function shuffled(items, random) {
  for (let end = items.length - 1; end > 0; end--) {
    const place = Math.floor(random() * (end + 1));
    [items[end], items[place]] = [items[place], items[end]];
  }
  return items;
}

export class Hand {
  seat = 0;
  isOver = false;
  winner = null;
  piles = [[], [], [], []];
  history = [];
  #melds = [];

  /** `rules` is a preset for four seats, of this `game`. */
  constructor(game, rules = game, random = Math.random) {
    const faces = [..."RYBK"].flatMap((colour) =>
      Array.from({ length: 13 }, (_, number) => colour + (number + 1)),
    );
    this.rules = rules;
    this.indicator = faces[Math.floor(random() * faces.length)];
    this.okeyFace = this.indicator[0] + ((this.indicator.slice(1) % 13) + 1);
    const tiles = [...faces.map((face) => (face === this.okeyFace ? "O" : face)), "F"];
    this.stock = shuffled([...tiles, ...tiles.filter((tile) => tile !== this.indicator)], random);
    const size = game === "101" ? 21 : 14;
    this.racks = this.piles.map((_, seat) => this.stock.splice(0, seat ? size : size + 1));
  }

  view() {
    const { rules, seat, indicator, piles, history } = this;
    const rack = this.racks[seat];
    return { rules, seat, indicator, rack, stock: this.stock.length, piles, history };
  }

  play(move) {
    const [verb, ...words] = move.split(" ");
    const [seat, rack] = [this.seat, this.racks[this.seat]];
    const tiles = words.filter((word) => /^[A-Z]/.test(word));
    this.history.push([seat, move]);
    for (const tile of tiles) rack.splice(rack.indexOf(tile), 1);
    if (verb === "draw") rack.push(this.stock.pop());
    if (verb === "take") rack.push(this.piles.at(seat - 1).pop());
    if (["run", "set", "pair"].includes(verb)) this.#melds.push({ seat, verb, size: tiles.length });
    if (verb === "add") this.#melds[words[1]].size += 1;
    if (verb === "swap") rack.push(...this.#freeOkeys(this.#melds[words[0]], tiles.length));
    if (verb === "finish") [this.isOver, this.winner] = [true, seat];
    if (verb === "discard") {
      this.piles[seat].push(tiles[0]);
      this.seat = (seat + 1) % SEATS;
      this.isOver = this.#endsWithNoWinner();
    }
  }

  /** A swap completes a set, and so may free two okeys. */
  #freeOkeys(meld, laid) {
    if (meld.verb !== "set") return ["O"];
    const freed = meld.size + laid - 4;
    meld.size = 4;
    return Array(freed).fill("O");
  }

  #endsWithNoWinner() {
    const openings = this.racks.map((_, seat) => this.#melds.find((meld) => meld.seat === seat));
    const turns = this.history.filter(([, move]) => move.startsWith("discard")).length;
    return !this.stock.length || turns >= MAX_TURNS || openings.every((meld) => meld?.verb === "pair");
  }
}
