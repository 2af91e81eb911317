// Checks that a caller's values have the right types. What they may be is for the module to say.

export class RefusalError extends Error {
  constructor(code, message) {
    super(code === "bad_view" ? `bad view: ${message}` : message);
    this.name = "RefusalError";
    this.code = code;
  }
}

/** A value of the wrong type. `field` adds its key, and `refusing` the code. */
export class Malformed extends Error {}

export function refusing(code, read) {
  try {
    return read();
  } catch (error) {
    throw error instanceof Malformed ? new RefusalError(code, error.message) : error;
  }
}

export function need(holds, what) {
  if (!holds) throw new Malformed(`${what} is needed`);
}

export function field(source, key, read, isNeeded = false) {
  const value = source[key];
  if (value == null && isNeeded) throw new Malformed(`"${key}" is missing`);
  try {
    return value == null ? undefined : read(value);
  } catch (error) {
    throw error instanceof Malformed ? new Malformed(`"${key}": ${error.message}`) : error;
  }
}

export function object(value) {
  need(typeof value === "object" && value !== null && !Array.isArray(value), "an object");
  return value;
}

export function onlyKeys(value, keys) {
  for (const key of Object.keys(object(value))) {
    if (!keys.includes(key)) throw new Malformed(`unknown key "${key}"; the keys are ${keys.join(", ")}`);
  }
}

/** A hole in the list becomes undefined, so that no loop skips it. */
export function list(value, least, most = least) {
  const fits = Array.isArray(value) && least <= value.length && value.length <= most;
  need(fits, `a list of ${least === most ? "" : "at most "}${most}`);
  return Array.from(value);
}

export function whole(value) {
  need(Number.isSafeInteger(value), "a whole number");
  return value;
}

export function between(value, low, high) {
  need(whole(value) >= low && value <= high, `a whole number from ${low} to ${high}`);
  return value;
}

export const below = (value, limit) => between(value, 0, limit - 1);

export function flag(value) {
  need(typeof value === "boolean", "true or false");
  return Number(value);
}

export function word(value, choices) {
  if (!choices.includes(value)) need(false, choices.map((one) => JSON.stringify(one)).join(" or "));
  return choices.indexOf(value);
}
