// Finds the scrollable pane that a mouse wheel would move.

import { boxOf, deepQuery, isMatch, isWithin } from '../dom.js';
import { selfAndAncestors } from './elements.js';
import { FRAMES, elementAt } from './hit.js';
import { intersection, pointIn, viewport } from './points.js';

/** @typedef {'x' | 'y'} Axis */

/** Elements that may draw their own rows, and scroll them in a `wheel` handler. */
const SELF_DRAWN = 'canvas, [role=grid], [role=treegrid], [role=tree], [role=listbox], [role=application], [role=log]';
const SMALLEST_SELF_DRAWN_PIXELS = 80;
/** Shares of the view. A pane of the first size is the main one. The second size is enough if the page barely scrolls. */
const WHOLE_VIEW = 0.8;
const MUCH_OF_VIEW = 0.25;

export function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/**
 * The scrollable pane or frame that is the element or is inside it, else the pane around it.
 * @param {Element} element @param {Axis} axis
 */
export function paneOf(element, axis) {
  if (isMatch(element, FRAMES) || isPane(element, axis)) return element;
  return largest(deepQuery(element, '*').filter(other => isPane(other, axis))) ?? paneAround(element, axis);
}

/** @param {Element} element @param {Axis} axis */
export function paneAround(element, axis) {
  return selfAndAncestors(element).slice(1).find(ancestor => isPane(ancestor, axis));
}

export function middleElement() {
  return elementAt(pointIn(viewport(), 0.5, 0.5), document.documentElement);
}

/**
 * The pane of an open dialog, or the main pane or frame of an app that fills the window. Undefined means the page.
 * @param {Axis} axis
 */
export function mainPane(axis) {
  const middle = middleElement();
  const around = middle ? selfAndAncestors(middle) : [];
  const dialog = around.find(element => isMatch(element, 'dialog, [role=dialog], [role=alertdialog]'));
  if (dialog) return paneOf(dialog, axis);
  if (isLongPage(axis)) return around.find(element => isPane(element, axis) && shareOfView(element) >= WHOLE_VIEW);
  const room = pageRoom(axis);
  const isWorthwhile = (/** @type {Element} */ element) =>
    isMatch(element, FRAMES) ? shareOfView(element) >= MUCH_OF_VIEW
      : isPane(element, axis) && (!room || (range(element, axis) > room && shareOfView(element) >= MUCH_OF_VIEW));
  const panes = deepQuery(document, '*').filter(isWorthwhile);
  return largest(panes.filter(isExposed)) ?? largest(panes);
}

/** @param {Axis} axis */
export function isLongPage(axis) {
  return pageRoom(axis) > (axis === 'x' ? innerWidth : innerHeight) / 2;
}

/**
 * How far a person can scroll the page. It is 0 if an overlay has locked scrolling, though the page still overflows.
 * @param {Axis} axis
 */
function pageRoom(axis) {
  const overflows = [document.documentElement, document.body].map(root => root && overflowOf(root, axis));
  const isLocked = /hidden|clip/.test(overflows.find(overflow => overflow && overflow !== 'visible') ?? '');
  return isLocked ? 0 : range(pageScroller(), axis);
}

/**
 * A visible box around the element and inside `pane` that may scroll its content by script.
 * @param {Element} element @param {Element} pane @param {Axis} axis
 */
export function selfDrawnBox(element, pane, axis) {
  const line = selfAndAncestors(element).filter(each => each !== pane && !isMatch(each, 'html, body') && isWithin(each, pane));
  const isCandidate = (/** @type {Element} */ box) => isMatch(box, SELF_DRAWN) || /hidden|clip/.test(overflowOf(box, axis));
  const isLarge = (/** @type {Element} */ box) =>
    (isMatch(box, SELF_DRAWN) || boxOf(box).height >= SMALLEST_SELF_DRAWN_PIXELS) && isExposed(box);
  // A section's ref should not scroll a small map in its corner.
  const inner = deepQuery(element, SELF_DRAWN).filter(box => visibleArea(box) >= visibleArea(element) / 2);
  return [...line, ...inner].find(box => isCandidate(box) && isLarge(box));
}

/** @param {Element} element @param {Axis} axis */
export function isSurelySelfDrawn(element, axis) {
  return isMatch(element, SELF_DRAWN) && /hidden|clip/.test(overflowOf(element, axis));
}

/** @param {Element} element @param {Axis} axis */
export function isPane(element, axis) {
  if (range(element, axis) <= 0 || !/auto|scroll/.test(overflowOf(element, axis)) || element === document.documentElement) return false;
  // The body's overflow applies to the page, unless the root sets its own.
  return element !== document.body || getComputedStyle(document.documentElement).overflow !== 'visible';
}

/** @param {Element} element @param {Axis} axis */
function overflowOf(element, axis) {
  return getComputedStyle(element).getPropertyValue(`overflow-${axis}`);
}

/** @param {Element} pane @param {Axis} axis */
export function range(pane, axis) {
  return axis === 'x' ? pane.scrollWidth - pane.clientWidth : pane.scrollHeight - pane.clientHeight;
}

/** @param {Element} element */
export function middleOf(element) {
  return pointIn(intersection(boxOf(element), viewport()), 0.5, 0.5);
}

/** @param {Element} element */
function isExposed(element) {
  const hit = visibleArea(element) > 0 ? elementAt(middleOf(element), element) : null;
  return hit !== null && isWithin(hit, element);
}

/** @param {Element[]} panes @returns {Element | undefined} */
function largest(panes) {
  return panes.sort((a, b) => visibleArea(b) - visibleArea(a))[0];
}

/** @param {Element} element */
function shareOfView(element) {
  return visibleArea(element) / (innerWidth * innerHeight);
}

/** @param {Element} element */
export function visibleArea(element) {
  const { left, top, right, bottom } = intersection(boxOf(element), viewport());
  return Math.max(0, right - left) * Math.max(0, bottom - top);
}
