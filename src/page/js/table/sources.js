// Finds the tables of a document, the one that a target means, and the same one again after a redraw or on another page.

import { selfAndAncestors } from '../act/elements.js';
import { attributeOf, boxOf, closestMatch, firstMatch, isConnected, isMatch, isVisible, isWithin, parentOf, previousElementOf, tagOf, textContentOf } from '../dom.js';
import { isSeen } from '../read/sight.js';
import { drawFlat, flatAt } from './flat.js';
import { CELLS, GRIDS, TABLES, drawGrid } from './grids.js';
import { SITE_PARTS, drawRun, fieldCount, hasCore, headerOf, itemsIn, runIn } from './runs.js';
import { elementsIn } from './shapes.js';

/** @typedef {import('./shapes.js').Source} Source */

/**
 * @typedef {object} Recipe How to find a source without its elements.
 * @property {import('./runs.js').Likeness | null} likeness
 * @property {string} path The tags from the top of the document down to it.
 * @property {string} id
 * @property {string} names
 * @property {number} nth Its place among those that the rest fits as well.
 */

export const HEADINGS = 'h1, h2, h3, h4, h5, h6, legend, figcaption, summary, [role=heading]';
const WIDEST_SEAM = 30;

/** @type {(source: Source) => import('./shapes.js').Drawing} */
export const draw = (source) => (source.likeness ? drawRun(source, source.likeness) : source.isFlat ? drawFlat(source) : drawGrid(source));

/** @type {(sources: Source[]) => Source[]} */
function best(sources) {
  const rank = sources.reduce((least, source) => Math.min(least, source.rank), Infinity);
  return sources.filter((source) => source.rank === rank);
}

/** @type {(target: Element | null) => Source[]} More than one if the target leaves the choice open. */
export function sourcesFor(target) {
  const all = withShortLists(sourcesIn(document.documentElement));
  // Real tables come first, as a long listing is cut.
  if (!target) return best(all.filter(({ rank }) => rank < 3)).sort((one, other) => Number(Boolean(one.likeness)) - Number(Boolean(other.likeness)));
  const exact = all.find(({ root, head }) => root === target || head === target);
  if (exact && (exact.rank === 0 || !exact.likeness || isMatch(target, 'ul, ol, [role=list], [role=feed]'))) return [exact];
  const table = tableAround(target);
  const inside = all.filter(({ root }) => isWithin(root, target));
  const around = all.filter((source) => holds(source, target)).reverse();
  // A table in a cell of another is found only by a target in that cell.
  if (table && !all.some(({ root, head }) => root === table || head === table)) return [tableAt(table)];
  const nested = table && isMatch(target, CELLS) && firstMatch(target, TABLES);
  if (nested && !inside.length) return [tableAt(nested)];
  const titled = isMatch(target, `:is(${HEADINGS}), :is(${HEADINGS}) *`) ? sourceAfter(target, all) : [];
  const [first] = best([...inside, ...around, ...titled]);
  return inside.includes(first) ? best(inside) : first ? [first] : [];
}

/** @type {(sources: Source[]) => Source[]} One or two cards are as surely data as a longer list of the same cards. */
function withShortLists(sources) {
  const all = [...sources];
  const searched = new Set();
  for (const { root, likeness, rank } of sources) {
    if (rank > 0 || !likeness || likeness.isInRows) continue;
    const [path, classes] = [pathTo(root), attributeOf(root, 'class')];
    const kind = [path, classes, likeness.mark].join(' ');
    if (searched.has(kind)) continue;
    searched.add(kind);
    for (const twin of runsLike(document.documentElement, likeness, path)) {
      const known = all.findIndex((source) => source.root === twin.root);
      if (all[known]?.rank === 0 || attributeOf(twin.root, 'class') !== classes || closestMatch(twin.root, SITE_PARTS) || !isSeen(twin.root)) continue;
      if (!itemsIn(twin.root, likeness).every((item) => hasCore(item, likeness))) continue;
      if (all.some((source) => source.rank === 0 && isWithin(twin.root, source.root))) continue;
      const later = all.findIndex((source) => twin.root.compareDocumentPosition(source.root) & Node.DOCUMENT_POSITION_FOLLOWING);
      if (known >= 0) all[known] = twin;
      else all.splice(later < 0 ? all.length : later, 0, twin);
    }
  }
  return all;
}

