// Finds elements that take clicks but don't have a control's role.

import {
  allMatches, attributeNamesOf, attributeOf, boxOf, childrenOf, firstMatch, isElement, isMatch, nextElementOf,
  previousElementOf, tagOf,
} from '../dom.js';
import { hintFor } from './hints.js';
import { contentName, fallbackName } from './names.js';
import { isListed } from './records.js';
import { styleOf } from './styles.js';
import { listensForClicks } from './unseen.js';
import { clip, setOf } from './words.js';

/** @typedef {import('./item.js').Item} Item */
/** @typedef {import('./level.js').Level} Level */

const LISTS = setOf('ul ol menu tbody');
/** A listener on an element with more text than this is taken to be delegating for its children. */
const MOST_PROSE = 300;
/** A share of the view's area. */
const LEAST_SECTION_SHARE = 0.25;
const STRUCTURE = 'h1, table, form, main, nav';
/** Dividers in a list are not clickable, though the list's listener covers them. Elsewhere one may be draggable. */
const DIVIDERS = ':is(li, [role=menu] > *):is(hr, [role=separator], [class*=separator i], [class*=divider i], [data-type=separator])';
const MOST_PARTS = 500;
const MOST_SHAPES = 30;
const LONGEST_LABEL = 100;
/** Libraries with one listener on the document use these attributes to mark click targets. */
const DELEGATING = setOf(`data-action data-click data-onclick data-command data-href data-toggle data-bs-toggle data-dismiss
  data-bs-dismiss phx-click jsaction`);

/**
 * Sets `level.clues`. `line` is its `text-decoration-line`, or empty if it cannot be a link.
 * @type {(level: Level, outer: Level, line: string) => void}
 */
export function findClues(level, outer, line) {
  const clues = cluesOf(level.element, level.attributes, level.hasPointer && !outer.hasPointer);
  const mayBeLink = line !== '' && !clues.length && !outer.hasPointer;
  if (mayBeLink && isDrawnAsLink(level.element, outer.element, line === 'underline')) clues.push('link-like');
  if (outer.listensForEntries && !clues.includes('onclick')) clues.push('onclick');
  const onlyListens = clues.length === 1 && clues[0] === 'onclick';
  level.listensForEntries = onlyListens && (outer.listensForEntries ? isListing(level.element) : listensForEntries(level.element));
  if (clues.length && !level.listensForEntries) level.clues = clues;
  // A listener on a large part of the page is only delegating, so it does not make the icons inside clickable.
  level.inClickable ||= clues.includes('cursor:pointer') || (level.clues.length > 0 && isListed(level.element));
}

/**
 * The signs that an element takes clicks.
 * @param {Element} element
 * @param {string[]} attributes
 * @param {boolean} beginsPointer
 * @returns {string[]}
 */
function cluesOf(element, attributes, beginsPointer) {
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
 * For text that is underlined or has a link class. It must also differ in colour: either sign alone is only emphasis.
 * @type {(element: Element, parent: Element, isUnderlined: boolean) => boolean}
 */
function isDrawnAsLink(element, parent, isUnderlined) {
  const style = styleOf(element);
  const mayBe = isUnderlined ? style.textDecorationStyle === 'solid' : !firstMatch(element, '*');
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
 * Whether an element with a listener is a list that handles clicks for its entries.
 * @type {(element: Element) => boolean}
 */
function listensForEntries(element) {
  if (LISTS.has(tagOf(element))) return true;
  const entries = childrenOf(element).filter(isElement);
  return areAlike(entries) || (!isListed(element) && entries.some(isListing));
}

/** @type {(element: Element) => boolean} A list of similar entries with no links in it. */
const isListing = (element) =>
  LISTS.has(tagOf(element)) && !firstMatch(element, 'a[href]') && areAlike(childrenOf(element).filter(isElement));

/** @type {(entries: Element[]) => boolean} */
function areAlike(entries) {
  const kind = entries.length > 1 && entryKind(entries[0]);
  return Boolean(kind) && entries.every((entry) => entryKind(entry) === kind);
}

/** @type {(entry: Element) => string} */
function entryKind(entry) {
  const key = attributeOf(entry, 'class')?.split(' ', 1)[0] || Object.keys(Reflect.get(entry, 'dataset') ?? {})[0];
  return key && (nextElementOf(entry) ?? previousElementOf(entry)) ? `${tagOf(entry)} ${key}` : '';
}

/**
 * Marks an item with clues as a control, unless it only wraps other controls. Call it once its content is known.
 * @param {Item} item
 * @param {string[]} clues
 */
export function judgeClickable(item, clues) {
  const isWrapper = (item.controls > 0 || item.icons > 1) && item.prose === 0;
  const isBackdrop = item.prose > MOST_PROSE || item.controls > 3;
  if (isWrapper || (!clues.includes('cursor:pointer') && (isBackdrop || isPageSection(item)))) return;
  const label = clip(item.name || contentName(item.element) || fallbackName(item.element), LONGEST_LABEL);
  if (!label && (isFocusGuard(item.element, clues) || isColumnResizer(item.element) || isMatch(item.element, DIVIDERS))) return;
  const icon = item.prose === 0 && item.icons === 1 && item.last?.isIcon ? item.last : null;
  if (icon) {
    icon.isDropped = true;
    item.icons = 0;
    item.lines--;
    item.last = null;
    item.addStates(icon.details?.states?.filter((state) => !item.details?.states?.includes(state)) ?? []);
  }
  item.isControl = true;
  item.describe({ clues, label, hint: label ? '' : clip(wordsOnShape(item.element), LONGEST_LABEL) || hintFor(item.element) || icon?.details?.hint });
}

/**
 * Whether it is a section of the page. Its listener is then delegating, even if it is nearly empty now.
 * @type {(item: Item) => boolean}
 */
function isPageSection({ element, controls }) {
  if (isListed(element)) return false;
  const { width, height } = boxOf(element);
  const isLarge = innerWidth > 0 && width * height > innerWidth * innerHeight * LEAST_SECTION_SHARE;
  return Number(controls > 0) + Number(isLarge) + Number(firstMatch(element, STRUCTURE) !== null) > 1;
}

/**
 * An SVG shape cannot contain text, so this finds the label that a diagram draws over it.
 * @type {(element: Element) => string}
 */
function wordsOnShape(element) {
  const group = element instanceof SVGGeometryElement ? element.parentElement : null;
  if (!(group instanceof SVGGElement) || group.childElementCount > MOST_SHAPES) return '';
  const shape = boxOf(element);
  const labels = allMatches(group, 'text').filter((text) => {
    const { left, top, right, bottom, width } = boxOf(text);
    return width > 0 && left >= shape.left && right <= shape.right && top >= shape.top && bottom <= shape.bottom;
  });
  return labels.length <= 2 ? labels.map(contentName).join(' ') : '';
}

/**
 * A grid may repeat a column's resize handle in every cell. Only the header's is listed.
 * @type {(element: Element) => boolean}
 */
function isColumnResizer(element) {
  const cell = previousElementOf(element);
  return cell !== null && attributeOf(cell, 'role') === 'gridcell' && styleOf(element).cursor.endsWith('-resize');
}

/** @type {(element: Element, clues: string[]) => boolean} An empty tab stop that keeps the focus inside a widget. */
function isFocusGuard(element, clues) {
  if (!clues.includes('tabindex') || firstMatch(element, '*')) return false;
  const { width, height } = boxOf(element);
  return Math.min(width, height) <= 1 && innerWidth > 0;
}
