// Holds the rows of one page of a table, and joins pages into columns and rows.

import { Refusal, advice } from '../refusal.js';
import { aligned } from './alignment.js';
import { numberIn } from './shapes.js';

/** @typedef {import('./shapes.js').Entry} Entry */
/** @typedef {{ wanted: number | null, mostRows: number, mostChars: number }} Limits More than the most is refused. */
/** @typedef {{ isCards: boolean, names: (string | null)[], entries: Entry[], footers: Entry[] }} Kept A page, as it survives JSON. */

export class Sheet {
  /** @type {Entry[]} */
  entries = [];
  /** @type {Entry[]} */
  footers = [];
  /** @type {string[]} */
  names = [];
  /** @type {number | null} How many rows the page says that there are, or -1 if it says that it does not know. */
  stated = null;
  otherRows = 0;
  notice = '';
  /** It has more rows than are wanted. */
  isCut = false;
  chars = 0;
  isCards;
  #limits;

  /** @param {import('./shapes.js').Source} source @param {Limits} limits */
  constructor({ root, likeness }, limits) {
    this.isCards = likeness !== null;
    this.stated = numberIn(root, 'aria-rowcount');
    this.#limits = limits;
  }

  /** @type {(source: import('./shapes.js').Source, drawing: import('./shapes.js').Drawing) => void} */
  describe({ root }, { names, otherRows, notice, lines }) {
    names.forEach((name, column) => (this.names[column] = name.length > (this.names[column]?.length ?? -1) ? name : this.names[column]));
    const last = lines.at(-1)?.elements[0];
    this.stated = numberIn(root, 'aria-rowcount') ?? (last ? numberIn(last, 'aria-setsize') : null);
    this.otherRows = Math.max(this.otherRows, otherRows);
    this.notice = notice;
  }

  /** Grids differ on whether their count includes headers and totals. */
  get isAsStated() {
    const { length } = this.entries;
    return this.stated !== null && this.stated >= length && this.stated <= length + this.otherRows + this.footers.length;
  }

  /** @param {Entry} entry */
  add(entry) {
    const { wanted, mostRows, mostChars } = this.#limits;
    this.isCut ||= wanted !== null && this.entries.length >= wanted;
    if (this.isCut) return;
    // A virtual list lets go of a heading before the last of its rows.
    if (entry.part) entry.group ||= this.entries.at(-1)?.group;
    this.chars += entry.cells.reduce((sum, text) => sum + text.length, entry.cells.length);
    if (this.entries.push(entry) > mostRows) throw tooLarge(`${mostRows} rows`);
    if (this.chars > mostChars) throw tooLarge(`${mostChars} characters`);
  }

  /** @returns {Kept} */
  kept() {
    return { isCards: this.isCards, names: this.names, entries: this.entries, footers: this.footers };
  }
}

/** @type {(limit: string) => Refusal} */
const tooLarge = (limit) => new Refusal(`the table has more than ${limit}`, advice('filter it on the page, or ask for fewer rows'));

/** @type {(entries: Entry[]) => string} */
export const textOf = (entries) => JSON.stringify(entries.map(({ cells }) => cells));

/** @type {(pages: Kept[]) => { columns: string[], rows: string[][] }} */
export function joinPages(pages) {
  // A footer that each page repeats is given once, at the end.
  const entries = pages.flatMap((page, at) => [...page.entries, ...(pages[at + 1] && textOf(pages[at + 1].footers) === textOf(page.footers) ? [] : page.footers)]);
  const { isCards, names } = pages.find((page) => page.entries.length) ?? pages[0];
  if (isCards) {
    const table = aligned(entries.flatMap(({ part }) => part ?? []), names.map((name) => name ?? ''));
    const groups = entries.flatMap(({ part, group }) => (part ? (group ?? '') : []));
    // One heading above them all is only a title.
    if (new Set(groups).size < 2) return table;
    return { columns: ['Group', ...table.columns], rows: table.rows.map((row, at) => [groups[at], ...row]) };
  }
  const started = new Set(pages.flatMap((page) => page.names.flatMap((name, column) => (name === null ? [] : column))));
  // A blank header with no cell under it only makes room for a scroll bar.
  const drawn = [...started].filter((column) => names[column] || entries.some(({ cells }) => typeof cells[column] === 'string')).sort((one, other) => one - other);
  const hasHeader = names.some(Boolean);
  return {
    columns: drawn.map((column, at) => (hasHeader ? (names[column] ?? '') : `Column ${at + 1}`)),
    rows: entries.map(({ cells }) => drawn.map((column) => cells[column] ?? '')),
  };
}
