// Reads cells that have no element for their row: those of a CSS grid, and the terms and values of a definition list.

import { attributeOf, closestMatch, isMatch, isVisible, tagOf, textContentOf } from '../dom.js';
import { styleOf } from '../read/styles.js';
import { cellText, headerText } from './cells.js';
import { hasBoldText } from './grids.js';
import { SITE_PARTS, fieldCount } from './runs.js';
import { elementsIn, extentOf } from './shapes.js';

/** @typedef {Element[][]} Row The elements of each column. */

const LONGEST_CELL = 300;
const SAMPLES = 24;

/** @type {(root: Element, children: Element[]) => import('./shapes.js').Source | null} */
export function flatAt(root, children) {
  const isTerms = tagOf(root) === 'dl';
  if (!isTerms && !holdsCells(root, children)) return null;
  const rows = rowsIn(root);
  if (rows.length < 2) return null;
  const hasHeader = !isTerms && startsWithHeader(rows);
  // Tiles that wrap are a list.
  if (!isTerms && !hasHeader && (rows.at(-1)?.length !== rows[0].length || children.every((child) => isMatch(child, 'li, a, button, label')))) return null;
  const rank = closestMatch(root, SITE_PARTS) ? 3 : hasHeader && rows[0].length > 2 ? 0 : hasHeader || isTerms ? 1 : 2;
  return { root, head: null, likeness: null, rank, isFlat: true };
}

/** @type {(source: import('./shapes.js').Source) => import('./shapes.js').Drawing} */
export function drawFlat({ root }) {
  const rows = rowsIn(root);
  const hasHeader = tagOf(root) !== 'dl' && startsWithHeader(rows);
  const names = hasHeader ? rows.splice(0, 1)[0].map(([cell]) => headerText(cell)) : (rows[0] ?? []).map(() => '');
  const lines = rows.map((row) => {
    const elements = [...new Set(row.flat())];
    /** @type {import('./shapes.js').Entry | undefined} */
    let entry;
    const read = () => (entry ??= { cells: row.map((parts) => parts.map(cellText).filter(Boolean).join('\n')) });
    return { elements, cells: [], box: extentOf(elements[0], elements), index: null, isFooter: false, read };
  });
  return { lines, names, otherRows: Number(hasHeader), notice: '' };
}

/** @type {(root: Element, children: Element[]) => boolean} Cards in a grid are rows, and not cells. */
function holdsCells(root, children) {
  if (children.length < 4 || !styleOf(root).display.endsWith('grid') || styleOf(root).gridAutoFlow !== 'row') return false;
  const samples = children.slice(0, SAMPLES);
  if (samples.some((cell) => textContentOf(cell).length > LONGEST_CELL || styleOf(cell).display === 'contents')) return false;
  const counts = samples.map(fieldCount);
  return counts.filter((count) => count === 1).length * 2 > samples.length;
}

/** @type {(root: Element) => Row[]} */
const rowsIn = (root) => (tagOf(root) === 'dl' ? termsIn(root) : gridRowsIn(root));

/** @type {(list: Element) => Row[]} None if its wrappers hold several terms each, as cards do. */
function termsIn(list) {
  const groups = elementsIn(list).map((child) => (isMatch(child, 'dt, dd') ? [child] : elementsIn(child)));
  const isTerm = (/** @type {Element} */ part) => tagOf(part) === 'dt';
  if (groups.some((parts) => parts.filter(isTerm).length > 1 || (parts.length > 1 && !parts.some(isTerm)))) return [];
  /** @type {Row[]} */
  const rows = [];
  for (const part of groups.flat().filter(isVisible)) {
    if (isTerm(part)) rows.push([[part], []]);
    else if (rows.length) rows[rows.length - 1][1].push(part);
    else return [];
  }
  return rows;
}

/** @type {(grid: Element) => Row[]} None if its cells are placed by hand. */
function gridRowsIn(grid) {
  const width = styleOf(grid).gridTemplateColumns.match(/[\d.]+px/g)?.length ?? 0;
  /** @type {Row[]} */
  const rows = [];
  for (const cell of width > 1 ? elementsIn(grid) : []) {
    const { position, gridColumn, gridRow } = styleOf(cell);
    if (position === 'absolute' || position === 'fixed') continue;
    const span = gridColumn === 'auto' ? 1 : gridColumn === '1 / -1' ? width : Number(/^(?:auto \/ )?span (\d+)/.exec(gridColumn)?.[1]);
    if (!(span <= width) || gridRow !== 'auto') return [];
    if (span === width && !textContentOf(cell).trim()) continue;
    if ((rows.at(-1)?.length ?? width) + span > width) rows.push([]);
    rows[rows.length - 1].push(...Array.from({ length: span }, () => [cell]));
  }
  return rows;
}

/** @type {(rows: Row[]) => boolean} By bold text, or by a tag or a class that only the first row has. */
function startsWithHeader([first, ...rest]) {
  if (!rest.length || first.length < 2 || first[0][0] === first[1][0]) return false;
  const [titles, cells] = [first.flat(), rest.slice(0, SAMPLES).flat(2)];
  const marksOf = (/** @type {Element} */ cell) => [`<${tagOf(cell)}`, ...(attributeOf(cell, 'class')?.match(/\S+/g) ?? [])];
  const isOwn = (/** @type {string} */ mark) => titles.every((cell) => marksOf(cell).includes(mark)) && !cells.some((cell) => marksOf(cell).includes(mark));
  return (titles.every(hasBoldText) && !rest[0].flat().every(hasBoldText)) || marksOf(titles[0]).some(isOwn);
}
