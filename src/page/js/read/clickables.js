// Elements that take clicks without having the role of a control.

import {
  allMatches, attributeNamesOf, attributeOf, boxOf, childrenOf, firstMatch, isElement, isMatch, nextElementOf,
  previousElementOf, tagOf,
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
const LINK_CLASS = /(?:^| )(?:(?:btn|text|fake|pseudo)-)?link(?: |$)/;
/** Attributes by which libraries find, from one listener on the document, what was clicked. */
const DELEGATING = setOf(`data-action data-click data-onclick data-command data-href data-toggle data-bs-toggle data-dismiss
  data-bs-dismiss phx-click jsaction`);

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
  if (attributes.includes('onclick') || listensForClicks(element) || isMarkedForClicks(element, attributes)) clues.push('onclick');
  if (attributes.includes('tabindex') && Number(attributeOf(element, 'tabindex')) >= 0) clues.push('tabindex');
  return clues;
}

/** @type {(element: Element, attributes: string[]) => boolean} */
function isMarkedForClicks(element, attributes) {
  const name = attributes.find((each) => DELEGATING.has(each));
  if (!name || tagOf(element) === 'form') return false;
  const value = attributeOf(element, name) ?? '';
  // Some name their events, as in `input->search#run` and `keydown:send`.
  const namesEvents = value.includes('->') || (name === 'jsaction' && value.includes(':'));
  return namesEvents ? /\bclick\b/.test(value) : value !== 'tooltip';
}

/**
 * Underlining alone is emphasis, and so is colour alone.
 * @type {(element: Element, parent: Element, isUnderlined: boolean) => boolean}
 */
export function isDrawnAsLink(element, parent, isUnderlined) {
  const style = styleOf(element);
  const isCalledLink = () => tagOf(element) === 'a' || LINK_CLASS.test(attributeOf(element, 'class') ?? '');
  const mayBe = isUnderlined ? style.textDecorationStyle === 'solid' : isCalledLink() && !firstMatch(element, '*');
  return mayBe && style.color !== styleOf(parent).color && !isMatch(element, '[class*=disabled], [aria-disabled=true], [aria-current]');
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
  const isWrapper = (item.controls > 0 || item.icons > 1) && item.prose === 0;
  const isBackdrop = item.prose > MOST_PROSE || item.controls > 3;
  if (isWrapper || (isBackdrop && !clues.includes('cursor:pointer'))) return;
  const label = clip(item.name || contentName(item.element) || fallbackName(item.element), LONGEST_LABEL);
  if (!label && (isFocusGuard(item.element, clues) || isCellEdge(item.element))) return;
  const icon = item.prose === 0 && item.icons === 1 && item.last?.isIcon ? item.last : null;
  if (icon) {
    icon.isDropped = true;
    item.icons = 0;
    item.lines--;
    item.last = null;
    item.addStates(icon.details?.states?.filter((state) => !item.details?.states?.includes(state)) ?? []);
  }
  item.isControl = true;
  item.describe({ clues, label, hint: label ? '' : hintFor(item.element) || icon?.details?.hint });
}

/** @type {(element: Element) => boolean} A grid may give every cell the handle that resizes its column. The header's is enough. */
function isCellEdge(element) {
  const cell = previousElementOf(element);
  return cell !== null && attributeOf(cell, 'role') === 'gridcell' && styleOf(element).cursor.endsWith('-resize');
}

/** @type {(element: Element, clues: string[]) => boolean} An empty stop that keeps the focus inside a widget. */
function isFocusGuard(element, clues) {
  if (!clues.includes('tabindex') || firstMatch(element, '*')) return false;
  const { width, height } = boxOf(element);
  return Math.min(width, height) <= 1 && innerWidth > 0;
}
