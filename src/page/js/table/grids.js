// Lays out the rows of a `<table>` or an ARIA grid in columns, and names the columns.

import { attributeOf, boxOf, closestMatch, firstMatch, isMatch, isVisible, parentOf, tagOf, textContentOf } from '../dom.js';
import { styleOf } from '../read/styles.js';
import { Refusal } from '../refusal.js';
import { FIELDS, cellText, headerText, isFaded } from './cells.js';
import { elementsIn, extentOf, indexesOf, numberIn } from './shapes.js';

/** @typedef {import('./shapes.js').Line} Line */
/** @typedef {{ elements: Element[], cells: Element[], box: DOMRect, index: number | null, slots: Element[], numbers?: Map<Element, number | null> }} Row */

export const GRIDS = '[role=table], [role=grid], [role=treegrid]';
export const TABLES = `table, ${GRIDS}`;
export const CELLS = 'td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';
const ROWS = 'tr, [role=row]';
const COLUMN_HEADER = '[role=columnheader]';
const HEADERS = `th:not([scope^=row i], [role=rowheader]), ${COLUMN_HEADER}`;
const MOST_COLUMNS = 2000;
const BOLD = 600;

/** @type {(source: import('./shapes.js').Source) => import('./shapes.js').Drawing} */
export function drawGrid({ root, head }) {
  const all = [...(head ? rowsIn(head) : []), ...rowsIn(root)];
  const isHeader = headerTest(all);
  const [titles, data] = [all.filter(isHeader), all.filter((row) => !isHeader(row))];
  const headers = joined(renumbered(titles, data));
  const body = joined(data);
  /** @type {string[]} */
  const names = [];
  place(headers, names, []);
  place(body, names, headers.findLast(({ slots }) => slots.length > 1)?.slots ?? []);
  const width = Object.keys(names).length;
  const titled = headers.filter(({ cells }) => cells.length > 1);
  names.forEach((_, column) => (names[column] = nameOf(column, titled.length ? titled : headers)));

  /** @type {(row: Row) => boolean} */
  const isAcross = ({ cells, slots }) => width > 1 && cells.length === 1 && slots.length > 1;
  /** @type {(row: Row) => boolean} */
  const isFiller = (row) => {
    const { elements, cells } = row;
    if (isAcross(row) && isFooter(row) && firstMatch(cells[0], 'a[href], button')) return true;
    if (cells.length === 1 && (width > 1 || row.box.height > innerHeight / 4) && !cellText(cells[0])) return row.index === null;
    const isHeaderAgain = cells.every((cell) => isMatch(cell, HEADERS)) && row.slots.every((cell, column) => headerText(cell) === names[column]);
    return isHeaderAgain || (row.box.height <= 1 && !textContentOf(elements[0]).trim());
  };
  const rows = body.filter((row) => !isFiller(row));
  const notice = rows.length === 1 && isAcross(rows[0]) && headers.length ? cellText(rows.splice(0)[0].cells[0]) : '';
  const indexes = indexesOf(rows.filter((row) => !isFooter(row)).map(({ elements }) => elements[0]));
  const lines = rows.map(lineOf);
  lines.filter((line) => !line.isFooter).forEach((line, at) => (line.index ??= indexes[at]));
  return { lines, names, otherRows: headers.length + body.length - rows.length, notice };
}

/** @type {(row: Row) => Element} */
const groupOf = ({ elements }) => parentOf(elements[0]) ?? elements[0];

/** @type {(row: Row) => boolean} */
const isFooter = (row) => tagOf(groupOf(row)) === 'tfoot';

/** @type {(row: Row) => Element | null} */
const tableOf = ({ elements }) => closestMatch(elements[0], 'table');

/** @type {(cell: Element) => number | null} */
const columnNumberOf = (cell) => numberIn(cell, 'aria-colindex');

/**
 * Some grids number the headers that they have drawn from 1, wherever they are scrolled. In a real table the cells
 * under the headers tell better.
 * @type {(headers: Row[], body: Row[]) => Row[]}
 */
