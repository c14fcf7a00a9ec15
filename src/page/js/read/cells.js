// Keeps the empty cells of rows and grids that have no roles. Without them, the next cells would seem to move up.

import { boxOf, propertyOf } from '../dom.js';
import { kindOf } from './naming.js';
import { styleOf } from './styles.js';

/** @typedef {import('./item.js').Item} Item */

const MOST_COLUMNS = 40;
const LEAST_GRID_CELLS = 5;

/** @type {(item: Item) => boolean} */
const isBlank = (item) => item.isDropped && !item.lines && !item.text;

/** @param {Item[]} items */
export function keepEmptyCells(items) {
  const blanks = items.filter((item) => item.role === 'generic' && isBlank(item) && item.parent?.lines);
  keepInRows(items, new Set(blanks.flatMap(({ parent }) => parent?.parent ?? [])));
  for (const blank of blanks) if (!blank.keepsPlace && isGridCell(blank)) Object.assign(blank, { keepsPlace: true }).describe({ isEmptyCell: true });
}

/** @type {(blank: Item) => boolean} */
function isGridCell({ element, parent }) {
  if (!parent || parent.lines < LEAST_GRID_CELLS || styleOf(parent.element).display !== 'grid') return false;
  const { width, height } = boxOf(element);
  return width > 0 && width < boxOf(parent.element).width / 2 && height > 0 && styleOf(element).position === 'static';
}

/** @type {(items: Item[], lists: Set<Item>) => void} */
function keepInRows(items, lists) {
  const rows = items.filter((item) => item.parent && lists.has(item.parent) && item.lines > 0 && /^(?:generic|listitem|row)$/.test(item.role));
  const isRow = new Set(rows);
  const cellsOf = Map.groupBy(items.filter(({ parent }) => parent && isRow.has(parent)), ({ parent }) => parent);
  for (const siblings of Map.groupBy(rows, ({ parent }) => parent).values()) {
    const shape = (/** @type {Item} */ row) => `${kindOf(row.element)} ${propertyOf(row.element, 'childElementCount')}`;
    for (const alike of Map.groupBy(siblings, shape).values()) {
      const table = alike.map((row) => cellsOf.get(row) ?? []);
      const [first] = table;
      if (alike.length < 2 || first.length < 2 || first.length > MOST_COLUMNS || table.some(({ length }) => length !== first.length)) continue;
      const isUsed = first.map((_, column) => table.some((cells) => !isBlank(cells[column])));
      const hasHole = table.some((cells) => cells.some((cell, column) => isUsed[column] && isBlank(cell)));
      if (!hasHole || !areSideBySide(first)) continue;
      for (const row of alike) Object.assign(row, { keepsPlace: true }).describe({ hasCells: true });
      for (const cells of table) cells.forEach((cell, column) => (cell.keepsPlace = isUsed[column] && (isBlank(cell) || cell.lines > 0)));
    }
  }
}

/** @type {(cells: Item[]) => boolean} */
function areSideBySide(cells) {
  const edges = cells.map(({ element }) => boxOf(element).left);
  return new Set(edges).size > cells.length / 2 && cells.every(({ role }) => role !== 'text');
}
