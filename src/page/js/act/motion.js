// Waits for the page's next frame, its next change, or the end of an animation.

import { rootOf } from '../dom.js';
import { selfAndAncestors } from './elements.js';

/** Hidden and off-screen frames draw nothing, and some changes (a style sheet, a shadow tree) raise no event. */
const LONGEST_PAUSE_MS = 100;
const SLOWEST_FRAME_MS = 1000;
/** Like a person, we wait for a short animation to end, but aim at an element during a long or endless one. */
const LONGEST_MOVEMENT_MS = 2000;
/** Frameworks may render a new value a little after the event. */
export const REDRAW_WAIT_MS = 250;
/** How long to wait for a page that has set a timer to revert a value. */
export const REVERT_WAIT_MS = 100;
const LONGEST_DEFERRAL_MS = 250;
const KEYFRAME_FIELDS = new Set(['offset', 'computedOffset', 'easing', 'composite']);
const PAINT_ONLY = /color|opacity|shadow|background|outline|filter|fill|stroke|decoration|radius/i;

/** @type {WeakMap<Element, { since: number, lastSeen: number }>} */
const movements = new WeakMap();
/** False after the page misses a frame. We then use a shorter timeout until it draws one. */
let isDrawing = window === top;

/** @returns {Promise<void>} */
export function nextFrame() {
  return new Promise(done => {
    const giveUp = () => {
      isDrawing = false;
      done();
    };
    const timer = setTimeout(giveUp, isDrawing && !document.hidden ? SLOWEST_FRAME_MS : LONGEST_PAUSE_MS);
    requestAnimationFrame(() => {
      isDrawing = true;
      clearTimeout(timer);
      done();
    });
  });
}

/** Resolves when it is worth looking at the page again, and at most once a frame. */
export async function nextChange() {
  await changeIn([document]).within(LONGEST_PAUSE_MS);
  await Promise.race([nextFrame(), new Promise(done => setTimeout(done, LONGEST_PAUSE_MS))]);
}

/**
 * Returns a function that waits for any zero-delay timer or animation frame that the page requests from now on. Their
 * ids count up across script worlds, so a gap in the ids reveals a request. With no gap there is no wait.
 * @returns {(waitsForFrame?: boolean) => Promise<boolean>} Says whether the page set a timer. It can be called again.
 */
export function expectReaction() {
  const before = nextTimerAndFrameIds();
  return async (waitsForFrame = true) => {
    const now = nextTimerAndFrameIds();
    const hasSetTimer = now.timer > ++before.timer;
    const hasAskedForFrame = now.frame > ++before.frame;
    if (hasSetTimer) await new Promise(done => setTimeout(done));
    if (hasAskedForFrame && waitsForFrame) await nextFrame();
    return hasSetTimer;
  };
}

/**
 * Like `expectReaction`, but if the page set a timer and has not changed yet, also waits briefly for a change. An
 * example is a link that reports to analytics before it navigates.
 * @param {Element} pressed
 */
export function expectEffect(pressed) {
  const change = changeIn([document, rootOf(pressed)]);
  const reaction = expectReaction();
  return async () => {
    const hasSetTimer = await reaction();
    await change.within(hasSetTimer ? LONGEST_DEFERRAL_MS : 0);
    return hasSetTimer;
  };
}

/**
 * Watches for the next change, from now on.
 * @param {Node[]} roots
 */
function changeIn(roots) {
  const { promise, resolve } = Promise.withResolvers();
  const finish = () => resolve(observer.disconnect());
  const observer = new MutationObserver(finish);
  for (const root of roots) observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  return {
    /** @param {number} timeoutMs */
    async within(timeoutMs) {
      if (!timeoutMs) return finish();
      const timer = setTimeout(finish, timeoutMs);
      await promise;
      clearTimeout(timer);
    },
  };
}

function nextTimerAndFrameIds() {
  const numbers = { timer: setTimeout(() => {}), frame: requestAnimationFrame(() => {}) };
  clearTimeout(numbers.timer);
  cancelAnimationFrame(numbers.frame);
  return numbers;
}

/**
 * Waits until `test` is true. Returns false if the time runs out first.
 * @param {() => boolean} test @param {number} timeoutMs
 */
export async function waitUntil(test, timeoutMs) {
  const end = performance.now() + timeoutMs;
  while (!test()) {
    if (performance.now() >= end) return false;
    await nextChange();
  }
  return true;
}

/**
 * Whether an animation that will soon end is moving the element. Movement by script is not detected here, but
 * `guard.js` catches a press that misses because of it.
 * @param {Element} element
 */
export function isMoving(element) {
  if (!selfAndAncestors(element).some(ancestor => Element.prototype.getAnimations.call(ancestor).some(isShortMovement))) return false;
  // Short movements can follow one another without end.
  const now = performance.now();
  const known = movements.get(element);
  const since = known && now - known.lastSeen < LONGEST_MOVEMENT_MS ? known.since : now;
  movements.set(element, { since, lastSeen: now });
  return now - since < LONGEST_MOVEMENT_MS;
}

/** @param {Animation} animation */
function isShortMovement({ effect, playState, timeline }) {
  if (playState !== 'running' || !(timeline instanceof DocumentTimeline)) return false;
  if (!(effect instanceof KeyframeEffect)) return false;
  const { endTime, localTime } = effect.getComputedTiming();
  if (Number(endTime) - Number(localTime) > LONGEST_MOVEMENT_MS) return false;
  const properties = effect.getKeyframes().flatMap(Object.keys);
  return properties.some(name => !KEYFRAME_FIELDS.has(name) && !PAINT_ONLY.test(name));
}