function renumbered(headers, body) {
  if (!headers.some((row) => tableOf(row) && columnNumberOf(row.cells[0]))) return headers;
  const firsts = [...Map.groupBy(body, tableOf).values()].map(([{ cells }]) => cells);
  const isUnder = (/** @type {Element[]} */ cells, /** @type {Element[]} */ titles) =>
    cells.length === titles.length && cells.every((cell, at) => Math.abs(boxOf(cell).left - boxOf(titles[at]).left) < 2);
  const pairs = headers.map((row) => ({ row, under: firsts.find((cells) => isUnder(cells, row.cells)) ?? [] }));
  const isOff = pairs.some(({ row: { cells }, under }) => cells.length === under.length && cells.some((cell, at) => (columnNumberOf(under[at]) ?? 0) > (columnNumberOf(cell) ?? Infinity)));
  if (!isOff) return headers;
  const even = pairs.filter(({ row, under }) => row.cells.length === under.length);
  const numbers = new Map(even.flatMap(({ row, under }) => row.cells.map((cell, at) => [cell, columnNumberOf(under[at])])));
  return even.map(({ row }) => ({ ...row, numbers }));
}

/** @type {(row: Row) => Line} */
function lineOf(row) {
  /** @type {import('./shapes.js').Entry | undefined} */
  let entry;
  return { ...row, isFooter: isFooter(row), read: () => (entry ??= { cells: row.slots.map((cell) => (isFaded(cell) ? '' : cellText(cell))) }) };
}

/** @type {(root: Element) => Row[]} The rows of a table in one of its cells are not among them. */
function rowsIn(root) {
  /** @type {Row[]} */
  const rows = [];
  /** @type {(element: Element, cells: Element[]) => void} */
  const add = (element, cells) => {
    const box = extentOf(element, cells);
    if (cells.length && box.height > 0 && isVisible(element)) rows.push({ elements: [element], cells, box, index: numberIn(element, 'aria-rowindex'), slots: [] });
  };
  /** @type {(parent: Element) => void} */
  const visit = (parent) => {
    const children = elementsIn(parent);
    // Some grids leave out the row around their headers.
    if (children.some((child) => isMatch(child, COLUMN_HEADER))) return add(parent, cellsIn(parent));
    for (const child of children) {
      if (!isMatch(child, ROWS)) visit(child);
      else {
        const cells = cellsIn(child);
        const isSpacer = !cells.length && !textContentOf(child).trim() && !attributeOf(child, 'aria-rowindex');
        if (!isSpacer) add(child, cells.length ? cells : plainCellsIn(child));
        // A tree grid may put a row's children inside it.
        if (tagOf(child) !== 'tr') elementsIn(child).filter((inner) => isMatch(inner, '[role=rowgroup], [role=group]')).forEach(visit);
      }
    }
  };
  visit(root);
  return rows;
}

/** @type {(row: Element) => Element[]} A group of headers gives those that it holds. */
const cellsIn = (row) =>
  elementsIn(row).flatMap((child) => {
    if (isMatch(child, CELLS) && !(isMatch(child, COLUMN_HEADER) && firstMatch(child, COLUMN_HEADER))) return child;
    return isMatch(child, ROWS) && !isMatch(row, `${COLUMN_HEADER}, ${COLUMN_HEADER} *`) ? [] : cellsIn(child);
  });

/** @type {(row: Element) => Element[]} For a row whose cells have no role. */
function plainCellsIn(row) {
  const children = elementsIn(row);
  return children.length ? children : [row];
}

/** @type {(rows: Row[]) => (row: Row) => boolean} */
function headerTest(rows) {
  const marked = rows.filter((row) => tagOf(groupOf(row)) === 'thead' || row.cells.some((cell) => isMatch(cell, COLUMN_HEADER)));
  const headers = new Set(marked.filter((row) => !isFooter(row)));
  for (const row of headers.size ? [] : rows) {
    const { cells } = row;
    const isTitles = cells.some((cell) => isMatch(cell, HEADERS)) && cells.every((cell, at) => isMatch(cell, HEADERS) || (at === 0 && !cellText(cell)));
    const startsGroup = cells.length === 1 && [...headers].some((above) => above.cells.length > 1 || spanOf(above.cells[0], 'colspan') === 1);
    if (!isTitles || startsGroup) break;
    headers.add(row);
  }
  // A row of filters is in the group of the headers, apart from the data.
  const groups = new Set(marked.map(groupOf));
  if (rows.some((row) => !groups.has(groupOf(row))) && marked.every((row) => !isFooter(row))) {
    for (const row of rows) if (groups.has(groupOf(row)) && row.cells.every((cell) => !headerText(cell))) headers.add(row);
  }
  if (!headers.size && rows.length > 1 && isBold(rows[0]) && !isBold(rows[1])) headers.add(rows[0]);
  return (row) => headers.has(row);
}

