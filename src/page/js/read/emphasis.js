// Finds the entries that are drawn unlike their siblings: the current tab, the chosen swatch, an unread row.

import { attributeNamesOf, attributeOf, boxOf, firstElementOf, isMatch, parentOf, tagOf } from '../dom.js';
import { alphaOf, channelsOf, isVivid } from './colours.js';
import { INLINE } from './item.js';
import { outermostOf } from './layout.js';
import { lookOf } from './looks.js';
import { kindOf } from './naming.js';
import { isRow } from './records.js';
import { styleOf } from './styles.js';
import { setOf } from './words.js';

/** @typedef {import('./item.js').Item} Item */

const ENTRIES = setOf('generic link button tab option menuitem treeitem listitem row cell gridcell img');
const ROWS = setOf('listitem row');
const TOLD = /^(?:current|selected|checked|pressed|highlighted|expanded)/;
/** Beside these, a button that stands out is the main one or the dangerous one, and not the chosen one. */
const VERBS = /^(?:cancel|save|submit|ok|delete|remove|reset|apply|confirm|sign)\b/i;
/** These stand beside the entries of a pager or a wizard, and are none of them. */
const MOVES = /^\W*(?:back|next|prev(?:ious)?|first|last|continue|close)\b/i;
const STRIPES = /\b(?:odd|even)\b|Odd|Even/;
/** Siblings of more makes than this have no common look. */
const MOST_MAKES = 40;
const MOST_STEPS = 12;
const LONGEST_STEP = 40;
const LONGEST_SEPARATOR = 3;
/** In pixels: the parts of a switch touch, and tabs are near. */
const [TOUCHING, NEAR] = [2, 24];
/** What a button is for, as its class says. It is drawn so whatever was chosen. */
const PURPOSE = /primary|danger|destructive|success|\bcta\b/i;

/** @param {Item[]} items Those that are not dropped. */
export function markEmphasis(items) {
  const entries = items.filter((item) => ENTRIES.has(item.role) && (item.isControl || ROWS.has(item.role) || mayBeStep(item)) && !item.absence && !isInProse(item));
  for (const siblings of Map.groupBy(entries, (item) => parentOf(outermostOf(item).element)).values()) {
    if (siblings.length > 1 && siblings.every(({ details }) => details?.inferred?.includes('current'))) siblings.forEach(forgetCurrent);
    if (siblings.length < 2 || siblings.some(({ details }) => details?.states?.some((state) => TOLD.test(state)))) continue;
    const usable = siblings.filter(({ details }) => !details?.states?.includes('disabled'));
    for (const group of Map.groupBy(usable, (item) => `${item.role} ${tagOf(outermostOf(item).element)}`).values()) {
      const members = group.filter(({ element, name }) => !isHeaderRow(element) && !MOVES.test(name));
      if (members.length < 2 || members.some(({ role, name }) => role !== 'tab' && VERBS.test(name))) continue;
      if (members.some(mayBeStep) && !areSteps(members)) continue;
      for (const item of emphasised(members)) item.infer('marked');
      nameSwatches(members);
    }
  }
}

/** @param {Item} item What every entry has says something else, such as that a user is active. */
function forgetCurrent(item) {
  item.describe({ states: item.details?.states?.filter((state) => state !== 'current') });
}

/** @type {(item: Item) => boolean} */
const mayBeStep = ({ role, isControl, text, gap }) => role === 'generic' && !isControl && text !== '' && text.length < LONGEST_STEP && gap !== INLINE;

/** @type {(members: Item[]) => boolean} Texts of one class, which are not the cells of a row. */
function areSteps(members) {
  const [kind, holder] = [kindOf(members[0].element), parentOf(outermostOf(members[0]).element)];
  const areAlike = !kind.endsWith('.') && members.every(({ element }) => kindOf(element) === kind);
  return members.length > 2 && members.length <= MOST_STEPS && areAlike && holder !== null && !(isRow(holder) && !kindOf(holder).endsWith('.')) && !/cell|col/i.test(kind);
}

/** @type {(item: Item) => boolean} */
const isInProse = ({ role, parent }) => role === 'link' && parent !== null && parent.texts > 0 && parent.prose > parent.controls * LONGEST_SEPARATOR;

/** @type {(element: Element) => boolean} */
const isHeaderRow = (element) => isMatch(element, 'tr:not(:has(> td)), [role=row]:has(> [role=columnheader])');

/** @type {(item: Item) => Element[]} Its wrapper, itself and what it begins with. */
function partsOf(item) {
  return [outermostOf(item).element, item.element, firstElementOf(item.element) ?? item.element];
}

/** @type {(element: Element, hasValues: boolean) => string} What a style sheet could tell it by. */
function makeOf(element, hasValues) {
  const describe = (/** @type {string} */ name) => {
    if (name !== 'class' && name !== 'style' && !name.startsWith('data-')) return name.startsWith('aria-') ? '' : name;
    const value = attributeOf(element, name) ?? '';
    if (name === 'class') return value;
    // Rows of a virtual list differ in where their styles put them.
    if (name === 'style') return value.replace(hasValues ? /-?[\d.]+px/g : /:[^;]*/g, '');
    return /^[a-z]{2,10}$/.test(value) && (hasValues || /^(?:true|false|on|off)$/.test(value)) ? `${name}=${value}` : name;
  };
  return attributeNamesOf(element).map(describe).join();
}

