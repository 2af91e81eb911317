// The address says which moment of which record is on show, so that a reload comes back to it.

/** `{source, index, step, seat}`, or null at the live table. */
export function route() {
  const found = location.hash.match(/^#(match|file)\/(\d+)\/(\d+)\/(\d)$/);
  if (!found) return null;
  const [index, step, seat] = found.slice(2).map(Number);
  return { source: found[1], index, step, seat };
}

/** Stepping within a replay adds nothing to the browser's history. */
export function goTo(place) {
  const { source, index = 0, step = 0, seat = 0 } = place ?? {};
  const address = place ? `#${source}/${index}/${step}/${seat}` : location.pathname;
  history[place && route() ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}
