// Scrolls an element into view.

import { boxOf } from '../dom.js';
import { resolve } from '../refs.js';
import { Refusal } from '../refusal.js';
import { align } from './aim.js';
import { selfAndAncestors } from './elements.js';
import { nextFrame } from './motion.js';
import { isPane, pageScroller, visibleArea } from './panes.js';
import { HIDDEN, OUT_OF_VIEW, drawnBounds, drawnParts, pointIn, viewport } from './points.js';

/** @typedef {import('./hit.js').Point} Point */

/**
 * @param {number} key
 * @returns {Promise<import('./elements.js').Attempt<null>>}
 */
export async function intoView(key) {
  const element = resolve(key);
  if (!drawnParts(element).length) return { blocked: HIDDEN };
  if (align(element, 'center')) await nextFrame();
  const isInView = (/** @type {Node} */ part) => !(part instanceof Element) || visibleArea(part) > 0;
  return !element.isConnected || drawnParts(element).some(isInView) ? { ready: null } : { blocked: OUT_OF_VIEW };
}

/**
 * Scrolls no more than it takes to show the element, and gives its bounds.
 * @param {number} key @param {boolean} isFramed If so, wait a frame: an outer frame may have scrolled, and we cannot
 *   see that.
 * @returns {Promise<import('./elements.js').Attempt<DOMRectInit>>}
 */
export async function reveal(key, isFramed) {
  const element = resolve(key);
  if (!drawnBounds(element)) return { blocked: HIDDEN };
  if (align(element, 'nearest') || isFramed) await nextFrame();
  return { ready: bounds(key) };
}

/** @param {number} key */
export function bounds(key) {
  const box = drawnBounds(resolve(key));
  if (!box) throw new Refusal(`it ${HIDDEN.cause}`, HIDDEN.remedy);
  return box;
}

/**
 * Scrolls each pane around `element` until the point from `locate` is at `height`, a share of the pane's height.
 * @param {Element} element @param {() => Point} locate @param {number} height
 */
export function scrollPointIntoView(element, locate, height) {
  const panes = selfAndAncestors(element).filter(pane => isPane(pane, 'x') || isPane(pane, 'y'));
  for (const pane of new Set([...panes, pageScroller()])) {
    const goal = pointIn(pane === pageScroller() ? viewport() : boxOf(pane), 0.5, height);
    const { x, y } = locate();
    pane.scrollBy({ left: x - goal.x, top: y - goal.y, behavior: 'instant' });
  }
}
