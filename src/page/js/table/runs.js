// Recognises a run of like elements, such as cards or rows made of `div`s, and the header above it.

import { attributeOf, boxOf, closestMatch, firstMatch, isMatch, isVisible, parentOf, previousElementOf, tagOf, textContentOf } from '../dom.js';
import { inDrawnOrder } from '../read/order.js';
import { styleOf } from '../read/styles.js';
import { headerText } from './cells.js';
import { hasBoldText } from './grids.js';
import { cardOf, elementOfPart, leavesOf } from './parts.js';
import { elementsIn, extentOf, indexOf, indexesOf } from './shapes.js';
import { SKELETONS } from './waiting.js';

/** @typedef {import('./shapes.js').Source} Source */

/**
 * @typedef {object} Likeness
 * @property {string} tag
 * @property {string} mark The class that most of them have, if there is one.
 * @property {string[]} outline What a typical one is made of.
 * @property {string[]} core The same, without the wrappers around all of it.
 * @property {boolean} isInRows The cards are dealt into wrappers, a few to each.
 */

export const SITE_PARTS = 'nav, aside, footer, body > header, [role=complementary], [role=navigation], [role=banner], [role=contentinfo], [role=menu], [role=menubar], [role=tablist], [role=toolbar]';
const NO_RECORDS = 'script, style, option, optgroup, br, svg, svg *, h1, h2, h3, h4, h5, h6, tr, td, th, tbody, input';
const ALWAYS_RECORDS = 'li, article, [role=listitem], [role=article], [role=option], [role=row]';
const HEADER_CLASS = /(?:^|[\s_-])(?:t?head(?:er|ers|ing)?|hdr)(?:$|[\s_-])/i;
const GROUP_CLASS = /(?:^|[\s_-])(?:date|day|month|group|section|divider|separator|subheader|heading)(?:$|[\s_-])/i;
const TITLES = 'h1, h2, h3, h4, h5, h6, [role=heading]';
const LONGEST_GROUP = 80;
const SAMPLES = 7;
const LONGEST_CARD = 5000;
const LEVELS_TO_HEADER = 5;

/** @type {(element: Element) => string[]} */
const classesOf = (element) => attributeOf(element, 'class')?.match(/\S+/g) ?? [];

/** @type {(element: Element, depth?: number) => string[]} */
const outlineOf = (element, depth = 3) => [
  ...new Set(elementsIn(element).slice(0, 12).flatMap((child) => {
    const kind = `${depth}${tagOf(child)}`;
    return [kind, `${kind}.${classesOf(child)[0] ?? ''}`, ...(depth > 1 ? outlineOf(child, depth - 1) : [])];
  })),
];

/** @type {(one: string[], other: string[]) => boolean} */
function areAlike(one, other) {
  const shared = one.filter((kind) => other.includes(kind)).length;
  return shared * 2 >= Math.max(one.length, other.length) || (shared > 0 && shared === Math.min(one.length, other.length));
}

/** @type {(card: Element) => string[]} */
function coreOf(card) {
  const [only, ...others] = elementsIn(card);
  return only && !others.length && elementsIn(only).length ? coreOf(only) : outlineOf(card);
}

/** @type {(element: Element, likeness: Likeness) => boolean} Whether it holds what the cards do, whatever is around that. */
export function hasCore(element, { core }) {
  const own = coreOf(element);
  const shared = own.filter((kind) => core.includes(kind)).length;
  return shared > 1 && shared * 2 >= Math.max(own.length, core.length) && fieldCount(element) > 1;
}

/** @type {(words: string[]) => [word: string, count: number]} */
const commonest = (words) =>
  [...Map.groupBy(words, (word) => word)].reduce((most, [word, all]) => (all.length > most[1] ? [word, all.length] : most), ['', 0]);

/** @type {(element: Element) => boolean} */
const hasContent = (element) => childHasText(element) || isMatch(element, SKELETONS) || firstMatch(element, `input, textarea, ${SKELETONS}`) !== null;

/** @type {(element: Element) => boolean} The text may be in a shadow tree. */
const childHasText = (element) => textContentOf(element).trim() !== '' || elementsIn(element).some(childHasText);

