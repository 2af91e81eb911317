// What this browser remembers: the language, the pace, the last choices and the rack's order.

const session = new Map();

export function recall(name, otherwise = null) {
  try {
    return session.get(name) ?? JSON.parse(localStorage.getItem(`okey.${name}`)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

export function remember(name, value) {
  session.set(name, value);
  try {
    localStorage.setItem(`okey.${name}`, JSON.stringify(value));
  } catch {
    // With storage switched off, it lasts until the page is closed.
  }
}
