// The tick or the cross that is all a cell holds, for prose, where the cell would read as empty.

import { allMatches, attributeNamesOf, attributeOf, closestMatch, firstElementOf, firstMatch, isVisible, textContentOf } from '../dom.js';

const NAMING = ['aria-label', 'alt', 'title', 'data-icon', 'data-testid', 'class', 'href', 'xlink:href', 'src'];
const SIGNS = new Map([
  ['✓', /(?:^|[^a-z])(?:check|checkmark|tick|yes)(?:$|[^a-z])/],
  ['✗', /(?:^|[^a-z])(?:cross|xmark|times)(?:$|[^a-z])|(?:^|(?:icon|bi|fa|lucide|feather)-|[#/])(?:x|no)(?:$|[ .]|-(?:mark|circle|lg))/],
]);
/** A cross in one of these does something, and a tick is the drawing of a field. */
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