/** @type {(container: Element, children: Element[]) => Source | null} */
export function runIn(container, children) {
  const [tag, count] = commonest(children.filter((child) => !isMatch(child, NO_RECORDS)).map(tagOf));
  const kin = count < 2 ? [] : children.filter((child) => tagOf(child) === tag && hasContent(child));
  if (kin.length < 2 || isMatch(container, 'p, pre, code')) return null;
  const [common, marked] = commonest(kin.flatMap(classesOf));
  const mark = marked * 2 > kin.length ? common : '';
  const typical = kin.filter((each) => !mark || classesOf(each).includes(mark));
  const samples = typical.filter((_, at) => at % Math.ceil(typical.length / SAMPLES) === 0);
  const outlines = samples.map((sample) => outlineOf(sample));
  const votes = outlines.map((outline) => outlines.filter((other) => areAlike(outline, other)).length);
  const most = Math.max(...votes);
  const likeness = { tag, mark, outline: outlines[votes.lastIndexOf(most)], core: coreOf(samples[votes.lastIndexOf(most)]), isInRows: false };
  const items = itemsIn(container, likeness);
  if (items.length < 2) return null;
  const isRegular = most >= samples.length * 0.7 && samples.every((sample) => textContentOf(sample).length < LONGEST_CARD);
  if (!isRegular && !isMatch(items[0], ALWAYS_RECORDS)) return null;
  const hasFields = samples.filter((sample) => fieldCount(sample) > 1).length * 2 > samples.length;
  const isForm = samples.every((sample) => firstMatch(sample, 'label') && firstMatch(sample, 'input:not([type=checkbox]), select, textarea'));
  const isInLine = styleOf(items[0]).display === 'inline' && elementsIn(items[0]).every((child) => styleOf(child).display === 'inline');
  const isProse = (isInLine && !tag.includes('-')) || (isMatch(items[0], 'p, dd') && !mark) || samples.some((sample) => firstMatch(sample, 'pre'));
  const rank = closestMatch(container, SITE_PARTS) || isForm || isProse ? 3 : !hasFields ? 2 : items.length > 2 && isRegular ? 0 : 1;
  return { root: container, head: rank < 2 ? headerOf(container, items) : null, likeness, rank };
}

/** @type {(card: Element) => number} */
export const fieldCount = (card) => leavesOf(cardOf(card)).filter(({ text }) => text).length;

/** @type {(container: Element, likeness: Likeness) => Element[]} In their drawn order. */
export function itemsIn(container, likeness) {
  const { tag, mark, outline, isInRows } = likeness;
  const children = /** @type {Element[]} */ (inDrawnOrder(elementsIn(container), styleOf(container)));
  if (isInRows) return children.flatMap((row) => itemsIn(row, { ...likeness, isInRows: false }));
  return children.filter((child) => {
    if (!isVisible(child) || !(hasContent(child) || indexOf(child) !== null) || extentOf(child).height === 0) return false;
    if (tagOf(child) !== tag) {
      return !isMatch(child, `${NO_RECORDS}, ${SITE_PARTS}, header, table`) && (hasCore(child, likeness) || (classesOf(child).includes(mark) && fieldCount(child) > 1));
    }
    // A row of a virtual list may be a bare placeholder, which only its position tells from a message.
    const isPlaced = /top|transform/.test(attributeOf(child, 'style') ?? '') && styleOf(child).position === 'absolute';
    return classesOf(child).includes(mark) || isMatch(child, ALWAYS_RECORDS) || isPlaced || areAlike(outlineOf(child), outline) || hasCore(child, likeness);
  });
}

