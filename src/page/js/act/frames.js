// Converts points in a frame to points in the document that contains it.

import { boxOf, isMatch, isVisible } from '../dom.js';
import { resolve } from '../refs.js';
import { selfAndAncestors } from './elements.js';
import { blockClicks } from './guard.js';
import { elementAt, explain } from './hit.js';
import { isMoving, nextFrame } from './motion.js';
import { HIDDEN, OUT_OF_VIEW, boundsOf, cornersOf, onScreen } from './points.js';
import { scrollPointIntoView } from './scroll.js';

/** @typedef {import('./hit.js').Point} Point */

/** Where to scroll a point to, as a share of the view's height: the middle, or clear of a tall top or bottom bar. */
const HEIGHTS = [0.5, 0.9, 0.1];

/**
 * Converts boxes from the frame's viewport to this one.
 * @param {number} ownerKey @param {DOMRectInit[]} boxes
 */
export function toParent(ownerKey, boxes) {
  const project = projection(resolve(ownerKey));
  return boxes.map(box => boundsOf(cornersOf(DOMRect.fromRect(box)).map(project)));
}

/**
 * Converts a point from this viewport to the frame's. Null if the frame is drawn with no area.
 * @param {Element} owner @param {Point} point
 * @returns {Point | null}
 */
export function toChild(owner, point) {
  const [corner, right, down] = [{ x: 0, y: 0 }, { x: 1, y: 0 }, { x: 0, y: 1 }].map(projection(owner));
  const matrix = new DOMMatrix([right.x - corner.x, right.y - corner.y, down.x - corner.x, down.y - corner.y, corner.x, corner.y]);
  const { x, y } = matrix.inverse().transformPoint(point);
  return Number.isFinite(x + y) ? { x, y } : null;
}

/**
 * Converts points from the frame's viewport to this one, and keeps those that are not covered. Scrolls if needed.
 * @param {number} ownerKey @param {Point[]} points
 * @returns {Promise<import('./elements.js').Attempt<Point[]>>}
 */
export async function reachThrough(ownerKey, points) {
  const owner = resolve(ownerKey);
  if (!isVisible(owner)) return { blocked: HIDDEN };
  if (isMoving(owner)) return { blocked: 'is in a frame that is still moving' };
  const locateFirst = () => projection(owner)(points[0]);
  const reachable = () => points.map(projection(owner)).filter(point => elementAt(point, owner) === owner);
  const helps = (/** @type {number} */ height) => {
    scrollPointIntoView(owner, locateFirst, height);
    return reachable().length > 0;
  };
  if (!reachable().length && HEIGHTS.some(helps)) await nextFrame();

  const found = reachable();
  if (found.length) return { ready: found.map(onScreen) };
  const cover = elementAt(locateFirst(), owner);
  return { blocked: cover ? explain({ cover }, owner) : OUT_OF_VIEW };
}

/**
 * Like `reachThrough`, but also blocks the coming click from landing in this document.
 * @param {number} ownerKey @param {Point[]} points
 */
export function clickThrough(ownerKey, points) {
  blockClicks();
  return reachThrough(ownerKey, points);
}

/**
 * Maps the frame's points to ours. A transformed box stays centred in its bounding box, so that centre and the linear
 * part of the transform are enough to place any point.
 * @param {Element} owner
 * @returns {(point: Point) => Point}
 */
function projection(owner) {
  const style = getComputedStyle(owner);
  const bounds = boxOf(owner);
  const size = owner instanceof HTMLElement ? { width: owner.offsetWidth, height: owner.offsetHeight } : bounds;
  const left = parseFloat(style.borderLeftWidth) + parseFloat(style.paddingLeft) - size.width / 2;
  const top = parseFloat(style.borderTopWidth) + parseFloat(style.paddingTop) - size.height / 2;
  const { a, b, c, d } = totalTransform(owner);
  return ({ x, y }) => ({
    x: bounds.x + bounds.width / 2 + a * (left + x) + c * (top + y),
    y: bounds.y + bounds.height / 2 + b * (left + x) + d * (top + y),
  });
}

/** @param {Element} owner */
function totalTransform(owner) {
  let total = new DOMMatrix().scale(owner.currentCSSZoom);
  for (const element of selfAndAncestors(owner)) {
    const style = getComputedStyle(element);
    if (element === owner || !['inline', 'contents'].includes(style.display)) total = ownTransform(style).multiply(total);
    // The top layer is drawn apart from its ancestors.
    if (isMatch(element, ':modal, :popover-open')) break;
  }
  return total;
}

/** @param {CSSStyleDeclaration} style */
function ownTransform({ rotate, scale, transform }) {
  const matrix = new DOMMatrix();
  if (/^\S+deg$/.test(rotate)) matrix.rotateSelf(parseFloat(rotate));
  if (scale !== 'none') matrix.scaleSelf(...scale.split(' ').map(Number));
  return matrix.multiplySelf(new DOMMatrix(transform));
}
