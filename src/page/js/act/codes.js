// Recognises rows of short fields that share one code, such as a one-time password, and pass the focus along.

import { boxOf, deepQuery, isMatch, isVisible } from '../dom.js';
import { selfAndAncestors } from './elements.js';
import { TEXT_FIELDS } from './standins.js';

const MOST_BOX_CHARACTERS = 6;
const WIDEST_BOX_PIXELS = 80;
/** How many levels apart the boxes of one row can be. */
const NEARBY = 5;

/**
 * Whether `box` is full, and `next` is a similar box close by.
 * @param {HTMLElement} box @param {HTMLInputElement} next
 */
export function isNextBox(box, next) {
  return box instanceof HTMLInputElement && isSameRow(box, next) && box.value.length >= capacityOf(box);
}

/**
 * Whether `text` is too long for the field, but fits the row of boxes that starts there.
 * @param {HTMLElement} field @param {string} text
 */
export function spillsIntoBoxes(field, text) {
  if (!(field instanceof HTMLInputElement) || field.maxLength < 1 || text.length <= field.maxLength) return false;
  const inputs = deepQuery(selfAndAncestors(field).slice(0, NEARBY).at(-1) ?? field, 'input').filter(isVisible);
  let room = field.maxLength;
  for (const next of inputs.slice(inputs.indexOf(field) + 1)) {
    if (!(next instanceof HTMLInputElement) || next.maxLength !== field.maxLength || !isSameRow(field, next)) break;
    room += next.maxLength;
  }
  return text.length <= room;
}

/**
 * The boxes from `field` on that a code of this length fills. None unless it takes several, and there are enough.
 * @param {HTMLElement} field @param {number} length
 */
export function rowFrom(field, length) {
  if (!(field instanceof HTMLInputElement) || !capacityOf(field) || capacityOf(field) >= length) return [];
  const inputs = deepQuery(selfAndAncestors(field).slice(0, NEARBY).at(-1) ?? field, 'input').filter(isVisible);
  const needed = Math.ceil(length / capacityOf(field));
  const row = /** @type {HTMLInputElement[]} */ (inputs.slice(inputs.indexOf(field)).slice(0, needed));
  return row.length === needed && row.slice(1).every(next => next.maxLength === field.maxLength && isSameRow(field, next)) ? row : [];
}

/** @param {HTMLInputElement} box @param {HTMLInputElement} other */
function isSameRow(box, other) {
  if (other === box || other.type !== box.type || !isMatch(other, TEXT_FIELDS)) return false;
  const around = selfAndAncestors(box).slice(0, NEARBY);
  const isClose = selfAndAncestors(other).slice(0, NEARBY).some(ancestor => around.includes(ancestor));
  return isClose && capacityOf(box) > 0 && capacityOf(other) > 0;
}

/**
 * How many characters a code box takes; 0 for any other field.
 * @param {HTMLInputElement} input
 */
function capacityOf(input) {
  if (input.maxLength > 0 && input.maxLength <= MOST_BOX_CHARACTERS) return input.maxLength;
  return boxOf(input).width < WIDEST_BOX_PIXELS ? 1 : 0;
}
