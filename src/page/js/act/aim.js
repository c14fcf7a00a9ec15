// Scrolls an element to where the pointer can reach it.

import { boxOf, imageOf, parentOf } from '../dom.js';
import { resolve } from '../refs.js';
import { isMoving, nextFrame } from './motion.js';
import { HIDDEN, drawnParts, reachablePoints } from './points.js';

/** @typedef {import('./hit.js').Point} Point */
/**
 * @typedef {object} Aim
 * @property {boolean} framed The element is in a frame. Outer frames may cover some points, so several are needed.
 * @property {number} timesBlocked How many tries were blocked. Other retries must not scroll, as the browser lags
 *   behind.
 */

/** Centring suits most pages. The other two move an element out from under a tall sticky bar or column. */
const ALIGNMENTS = /** @type {const} */ (['center', 'end', 'start']);
const POINTS_FOR_OUTER_FRAMES = 40;

/**
 * Points that reach the element, after scrolling if that is needed.
 * @param {number} key @param {Aim} aim
 * @returns {Promise<import('./elements.js').Attempt<Point[]>>}
 */
export async function reach(key, { framed, timesBlocked }) {
  const count = framed ? POINTS_FOR_OUTER_FRAMES : 1;
  const element = resolve(key);
  if (!drawnParts(element).length) return { blocked: HIDDEN };
  if (isMoving(element)) return { blocked: 'is still moving' };

  const scrolledForOuterFrames = framed && timesBlocked > 1 && align(element, ALIGNMENTS[timesBlocked % ALIGNMENTS.length]);
  if (!scrolledForOuterFrames) {
    const withoutScrolling = reachablePoints(element, count);
    if ('ready' in withoutScrolling) return withoutScrolling;
    const helps = (/** @type {ScrollLogicalPosition} */ alignment) =>
      align(element, alignment) && 'ready' in reachablePoints(element, 1);
    if (!ALIGNMENTS.some(helps)) {
      align(element, 'center');
      return reachablePoints(element, count);
    }
  }
  // Scroll handlers run with the next frame. They may pin a header, or reuse a virtual list's row for another record.
  await nextFrame();
  return reachablePoints(resolve(key), count);
}

/**
 * Scrolls the element into view, and says whether that moved it.
 * @param {Element} element @param {ScrollLogicalPosition} alignment
 */
export function align(element, alignment) {
  const parts = drawnParts(element);
  // For an input that is positioned off the page, scroll to its label.
  const part = parts.find(node => node instanceof Element && !isOffPage(node)) ?? parts[0];
  const anchor = part && elementToScroll(part);
  if (!anchor) return false;
  const before = boxOf(anchor);
  Element.prototype.scrollIntoView.call(anchor, { block: alignment, inline: alignment, behavior: 'instant' });
  const after = boxOf(anchor);
  return before.x !== after.x || before.y !== after.y;
}

/** @param {Element | Text} part */
function elementToScroll(part) {
  if (part instanceof HTMLAreaElement) return imageOf(part);
  return part instanceof Text ? parentOf(part) : part;
}

/** @param {Element} element */
function isOffPage(element) {
  const { right, bottom } = boxOf(element);
  return element instanceof HTMLInputElement && (right + scrollX < 0 || bottom + scrollY < 0);
}
