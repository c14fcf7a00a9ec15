// Makes temporary changes for one screenshot. Styles are set through animations, which leave the markup alone.

import { propertyOf } from '../dom.js';

/** @type {Animation[]} */
const held = [];
/** @type {Map<Element, { left: number, top: number }>} */
const scrolled = new Map();

/** @type {(element: Element, style: Record<string, string>, composite?: CompositeOperation) => void} */
export function hold(element, style, composite = 'replace') {
  held.push(Element.prototype.animate.call(element, [style, style], { fill: 'both', composite }));
}

/**
 * Like `hold`, but keeps running. Otherwise the compositor would go on drawing the page's own animation.
 * @type {(element: Element, style: Record<string, string>) => void}
 */
export function holdOverAnimation(element, style) {
  held.push(Element.prototype.animate.call(element, [style, style], { duration: 1000, iterations: Infinity }));
}

/** @param {Element} pane Call this before anything moves it. */
export function keepScroll(pane) {
  if (!scrolled.has(pane)) scrolled.set(pane, scrollOf(pane));
}

/** @param {Element} pane */
export const scrollOf = (pane) => ({ left: propertyOf(pane, 'scrollLeft'), top: propertyOf(pane, 'scrollTop') });

/** @type {(pane: Element, position: { left?: number, top?: number }) => void} */
export function jump(pane, position) {
  Reflect.apply(Element.prototype.scrollTo, pane, [{ ...position, behavior: 'instant' }]);
}

export const pageScroller = () => document.scrollingElement ?? document.documentElement;

export const hasTemporaryChanges = () => held.length > 0 || scrolled.size > 0;

export function release() {
  for (const animation of held.splice(0)) animation.cancel();
  for (const [pane, position] of scrolled) jump(pane, position);
  scrolled.clear();
}
