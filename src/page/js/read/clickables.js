// Elements that take clicks without having the role of a control.

import {
  allMatches, attributeNamesOf, attributeOf, childrenOf, isElement, nextElementOf, previousElementOf, tagOf,
} from '../dom.js';
import { hintFor } from './hints.js';
import { contentName, fallbackName } from './names.js';
import { styleOf } from './styles.js';
import { listensForClicks } from './unseen.js';
import { clip, setOf } from './words.js';

/** @typedef {import('./item.js').Item} Item */

const LISTS = setOf('ul ol menu tbody');
/** A listener on more text than this serves the things inside. */
const MOST_PROSE = 300;
const MOST_PARTS = 500;
const LONGEST_LABEL = 100;

/**
 * The signs that an element takes clicks.
 * @param {Element} element
 * @param {string[]} attributes
 * @param {boolean} beginsPointer
 * @returns {string[]}
 */
export function cluesOf(element, attributes, beginsPointer) {
  const clues = [];
  if (beginsPointer) clues.push('cursor:pointer');
  if (attributes.includes('onclick') || listensForClicks(element)) clues.push('onclick');
  if (attributes.includes('tabindex') && Number(attributeOf(element, 'tabindex')) >= 0) clues.push('tabindex');
  return clues;
}

/**
 * Whether a picture is a chart or a map whose shapes take clicks.
 * @type {(picture: Element, hasPointer: boolean) => boolean}
 */
export function hasClickableParts(picture, hasPointer) {
  return allMatches(picture, '*').slice(0, MOST_PARTS).some((part) => {
    const beginsPointer = !hasPointer && styleOf(part).cursor === 'pointer';
    return cluesOf(part, attributeNamesOf(part), beginsPointer).length > 0;
  });
}

/**
 * Whether a listening element is a list that listens on behalf of its entries.
 * @type {(element: Element) => boolean}
 */
export function listensForEntries(element) {
  if (LISTS.has(tagOf(element))) return true;
  const entries = childrenOf(element).filter(isElement);
  const kind = entries.length > 1 && entryKind(entries[0]);
  return Boolean(kind) && entries.every((entry) => entryKind(entry) === kind);
}

/** @type {(entry: Element) => string} */
function entryKind(entry) {
  const key = attributeOf(entry, 'class')?.split(' ', 1)[0] || Object.keys(Reflect.get(entry, 'dataset') ?? {})[0];
  return key && (nextElementOf(entry) ?? previousElementOf(entry)) ? `${tagOf(entry)} ${key}` : '';
}

/**
 * Once its content is known, makes a control of an item with clues, unless it only wraps other controls.
 * @param {Item} item
 * @param {string[]} clues
 */
export function judgeClickable(item, clues) {
  const isWrapper = item.controls > 0 && item.prose === 0;
  const isBackdrop = item.prose > MOST_PROSE || item.controls > 3;
  if (isWrapper || (isBackdrop && !clues.includes('cursor:pointer'))) return;
  const label = clip(item.name || contentName(item.element) || fallbackName(item.element), LONGEST_LABEL);
  item.isControl = true;
  item.describe({ clues, label, hint: label ? '' : hintFor(item.element) });
}
