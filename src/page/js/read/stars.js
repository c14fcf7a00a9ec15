// Reads a rating whose stars are all one character, and differ only in colour.

import { allMatches, childrenOf, isElement, parentOf, textContentOf } from '../dom.js';
import { isVivid } from './colours.js';
import { styleOf } from './styles.js';

/** @typedef {import('./item.js').Item} Item */

const MOST_PARTS = 100;

/** @param {Item[]} items A grey star among coloured ones is written as an empty star. */
export function emptyGreyStars(items) {
  for (const item of items) {
    if (item.isDropped || item.isControl || !item.text.includes('★')) continue;
    const inner = allMatches(item.element, '*').slice(0, MOST_PARTS).filter(holdsOnlyStars);
    const holders = inner.length ? inner : [item.element].filter(holdsOnlyStars);
    const stars = holders.flatMap((holder) => [...textContentOf(holder).replace(/\s/g, '')].map(() => (isGrey(holder) ? '☆' : '★')));
    if (stars.length === item.text.split('★').length - 1) item.text = item.text.replaceAll('★', () => stars.shift() ?? '★');
  }
}

/** @type {(element: Element) => boolean} */
const holdsOnlyStars = (element) => /^[\s★]*★\s*$/.test(textContentOf(element).slice(0, 40)) && !childrenOf(element).some(isElement);

/** @type {(star: Element) => boolean} */
function isGrey(star) {
  const siblings = childrenOf(parentOf(star) ?? star).filter(isElement).slice(0, MOST_PARTS);
  return !isVivid(styleOf(star).color) && siblings.some((other) => holdsOnlyStars(other) && isVivid(styleOf(other).color));
}
