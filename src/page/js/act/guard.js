// Watches the input that we send, ahead of the page's listeners, so that what goes astray can be swallowed.

export const PRESS_EVENTS = ['pointerdown', 'mousedown'];
export const RELEASE_EVENTS = ['pointerup', 'mouseup'];
export const CLICK_EVENTS = ['click', 'auxclick', 'dblclick', 'contextmenu'];
export const TEXT_EVENTS = ['keydown', 'keypress', 'beforeinput', 'textInput'];

/** Should the daemon die in mid-action, a person gets their browser back after this long. */
const LONGEST_WATCH_MS = 60_000;

const scope = /** @type {{ tabhandGuard?: (event: Event) => void }} */ (globalThis);
let listening = new AbortController();

/**
 * Shows `inspect` every trusted event of these types, until `standDown` or the next `watch`.
 * @param {string[]} types @param {(event: Event) => void} inspect
 */
export function watch(types, inspect) {
  standDown();
  const end = performance.now() + LONGEST_WATCH_MS;
  const seen = new WeakSet();
  /** @param {Event} event */
  const guard = event => {
    if (!event.isTrusted || !types.includes(event.type) || seen.has(event) || performance.now() > end) return;
    seen.add(event);
    inspect(event);
  };
  scope.tabhandGuard = guard;
  // boot.js has the first listeners, but document.open() removes those.
  for (const type of types) addEventListener(type, guard, { capture: true, signal: listening.signal });
}

export function standDown() {
  scope.tabhandGuard = undefined;
  listening.abort();
  listening = new AbortController();
}

/** @param {Event} event */
export function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Keeps clicks that are meant for another frame out of this one. */
export function fenceClicks() {
  watch([...PRESS_EVENTS, ...RELEASE_EVENTS, ...CLICK_EVENTS], swallow);
}

/** Keeps text that is meant for another frame out of this one. */
export function fenceText() {
  watch(TEXT_EVENTS, swallow);
}
