// Finds a control's record: the row, card or pane whose text tells one "Delete" from another.

import {
  attributeNamesOf, attributeOf, closestMatch, everyChild, firstChildOf, isElement, isText, nextElementOf, parentOf,
  previousElementOf, shadowRootOf, tagOf,
} from '../dom.js';
import { hidden, setOf, tidy } from './words.js';

/**
 * @typedef {object} RecordText
 * @property {WeakRef<Element>} holder
 * @property {string[]} pieces Its first texts, without those of buttons, fields and live regions.
 * @property {string | null} id The key that the page gives the record.
 */

/** @typedef {Map<Element, RecordText>} RecordCache */

const ROW_TAGS = setOf('li tr article');
const ROW_ROLES = setOf('row listitem article option treeitem');
const NOT_THE_RECORD = setOf('button select textarea script style svg time output');
const NON_RECORD_ROLES = setOf('button combobox listbox menu tooltip alert status timer');
const ID_ATTRIBUTES = ['data-id', 'data-key', 'data-row-key', 'data-row-id', 'data-item-id'];
const TICKING =
  /\d+:\d\d:\d\d(\.\d+)?|\b(\d+(\.\d+)?|an?) ?(ms|s|secs?|seconds?|mins?|minutes?|hours?|[mh] ago)\b|just now/gi;