/** @type {(source: Source, target: Element) => boolean} */
function holds({ root, head, likeness }, target) {
  if (head && isWithin(target, head)) return true;
  return isWithin(target, root) && (!likeness || itemsIn(root, likeness).some((item) => isWithin(target, item)));
}

/** @type {(heading: Element, all: Source[]) => Source[]} The first in the smallest section that has any after the heading. */
function sourceAfter(heading, all) {
  const later = all.filter(({ root, rank }) => rank < 3 && !isWithin(heading, root) && boxOf(root).top >= boxOf(heading).top);
  const section = selfAndAncestors(heading).find((around) => later.some(({ root }) => isWithin(root, around)));
  const own = all.filter(({ root, likeness, rank }) => likeness && root === parentOf(heading) && !later.some((inner) => inner.rank < rank && parentOf(inner.root) === root));
  return own.length ? own : later.filter(({ root }) => section && isWithin(root, section)).slice(0, 1);
}

/** @type {(element: Element) => Element | undefined} A grid may be made of several tables. */
function tableAround(element) {
  let table;
  for (const at of selfAndAncestors(element)) {
    if (table && isMatch(at, CELLS)) break;
    if (isMatch(at, table ? GRIDS : TABLES)) table = at;
  }
  return table;
}

/** @type {(root: Element) => Source} */
function tableAt(root) {
  const source = { root, head: null, likeness: null, rank: 0 };
  if (isMatch(root, GRIDS)) return source;
  if (isMatch(root, '[role=presentation], [role=none]')) return { ...source, rank: 3 };
  if (firstMatch(root, ':scope > :is(thead, caption), :scope > * > tr > th, :scope > tr > th')) return source;
  const rows = root instanceof HTMLTableElement ? [...root.rows] : [];
  const isLayout = firstMatch(root, 'table, h1, h2, nav') !== null;
  return { ...source, rank: isLayout ? 3 : rows.length > 1 && rows.some(({ cells }) => cells.length > 1) ? 0 : 2 };
}

/** @type {(element: Element) => Source[]} In the order of the document. */
function sourcesIn(element) {
  const table = isMatch(element, TABLES) ? tableAt(element) : null;
  if (table && !(isVisible(element) && isSeen(element))) return [];
  const isRoleOnly = table && tagOf(element) !== 'table' && !drawGrid(table).names.length;
  if (table && table.rank < 3 && !isRoleOnly) return [table];
  const children = isMatch(element, 'svg, select') ? [] : elementsIn(element);
  const inner = withHeads(children.flatMap(sourcesIn));
  const flat = table ? null : flatAt(element, children);
  if (flat && isSeen(element)) return [flat, ...inner.filter(({ rank }) => rank === 0)];
  const run = table || children.length < 2 ? null : runIn(element, children);
  if (!run?.likeness || !isSeen(element)) return table && !(isRoleOnly && inner.length) ? [table, ...inner] : inner;
  const items = new Set(itemsIn(element, run.likeness));
  const isInItem = (/** @type {Source} */ { root }) => selfAndAncestors(root).some((around) => items.has(around));
  const groups = inner.filter((source) => source.rank < 2 && isInItem(source) && (isRich(source) || (items.has(source.root) && isTitledList(source.root))));
  const length = (/** @type {Element[]} */ elements) => elements.reduce((sum, each) => sum + textContentOf(each).trim().length, 0);
  const [{ likeness = null } = {}] = groups;
  if (likeness && groups.every((group) => items.has(group.root) && group.likeness?.mark === likeness.mark)) {
    const isOnlyCards = [...items].every((item) => itemsIn(item, likeness).length === elementsIn(item).filter((child) => length([child])).length);
    if (isOnlyCards && groups.every(({ head }) => !head)) return [{ ...run, head: null, likeness: { ...likeness, isInRows: true }, rank: 0 }];
  }
  // Sections that each hold a table or a list of cards are no records themselves.
  const isSections = groups.some(({ rank }) => rank === 0) && length(groups.map(({ root }) => root)) > length([...items]) * 0.6;
  if (isSections) return [{ ...run, rank: 3 }, ...inner];
  return [run, ...inner.filter((source) => !isInItem(source) || source.rank < run.rank || (!source.likeness && source.rank === 0 && run.rank > 0))];
}

