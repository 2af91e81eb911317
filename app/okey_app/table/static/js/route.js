// The address says which moment of which record is on show, so that a reload comes back to it.

/** `{source, index, step, seat}` with the review's `moment` if one led here; null at the table. */
export function route() {
  const found = location.hash.match(/^#(match|file)\/(\d+)\/(\d+)\/(\d)$/);
  if (!found) return null;
  const [index, step, seat] = found.slice(2).map(Number);
  return { source: found[1], index, step, seat, moment: history.state };
}

/** Stepping within a replay adds nothing to the browser's history. */
export function goTo(place) {
  const { source, index = 0, step = 0, seat = 0, moment = null } = place ?? {};
  const address = place ? `#${source}/${index}/${step}/${seat}` : location.pathname;
  history[place && route() ? "replaceState" : "pushState"](moment, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}
