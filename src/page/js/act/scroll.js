// Scrolls the page, a pane, or an element into view.

import { boxOf, deepQuery, isMatch } from '../dom.js';
import { resolve } from '../refs.js';
import { Refusal } from '../refusal.js';
import { align } from './aim.js';
import { FRAMES, elementAt } from './hit.js';
import { lineage } from './elements.js';
import { nextFrame } from './motion.js';
import { HIDDEN, OUT_OF_VIEW, drawnBounds, drawnParts, intersection, pointIn, viewport } from './points.js';

/** @typedef {import('./hit.js').Point} Point */
/** @typedef {'up' | 'down' | 'left' | 'right' | 'top' | 'bottom'} Direction */
/** @typedef {'x' | 'y'} Axis */

/** A step of less than a screen keeps some of what was last seen in sight. */
const SCREENFUL = 0.85;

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
 * @param {number} key @param {boolean} isFramed Outer frames may have scrolled, which does not show here.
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
  if (!box) throw new Refusal(`it ${HIDDEN}`);
  return box;
}

/**
 * Scrolls the pane in or around the element; without one, whatever scrolls when a person turns the wheel.
 * @param {number | null} key @param {Direction} direction @param {number | null} amount
 */
export async function scrollPane(key, direction, amount) {
  const axis = direction === 'left' || direction === 'right' ? 'x' : 'y';
  const pane = (key === null ? mainPane(axis) : paneOf(resolve(key), axis)) ?? pageScroller();
  const sign = ['up', 'left', 'top'].includes(direction) ? -1 : 1;
  const step = amount ?? SCREENFUL * (axis === 'x' ? pane.clientWidth : pane.clientHeight);
  const distance = sign * (direction === 'top' || direction === 'bottom' ? pane.scrollHeight : step);
  const [left, top] = [pane.scrollLeft, pane.scrollTop];
  pane.scrollBy({ [axis === 'x' ? 'left' : 'top']: distance, behavior: 'instant' });
  const moved = left !== pane.scrollLeft || top !== pane.scrollTop;
  if (moved) await nextFrame();
  const [x, y] = [Math.round(pane.scrollLeft), Math.round(pane.scrollTop)];
  return { moved, position: { x, y, maxX: range(pane, 'x'), maxY: range(pane, 'y') } };
}

/**
 * Scrolls each pane around `element` until a point of it is `height` of the way down.
 * @param {Element} element @param {() => Point} locate @param {number} height
 */
export function scrollPointIntoView(element, locate, height) {
  const panes = lineage(element).filter(pane => isPane(pane, 'x') || isPane(pane, 'y'));
  for (const pane of new Set([...panes, pageScroller()])) {
    const goal = pointIn(pane === pageScroller() ? viewport() : boxOf(pane), 0.5, height);
    const { x, y } = locate();
    pane.scrollBy({ left: x - goal.x, top: y - goal.y, behavior: 'instant' });
  }
}

function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/** @param {Element} element @param {Axis} axis */
function paneOf(element, axis) {
  const frame = isMatch(element, FRAMES) && element instanceof HTMLIFrameElement ? element.contentDocument : null;
  if (frame?.scrollingElement) return frame.scrollingElement;
  if (isPane(element, axis)) return element;
  const inner = largest(deepQuery(element, '*').filter(other => isPane(other, axis)));
  return inner ?? lineage(element).find(ancestor => isPane(ancestor, axis));
}

/**
 * The pane of a dialog in front, else the page, else the largest pane of an app that fills the window.
 * @param {Axis} axis
 */
function mainPane(axis) {
  const middle = elementAt(pointIn(viewport(), 0.5, 0.5), document.documentElement);
  const around = middle ? lineage(middle) : [];
  const dialog = around.find(element => isMatch(element, 'dialog, [role=dialog], [role=alertdialog]'));
  if (dialog) return paneOf(dialog, axis);
  if (range(pageScroller(), axis) > 0) return pageScroller();
  return largest(deepQuery(document, '*').filter(element => isPane(element, axis)));
}

/** @param {Element} element @param {Axis} axis */
function isPane(element, axis) {
  const hasRoom = range(element, axis) > 0;
  if (!hasRoom || !/auto|scroll/.test(getComputedStyle(element).getPropertyValue(`overflow-${axis}`))) return false;
  // The overflow of the body passes to the page, unless the root has its own.
  return element !== document.body || getComputedStyle(document.documentElement).overflow !== 'visible';
}

/** @param {Element} pane @param {Axis} axis */
function range(pane, axis) {
  return axis === 'x' ? pane.scrollWidth - pane.clientWidth : pane.scrollHeight - pane.clientHeight;
}

/** @param {Element[]} panes @returns {Element | undefined} */
function largest(panes) {
  return panes.sort((a, b) => visibleArea(b) - visibleArea(a))[0];
}

/** @param {Element} element */
function visibleArea(element) {
  const { left, top, right, bottom } = intersection(boxOf(element), viewport());
  return Math.max(0, right - left) * Math.max(0, bottom - top);
}
