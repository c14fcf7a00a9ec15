// What the daemon calls to choose a table, to read it, and to follow it from page to page.

import { selfAndAncestors } from '../act/elements.js';
import { pageScroller } from '../act/panes.js';
import { boxOf, firstElementOf, firstMatch, isConnected, isMatch, isVisible, isWithin, previousElementOf, tagOf, textContentOf } from '../dom.js';
import { givenName } from '../read/names.js';
import { roleOf } from '../read/roles.js';
import { isSeen } from '../read/sight.js';
import { canHost, chooseSuspects } from '../read/unseen.js';
import { adopt, assignKeys, keyOf, resolve } from '../refs.js';
import { Refusal } from '../refusal.js';
import { headerText } from './cells.js';
import { hasUndrawnRows, paneFor, paneOfUndrawnColumns } from './extent.js';
import { areTwins, controlForPage, isOff, pagerOf, surroundingsOf } from './pagers.js';
import { Sheet, joinPages, textOf } from './sheet.js';
import { HEADINGS, draw, recipeOf, sourceAgain, sourcesFor } from './sources.js';
import { Sweep } from './sweep.js';
import { isPlaceholder, saysLoading, showsLoading } from './waiting.js';

/** @typedef {import('./shapes.js').Line} Line */
/** @typedef {import('./shapes.js').Source} Source */
/** @typedef {import('./sources.js').Recipe} Recipe */
/** @typedef {import('./sheet.js').Limits} Limits */

/**
 * The table that is being collected. The tab's lock lets only one be.
 * @typedef {object} Job
 * @property {Recipe} recipe
 * @property {Source | null} source
 * @property {Sweep} [sweep]
 * @property {Sheet} [sheet]
 * @property {{ control: Element | null, rows: { row: Element, node: Node | null, text?: string | null }[] }} [pressed] How things stood before the last press.
 */

/** @type {Job | null} */
let job = null;
/** @type {WeakMap<Element, Source>} What the last survey found, by root. */
const surveyed = new WeakMap();
const MOST_LISTED = 20;
const SMALLEST_TABLE = 30;
/** A list that grows may still redraw a few of its rows. */
const MOST_OF_ROWS = 0.8;

/** Shows that the document is not frozen. */
export function answer() {}

/** Picks the elements that may have a closed shadow root, for the daemon to open. */
export function findPossibleShadowHosts() {
  const isHollow = (/** @type {Element} */ element) => !firstElementOf(element) && !textContentOf(element).trim() && boxOf(element).height > SMALLEST_TABLE;
  const hosts = [...document.querySelectorAll(':not(span, a, tr, td, svg *)')].filter((element) => canHost(tagOf(element)));
  return chooseSuspects({ likely: hosts.filter((element) => tagOf(element).includes('-') || isHollow(element)), possible: [] });
}

/** @param {number | null} key The target. */
export function survey(key) {
  const sources = sourcesFor(key === null ? null : resolve(key));
  return sources.map((source) => {
    surveyed.set(source.root, source);
    return { key: adopt(source.root), rank: source.rank };
  });
}

/** @type {(owner: number, key: number | null) => boolean} Whether a frame can be seen, and is in the target. */
export function showsFrame(owner, key) {
  const frame = resolve(owner);
  return isVisible(frame) && boxOf(frame).height > 2 && isSeen(frame) && (key === null || isWithin(frame, resolve(key)));
}

/** @type {(key: number) => Source} */
function surveyedAt(key) {
  const source = surveyed.get(resolve(key));
  if (!source) throw new Refusal('the table is no longer in the page');
  return source;
}

/** @type {(element: Element, isControl: boolean) => ReturnType<typeof keyOf>} Gives it a ref. */
function numberFor(element, isControl) {
  assignKeys([{ element, role: roleOf(element), isControl, key: 0 }], 'comparison');
  return keyOf(element);
}

/** @param {number} key Gives the table a ref, and says enough of it to choose by. */
export function introduce(key) {
  const source = surveyedAt(key);
  const { root, head, likeness } = source;
  const { names, lines } = draw(source);
  const above = selfAndAncestors(head ?? root).slice(0, 3).map(previousElementOf).find(Boolean);
  const caption = firstMatch(root, ':scope > caption') ?? (above && isMatch(above, HEADINGS) ? above : null);
  const words = names.some(Boolean) ? names : (lines[0]?.read().cells ?? []);
  return {
    number: numberFor(root, false),
    kind: likeness ? 'list' : 'table',
    title: caption ? headerText(caption) : givenName(root),
    words: words.filter(Boolean).slice(0, MOST_LISTED).join(' | '),
    rows: lines.length,
  };
}

/** @type {(source: Source, limits: Limits) => { sheet: Sheet, lines: Line[], isVirtual: boolean, isLoading: boolean }} Without scrolling. */
function readAsDrawn(source, limits) {
  const drawing = draw(source);
  const sheet = new Sheet(source, limits);
  sheet.describe(source, drawing);
  const body = drawing.lines.filter(({ isFooter }) => !isFooter);
  const isVirtual = hasUndrawnRows(body, paneFor(source, body, 'y') ?? pageScroller()) || paneOfUndrawnColumns(source, drawing) !== undefined;
  let isLoading = saysLoading(drawing.notice) || isMatch(source.root, '[aria-busy=true]');
  for (const line of drawing.lines) {
    if (sheet.isCut) break;
    if (isPlaceholder(line, line.read(), isVirtual)) isLoading = true;
    else if (line.isFooter) sheet.footers.push(line.read());
    else sheet.add(line.read());
  }
  isLoading ||= showsLoading(drawing.lines.length ? source.root : surroundingsOf(source), drawing.lines);
  return { sheet, lines: drawing.lines, isVirtual, isLoading };
}

