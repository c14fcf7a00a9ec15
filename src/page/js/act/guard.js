// Sees the input that we send before the page's listeners do, and swallows events that would hit the wrong element.
// Input is resent only if the receipt from here allows it, which it does only if no event reached the page.

export const PRESS_EVENTS = ['pointerdown', 'touchstart', 'mousedown'];
export const RELEASE_EVENTS = ['pointerup', 'touchend', 'mouseup'];
export const CLICK_EVENTS = ['click', 'auxclick', 'dblclick', 'contextmenu'];
export const BUTTON_EVENTS = [...PRESS_EVENTS, ...RELEASE_EVENTS, ...CLICK_EVENTS];
export const MOVE_EVENTS = ['pointerover', 'pointermove'];
export const TEXT_EVENTS = ['keydown', 'keypress', 'beforeinput', 'textInput'];

/**
 * What became of some input, for `page/input/once.rs`. `withheld` is worded to follow a ref: "e12 ...".
 * @template T
 * @typedef {{ heard: T } | { withheld: import('../refusal.js').Obstacle } | 'unheard'} Receipt
 */

/** If the daemon dies during an action, we stop swallowing the user's input after this long. */
const LONGEST_WATCH_MS = 60_000;
/** How long after the load the browser may still delay the first paint. */
const FIRST_PAINT_MS = 1000;

const scope = /** @type {{ tabhandGuard?: (event: Event) => void }} */ (globalThis);
/** @type {WeakSet<Event>} */
const stopped = new WeakSet();
let listening = new AbortController();
/** @type {Map<string, Event>} The last event of each type that got to the page during this watch. */
let passed = new Map();
let hasSwallowed = false;
let wasBeforeFirstPaint = false;

/**
 * Passes every trusted event of these types to `inspect`, until `stopWatching` or the next `watch`.
 * @param {string[]} types @param {(event: Event) => void} inspect
 */
export function watch(types, inspect) {
  stopWatching();
  [passed, hasSwallowed, wasBeforeFirstPaint] = [new Map(), false, isBeforeFirstPaint()];
  const end = performance.now() + LONGEST_WATCH_MS;
  const seen = new WeakSet();
  /** @param {Event} event */
  const guard = event => {
    if (!event.isTrusted || !types.includes(event.type) || seen.has(event) || performance.now() > end) return;
    seen.add(event);
    try {
      inspect(event);
    } finally {
      if (stopped.has(event)) hasSwallowed = true;
      else if (!MOVE_EVENTS.includes(event.type) && !isModifier(event)) passed.set(event.type, event);
    }
  };
  scope.tabhandGuard = guard;
  // A listener that can cancel a touch makes the browser paint the page again.
  const possible = navigator.maxTouchPoints ? types : types.filter(type => !type.startsWith('touch'));
  // Not passive: otherwise the page would scroll before the wheel event got here.
  // boot.js also listens, and earlier, but document.open() removes its listeners.
  for (const type of possible) addEventListener(type, guard, { capture: true, passive: false, signal: listening.signal });
  globalThis.tabhandListenForCopies?.();
}

export function stopWatching() {
  scope.tabhandGuard = undefined;
  listening.abort();
  listening = new AbortController();
}

/** @param {Event} event */
export function swallow(event) {
  stopped.add(event);
  if (event.cancelable) event.preventDefault();
  event.stopImmediatePropagation();
}

/** @returns {ReadonlyMap<string, Event>} */
export function passedEvents() {
  return passed;
}

/**
 * Says whether the page got the input since the last `watch`.
 * @template T
 * @param {T} result What to report if the page got any of it.
 * @param {import('../refusal.js').Obstacle} why What to report if it was kept from the page.
 * @param {{ hadEffect?: boolean, wentNowhere?: boolean }} signs What the caller knows about input that raises no event.
 * @returns {Receipt<T>}
 */
export function receipt(result, why, { hadEffect = false, wentNowhere = false } = {}) {
  if (passed.size || hadEffect) return { heard: result };
  if (hasSwallowed || wentNowhere) return { withheld: why };
  return wasBeforeFirstPaint ? { withheld: 'is on a page that has not been drawn yet' } : 'unheard';
}

/** Keeps clicks that are meant for another frame out of this one. */
export function blockClicks() {
  watch(BUTTON_EVENTS, swallow);
}

/** Keeps text that is meant for another frame out of this one. */
export function blockText() {
  watch(TEXT_EVENTS, swallow);
}

/** Whether any event was swallowed since the last call. */
export function hasBlockedInput() {
  const has = hasSwallowed;
  hasSwallowed = false;
  return has;
}

/** @param {Event} event */
export function isModifier(event) {
  return event instanceof KeyboardEvent && ['Alt', 'Control', 'Meta', 'Shift'].includes(event.key);
}

/** The browser drops presses and keys until it has drawn a new page. */
function isBeforeFirstPaint() {
  if (window !== top || performance.getEntriesByType('paint').length) return false;
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  return document.readyState !== 'complete' || performance.now() < (load?.domComplete ?? 0) + FIRST_PAINT_MS;
}
