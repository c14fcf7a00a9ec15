// The places in a document where a secret can be.

import { attributeNamesOf, attributeOf, propertyOf, shadowRootOf } from '../dom.js';
import { Refusal, advice } from '../refusal.js';

export const FIELDS = 'input:not([type=checkbox i], [type=radio i]), textarea, [contenteditable]:not([contenteditable=false i])';
export const ALL_CHANGES = { subtree: true, childList: true, characterData: true, attributes: true };
const MOST_CHARACTERS = 16 << 20;

/** How the document stood when it was last given to the daemon. */
let given = { number: 0, version: -1, roots: 0, values: '', isSearched: false };
let hasChanged = false;
const observer = new MutationObserver(() => {
  hasChanged = true;
  observer.disconnect();
});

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
  for (let node = walker.nextNode(); node; node = walker.nextNode()) nodes.push(/** @type {Text} */ (node));
  return nodes;
}

/** @param {string} text A blank one between two elements may be a part of a secret, or only the markup's indent. */
export const unlessBlank = text => (text.trim() ? text : '');

/**
 * All texts, values and attributes, with a number for `noteSearched`. Null if they have been searched as they are.
 * @param {number} version Changes with the daemon's secrets.
 * @returns {[number, string] | null}
 */
export function unsearched(version) {
  globalThis.tabhandSecrets?.refreshAll();
  if (!given.number) globalThis.tabhandSecrets?.reportSelection(false);
  const roots = rootsNow();
  const contents = roots.flatMap(root => [...root.querySelectorAll(FIELDS)]).map(contentOf);
  // A secret may be split over neighbours, so they come joined too.
  const values = [location.href, ...contents, contents.join('')].join('\n');
  const isSame = !hasChanged && given.version === version && given.roots === roots.length && given.values === values;
  if (isSame && given.isSearched) return null;
  given = { number: given.number + Number(!isSame), version, roots: roots.length, values, isSearched: false };
  hasChanged = false;
  const attributes = new Set();
  for (const root of roots) {
    observer.observe(root, ALL_CHANGES);
    for (const element of root.querySelectorAll('*')) {
      for (const name of attributeNamesOf(element)) attributes.add(attributeOf(element, name));
    }
  }
  const texts = roots.flatMap(textNodesIn).map(node => node.data);
  const all = [values, texts.filter(unlessBlank).join('\n'), [...attributes].join('\n'), texts.join(''), texts.map(unlessBlank).join('')].join('\n');
  return [given.number, all.slice(0, MOST_CHARACTERS).toWellFormed()];
}

/** Until this call the text is given again, as the search may have been cancelled. @param {number} number */
export function noteSearched(number) {
  given.isSearched ||= number === given.number;
}

export function hasHolder() {
  return Boolean(globalThis.tabhandSecrets?.holders().length);
}

export function checkPrintable() {
  if (!globalThis.tabhandSecrets?.isInTitleOrLink()) return;
  throw new Refusal("the page's title or one of its links has a secret, which a PDF would keep", advice('take a screenshot'));
}
