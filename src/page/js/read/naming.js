// What a reading adds so that elements can be found by name. `snapshot/naming` in Rust does the finding.

import { selfAndAncestors } from '../act/elements.js';
import { attributeOf, boxOf, childrenOf, firstElementOf, firstMatch, isElement, isMatch, isText, isVisible, isWithin, nextElementOf, propertyOf, tagOf, textContentOf } from '../dom.js';
import { TEXT_FIELDS, isUnseen } from '../act/standins.js';
import { assignKeys, resolve } from '../refs.js';
import { tooltipHint } from './hints.js';
import { labelsOf } from './labels.js';
import { mayHaveNewTwin } from './novelty.js';
import { ownLineOf, placedLabelOf } from './placed.js';
import { roleOf } from './roles.js';
import { styleOf } from './styles.js';
import { clip, setOf, tidy } from './words.js';

/** @typedef {import('./item.js').Item} Item */

const PICTURES = 'svg, img, [role=img], [class~=sr-only], [class*=visually-hidden]';
const BADGES = 'sup, [class*=badge i], [class*=count i], [class*=pill i], [class*=chip i], [class*=label i]';
const ICON_FONT = /icon|symbols|awesome/i;
const COUNT = /^\(?\d[\d,.]*[+k]?\)?$/i;
/** Elements of these roles are of many sorts, which their tags tell apart. */
const KINDED = setOf('generic paragraph textbox combobox listbox');
const FIELDS = 'input, select, textarea, [role]';
const MOST_LEVELS = 6;
const MOST_EXTRA_HEIGHT = 70;
/** A class that a tool made up differs between two cards of one sort. */
const GENERATED = /^(css|sc|jsx|emotion|svelte)-|\d/;
const LONGEST_NAME = 300;
const MOST_PARTS = 40;

/** @type {(item: Item) => boolean} A wrapper that a snapshot leaves out, but that tells which lines belong together. */
export const isGrouping = (item) => item.isDropped && item.role !== 'text' && item.lines > 1;

/** @param {Item[]} items */
export function describeForNames(items) {
  for (const [index, item] of items.entries()) {
    const { element, role, pieces } = item;
    if (item.isControl && item.name && isMatch(element, FIELDS) && hasLabel(element)) item.describe({ isLabelled: true });
    else if (item.isControl && isMatch(element, 'input, select, textarea')) describeField(item);
    if (role === 'combobox' && element instanceof HTMLInputElement) markChoices(items, index);
    const ownLine = item.isControl && role !== 'link' && ownLineOf(element);
    if (ownLine) item.describe({ ownLine });
    if (item.isControl && isReplaced(element)) item.describe({ isReplaced: true });
    if (item.isDropped) item.text = '';
    else if (pieces) item.describe({ pieces });
    if (KINDED.has(role)) item.describe({ kind: kindOf(element) });
    const tooltip = item.hasTooltip && !item.details?.hint && tooltipHint(element, item.name);
    if (tooltip) item.describe({ hint: tooltip });
    const isCaptioned = (item.isControl || role === 'heading') && !isMatch(element, 'select, textarea, [contenteditable], [role=listbox]');
    const name = item.name || item.details?.label;
    if (isCaptioned && name && name.length <= LONGEST_NAME && firstElementOf(element)) describeCaption(item, name);
  }
}

/** @param {Element} field A library hides the page's own field, and draws a list right after it. */
function isReplaced(field) {
  const next = isMatch(field, `select, ${TEXT_FIELDS}`) && nextElementOf(field);
  return next && firstMatch(next, '[role=combobox]') && isUnseen(field);
}

/** @param {Item} item */
function describeField(item) {
  const placedLabel = placedLabelOf(item.element);
  if (placedLabel) item.describe({ placedLabel });
}

/** @type {(field: Element) => boolean} */
const hasLabel = (field) => attributeOf(field, 'aria-labelledby') !== null || labelsOf(field).some(isVisible);

/**
 * A drawn list shows its choice beside its caret, inside one border. That text is not the list's label.
 * @type {(items: Item[], index: number) => void}
 */
function markChoices(items, index) {
  const { element } = items[index];
  const box = selfAndAncestors(element).slice(0, MOST_LEVELS).find((each) => parseFloat(styleOf(each).borderBottomWidth) > 0);
  if (!box || boxOf(box).height > boxOf(element).height + MOST_EXTRA_HEIGHT) return;
  // It also tells a screen reader of each choice, in a box too small to see.
  const isOfList = (/** @type {Item} */ item) => isWithin(item.element, box) || boxOf(item.element).width <= 1;
  for (let at = index - 1; at >= 0 && isOfList(items[at]); at--) items[at].describe({ isInList: true });
}

