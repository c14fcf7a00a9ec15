// Finds visual changes that an action made without changing any text: a class, an inline style or a picture.
//
// Comparing computed styles would double the cost of a read, and would report every hover. So this watches changes to
// the markup, and checks whether any style sheet uses them.

import {
  attributeNamesOf, attributeOf, childrenOf, isConnected, isElement, isMatch, isVisible, parentOf, tagOf, textContentOf,
} from '../dom.js';
import { iconIn, iconNameOf, slotNameOf } from './hints.js';
import { isInSelectors } from './selectors.js';
import { abridged, tidy } from './words.js';

/** @typedef {Map<string, string | null>} Attributes */

const MOST_ELEMENTS = 500;
const MOST_COMPARED = 3000;
const LONGEST_DESCRIPTION = 80;
/** Names that change with any click or key, whether or not it had an effect. */
const INTERACTION_NAMES = /focus|hover|ripple|waves|touch|dirty|pristine|animat|transition|mouse|keyboard|using|what(?:input|intent)/i;
const UNDRAWN_PROPERTY = /^(?:cursor|outline|will-change|pointer-events|z-index|caret|overflow|-webkit-(?:user|tap)|user-select)/;
/** A snapshot line already shows these, or they have no visual effect. */
const UNDRAWN_ATTRIBUTE = /^(?:aria-.*|id|for|role|tabindex|title|value|href|type|name|data-(?:bs-)?original-title)$/;
const STRIPING = /(?:^|[-_])(?:odd|even|first|last)$/;
const HIDING = /hid|none|show|visible/;

/** @type {Map<Element, Attributes>} The values that changed attributes had when the action began. */
const earlier = new Map();
/** @type {Map<Element, { gone: Set<Element>, come: Set<Element> }>} The children that each element lost and gained. */
const childChanges = new Map();
let hasBegun = false;
let isApproaching = false;

/** Marks the start of an observed action. */
export function forgetRestyles() {
  hasBegun = isApproaching = true;
  earlier.clear();
  childChanges.clear();
  for (const type of ['pointerdown', 'keydown', 'input']) addEventListener(type, noteFirstInput, true);
}

/** @param {Event} event Changes made while the pointer was moving are forgotten, because the press did not cause them. */
function noteFirstInput({ type }) {
  if (isApproaching && type === 'pointerdown') forgetRestyles();
  isApproaching = false;
}

/** @param {MutationRecord[]} records With the old values of attributes. */
export function noteRestyles(records) {
  if (!hasBegun) return;
  for (const record of records.slice(0, MOST_COMPARED)) {
    const { target, attributeName, oldValue } = record;
    const element = isElement(target) ? target : target instanceof ShadowRoot ? target.host : null;
    if (!element) continue;
    if (attributeName === null) noteChildChange(element, record);
    else if (earlier.has(element) || earlier.size < MOST_ELEMENTS) {
      const attributes = earlier.get(element) ?? new Map();
      if (!attributes.has(attributeName)) attributes.set(attributeName, oldValue);
      earlier.set(element, attributes);
    }
  }
}

/** @type {(parent: Element, record: MutationRecord) => void} */
function noteChildChange(parent, { addedNodes, removedNodes }) {
  const childChange = childChanges.get(parent) ?? { gone: new Set(), come: new Set() };
  const { gone, come } = childChange;
  if (gone.size + come.size > MOST_ELEMENTS || (childChanges.size >= MOST_ELEMENTS && !childChanges.has(parent))) return;
  for (const node of removedNodes) if (isElement(node) && !come.delete(node)) gone.add(node);
  for (const node of addedNodes) if (isElement(node) && !gone.delete(node)) come.add(node);
  if (gone.size || come.size) childChanges.set(parent, childChange);
}

/**
 * Each element that looks different than when the action began, with a description of the change.
 * @param {Set<Element>} ticking Those that change all the time by themselves.
 * @returns {Map<Element, string>}
 */
export function restyled(ticking) {
  /** @type {Map<Element, string>} */
  const found = new Map();
  /** @type {(element: Element, account: string) => void} */
  const add = (element, description) => {
    if (description && isSeen(element, description)) found.set(element, abridged(tidy(description), LONGEST_DESCRIPTION));
  };
  for (const [element, attributes] of earlier) if (!ticking.has(element)) add(element, describeChanges(element, attributes));
  /** @type {[Element, Element[], Element[]][]} Each is a parent with its old and new children. */
  const pending = [...childChanges].flatMap(([parent, { gone, come }]) => (ticking.has(parent) ? [] : [[parent, [...gone], [...come]]]));
  let budget = MOST_COMPARED;
  for (const [parent, was, is] of pending) {
    if (was.length !== is.length) add(parent, describeIconChange(was.filter(isPicture).length, is.filter(isPicture).length));
    else for (const [index, element] of is.entries()) {
      const old = was[index];
      if (budget-- <= 0 || textContentOf(old) !== textContentOf(element)) continue;
      const names = new Set([...attributeNamesOf(old), ...attributeNamesOf(element)]);
      add(element, describeChanges(element, new Map([...names].map((name) => [name, attributeOf(old, name)]))));
      pending.push([element, childrenOf(old).filter(isElement), childrenOf(element).filter(isElement)]);
    }
  }
  return found;
}

