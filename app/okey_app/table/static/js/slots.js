// The places on a rack: rows of slots, each holding something or null.

export class Slots {
  constructor(rows, columns) {
    this.rows = rows;
    this.columns = columns;
    this.items = Array(rows * columns).fill(null);
  }

  rowOf(slot) {
    return Math.floor(slot / this.columns);
  }

  /** The slots of each stretch of neighbours. A gap or the end of a row ends one. */
  groups() {
    const groups = [];
    this.items.forEach((item, slot) => {
      if (!item) return;
      if (slot % this.columns && this.items[slot - 1]) groups.at(-1).push(slot);
      else groups.push([slot]);
    });
    return groups;
  }

  /** Lay groups out with a gap after each: in their order, if the rows have room for that. */
  arrange(groups) {
    this.items.fill(null);
    let slot = 0;
    for (const group of groups) {
      const left = this.columns - (slot % this.columns);
      if (group.length > left && group.length <= this.columns) slot += left;
      if (slot + group.length > this.items.length) return this.#pack(groups);
      for (const item of group) this.items[slot++] = item;
      if (slot % this.columns) slot += 1;
    }
  }

  /** Each group goes in the first row that has room. One that fits in none fills what is left. */
  #pack(groups) {
    this.items.fill(null);
    const used = Array(this.rows).fill(0);
    const put = (row, item) => (this.items[row * this.columns + used[row]++] = item);
    for (const group of groups) {
      const row = used.findIndex((count) => count + group.length <= this.columns);
      for (const item of group) {
        const open = row < 0 ? used.findIndex((count) => count < this.columns) : row;
        if (open < 0) this.items[this.items.lastIndexOf(null)] = item;
        else put(open, item);
      }
      used.forEach((count, at) => count && this.items[at * this.columns + count - 1] && used[at]++);
    }
  }

  /** Where a new tile goes: the last slot that touches no group, if there is one. */
  freeSlot() {
    const taken = (slot, row) => this.rowOf(slot) === row && this.items[slot];
    const apart = this.items.findLastIndex((item, slot) => {
      const row = this.rowOf(slot);
      return !item && !taken(slot - 1, row) && !taken(slot + 1, row);
    });
    return apart < 0 ? this.items.lastIndexOf(null) : apart;
  }

  /** Move an item, pushing others toward the row's nearest gap; in a full row, change places. */
  move(from, to) {
    const item = this.items[from];
    this.items[from] = null;
    const gaps = [...this.items.keys()].filter(
      (slot) => !this.items[slot] && this.rowOf(slot) === this.rowOf(to),
    );
    const cost = (slot) => Math.abs(slot - to) - (slot === from ? 0.5 : 0);
    const gap = gaps.sort((one, other) => cost(one) - cost(other))[0];
    if (gap === undefined) this.items[from] = this.items[to];
    else {
      const step = Math.sign(to - gap);
      for (let slot = gap; slot !== to; slot += step) this.items[slot] = this.items[slot + step];
    }
    this.items[to] = item;
  }
}
