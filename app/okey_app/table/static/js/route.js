// The address says which moment of which record is on show, so that a reload comes back to it.

/** `{source, index, step, seat}` with the review's `moment` if one led here; null at the table. */
export function route() {
  const found = location.hash.match(/^#(match|file)\/(\d+)\/(\d+)\/(\d)$/);
  if (!found) return null;
  const [index, step, seat] = found.slice(2).map(Number);
  return { source: found[1], index, step, seat, moment: history.state?.moment };
}

function enter(place, how, state = {}) {
  const { source, index = 0, step = 0, seat = 0, moment = null } = place ?? {};
  const address = place ? `#${source}/${index}/${step}/${seat}` : location.pathname;
  history[how]({ ...state, moment }, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Stepping within a replay adds nothing to the browser's history. */
export function goTo(place) {
  if (place && route()) enter(place, "replaceState", history.state);
  else enter(place, "pushState");
}

/** The place that is left remembers whose review was open, for the way back. */
export function visitMoment(hand, moment) {
  history.replaceState({ ...history.state, review: hand.index }, "");
  enter({ ...hand, step: moment.index, moment }, "pushState", { fromReview: true });
}

/** Leave a replay: for the review that led to it, or else for the table. */
export const goBack = () => (history.state?.fromReview ? history.back() : goTo(null));

/** The number of the hand whose review was left here, or null. It is given only once. */
export function reviewLeft() {
  const { review = null, ...state } = history.state ?? {};
  if (review !== null) history.replaceState(state, "");
  return review;
}