/** @type {(element: Element) => boolean} */
const isPicture = (element) => element instanceof SVGElement || tagOf(element) === 'img' || Boolean(iconNameOf(element) || slotNameOf(element));

/** @type {(before: number, now: number) => string} */
const describeIconChange = (before, now) => (before === now ? '' : `icon ${now > before ? 'added' : 'removed'}`);

/** @type {(element: Element, account: string) => boolean} */
function isSeen(element, description) {
  if (!isConnected(element) || isMatch(element, '[class*=ripple i], [class*=ripple i] > :empty')) return false;
  // Editors move a transparent field along with their caret.
  if (isVisible(element)) return getComputedStyle(element).opacity !== '0' || isPicture(element);
  const parent = parentOf(element);
  return isPicture(element) && HIDING.test(description) && parent !== null && isVisible(parent);
}

/**
 * Describes the changed attributes. Empty if none can affect its look.
 * @type {(element: Element, before: Attributes) => string}
 */
function describeChanges(element, before) {
  const parts = [...before].flatMap(([name, old]) => {
    const now = attributeOf(element, name);
    if (now === old) return [];
    if (name === 'class') return classChanges(element, old ?? '', now ?? '');
    if (name === 'style') return styleChanges(old ?? '', now ?? '');
    if (drawsPicture(element, name)) return ['another picture'];
    if (name === 'hidden') return [now === null ? '-hidden' : '+hidden'];
    if (UNDRAWN_ATTRIBUTE.test(name) || INTERACTION_NAMES.test(name) || !isInSelectors(element, `[${name}`)) return [];
    // Show a value only if a selector names it. Any other value could be a secret, such as a typed password.
    return now !== null && isInSelectors(element, `[${name}="${now}"]`, false) ? `${name}=${now}` : `${now === null ? '-' : '+'}${name}`;
  });
  return [...new Set(parts)].join(', ');
}

/** @type {(element: Element, name: string) => boolean} */
function drawsPicture(element, name) {
  if (element instanceof SVGElement) return !/^(?:aria-|data-|id$|tabindex$|clip-path$|mask$)/.test(name);
  return tagOf(element) === 'img' && (name === 'src' || name === 'srcset');
}

/** @type {(element: Element, old: string, now: string) => string[]} */
function classChanges(element, old, now) {
  const [was, is] = [old, now].map((names) => new Set(names.split(/\s+/).filter(Boolean)));
  /** @type {(name: string) => boolean} */
  const shows = (name) =>
    !INTERACTION_NAMES.test(name) && !STRIPING.test(name) && (iconIn(name) !== '' || isInSelectors(element, `.${CSS.escape(name)}`));
  /** @type {(names: Set<string>, others: Set<string>, sign: string) => string[]} */
  const only = (names, others, sign) => [...names].filter((name) => !others.has(name) && shows(name)).map((name) => sign + name);
  return [...only(is, was, '+'), ...only(was, is, '-')];
}

/** @type {(old: string, now: string) => string[]} */
function styleChanges(old, now) {
  const [was, is] = [old, now].map(declarationsIn);
  const changed = [...new Set([...is.keys(), ...was.keys()])].filter((name) => was.get(name) !== is.get(name));
  const drawn = changed.filter((name) => !INTERACTION_NAMES.test(name) && !UNDRAWN_PROPERTY.test(name));
  return drawn.map((name) => (is.has(name) ? `${name}: ${is.get(name)}` : `no ${name}`));
}

/**
 * Parsed, because when a script sets one property, the browser rewrites the whole attribute.
 * @type {(style: string) => Map<string, string>}
 */
function declarationsIn(style) {
  const parsed = new CSSStyleSheet();
  parsed.insertRule('a {}');
  const declarations = /** @type {CSSStyleRule} */ (parsed.cssRules[0]).style;
  declarations.cssText = style;
  return new Map([...declarations.cssText.matchAll(/([\w-]+): (.*?);(?: |$)/g)].map(([, name, value]) => [name, value]));
}
