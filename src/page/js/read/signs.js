// Turns a table cell's lone tick or cross icon into a character, so that the cell is not empty in the page's text.

import { allMatches, attributeNamesOf, attributeOf, closestMatch, firstElementOf, firstMatch, isVisible, textContentOf } from '../dom.js';

const NAMING = ['aria-label', 'alt', 'title', 'data-icon', 'data-testid', 'class', 'href', 'xlink:href', 'src'];
const SIGNS = new Map([
  ['✓', /(?:^|[^a-z])(?:check|checkmark|tick|yes)(?:$|[^a-z])/],
  ['✗', /(?:^|[^a-z])(?:cross|xmark|times)(?:$|[^a-z])|(?:^|(?:icon|bi|fa|lucide|feather)-|[#/])(?:x|no)(?:$|[ .]|-(?:mark|circle|lg))/],
]);
/** Inside these, a cross is a button and a tick is a checkbox, so neither is the cell's value. */
const CONTROLS = 'a[href], button, input, label, [role=button], [role=checkbox]';
const MOST_PARTS = 6;

/** @type {(cell: Element) => string} Empty if it holds anything else. */
export function signIn(cell) {
  if (!firstElementOf(cell) || textContentOf(cell).trim()) return '';
  for (const part of allMatches(cell, 'i, span, img, svg, use').slice(0, MOST_PARTS)) {
    const naming = attributeNamesOf(part).filter((name) => NAMING.includes(name));
    const names = naming.flatMap((name) => attributeOf(part, name)?.slice(0, 300).replace(/^data:.*|(?<=[a-z])(?=[A-Z])/g, '-').toLowerCase() ?? []);
    const [sign] = [...SIGNS].find(([, pattern]) => names.some((name) => pattern.test(name))) ?? [];
    if (sign && !firstMatch(cell, CONTROLS) && isVisible(closestMatch(part, 'svg') ?? part)) return sign;
  }
  return '';
}
