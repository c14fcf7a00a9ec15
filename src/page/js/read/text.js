// A page's prose, as plain text or as Markdown.

import { childrenOf, isElement, isText, isVisible, propertyOf, selectAll, shadowRootOf, tagOf, textContentOf, allMatches } from '../dom.js';
import { Refusal } from '../refusal.js';
import { resolve } from '../refs.js';
import { markdownOf } from './markdown.js';
import { masked } from './values.js';

/**
 * @param {{ selector: string | null, markdown: boolean, offset: number, maxChars: number }} request
 * @param {number | null} key The element to read, if there is no selector.
 * @returns {{ text: string, nextOffset: number | null }}
 */
export function text({ selector, markdown, offset, maxChars }, key) {
  const root = key === null ? chosenRoot(selector) : resolve(key);
  const whole = !root ? '' : markdown ? markdownOf(root) : plainText(root);
  let end = offset + maxChars;
  if (maxChars > 1 && (whole.codePointAt(end - 1) ?? 0) > 0xffff) end--;
  return { text: whole.slice(offset, end).toWellFormed(), nextOffset: end < whole.length ? end : null };
}

/** @type {(selector: string | null) => Element | null} */
function chosenRoot(selector) {
  if (selector === null) {
    const shown = ['article', 'main'].flatMap((tag) => [...document.querySelectorAll(tag)].find(isVisible) ?? []);
    return shown[0] ?? document.body ?? document.documentElement;
  }
  const [first] = selectAll(selector);
  if (!first) throw new Refusal(`nothing matches the selector ${JSON.stringify(selector)}; leave it out to read the page`);
  return first;
}

/** @type {(element: Element) => string} `innerText`, which alone would leave out shadow trees. */
export function plainText(element) {
  const isComposed = (/** @type {Element} */ each) => tagOf(each) === 'slot' || shadowRootOf(each) !== null;
  if (!isComposed(element) && !allMatches(element, '*').some(isComposed)) {
    const own = element instanceof HTMLElement ? propertyOf(element, 'innerText') : textContentOf(element);
    return masked(element, own);
  }
  const parts = childrenOf(element).map((child) => {
    if (isText(child)) return child.data.replace(/\s+/g, ' ');
    if (!isElement(child) || !isVisible(child)) return '';
    const isInline = /^(inline|contents)/.test(getComputedStyle(child).display) && tagOf(child) !== 'br';
    return isInline ? plainText(child) : `\n${plainText(child)}\n`;
  });
  return parts.join('').replace(/ *\n\s*/g, '\n').trim();
}
