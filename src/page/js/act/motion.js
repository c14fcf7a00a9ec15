// Waiting for the page: for its next frame, its next change, or the end of a movement.

import { lineage } from './elements.js';

/** Hidden and off-screen frames draw nothing, and some changes (a style sheet, a shadow tree) raise no event. */
const LONGEST_PAUSE_MS = 100;
/** A person waits out a short movement, and aims at a long or endless one as it goes. */
const LONGEST_MOVEMENT_MS = 3000;
const KEYFRAME_FIELDS = new Set(['offset', 'computedOffset', 'easing', 'composite']);
const PAINT_ONLY = /color|opacity|shadow|background|outline|filter|fill|stroke|decoration|radius/i;

/** @returns {Promise<void>} */
export function nextFrame() {
  return new Promise(done => {
    const timer = setTimeout(done, LONGEST_PAUSE_MS);
    requestAnimationFrame(() => {
      clearTimeout(timer);
      done();
    });
  });
}

/** Resolves when it is worth looking at the page again, and at most once a frame. */
export async function nextChange() {
  await new Promise(done => {
    const observer = new MutationObserver(finish);
    const timer = setTimeout(finish, LONGEST_PAUSE_MS);
    function finish() {
      observer.disconnect();
      clearTimeout(timer);
      done(null);
    }
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  });
  await nextFrame();
}

/**
 * Lets the page do what it puts off, from now on, to a timer of no delay or to its next frame. Both are numbered in
 * order across worlds, so a gap in the numbers shows whether it has; a page that has not costs no wait.
 * @returns {() => Promise<void>}
 */
export function expectReaction() {
  const before = drawNumbers();
  return async () => {
    const now = drawNumbers();
    if (now.timer > before.timer + 1) await new Promise(done => setTimeout(done));
    if (now.frame > before.frame + 1) await nextFrame();
  };
}

function drawNumbers() {
  const numbers = { timer: setTimeout(() => {}), frame: requestAnimationFrame(() => {}) };
  clearTimeout(numbers.timer);
  cancelAnimationFrame(numbers.frame);
  return numbers;
}

/**
 * Waits until `test` holds, and says whether it came to.
 * @param {() => boolean} test @param {number} patienceMs
 */
export async function comesTrue(test, patienceMs) {
  const end = performance.now() + patienceMs;
  while (!test()) {
    if (performance.now() >= end) return false;
    await nextChange();
  }
  return true;
}

/**
 * Whether an animation that will soon end is carrying the element. Movement by script does not show here; the guard
 * catches a press that it makes miss.
 * @param {Element} element
 */
export function isMoving(element) {
  return lineage(element).some(ancestor => Element.prototype.getAnimations.call(ancestor).some(isPassingMovement));
}

/** @param {Animation} animation */
function isPassingMovement({ effect, playState, timeline }) {
  if (playState !== 'running' || !(timeline instanceof DocumentTimeline)) return false;
  if (!(effect instanceof KeyframeEffect)) return false;
  const { endTime, localTime } = effect.getComputedTiming();
  if (Number(endTime) - Number(localTime) > LONGEST_MOVEMENT_MS) return false;
  const properties = effect.getKeyframes().flatMap(Object.keys);
  return properties.some(name => !KEYFRAME_FIELDS.has(name) && !PAINT_ONLY.test(name));
}
