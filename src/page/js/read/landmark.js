// Finds the part of a long page that is being looked at.

import { boxOf, parentOf, propertyOf } from '../dom.js';

const PROBES = 12;

/** @returns {Element | null} The target of the URL's fragment, or the top of the viewport; null at the page's top. */
export function landmark() {
  const target = document.querySelector(':target');
  const scrolledTo = topOfViewport();
  if (!target) return scrolledTo;
  const { top } = boxOf(target);
  const wasLeft = scrolledTo !== null && (top < -innerHeight / 2 || top > innerHeight);
  return wasLeft ? scrolledTo : target;
}

/** @returns {Element | null} */
function topOfViewport() {
  for (let probe = 0; probe < PROBES; probe++) {
    const y = 1 + (probe * innerHeight) / PROBES / 2;
    const hit = document.elementFromPoint(innerWidth / 2, y);
    const first = hit && wasScrolledTo(hit) ? firstInView(hit) : null;
    if (first) return first;
  }
  return null;
}

/** @type {(element: Element) => boolean} False for a header that stays put while the page scrolls. */
function wasScrolledTo(element) {
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) {
    if (propertyOf(at, 'scrollTop') > 0) return true;
    if (['fixed', 'sticky'].includes(getComputedStyle(at).position)) return false;
  }
  return false;
}

/** @type {(container: Element) => Element | null} The first thing in it whose top is not scrolled away. */
function firstInView(container) {
  /** @type {Element} */
  let at = container;
  while (boxOf(at).top < 0 || propertyOf(at, 'scrollTop') > 0) {
    const edge = propertyOf(at, 'scrollTop') > 0 ? Math.max(boxOf(at).top, 0) : 0;
    const child = [...propertyOf(at, 'children')].find((each) => boxOf(each).bottom > edge && wasScrolledTo(each));
    if (!child) break;
    at = child;
  }
  return at === document.body || at === document.documentElement ? null : at;
}
