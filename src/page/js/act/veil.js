// Tells whether an element is behind a modal, also where the page has only laid a veil over itself.

import { boxOf, isWithin } from '../dom.js';
import { isInertOrBehindModal } from './choice.js';
import { resolveOrNull, selfAndAncestors } from './elements.js';
import { elementAt } from './hit.js';
import { intersection, pointIn, viewport } from './points.js';

/** A banner or a sticky bar covers less. What is under it can be scrolled clear, and still counts. */
const LEAST_SHARE = 0.8;

/** @param {number[]} keys */
export function behindModal(keys) {
  return keys.map(resolveOrNull).map((element) => element !== null && isBehindModal(element));
}

/** @param {Element} element */
function isBehindModal(element) {
  if (isInertOrBehindModal(element)) return true;
  const line = selfAndAncestors(element);
  // Nothing can be hit outside the viewport, so the nearest ancestor that shows stands in for the element.
  const shown = line.find((each) => partInView(each) !== null);
  const part = shown && partInView(shown);
  if (!part) return false;
  const point = pointIn(part, 0.5, 0.5);
  const stack = [elementAt(point, element) ?? [], document.elementsFromPoint(point.x, point.y)].flat();
  const reached = stack.findIndex((hit) => line.includes(hit) || isWithin(hit, element));
  const above = reached < 0 ? stack : stack.slice(0, reached);
  const veil = above.flatMap(selfAndAncestors).find((each) => !line.includes(each) && isVeil(each));
  if (!veil || shown === element) return veil !== undefined;
  // A backdrop for the whole page is as large as a veil, but has nothing under it.
  const under = stack.slice(stack.findLastIndex((hit) => isWithin(hit, veil)) + 1);
  return under.some((hit) => !isWithin(veil, hit)) || getComputedStyle(element).pointerEvents === 'none';
}

/** @param {Element} element */
function partInView(element) {
  const part = intersection(boxOf(element), viewport());
  return part.right > part.left && part.bottom > part.top ? part : null;
}

/** @param {Element} element */
function isVeil(element) {
  const part = /fixed|absolute/.test(getComputedStyle(element).position) ? partInView(element) : null;
  return part !== null && (part.right - part.left) * (part.bottom - part.top) >= innerWidth * innerHeight * LEAST_SHARE;
}