/** @type {(element: Element) => string} */
export function kindOf(element) {
  const [first] = (attributeOf(element, 'class') ?? '').trim().split(/\s/, 1);
  return `${tagOf(element)}.${GENERATED.test(first) ? '' : clip(first, 40)}`;
}

/** @type {(item: Item, name: string) => void} */
function describeCaption(item, name) {
  const caption = { text: '', hasBadge: false, parts: 0 };
  collect(item.element, caption);
  const wording = tidy(caption.text);
  if (wording && wording !== name && caption.parts <= MOST_PARTS) item.describe({ wording, hasBadge: caption.hasBadge });
  // Where its lines are listed, each is found by itself.
  if (item.role === 'button' || (!item.name && item.lines > 0) || !(item.element instanceof HTMLElement) || !name.includes(' ')) return;
  // An option or a card has its title on a line of its own, above a description.
  const [first, ...rest] = propertyOf(item.element, 'innerText').split('\n').map(tidy).filter(Boolean);
  if (rest.join(' ').includes(' ')) item.describe({ firstLine: first });
  if (rest.length) item.describe({ pieces: [first, ...rest].slice(0, MOST_PARTS).map((line) => [line, false]) });
}

/**
 * Collects the words that a person reads in a control, without its icons and its count.
 * @type {(element: Element, caption: { text: string, hasBadge: boolean, parts: number }) => void}
 */
function collect(element, caption) {
  for (const child of childrenOf(element)) {
    if (isText(child)) caption.text += child.data;
    if (!isElement(child) || ++caption.parts > MOST_PARTS || isMatch(child, PICTURES)) continue;
    const style = styleOf(child);
    if (style.display === 'none' || style.visibility !== 'visible' || ICON_FONT.test(style.fontFamily.split(',', 1)[0])) continue;
    if (isBadge(child, style)) {
      caption.hasBadge = true;
      continue;
    }
    const gap = style.display === 'inline' && tagOf(child) !== 'br' ? '' : ' ';
    caption.text += gap;
    collect(child, caption);
    caption.text += gap;
  }
}

/** @type {(part: Element, style: CSSStyleDeclaration) => boolean} A number that is only bold is one of the words. */
const isBadge = (part, style) =>
  COUNT.test(textContentOf(part).trim()) && (isMatch(part, BADGES) || style.backgroundColor !== 'rgba(0, 0, 0, 0)');

/**
 * Gives a ref to the innermost element that holds a text which has no line of its own.
 * @param {number} key An element around it.
 * @param {string} text
 * @param {number} earlier How many times the same text comes before it in that element.
 * @returns {number}
 */
export function holderOf(key, text, earlier) {
  const letters = (/** @type {string} */ words) => words.replace(/\s+/g, '').toLowerCase();
  const wanted = letters(text);
  /** @type {(element: Element) => Element[]} */
  const holdersIn = (element) => {
    const children = childrenOf(element).filter(isElement);
    const inner = children.filter((child) => isVisible(child) && letters(textContentOf(child)).includes(wanted)).flatMap(holdersIn);
    return inner.length ? inner : [element];
  };
  const around = resolve(key);
  const holders = holdersIn(around).filter((each) => roleOf(each) === 'generic' || letters(textContentOf(each)) === wanted);
  const whole = holders.filter((each) => letters(textContentOf(each)) === wanted);
  const element = (whole.length ? whole : holders)[earlier] ?? around;
  if (element === around) return key;
  const shown = { element, role: roleOf(element), isControl: false, key: 0 };
  assignKeys([shown], 'comparison');
  return shown.key;
}

/** @type {(key: number, words: string) => boolean} Whether the last reading may no longer show all that has these words. */
export const isReadingStale = (key, words) => mayHaveNewTwin(resolve(key), words);

/**
 * A selector for a test that has no other way to name the element.
 * @param {number} key
 * @returns {string}
 */
export function selectorOf(key) {
  const steps = [];
  for (let at = /** @type {Element | null} */ (resolve(key)); at && tagOf(at) !== 'html'; ) {
    const [id, parent] = [attributeOf(at, 'id'), /** @type {Node | null} */ (propertyOf(at, 'parentNode'))];
    // An id with a digit or a colon may be made anew for each load.
    if (id && /^[a-z][a-z_-]*$/i.test(id) && document.querySelectorAll(`#${id}`).length === 1) return [`#${id}`, ...steps].join(' > ');
    const siblings = parent instanceof Element || parent instanceof ShadowRoot ? [...parent.children] : [];
    const alike = siblings.filter((each) => tagOf(each) === tagOf(/** @type {Element} */ (at)));
    steps.unshift(CSS.escape(tagOf(at)) + (alike.length > 1 ? `:nth-of-type(${alike.indexOf(at) + 1})` : ''));
    at = parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
  }
  return steps.join(' > ');
}
