// Computes the values of CSS counters, which the DOM does not expose.

import { childrenOf, isElement } from '../dom.js';
import { styleOf } from './styles.js';

/** @typedef {{ value: number, scope: Element, outer: Counter | undefined }} Counter It lasts until `scope` ends. */
/** @typedef {Map<Element, Record<string, Map<string, number>>>} Values By element, side and name. */

const CHANGE = /(\S+) (-?\d+)/g;

/** @type {Values | null} Cleared when the running script ends. The page cannot change before then. */
let known = null;

/** @type {(element: Element, side: '::before' | '::after', name: string) => number} */
export function counterAt(element, side, name) {
  if (!known) {
    known = countAll();
    queueMicrotask(() => (known = null));
  }
  return known.get(element)?.[side]?.get(name) ?? 0;
}

/** @returns {Values} */
function countAll() {
  /** @type {Values} */
  const values = new Map();
  /** @type {Map<string, Counter | undefined>} */
  const counters = new Map();
  const countSide = (/** @type {Element} */ element, /** @type {string} */ side) => {
    const style = getComputedStyle(element, side);
    if (style.content === 'none' || style.display === 'none') return;
    applyChanges(counters, style, element);
    const used = [...style.content.matchAll(/counter\(([^,)]+)/g)].map(([, name]) => name);
    values.set(element, { ...values.get(element), [side]: new Map(used.map((name) => [name, counters.get(name)?.value ?? 0])) });
  };
  /** @type {{ element: Element, parent: Element | null }[]} An entry with no parent marks the element's end. */
  const pending = [{ element: document.documentElement, parent: document.documentElement }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { element, parent } = next;
    if (!parent) {
      countSide(element, '::after');
      for (const [name, counter] of counters) if (counter?.scope === element) counters.set(name, counter.outer);
    } else if (styleOf(element).display !== 'none') {
      applyChanges(counters, styleOf(element), parent);
      countSide(element, '::before');
      pending.push({ element, parent: null });
      for (const child of childrenOf(element).reverse()) if (isElement(child)) pending.push({ element: child, parent: element });
    }
  }
  return values;
}

/** @type {(counters: Map<string, Counter | undefined>, style: CSSStyleDeclaration, scope: Element) => void} */
function applyChanges(counters, style, scope) {
  for (const property of /** @type {const} */ (['counterReset', 'counterIncrement', 'counterSet'])) {
    for (const [, name, amount] of style[property].matchAll(CHANGE)) {
      let counter = counters.get(name);
      if (!counter || (property === 'counterReset' && counter.scope !== scope)) counters.set(name, (counter = { value: 0, scope, outer: counter }));
      counter.value = Number(amount) + (property === 'counterIncrement' ? counter.value : 0);
    }
  }
}