/** @type {(text: string) => number} */
function hashOf(text) {
  let [low, high] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 16_777_619);
    high = (Math.imul(high, 31) + text.charCodeAt(at)) | 0;
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}

/** @type {(source: Source, lines: Line[], sheet: Sheet, rowsBefore?: number) => object} `Page` in `page/table/mod.rs` describes it. */
function summaryOf(source, lines, sheet, rowsBefore = 0) {
  const { entries, footers, names, stated, otherRows, isCut, chars, notice } = sheet;
  return {
    rows: entries.length,
    otherRows: otherRows + footers.length,
    chars,
    stated,
    isCut,
    hasBlankRows: entries.some(({ cells }) => !cells.some(Boolean)),
    notice,
    names: source.likeness ? '' : names.filter(Boolean).join(' | '),
    hash: hashOf(textOf(entries)),
    startHash: hashOf(textOf(entries.slice(0, rowsBefore))),
    pager: pagerOf(source, lines),
  };
}

/** @param {number} key @param {Limits} limits */
export function read(key, limits) {
  const source = surveyedAt(key);
  const { sheet, lines, isVirtual, isLoading } = readAsDrawn(source, limits);
  return [{ ...summaryOf(source, lines, sheet), isVirtual, isLoading }, joinPages([sheet.kept()])];
}

/** @type {(key: number) => Recipe} Starts to collect a table. */
export function begin(key) {
  end();
  const source = surveyedAt(key);
  job = { recipe: recipeOf(source), source };
  return job.recipe;
}

export function end() {
  job?.sweep?.stop();
  job = null;
}

/** @returns {Job & { source: Source }} */
function current() {
  const source = job && sourceAgain(job.recipe, job.source);
  if (!job || !source) throw new Refusal('the table is no longer in the page');
  return Object.assign(job, { source });
}

/**
 * Does a slice of the work of reading the current page. A virtual list is scrolled even if that was not asked for.
 * @param {boolean} scrolls @param {Limits} limits @param {boolean} isFetching
 * @param {number} rowsBefore How many the page before it had.
 */
export async function advance(scrolls, limits, isFetching, rowsBefore) {
  const own = current();
  if (!own.sweep && !scrolls) {
    const { sheet, lines, isVirtual, isLoading } = readAsDrawn(own.source, limits);
    own.sheet = sheet;
    if (!isVirtual && !isLoading) return { done: summaryOf(own.source, lines, sheet, rowsBefore) };
  }
  const sweep = (own.sweep ??= new Sweep(() => current().source, limits));
  const state = await sweep.advance(isFetching);
  if (state !== 'done') return { [state]: sweep.sheet.entries.length };
  sweep.stop();
  Object.assign(own, { sweep: undefined, sheet: sweep.sheet });
  const { source } = current();
  return { done: summaryOf(source, draw(source).lines, sweep.sheet, rowsBefore) };
}

/** @type {(key: number) => boolean} */
export const isUsable = (key) => !isOff(resolve(key));

/** @type {(one: number, other: number) => boolean} */
export const doTheSame = (one, other) => areTwins(current().source, resolve(one), resolve(other));

/** @param {number} page Gives the number of the ref of its control, if the pager has one. */
export function findPage(page) {
  const { source } = current();
  const control = controlForPage(source, draw(source).lines, page);
  return control && numberFor(control, true);
}

/**
 * Gives the page's rows, for the daemon to keep.
 * @param {number | null} key The control that is about to be pressed, if it is in this document.
 */
export function leave(key) {
  const own = current();
  const rows = draw(own.source).lines.map(({ elements }) => elements[0]);
  own.pressed = { control: key === null ? null : resolve(key), rows: rows.map((row) => ({ row, node: firstTextIn(row), text: firstTextIn(row)?.nodeValue })) };
  return JSON.stringify(own.sheet?.kept());
}

/** @type {(row: Element) => Node | null} */
const firstTextIn = (row) => document.createTreeWalker(row, NodeFilter.SHOW_TEXT, (node) => (node.nodeValue?.trim() ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP)).nextNode();

/**
 * How the table stands, or null if this document has none like it.
 * @param {Recipe} recipe
 */
export function glance(recipe) {
  job ??= { recipe, source: null };
  const { pressed } = job;
  const source = (job.source = sourceAgain(recipe, job.source));
  if (!source) return null;
  const { lines, notice } = draw(source);
  // A long list that only grows is not read whole each time.
  const ends = lines.length > 100 ? [...lines.slice(0, 50), ...lines.slice(-50)] : lines;
  const isControlBusy = Boolean(pressed?.control && isConnected(pressed.control) && isVisible(pressed.control) && saysLoading(textContentOf(pressed.control)));
  const kept = pressed?.rows.filter(({ row, node, text }) => isConnected(row) && firstTextIn(row) === node && node?.nodeValue === text);
  return {
    rows: lines.filter(({ isFooter }) => !isFooter).length,
    hash: hashOf(lines.length + textOf(ends.map((line) => line.read()))),
    isLoading: isControlBusy || saysLoading(notice) || ends.some((line) => isPlaceholder(line, line.read(), false)),
    showsSpinner: showsLoading(surroundingsOf(source), lines),
    isRedrawn: !pressed || (kept?.length ?? 0) < pressed.rows.length * MOST_OF_ROWS,
  };
}

/** @param {string[]} earlier What `leave` gave for each page before the current one. */
export function finish(earlier) {
  const last = job?.sheet?.kept();
  if (!last) throw new Refusal('the table is no longer in the page');
  return joinPages([...earlier.map((page) => JSON.parse(page)), last]);
}
