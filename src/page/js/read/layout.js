// What a reading adds for a view: which items share a line, and which a person cannot see. `snapshot/view` in Rust
// makes the lines.

import { allMatches, attributeOf, boxOf, firstElementOf, firstMatch, isMatch, parentOf, propertyOf, tagOf } from '../dom.js';
import { keepEmptyCells } from './cells.js';
import { hasEmptyShape, isClippedAway, isScaledAway } from './clipping.js';
import { alphaOf } from './colours.js';
import { BELOW, BESIDE, INLINE } from './item.js';
import { isGrouping, kindOf } from './naming.js';
import { isHiddenFromText } from './presence.js';
import { styleOf } from './styles.js';
import { abridged, setOf, tidy } from './words.js';

/** @typedef {import('./item.js').Item} Item */

/** Where these are drawn is known without measuring them. */
const STACKED = setOf('paragraph row cell gridcell columnheader rowheader rowgroup table blockquote');
/** What pages write for screen readers alone. A hidden field is left in, as its drawing stands for it. */
const SPOKEN = setOf('generic paragraph heading link status alert log caption');
const BLOCKS = setOf('block list-item');
const TABLES = setOf('table grid treegrid');
const TINY_PIXELS = 2;
const FAR_OFF = -900;
const LONGEST_WORDS = 500;
const MOST_LEVELS = 30;

/** @type {(item: Item) => boolean} */
export const isInView = (item) => !item.isDropped || item.keepsPlace || isGrouping(item);

/** @param {Item[]} items All of them, dropped ones too. */
export function describeLayout(items) {
  keepEmptyCells(items);
  /** @type {Map<Item | null, Item>} The last item so far under each parent. */
  const latest = new Map();
  let isBroken = false;
  /** @type {Item | null} */
  let aside = null;
  for (const item of items) {
    if (item.absence === 'transparent' && fadesInLater(item.element)) item.absence = '';
    if (!isInView(item)) {
      isBroken ||= item.gap === BELOW && item.role !== 'text' && item.lines > 0;
      continue;
    }
    if (item.isDropped) item.text = '';
    const parent = keptParentOf(item);
    const previous = latest.get(parent);
    if (isBroken) item.gap = BELOW;
    isBroken = false;
    if (item.lines > 1 && item.role === 'generic') describeBox(item, previous);
    if (TABLES.has(item.role)) countRows(item);
    if (item.role === 'img' && item.name && !item.lines) readWordsOf(item);
    if (isUndrawn(item)) {
      item.describe({ isUndrawn: true });
      aside = tagOf(item.element) === 'span' ? item : null;
      continue;
    }
    if (item.absence) continue;
    // Words for screen readers are a block, but break no sentence.
    if (aside?.parent === item.parent && previous && (item.role === 'text' || styleOf(item.element).display === 'inline')) item.gap = INLINE;
    aside = null;
    // Bare words and a box beside them are one phrase.
    if (item.gap === BELOW && previous && isBeside(previous, item)) item.gap = [previous.role, item.role].includes('text') ? INLINE : BESIDE;
    latest.set(parent, item);
  }
}

/** @param {Item} table */
function countRows(table) {
  const stated = Number(attributeOf(table.element, 'aria-rowcount'));
  if (!Number.isSafeInteger(stated) || stated <= 0) return;
  const headers = allMatches(table.element, '[role=row]:has([role=columnheader]), thead tr').map((row) => attributeOf(row, 'aria-rowindex') ?? row);
  table.describe({ rowCount: Math.max(stated - new Set(headers).size, 0) });
}

/** @param {Item} item */
function keptParentOf({ parent }) {
  while (parent && !isInView(parent)) parent = parent.parent;
  return parent;
}

/** @type {(item: Item) => Item} The item, or the outermost wrapper that holds nothing else. */
export function outermostOf(item) {
  while (item.parent?.parent && item.parent.isDropped && item.parent.lines === 1) item = item.parent;
  return item;
}

