// Finds an item's drag handle.

import { attributeOf, deepQuery, isMatch, isVisible, isWithin, textContentOf } from '../dom.js';

const CURSORS = ['grab', 'move', 'all-scroll'];
const NAMES = /\bgrip|drag[-_ ]?(handle|indicator)/i;
/** The `ROW_` signs count only in a list row. Elsewhere they as often mark a menu or a resize handle. */
const ROWS = 'li, tr, [role=listitem], [role=row], [role=option]';
const ROW_CURSORS = ['ns-resize', 'row-resize'];
const ROW_NAMES = /handle\b|\bdrag\b|reorder|\bbars\b/i;
const ROW_GLYPHS = /^([☰≡⠿⣿⋮⁞↕]{1,2}|::|drag_(handle|indicator))$/;
const LARGEST_ITEM = 200;

/**
 * Null unless the item has exactly one drag handle.
 * @param {Element} item
 */
export function dragHandleOf(item) {
  const parts = isGrip(item) ? [] : deepQuery(item, '*');
  if (parts.length > LARGEST_ITEM) return null;
  const tests = isMatch(item, ROWS) ? [isGrip, isNamedRowGrip, isDrawnRowGrip] : [isGrip];
  const grips = tests.map(test => parts.filter(part => test(part) && isVisible(part))).find(found => found.length);
  return grips?.every(grip => isWithin(grip, grips[0])) ? grips[0] : null;
}

/** @param {Element} part */
function isGrip(part) {
  return CURSORS.includes(getComputedStyle(part).cursor) || NAMES.test(attributeOf(part, 'class') ?? '');
}

/** @param {Element} part */
function isNamedRowGrip(part) {
  const names = ['class', 'aria-label', 'title'].map(name => attributeOf(part, name) ?? '').join(' ');
  return !/resiz/i.test(names) && (ROW_NAMES.test(names) || ROW_CURSORS.includes(getComputedStyle(part).cursor));
}

/** @param {Element} part */
function isDrawnRowGrip(part) {
  const text = textContentOf(part).trim();
  // Three dots alone open a menu.
  return text !== '⋮' && ROW_GLYPHS.test(text);
}
