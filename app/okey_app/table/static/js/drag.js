// Dragging a tile with a mouse, a pen or a finger. A press that hardly moves is left to be a click.

const SLACK_PX = 6;
const TARGETS = "[data-drop]";

/**
 * `pickUp(element)` says what a press there would carry: `{tile, start, drop}` or nothing.
 * `drop(target, point)` gets the element with `data-drop` under the tile, or null.
 */
export function enableDragging(pickUp) {
  document.addEventListener("pointerdown", (press) => {
    const load = press.isPrimary && press.button === 0 && pickUp(press.target);
    if (load) follow(press, load);
  });
  // Otherwise Chromium takes a quick drag for a fling, and spends the next tap on stopping it.
  const keepStill = (touch) => document.querySelector(".carried") && touch.preventDefault();
  document.addEventListener("touchmove", keepStill, { passive: false });
}

function follow(press, { tile, start, drop }) {
  const listening = new AbortController();
  const on = (type, act) =>
    document.addEventListener(type, (event) => event.pointerId === press.pointerId && act(event), {
      signal: listening.signal,
    });
  let ghost = null;
  let target = null;

  on("pointermove", (event) => {
    if (!ghost && Math.hypot(event.x - press.x, event.y - press.y) < SLACK_PX) return;
    if (!ghost) {
      ghost = ghostOf(tile);
      tile.classList.add("carried");
      start?.();
    }
    ghost.style.translate = `${event.x - press.x}px ${event.y - press.y}px`;
    target?.classList.remove("under");
    target = document.elementFromPoint(event.x, event.y)?.closest(TARGETS) ?? null;
    target?.classList.add("under");
  });

  const release = (event) => {
    listening.abort();
    if (!ghost) return;
    ghost.remove();
    tile.classList.remove("carried");
    target?.classList.remove("under");
    swallowClick();
    drop(event.type === "pointerup" ? target : null, event);
  };
  on("pointerup", release);
  on("pointercancel", release);
}

/** A copy that floats over the page, just where the tile is. */
export function ghostOf(tile) {
  const ghost = tile.cloneNode(true);
  const { left, top } = tile.getBoundingClientRect();
  ghost.removeAttribute("id");
  ghost.setAttribute("aria-hidden", "true");
  ghost.classList.add("ghost");
  const { fontSize } = getComputedStyle(tile);
  Object.assign(ghost.style, { left: `${left}px`, top: `${top}px`, fontSize });
  return document.body.appendChild(ghost);
}

function swallowClick() {
  const swallow = (click) => click.stopPropagation();
  document.addEventListener("click", swallow, { capture: true });
  setTimeout(() => document.removeEventListener("click", swallow, { capture: true }));
}
