// The conditions of `wait` that are read from a document, and elements named by selector.

import { childrenOf, deepQuery, isMatch, isVisible, tagOf } from '../dom.js';
import { canHost, chooseSuspects, looksLikeHost } from '../read/unseen.js';
import { adopt, resolve } from '../refs.js';
import { Refusal } from '../refusal.js';
import { collapse } from './elements.js';

/** Stands between the text of two blocks. */
const BREAK = ' ';

/** @param {string} text */
export function showsText(text) {
  const fold = (/** @type {string} */ words) => collapse(words).normalize().toLowerCase();
  return fold(visibleText()).includes(fold(text));
}

/** @param {string} selector */
export function showsMatch(selector) {
  return deepQuery(document, selector).some(element => isVisible(element) && hasExtent(element));
}

/** What is sought may be in a closed shadow root that the daemon has yet to look for. */
export function suspectHosts() {
  /** @type {import('../read/unseen.js').Hosts} */
  const hosts = { likely: [], possible: [] };
  for (const element of deepQuery(document, '*')) {
    const tag = tagOf(element);
    if (!canHost(tag) || !isVisible(element)) continue;
    hosts[looksLikeHost(element, tag, childrenOf(element).length === 0) ? 'likely' : 'possible'].push(element);
  }
  return chooseSuspects(hosts);
}

/** @param {number} ownerKey */
export function showsFrame(ownerKey) {
  const owner = resolve(ownerKey);
  return isVisible(owner) && hasExtent(owner);
}

/**
 * The key of the one element that `selector` matches.
 * @param {string} selector
 * @returns {import('./elements.js').Attempt<number>}
 */
export function onlyMatch(selector) {
  const found = deepQuery(document, selector);
  if (found.length > 1) throw new Refusal(`it matches ${found.length} elements; narrow it, or use a ref`);
  return found.length ? { ready: adopt(found[0]) } : { blocked: 'matches nothing' };
}

/** @param {Element} element */
function hasExtent(element) {
  const contents = new Range();
  contents.selectNodeContents(element);
  return [element, contents].map(part => part.getBoundingClientRect()).some(box => box.width > 0 && box.height > 0);
}

/** Like `innerText`, but through shadow roots and with the captions of buttons. A loop, as pages can be very deep. */
function visibleText() {
  const pieces = [];
  /** @type {(Element | string)[]} */
  const pending = document.documentElement ? [document.documentElement] : [];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (typeof next === 'string') pieces.push(next);
    else for (const part of contentsOf(next).reverse()) pending.push(part);
  }
  return pieces.join('');
}

/** @param {Element} element @returns {(Element | string)[]} */
function contentsOf(element) {
  const { display, visibility, contentVisibility } = getComputedStyle(element);
  if (display !== 'contents' && !Element.prototype.checkVisibility.call(element)) return [];
  const showsOwnText = visibility === 'visible' && contentVisibility !== 'hidden' && !isMatch(element, 'details:not([open])');
  if (element instanceof HTMLInputElement) return showsOwnText && /button|submit|reset/.test(element.type) ? [BREAK, element.value, BREAK] : [];
  if (element instanceof HTMLSelectElement) return showsOwnText ? [...element.selectedOptions].map(option => BREAK + option.label + BREAK) : [];
  if (isMatch(element, 'br, iframe, textarea')) return [BREAK];

  const parts = [...childrenOf(element)].flatMap(/** @returns {(Element | string)[]} */ child => {
    if (child instanceof Text) return showsOwnText ? [child.data] : [];
    return child instanceof Element ? [child] : [];
  });
  return display.startsWith('inline') || display === 'contents' ? parts : [BREAK, ...parts, BREAK];
}