/** A count: a number in brackets, after a colon, or before the word for what it counts. */
const COUNT = /(?<=[(:] ?)\d[\d,.:]*|(?<![\p{Sc}#\d.,-])\b\d[\d,]*(?= ?%| \p{Ll})/gu;
/** A count that does not change what a control does: "Inbox (3)" and "3 replies", but not "Delete 3 files". */
const BADGE = /(?<=\()\d[\d,]*(?=\+?\)$)|^\d{1,3}(?= \p{Ll})|\d+(?= ?%)/gu;
const DIALOGS = 'dialog, [role=dialog], [role=alertdialog]';
const MOST_DIALOG_PIECES = 5;
const MOST_PIECES = 12;
const MOST_NODES = 120;
const MOST_LEVELS = 12;
const MOST_NEIGHBOURS = 20;

/** @type {(text: string) => string} */
const withoutClocks = (text) => text.replace(TICKING, '0');
/** @type {(text: string) => string} */
export const withoutCounts = (text) => withoutClocks(text).replace(COUNT, '0');
/** @type {(text: string) => string} */
export const withoutBadges = (text) => withoutClocks(text).replace(BADGE, '0');
/** @type {(text: string) => string} */
const withoutDigits = (text) => text.replace(/\d[\d,.]*/g, '0');
/** @type {(text: string) => boolean} */
const hasLetters = (text) => /\p{L}/u.test(text);

/** @type {(element: Element) => boolean} */
function isOfRecord(element) {
  if (NOT_THE_RECORD.has(tagOf(element))) return false;
  return attributeNamesOf(element).every((name) =>
    name === 'role' ? !NON_RECORD_ROLES.has(attributeOf(element, name) ?? '') : name !== 'hidden' && name !== 'contenteditable');
}

/**
 * The first `most` texts in `holder`, found within a bounded number of nodes.
 * @type {(holder: Element, most: number) => string[]}
 */
export function piecesOf(holder, most) {
  // Most blocks begin with their text.
  const first = most === 1 && !shadowRootOf(holder) && tagOf(holder) !== 'slot' ? firstChildOf(holder) : null;
  const opening = first && isText(first) ? tidy(hidden(first.data).slice(0, 200)) : '';
  if (opening) return [opening];
  /** @type {string[]} */
  const pieces = [];
  let budget = MOST_NODES;
  /** @type {(text: string) => void} */
  const add = (text) => {
    const piece = tidy(hidden(text).slice(0, 200));
    if (piece) pieces.push(piece);
  };
  /** @type {(node: Node) => boolean} Whether to go on. */
  const visit = (node) => {
    budget--;
    if (isText(node)) add(node.data);
    else if (budget > 0 && isElement(node) && isOfRecord(node)) everyChild(node, visit);
    return pieces.length < most && budget > 0;
  };
  everyChild(holder, visit);
  return pieces;
}

/** @type {(holder: Element, cache?: RecordCache) => RecordText} */
export function recordIn(holder, cache) {
  let record = cache?.get(holder);
  if (!record) {
    const attributes = attributeNamesOf(holder);
    const key = ID_ATTRIBUTES.find((name) => attributes.includes(name));
    record = { holder: new WeakRef(holder), pieces: piecesOf(holder, MOST_PIECES), id: key ? attributeOf(holder, key) : null };
    cache?.set(holder, record);
  }
  return record;
}

/**
 * The nearest element around `start` that has text, and the row around that if it is not one itself.
 * @type {(start: Element | null, cache?: RecordCache) => RecordText[]}
 */
export function recordsAround(start, cache) {
  const records = [];
  let holder = start;
  for (let level = 0; holder && level < MOST_LEVELS; level++, holder = parentOf(holder)) {
    if (holder === document.documentElement) break;
    const isLast = isRow(holder);
    if (!isLast && (records.length || isCell(holder))) continue;
    const record = recordIn(holder, cache);
    if (!record.pieces.length && record.id === null) continue;
    records.push(record);
    if (isLast && (isListed(holder) || record.pieces.length > 1 || records.length > 1)) break;
  }
  return records;
}

/** @type {(element: Element) => boolean} */
export const isListed = (element) => ROW_TAGS.has(tagOf(element)) || ROW_ROLES.has(attributeOf(element, 'role') ?? '');

/** @type {(element: Element) => boolean} */
const isCell = (element) => /^t[dh]$/.test(tagOf(element)) || /^(?:grid)?cell$/.test(attributeOf(element, 'role') ?? '');

/** @type {(element: Element) => boolean} Whether it is a row by its tag or role, or has a similar sibling next to it. */
export function isRow(element) {
  if (isListed(element)) return true;
  return !isCell(element) && (isLike(element, previousElementOf(element)) || isLike(element, nextElementOf(element)));
}

/** @type {(element: Element, other: Element | null) => boolean} */
function isLike(element, other) {
  /** @type {(of: Element) => string | undefined} */
  const kind = (of) => (attributeOf(of, 'class') ?? '').split(' ', 1)[0];
  return other !== null && tagOf(other) === tagOf(element) && kind(other) === kind(element);
}

/** @type {(row: Element) => string[][]} The texts of the similar rows before and after it. */
function neighbourTextsOf(row) {
  const neighbours = [];
  for (const step of [previousElementOf, nextElementOf]) {
    for (let other = step(row), count = 0; other && count < MOST_NEIGHBOURS; other = step(other), count++) {
      if (tagOf(other) === tagOf(row)) neighbours.push(piecesOf(other, MOST_PIECES).map(withoutClocks));
    }
  }
  return neighbours;
}

/**
 * Whether `holder`, whose text is `now`, still shows the same record as `before`.
 * @type {(before: RecordText, now: RecordText, holder: Element) => boolean}
 */
export function isSameRecord(before, now, holder) {
  if (before.id !== null && now.id !== null && before.id !== now.id) return false;
  if (before.pieces.every((piece) => now.pieces.includes(piece))) return true;
  const [old, current] = [before, now].map(({ pieces }) => pieces.map(withoutClocks));
  const kept = old.filter((piece) => current.includes(piece));
  const onlyShrank = (kept.length > 0 || !isRow(holder)) && current.every((piece) => old.includes(piece));
  if (kept.length === old.length || onlyShrank) return true;
  // Pages reuse one dialog and title for many questions, so changed text in a short dialog is a new record.
  if (old.length <= MOST_DIALOG_PIECES && !isListed(holder) && closestMatch(holder, DIALOGS)) return false;
  const neighbours = isRow(holder) ? neighbourTextsOf(holder) : [];
  if (neighbours.some((neighbour) => old.every((piece) => neighbour.includes(piece)))) return false;
  return neighbours.length ? keepsDistinctTexts(old, current, neighbours) : keepsItsTitle(old, current);
}

/**
 * A record with no similar rows around it is identified by its first words.
 * @type {(old: string[], current: string[]) => boolean}
 */
function keepsItsTitle(old, current) {
  const title = old.find(hasLetters);
  return title === undefined || current.map(withoutCounts).includes(withoutCounts(title));
}

/**
 * A row is identified by the first texts that its neighbours lack. Words are tried before bare numbers, unless the row
 * starts with a serial number. Digits matter only if the rows are the same without them.
 * @type {(old: string[], current: string[], neighbours: string[][]) => boolean}
 */
function keepsDistinctTexts(old, current, neighbours) {
  if (/^#\d+$|^\d{4,}$/.test(old[0]) && !current.includes(old[0])) return false;
  let alike = neighbours;
  for (const piece of [...old.filter(hasLetters), ...old.filter((each) => !hasLetters(each))]) {
    const sharing = alike.filter((neighbour) => neighbour.includes(piece));
    if (current.includes(piece)) {
      if (!sharing.length) return true;
      alike = sharing;
    } else if (sharing.length < alike.length) {
      /** @type {(pieces: string[]) => boolean} */
      const hasShape = (pieces) => pieces.map(withoutDigits).includes(withoutDigits(piece));
      return hasShape(current) && !alike.some(hasShape);
    }
  }
  return true;
}