/** @type {(row: Row) => boolean} */
const isBold = ({ cells }) => cells.length > 1 && cells.every(hasBoldText);

/** @type {(element: Element) => boolean} */
export function hasBoldText(element) {
  const inner = elementsIn(element).find((child) => textContentOf(child).trim() === textContentOf(element).trim());
  return inner ? hasBoldText(inner) : Number(styleOf(element).fontWeight) >= BOLD;
}

/** @type {(rows: Row[]) => Row[]} Puts rows in their drawn order, and joins the parts of one that pinning has split. */
function joined(rows) {
  const isPlain = rows.every(({ elements: [row] }) => tagOf(row) === 'tr' && !/top|trans|order/.test(attributeOf(row, 'style') ?? ''));
  if (isPlain && new Set(rows.map(tableOf)).size < 2) return rows;
  const isIndexed = rows.every(({ index }) => index !== null);
  const sorted = rows.toSorted((one, other) => (isIndexed && Number(one.index) - Number(other.index)) || Math.round(one.box.top - other.box.top) || one.box.left - other.box.left);
  /** @type {Row[]} */
  const whole = [];
  for (const row of sorted) {
    const last = whole.at(-1);
    const isBeside = last && (isIndexed ? last.index === row.index : Math.abs(last.box.top - row.box.top) < 2 && last.box.left !== row.box.left);
    if (!last || !isBeside || groupOf(last) === groupOf(row)) whole.push(row);
    else {
      last.elements.push(...row.elements);
      // A part without cells stands in for them only while the row has none.
      last.cells = [...last.cells, ...row.cells].filter((cell, at, all) => isCell(cell) || (at === 0 && !all.some(isCell)));
    }
  }
  return whole;
}

/** @type {(element: Element) => boolean} */
const isCell = (element) => isMatch(element, CELLS) || textContentOf(element).trim() !== '';

/** @type {(cell: Element, name: string) => number} */
function spanOf(cell, name) {
  const span = numberIn(cell, name) ?? numberIn(cell, `aria-${name}`) ?? 1;
  return span === 0 && name === 'rowspan' ? Infinity : Math.max(span, 1);
}

/**
 * Fills each row's slots, and marks in `names` each column in which a visible cell starts.
 * @type {(rows: Row[], names: string[], headers: Element[]) => void}
 */
function place(rows, names, headers) {
  const headerBoxes = headers.map(boxOf);
  rows.forEach((row, at) => {
    const isNative = tagOf(row.elements[0]) === 'tr';
    const isNumbered = row.cells.every(columnNumberOf);
    // Without numbers, only its position tells the column of a cell whose neighbours are not drawn.
    const isSparse = !isNative && !isNumbered && row.cells.length < headers.length && !row.slots.length;
    let column = (numberIn(row.elements[0], 'aria-colindex') || 1) - 1;
    for (const cell of row.cells) {
      const box = boxOf(cell);
      const above = isSparse ? headerBoxes.findIndex((header) => header && Math.abs(header.left - box.left) < Math.min(header.width, box.width) / 2) : -1;
      const given = (row.numbers?.get(cell) ?? columnNumberOf(cell) ?? 0) - 1;
      if (given >= 0 || above >= 0) column = Math.max(given, above);
      else while (row.slots[column]) column++;
      if (column >= MOST_COLUMNS) throw new Refusal(`the table has more than ${MOST_COLUMNS} columns`);
      const end = Math.min(column + spanOf(cell, 'colspan'), MOST_COLUMNS);
      if (box.width > 0 || styleOf(cell).display === 'contents') names[column] ??= '';
      for (const covered of rows.slice(at, at + spanOf(cell, 'rowspan'))) {
        if (isNative && groupOf(covered) !== groupOf(row)) break;
        for (let slot = column; slot < end; slot++) covered.slots[slot] ??= cell;
      }
      column = end;
    }
  });
}

/** @type {(column: number, headers: Row[]) => string} Its headers from the top down, as in "2026 / Q1". */
function nameOf(column, headers) {
  /** @type {(cell: Element) => string[]} */
  const titles = (cell) => {
    const group = closestMatch(parentOf(cell) ?? cell, COLUMN_HEADER);
    return [...(group ? titles(group) : []), headerText(cell, `${FIELDS}, ${COLUMN_HEADER}`)];
  };
  const words = headers.flatMap(({ slots }) => (slots[column] ? titles(slots[column]) : [])).filter(Boolean);
  return words.filter((word, at) => word !== words[at - 1]).join(' / ');
}