/** @type {(container: Element, items: Element[]) => Element | null} The first of the items, or something just above them. */
export function headerOf(container, [first, second]) {
  if (!first) return null;
  /** @type {(element: Element) => boolean} */
  const isMarked = (element) => isMatch(element, 'header') || HEADER_CLASS.test(attributeOf(element, 'class') ?? '') || firstMatch(element, 'th, [role=columnheader]') !== null;
  /** @type {(element: Element) => boolean} */
  const isBold = (element) => boxedLeaves(element).every(({ element: leaf }) => hasBoldText(leaf));
  if (second && isMarked(first) && !isMarked(second) && (isOnOneLine(first) || fieldCount(first) === fieldCount(second))) return first;
  if (second && isOnOneLine(first) && isBold(first) && !isBold(second)) return first;
  const fields = boxedLeaves(first);
  /** @type {Element | null} */
  let at = first;
  for (let level = 0; at && level < LEVELS_TO_HEADER; level++, at = level === 1 ? container : parentOf(at)) {
    let above = previousElementOf(at);
    while (above && (!isVisible(above) || !textContentOf(above).trim())) above = previousElementOf(above);
    if (!above || (level === 0 && !isMarked(above) && tagOf(above) === tagOf(first) && !isBold(above) && attributeOf(above, 'class') === attributeOf(first, 'class'))) continue;
    const leaves = textContentOf(above).length < LONGEST_CARD && !isMatch(above, SITE_PARTS) ? boxedLeaves(above) : [];
    const titles = leaves.every(({ box }) => box.top < leaves[0].box.bottom && box.bottom > leaves[0].box.top) ? leaves : [];
    const lined = titles.filter((title) => fields.some(({ box }) => Math.min(Math.abs(box.left - title.box.left), Math.abs(box.right - title.box.right)) < 20));
    const fitsFields = lined.length >= Math.max(titles.length, fields.length) * 0.6 || (isMarked(above) && titles.length === fields.length);
    if (titles.length > 1 && fitsFields && isOnOneLine(first)) return above;
    if (leaves.length > titles.length && isMarked(above) && !firstMatch(above, 'h1, h2, h3, a, button') && fields.length > 1 && leaves.length === fields.length) return above;
    if (level > 0) return null;
  }
  return null;
}

/** @type {(row: Element) => { element: Element, box: DOMRect }[]} Those that have text. */
const boxedLeaves = (row) =>
  leavesOf(cardOf(row)).flatMap((leaf) => {
    const element = leaf.text && elementOfPart.get(leaf);
    return element ? { element, box: boxOf(element) } : [];
  });

/** @type {(row: Element) => boolean} Whether its last field stands beside its first. */
function isOnOneLine(row) {
  const boxes = boxedLeaves(row).map(({ box }) => box);
  const [first, last] = [boxes[0], boxes[boxes.length - 1]];
  return boxes.length > 1 && (last.left >= first.right - 1 || last.right <= first.left + 1);
}

/** @type {(source: Source, likeness: Likeness) => import('./shapes.js').Drawing} */
export function drawRun(source, likeness) {
  const { root, head } = source;
  const titles = head ? boxedLeaves(head).map(({ element, box }) => ({ name: headerText(element), box })) : [];
  const items = itemsIn(root, likeness).filter((item) => item !== head);
  const indexes = indexesOf(items);
  const groups = groupsOf(source, items);
  const lines = items.map((item, at) => {
    /** @type {import('./shapes.js').Entry | undefined} */
    let entry;
    const read = () => (entry ??= { ...entryOf(item, titles), group: groups.get(item) });
    return { elements: [item], cells: [], box: extentOf(item), index: indexes[at], isFooter: false, read };
  });
  return { lines, names: titles.map(({ name }) => name), otherRows: Number(head !== null), notice: '' };
}

/** @type {(source: Source, items: Element[]) => Map<Element, string>} The heading that each item stands under. */
function groupsOf({ root, head, likeness }, items) {
  const [groups, cards] = [new Map(), new Set(items)];
  let group = '';
  for (const child of /** @type {Element[]} */ (inDrawnOrder(elementsIn(root), styleOf(root)))) {
    if (cards.has(child)) groups.set(child, group);
    else if (likeness?.isInRows && elementsIn(child).some((inner) => cards.has(inner))) elementsIn(child).forEach((inner) => groups.set(inner, group));
    else if (child !== head && isVisible(child) && textContentOf(child).trim().length <= LONGEST_GROUP) {
      const isTitle = isMatch(child, TITLES) || firstMatch(child, TITLES) || GROUP_CLASS.test(attributeOf(child, 'class') ?? '');
      if (isTitle) group = headerText(child) || group;
    }
  }
  return groups;
}

/** @type {(item: Element, titles: { name: string, box: DOMRect }[]) => import('./shapes.js').Entry} */
function entryOf(item, titles) {
  const part = cardOf(item);
  const fields = part.parts ?? [];
  fields.forEach((field, at) => {
    const element = titles.length && elementOfPart.get(field);
    if (!element) return;
    const { left, right } = boxOf(element);
    const overlaps = titles.map(({ box }) => Math.min(right, box.right) - Math.max(left, box.left));
    const widest = Math.max(...overlaps);
    const title = fields.length === titles.length ? titles[at] : widest > 0 ? titles[overlaps.indexOf(widest)] : null;
    if (title) field.label = title.name;
  });
  return { cells: leavesOf(part).map(({ text }) => text), part };
}
