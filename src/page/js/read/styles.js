// Caches computed styles, which are most of the cost of a read.

/** @type {WeakMap<Element, CSSStyleDeclaration>} */
const styles = new WeakMap();
const pseudoStyles = { '::before': new WeakMap(), '::after': new WeakMap() };

/**
 * Safe to cache, because the object is live. Creating one costs as much as reading three of its properties.
 * @param {Element} element
 * @returns {CSSStyleDeclaration}
 */
export function styleOf(element) {
  let style = styles.get(element);
  if (!style) styles.set(element, (style = getComputedStyle(element)));
  return style;
}

/** @type {(element: Element, side: '::before' | '::after') => CSSStyleDeclaration} */
export function pseudoStyleOf(element, side) {
  let style = pseudoStyles[side].get(element);
  if (!style) pseudoStyles[side].set(element, (style = getComputedStyle(element, side)));
  return style;
}