/** @type {(root: Element) => boolean} */
function isTitledList(root) {
  const above = previousElementOf(root);
  return above !== null && isMatch(above, HEADINGS) && isMatch(root, 'ul, ol, [role=list]');
}

/** @type {(source: Source) => boolean} Whether its rows are more than a card's labels and values. */
function isRich({ root, likeness, isFlat, rank }) {
  if (isFlat) return rank === 0;
  const item = likeness && itemsIn(root, likeness).at(-1);
  return !item || firstMatch(item, `${HEADINGS}, img`) !== null || fieldCount(item) > 2;
}

/** @type {(sources: Source[]) => Source[]} Joins a table of headers to the rows that scroll under it. */
function withHeads(sources) {
  const heads = new Set(sources.flatMap(({ head }) => head ?? []));
  return sources.filter((source, at) => {
    if (heads.size && selfAndAncestors(source.root).some((around) => heads.has(around))) return false;
    const next = sources[at + 1];
    if (!next || next.head || source.likeness || firstMatch(source.root, 'tbody td, [role=cell], [role=gridcell]')) return true;
    if (next.likeness || next.isFlat || !isRightAbove(source.root, next.root) || draw(next).names.some(Boolean) || draw(source).lines.length) return true;
    Object.assign(next, { head: source.root, rank: 0 });
    return false;
  });
}

/** @type {(head: Element, body: Element) => boolean} The body may be scrolled, so the box around it counts. */
function isRightAbove(head, body) {
  const outer = selfAndAncestors(body).findLast((around) => !isWithin(head, around)) ?? body;
  return Math.abs(boxOf(outer).top - boxOf(head).bottom) < WIDEST_SEAM;
}

/** @type {(element: Element) => string} */
const pathTo = (element) => selfAndAncestors(element).map(tagOf).join();

/** @type {(source: Source) => string} */
const namesOf = (source) => (source.likeness ? '' : draw(source).names.filter(Boolean).join('\n'));

/** @type {(source: Source) => Recipe} */
export function recipeOf(source) {
  const recipe = { likeness: source.likeness, path: pathTo(source.root), id: attributeOf(source.root, 'id') ?? '', names: namesOf(source), nth: 0 };
  return { ...recipe, nth: Math.max(0, fitting(recipe).findIndex(({ root }) => root === source.root)) };
}

/** @type {(recipe: Recipe, known: Source | null) => Source | null} */
export function sourceAgain(recipe, known) {
  if (known && isConnected(known.root) && isVisible(known.root) && (!known.head || isConnected(known.head))) return known;
  const found = fitting(recipe);
  return found[found.length === 1 ? 0 : recipe.nth] ?? null;
}

/** @type {(recipe: Recipe) => Source[]} */
function fitting({ likeness, path, id, names }) {
  /** @type {Source[]} */
  let found = likeness ? runsLike(document.documentElement, likeness, path) : sourcesIn(document.documentElement).filter((source) => !source.likeness);
  /** @type {((source: Source) => boolean)[]} */
  const tests = [(source) => namesOf(source) === names, ({ root }) => id !== '' && attributeOf(root, 'id') === id, ({ root }) => pathTo(root) === path];
  // A table elsewhere with other columns is another table.
  found = found.filter((source) => tests.some((test) => test(source)));
  for (const test of tests) if (found.some(test)) found = found.filter(test);
  return found;
}

/** @type {(element: Element, likeness: import('./runs.js').Likeness, path: string) => Source[]} A last page may have one card. */
function runsLike(element, likeness, path) {
  const own = pathTo(element);
  if (own !== path) return path.endsWith(`,${own}`) ? elementsIn(element).flatMap((child) => runsLike(child, likeness, path)) : [];
  const items = itemsIn(element, likeness);
  const isSame = items.some((item) => !likeness.mark || attributeOf(item, 'class')?.includes(likeness.mark));
  return isSame ? [{ root: element, head: headerOf(element, items), likeness, rank: 0 }] : [];
}