/** @type {(members: Item[]) => Item[]} */
function emphasised(members) {
  const makes = Map.groupBy(members, (item) => [...new Set(partsOf(item))].map((part) => makeOf(part, true)).join('>'));
  if (makes.size < 2 || makes.size > MOST_MAKES || [...makes.keys()].some((make) => STRIPES.test(make))) return [];
  const isTouched = (/** @type {Item} */ item) => isMatch(outermostOf(item).element, ':hover, :focus-within');
  // Members of one make look alike but for the pointer and the focus, so one that has neither speaks for all.
  const sorts = [...makes.values()].map((alike) => ({ alike, sample: alike.find((item) => !isTouched(item)) ?? alike[0] }));
  const looks = sorts.map(({ sample }) => partsOf(sample).map(lookOf));
  const bareMakes = () => new Set(members.map((item) => partsOf(item).slice(0, 2).map((part) => makeOf(part, false)).join('>')));
  for (const part of [0, 1, 2]) {
    // A look that is not in the markup comes from being first or last.
    const makeUpTo = (/** @type {Item} */ item) => partsOf(item).slice(0, Math.max(part, 1) + 1).map((each) => makeOf(each, true)).join('>');
    for (const aspect of Object.keys(looks[0][part])) {
      const sides = [...Map.groupBy(sorts, (_, at) => looks[at][part][aspect].join()).values()];
      if (sides.length !== 2 || sides[0].some(({ sample }) => sides[1].some((other) => makeUpTo(other.sample) === makeUpTo(sample)))) continue;
      const [one, other] = sides.map((side) => ({ items: side.flatMap(({ alike }) => alike), drawn: looks[sorts.indexOf(side[0])][part][aspect] }));
      const chosen = standingOut(one, other, aspect) ?? standingOut(other, one, aspect);
      const isDoubtful = chosen && (chosen.length === 1 ? isTouched(chosen[0]) && bareMakes().size !== 2 : chosen.length * 2 > members.length && makes.size > 2);
      const isOtherPart = part === 2 && new Set([one, other].map(({ items }) => tagOf(partsOf(items[0])[2]))).size > 1;
      if (chosen && !isDoubtful && !isOtherPart && areOfOneSort(one.items[0], other.items[0])) return chosen;
    }
  }
  return [];
}

/** @type {(one: Item, other: Item) => boolean} Two entries of one widget share a class, or have hardly any. */
function areOfOneSort(one, other) {
  const [own, others] = [one, other].map(({ element }) => attributeOf(element, 'class')?.split(/\s+/).filter(Boolean) ?? []);
  const hasWords = (/** @type {Item} */ { name, text, prose }) => name !== '' || text !== '' || prose > 0;
  return hasWords(one) === hasWords(other) && (Math.min(own.length, others.length) <= 1 || own.some((name) => others.includes(name)));
}

/**
 * The items of `one`, if they are the ones that catch the eye.
 * @type {(one: { items: Item[], drawn: string[] }, other: { items: Item[], drawn: string[] }, aspect: string) => Item[] | null}
 */
function standingOut(one, other, aspect) {
  if (one.drawn.every((each) => other.drawn.includes(each))) return null;
  const [{ element, isControl }] = one.items;
  const distance = () => Math.min(...other.items.slice(0, MOST_MAKES).map((item) => distanceOf(outermostOf(one.items[0]).element, outermostOf(item).element)));
  if (isControl && PURPOSE.test(attributeOf(element, 'class') ?? '') && distance() > TOUCHING) return null;
  const [isOwnVivid, isOtherVivid] = [one, other].map(({ drawn }) => (aspect === 'ink' || aspect === 'fill') && drawn.some(isVivid));
  const title = (/** @type {Item} */ item) => item.name || item.text;
  // Stars, or the like.
  if (isOwnVivid !== isOtherVivid && title(one.items[0]) && [...one.items, ...other.items].every((item) => title(item) === title(one.items[0]))) return isOwnVivid ? one.items : null;
  if (aspect === 'ink') return one.items.length === 1 && other.items.length > 1 && isControl ? one.items : null;
  if (one.items.length < other.items.length) return one.items;
  // The last link of a trail is bold by custom.
  const isInTrail = one.items[0].parent?.texts;
  return (other.drawn.length === 0 || (isOwnVivid && !isOtherVivid)) && isControl && !isInTrail && distance() <= NEAR ? one.items : null;
}

/** @type {(one: Element, other: Element) => number} */
function distanceOf(one, other) {
  const [first, second] = [boxOf(one), boxOf(other)];
  return Math.max(first.left - second.right, second.left - first.right, first.top - second.bottom, second.top - first.bottom);
}

/** @param {Item[]} members Blank boxes that differ in colour are known by it. */
function nameSwatches(members) {
  if (members.some(({ isControl, name, text, lines, details, element }) => !isControl || name || text || lines || details?.label || firstElementOf(element))) return;
  const colours = members.map(({ element }) => styleOf(element).backgroundColor);
  const hints = new Set(members.map(({ details }) => details?.hint));
  if (new Set(colours).size < members.length || hints.size === members.length || colours.some((colour) => alphaOf(colour) === 0)) return;
  members.forEach((item, at) => {
    const channels = channelsOf(colours[at]).slice(0, 3).map((channel) => channel.toString(16).padStart(2, '0'));
    item.describe({ hint: channels.length ? `#${channels.join('')}` : colours[at] });
  });
}