/** @type {(previous: Item, item: Item) => boolean} */
function isBeside(previous, item) {
  if (STACKED.has(item.role) && (item.role !== 'paragraph' || previous.role === 'paragraph')) return false;
  if (previous.role !== 'text' && item.role !== 'text') {
    const [one, other] = [outermostOf(previous), outermostOf(item)];
    return !(isStacked(other) && isStacked(one)) && overlapInHeight(one.element, other.element);
  }
  // Bare text has no box.
  const holder = parentOf(outermostOf(item.role === 'text' ? previous : item).element);
  const style = holder && previous.role !== item.role ? styleOf(holder) : null;
  return style !== null && style.display.endsWith('flex') && style.flexDirection.startsWith('row');
}

/** @type {(item: Item) => boolean} A block in a block takes the whole width. Asking that is faster than measuring. */
function isStacked({ element, display, parent }) {
  if (!BLOCKS.has(display) || !parent || !BLOCKS.has(parent.display) || parent.element !== parentOf(element)) return false;
  const { float, position } = styleOf(element);
  return float === 'none' && position === 'static';
}

/** @type {(one: Element, other: Element) => boolean} */
function overlapInHeight(one, other) {
  const [first, second] = [boxOf(one), boxOf(other)];
  const shared = Math.min(first.bottom, second.bottom) - Math.max(first.top, second.top);
  return shared > Math.min(first.height, second.height) / 2;
}

/** @type {(item: Item) => boolean} */
function isUndrawn({ element, role, gap, parent, controls, text }) {
  if (gap !== BELOW || !SPOKEN.has(role) || !isMatch(element, '[class], [id], [style]')) return false;
  const style = styleOf(element);
  if (role === 'generic' && style.transform !== 'none' && isScaledAway(element)) return true;
  if (controls > 0 && firstMatch(element, 'input, select, textarea, button')) return false;
  const hasOnlyWords = text !== '' && !firstElementOf(element);
  if (hasOnlyWords && (style.fontSize === '0px' || (alphaOf(style.color) === 0 && style.backgroundClip !== 'text'))) return true;
  if (style.position !== 'absolute') return hasOnlyWords && hasEmptyShape(element, style);
  const { width, height, right } = boxOf(element);
  const isTiny = Math.max(width, height) <= TINY_PIXELS && style.overflowY !== 'visible' && innerWidth > 0;
  // Alone with a picture, it says what the picture shows.
  const explainsPicture = role === 'generic' && parent?.lines === 1 && isMatch(parent.element, ':has(> svg, > img, > i)');
  return ((isTiny || isClippedAway(style)) && !explainsPicture) || (right + scrollX < FAR_OFF && style.direction === 'ltr');
}

/** @type {(item: Item, previous: Item | undefined) => void} A frame matters only for what may be the next card of a run. */
function describeBox(item, previous) {
  const kind = kindOf(item.element);
  item.describe({ kind });
  if (previous?.details?.kind !== kind) return;
  const { backgroundColor, borderBottomWidth, boxShadow } = styleOf(item.element);
  if (alphaOf(backgroundColor) > 0 || borderBottomWidth !== '0px' || boxShadow !== 'none') item.describe({ isBoxed: true });
}

/** @param {Item} picture A role hides what is in it from screen readers, and not from the eye. */
function readWordsOf(picture) {
  const words = picture.element instanceof HTMLElement && !picture.text ? tidy(propertyOf(picture.element, 'innerText')) : '';
  if (/[\p{L}\p{N}]/u.test(words) && !/icon|symbols/i.test(styleOf(picture.element).fontFamily)) picture.text = abridged(words, LONGEST_WORDS);
}

/** @type {(element: Element | null) => boolean} Whether it is transparent only until it is scrolled to. */
function fadesInLater(element) {
  for (let level = 0; element && level < MOST_LEVELS; level++, element = parentOf(element)) {
    if (styleOf(element).opacity === '0') return !isHiddenFromText(element, styleOf(element), false);
  }
  return false;
}
