// Reads the text that CSS puts before and after an element.

import { counterAt } from './counters.js';
import { mayHaveGeneratedContent } from './sheets.js';
import { pseudoStyleOf } from './styles.js';

const CONTENT_PART = /url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|counter\(([^,)]+)|\//g;
/** Punctuation and the characters of icon fonts only decorate. */
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}\p{So}%]/u;

/** @type {(element: Element, text: string) => string} `text` is the element's own. */
export function withGeneratedText(element, text) {
  if (!mayHaveGeneratedContent(element)) return text;
  return generatedText(element, '::before') + text + generatedText(element, '::after');
}

/** @type {(element: Element, side: '::before' | '::after') => string} */
export function generatedText(element, side) {
  const style = pseudoStyleOf(element, side);
  const { content } = style;
  if (content === 'none' || !content.includes('"') || style.display === 'none' || style.visibility !== 'visible') {
    return '';
  }
  let [text, isAlternative] = ['', false];
  for (const [token, string, counter] of content.matchAll(CONTENT_PART)) {
    // Text after a slash is alt text, and replaces what came before it.
    if (token === '/') [text, isAlternative] = ['', true];
    // Counters outside alt text only number lines and lists. Chromium leaves them out of names too.
    else if (counter) text += isAlternative ? counterAt(element, side, counter) : '';
    else text += withoutEscapes(string ?? '');
  }
  return !text || (style.display === 'inline' && !isAlternative) ? text : ` ${text} `;
}

/**
 * The generated text for use in prose: empty if it is invisible or only decorative.
 * @type {(element: Element, side: '::before' | '::after') => string}
 */
export function drawnText(element, side) {
  const text = generatedText(element, side);
  return text && MEANINGFUL.test(text) && pseudoStyleOf(element, side).opacity !== '0' ? text.replace(/\p{Co}/gu, '') : '';
}

/** @type {(string: string) => string} A computed value has hex escapes for control characters only. */
const withoutEscapes = (string) => string.replace(/\\(?:[0-9a-f]+ ?|(.))/g, (_, literal) => literal ?? ' ');
