// The places in a document where a secret can be.

import { attributeNamesOf, attributeOf, propertyOf, shadowRootOf } from '../dom.js';

export const FIELDS = 'input:not([type=checkbox i], [type=radio i]), textarea, [contenteditable]:not([contenteditable=false i])';
const MOST_CHARACTERS = 16 << 20;

let lastTold = '';

/** @param {Element} field */
export function contentOf(field) {
  return field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : (propertyOf(field, 'textContent') ?? '');
}

/** The document, and the shadow roots that we can reach. */
export function rootsNow() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      const inner = shadowRootOf(element);
      if (inner) roots.push(inner);
    }
  }
  return roots;
}

/** @param {Document | ShadowRoot} root */
export function textNodesIn(root) {
  const [walker, nodes] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), /** @type {Text[]} */ ([])];
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (/\S/.test(/** @type {Text} */ (node).data)) nodes.push(/** @type {Text} */ (node));
  }
  return nodes;
}

/**
 * All texts, values and attributes, for the daemon to search. Empty if they are as they were the last time.
 * @param {number} version Changes with the daemon's secrets.
 */
export function everything(version) {
  globalThis.tabhandSecrets?.refresh(true);
  const roots = rootsNow();
  const texts = roots.flatMap(textNodesIn).map(node => node.data);
  const values = roots.flatMap(root => [...root.querySelectorAll(FIELDS)]).map(contentOf);
  const attributes = new Set();
  for (const element of roots.flatMap(root => [...root.querySelectorAll('*')])) {
    for (const name of attributeNamesOf(element)) attributes.add(attributeOf(element, name));
  }
  // A secret may be split over neighbours, so they come joined too.
  const parts = [[version], values, [values.join('')], texts, [...attributes], [texts.join('')]];
  const all = parts.map(part => part.join('\n')).join('\n').slice(0, MOST_CHARACTERS).toWellFormed();
  const isNew = all !== lastTold;
  lastTold = all;
  return isNew ? all : '';
}
