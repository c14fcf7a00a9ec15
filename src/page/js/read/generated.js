// Text that CSS puts before and after an element.

import { mayHaveGeneratedContent } from './styles.js';

const STRING_OR_SLASH = /url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|\//g;

/** @type {(element: Element, text: string) => string} `text` is the element's own. */
export function withGeneratedText(element, text) {
  if (!mayHaveGeneratedContent(element)) return text;
  return generatedText(element, '::before') + text + generatedText(element, '::after');
}

/** @type {(element: Element, side: '::before' | '::after') => string} */
function generatedText(element, side) {
  const style = getComputedStyle(element, side);
  const { content } = style;
  if (content === 'none' || !content.includes('"') || style.display === 'none' || style.visibility !== 'visible') {
    return '';
  }
  let text = '';
  for (const [token, string] of content.matchAll(STRING_OR_SLASH)) {
    // What follows a slash is the alternative for what went before.
    text = token === '/' ? '' : text + withoutEscapes(string ?? '');
  }
  return !text || style.display === 'inline' ? text : ` ${text} `;
}

/** @type {(string: string) => string} A computed value has hex escapes for control characters only. */
const withoutEscapes = (string) => string.replace(/\\(?:[0-9a-f]+ ?|(.))/g, (_, literal) => literal ?? ' ');
