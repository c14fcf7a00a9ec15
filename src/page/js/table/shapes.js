// The types that the table scripts share, and small helpers for their elements.

import { attributeOf, boxOf, childrenOf, isElement } from '../dom.js';
import { styleOf } from '../read/styles.js';

/**
 * @typedef {object} Source Something on the page that has rows.
 * @property {Element} root
 * @property {Element | null} head A header that stands apart from the rows.
 * @property {import('./runs.js').Likeness | null} likeness What its cards have in common. Null for a table or a grid.
 * @property {number} rank 0 if it is surely data. The higher, the likelier that it is only layout.
 * @property {boolean} [isFlat] Its rows have no elements of their own.
 *
 * @typedef {object} Entry What one row holds.
 * @property {string[]} cells By column, with holes where none is drawn. For a card, its texts in order.
 * @property {import('./parts.js').Part} [part] A card's structure.
 * @property {string} [group] The heading that stands before a card in its list.
 *
 * @typedef {object} Line A row as it is drawn now.
 * @property {Element[]} elements More than one if pinned columns have a container of their own.
 * @property {Element[]} cells
 * @property {DOMRect} box
 * @property {number | null} index The number that the page gives it.
 * @property {boolean} isFooter
 * @property {() => Entry} read
 *
 * @typedef {object} Drawing A source as it is drawn now.
 * @property {Line[]} lines
 * @property {string[]} names By column. A column that no header names has an empty name, and one that is not drawn a hole.
 * @property {number} otherRows How many rows hold no data, as headers do.
 * @property {string} notice What it says in place of rows, such as "No results".
 */

const INDEXES = ['aria-rowindex', 'aria-posinset', 'data-index', 'data-row-index'];

/** @type {(element: Element) => Element[]} Those that may be drawn. A slot is replaced by what it shows. */
export const elementsIn = (element) =>
  childrenOf(element).filter(isElement).flatMap((child) => {
    if (styleOf(child).display === 'none') return [];
    return child instanceof HTMLSlotElement ? elementsIn(child) : child;
  });

/** @type {(element: Element, parts?: Element[]) => DOMRect} An element without a box of its own has that of its parts. */
export function extentOf(element, parts) {
  const own = boxOf(element);
  if (own.height > 0 || (styleOf(element).overflowY !== 'visible' && styleOf(element).display !== 'contents')) return own;
  return (parts ?? elementsIn(element)).map(boxOf).find(({ height }) => height > 0) ?? own;
}

/** @type {(element: Element, name: string) => number | null} */
export function numberIn(element, name) {
  const number = Number.parseInt(attributeOf(element, name) ?? '', 10);
  return Number.isNaN(number) ? null : number;
}

/** @type {(row: Element) => number | null} */
export const indexOf = (row) => INDEXES.map((name) => numberIn(row, name)).find((index) => index !== null) ?? null;

/** @type {(rows: Element[]) => (number | null)[]} The rows' own numbers, if each has one and they rise. */
export function indexesOf(rows) {
  const indexes = rows.map(indexOf);
  return indexes.every((index, at) => index !== null && (at === 0 || index > Number(indexes[at - 1]))) ? indexes : rows.map(() => null);
}
