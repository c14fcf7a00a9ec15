// Finds the `label` elements of a field.

import { firstMatch, isMatch, isWithin, nextElementOf, rootOf } from '../dom.js';

/**
 * `field.labels` searches the whole tree, which is quadratic over a long form, so each tree is indexed once. The
 * index lasts until the running script ends: the page cannot change before then.
 * @type {Map<Node, Map<Element, HTMLLabelElement[]>>}
 */
const indexes = new Map();

/** @type {(field: Element) => HTMLLabelElement[]} */
export function labelsOf(field) {
  const root = rootOf(field);
  let index = indexes.get(root);
  if (!index) {
    index = indexLabels(root);
    if (!indexes.size) queueMicrotask(() => indexes.clear());
    indexes.set(root, index);
  }
  return index.get(field) ?? [];
}

/** @type {(root: Document | ShadowRoot) => Map<Element, HTMLLabelElement[]>} */
function indexLabels(root) {
  /** @type {Map<Element, HTMLLabelElement[]>} */
  const index = new Map();
  for (const label of root.querySelectorAll('label')) {
    const field = label.control;
    if (field && !index.get(field)?.push(label)) index.set(field, [label]);
  }
  return index;
}

/**
 * Whether a person would take the label for that of another field than its own, as where a page repeats an id.
 * @type {(label: Element, field: HTMLElement) => boolean}
 */
export function labelsAnother(label, field) {
  const fields = 'input:not([type=hidden]), select, textarea';
  const next = labelsOf(field).length > 1 && !isWithin(field, label) ? nextElementOf(label) : null;
  const beside = next && (isMatch(next, fields) ? next : firstMatch(next, fields));
  return beside !== null && beside !== field && !labelsOf(beside).length;
}
