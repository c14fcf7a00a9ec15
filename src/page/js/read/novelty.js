// Remembers what has changed since the last reading, to tell cheaply whether a name that was unique then still is.

import { attributeOf, isConnected, isElement, isText, isWithin, parentOf, textContentOf } from '../dom.js';

const MOST_CHANGES = 300;
const NAMING = ['aria-label', 'placeholder', 'title', 'alt', 'value'];

/** @type {Set<Element> | null} Null if too much has changed to tell, or nobody is watching. */
let changed = null;

export function noteReading() {
  changed = new Set();
}

export function forgetChanges() {
  changed = null;
}

/** @param {MutationRecord[]} records */
export function noteNovelty(records) {
  for (const { type, target, addedNodes } of records) {
    for (const node of type === 'childList' ? addedNodes : [target]) {
      const element = isText(node) ? parentOf(node) : node;
      if (element && isElement(element)) changed?.add(element);
    }
    if (!changed || changed.size > MOST_CHANGES) return forgetChanges();
  }
}

/**
 * Whether anything that has changed holds the words, besides the element itself.
 * @param {Element} element @param {string} words
 */
export function mayHaveNewTwin(element, words) {
  const wanted = words.replace(/\s+/g, '').toLowerCase();
  const count = (/** @type {Element} */ root) => {
    const named = [root, ...Element.prototype.querySelectorAll.call(root, NAMING.map((name) => `[${name}]`).join())];
    const texts = [textContentOf(root), ...named.flatMap((each) => NAMING.map((name) => attributeOf(each, name) ?? ''))];
    return texts.join('|').replace(/\s+/g, '').toLowerCase().split(wanted).length - 1;
  };
  const others = [...(changed ?? [])].filter((root) => isConnected(root) && !isWithin(root, element));
  return !changed || others.some((root) => count(root) > (isWithin(element, root) ? Math.max(count(element), 1) : 0));
}
