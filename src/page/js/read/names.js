// Computes an element's accessible name, following the W3C's accname and HTML-AAM.

import {
  allMatches, attributeNamesOf, attributeOf, childrenOf, isElement, isText, isVisible, onlyTextOf, propertyOf, tagOf, textContentOf,
} from '../dom.js';
import { shiftMark } from './breaks.js';
import { cased } from './casing.js';
import { withGeneratedText } from './generated.js';
import { labelsOf } from './labels.js';
import { isPlainInline, isEditingHost, roleOf } from './roles.js';
import { styleOf } from './styles.js';
import { asDrawn, isSecret, masked, valueOf } from './values.js';
import { setOf, tidy } from './words.js';

export const NAMED_BY_CONTENT = setOf(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio rowheader switch tab tooltip treeitem`);

/** Longer names are not shown, so gathering stops soon after this many characters. */
export const LONGEST_NAME = 900;
const DEEPEST = 100;

const LABELABLE = setOf('button input meter output progress select textarea');
const VALUED_ROLES = setOf('combobox listbox meter progressbar searchbox slider spinbutton textbox');
/** The content of these is left out of the name of a control around them. */
const CONTAINER_ROLES = setOf(`alertdialog application article banner complementary dialog document feed grid group
  iframe main menu menubar navigation radiogroup search tablist tabpanel toolbar tree treegrid`);
const NEVER_TEXT = setOf('script style noscript template title desc metadata');
const CAPTION_TAGS = new Map([['fieldset', 'legend'], ['table', 'caption'], ['figure', 'figcaption'], ['svg', 'title']]);
const BUTTON_DEFAULTS = new Map([['submit', 'Submit'], ['reset', 'Reset'], ['button', '']]);

/**
 * @typedef {object} Search One run of the name computation.
 * @property {Element} target The element being named.
 * @property {Element[]} path The elements being read, outermost first.
 * @property {Element[]} referenced The targets of `aria-labelledby` so far, which are not read again as content.
 * @property {boolean} isReferenced Inside an `aria-labelledby` target, where that attribute is not followed again.
 * @property {boolean} readsHidden Inside a hidden label, where hidden content counts too.
 */

/** @type {(target: Element) => Search} */
const searchFor = (target) => ({ target, path: [], referenced: [], isReferenced: false, readsHidden: false });

/**
 * @param {Element} element
 * @param {string} [role]
 * @returns {string}
 */
export function nameOf(element, role = roleOf(element)) {
  return givenName(element) || (NAMED_BY_CONTENT.has(role) && contentName(element)) || fallbackName(element);
}

/** @type {(element: Element) => string} The name from attributes and labels. */
export const givenName = (element) => tidy(givenText(element, searchFor(element)));

/** @type {(element: Element) => string} The visible text inside the element, as a name. */
export const contentName = (element) => tidy(contentText(element, searchFor(element)));

/** @type {(element: Element) => string} The name of last resort. */
export function fallbackName(element) {
  const title = attributeOf(element, 'title');
  return tidy(title || attributeOf(element, 'placeholder') || attributeOf(element, 'aria-placeholder') || '');
}

/** @type {(element: Element, search: Search) => string} */
function givenText(element, search) {
  if (!search.isReferenced && attributeOf(element, 'aria-labelledby') !== null) {
    const labels = propertyOf(element, 'ariaLabelledByElements') ?? [];
    const text = labels.map((label) => labelText(label, { ...search, path: [], isReferenced: true })).join(' ');
    for (const label of text.trim() ? labels : []) search.referenced.push(label);
    if (text.trim()) return text;
  }
  return attributeOf(element, 'aria-label')?.trim() || nativeText(element, search);
}

/** @type {(label: Element, search: Search) => string} */
function labelText(label, search) {
  if (search.path.includes(label)) return '';
  return elementText(label, { ...search, readsHidden: !isVisible(label) });
}

/** @type {(element: Element, search: Search) => string} */
function nativeText(element, search) {
  const tag = tagOf(element);
  if (LABELABLE.has(tag)) {
    const labels = element === search.target && !search.isReferenced ? labelsOf(element) : [];
    const text = labels.map((label) => labelText(label, search)).join(' ');
    return text.trim() || (element instanceof HTMLInputElement ? buttonText(element) : '');
  }
  if (tag === 'img' || tag === 'area') return attributeOf(element, 'alt') ?? '';
  if (tag === 'option' || tag === 'optgroup') return attributeOf(element, 'label') ?? '';
  const captionTag = CAPTION_TAGS.get(tag);
  const caption = captionTag && childrenOf(element).find((child) => isElement(child) && tagOf(child) === captionTag);
  if (!caption) return '';
  return tag === 'svg' ? textContentOf(caption) : contentText(/** @type {Element} */ (caption), search);
}

/** @type {(input: HTMLInputElement) => string} */
function buttonText(input) {
  if (input.type === 'image') return input.alt || input.value || input.title || 'Submit';
  if (input.type === 'file') return input.title || (input.multiple ? 'Choose Files' : 'Choose File');
  const standard = BUTTON_DEFAULTS.get(input.type);
  return standard === undefined ? '' : (input.getAttribute('value') ?? standard);
}

/** @type {(element: Element, search: Search, before?: string) => string} `before` is the text that it follows. */
function contentText(element, search, before = '') {
  if (search.path.length >= DEEPEST) return '';
  const own = onlyTextOf(element);
  let transform = search.readsHidden ? 'none' : '';
  if (own !== null) return withGeneratedText(element, own && cased(asDrawn(element, own), transform || styleOf(element).textTransform, before));
  search.path.push(element);
  let text = '';
  for (const child of childrenOf(element)) {
    if (isText(child)) text += cased(asDrawn(element, child.data), (transform ||= styleOf(element).textTransform), text || before);
    else if (isElement(child)) text += childText(child, search, text || before);
    if (text.length > LONGEST_NAME * 4) text = text.replace(/\s+/g, ' ');
    if (text.length > LONGEST_NAME * 3) break;
  }
  search.path.pop();
  return withGeneratedText(element, text);
}

/** @type {(child: Element, search: Search, before: string) => string} */
function childText(child, search, before) {
  const tag = tagOf(child);
  if (tag === 'br' || (child === search.target && !search.isReferenced)) return ' ';
  const isRead = !search.isReferenced && search.referenced.includes(child) && attributeOf(child, 'aria-labelledby') === null;
  if (isRead || NEVER_TEXT.has(tag)) return '';
  const { display, visibility } = styleOf(child);
  const isBare = isPlainInline(tag, attributeNamesOf(child));
  if (!search.readsHidden) {
    if (display === 'none' || (!isBare && attributeOf(child, 'aria-hidden') === 'true')) return '';
    if (visibility !== 'visible') return unhiddenText(child, search);
  }
  const isPhrase = display === 'inline' || display === 'contents';
  // A slot has no name of its own.
  const text = isBare || tag === 'slot' ? contentText(child, search, isPhrase ? before : '') : elementText(child, search);
  return isPhrase ? shiftMark(child, before) + text : ` ${text} `;
}

/**
 * The text of the visible descendants of a `visibility: hidden` element.
 * @type {(hidden: Element, search: Search) => string}
 */
function unhiddenText(hidden, search) {
  if (search.path.length >= DEEPEST) return '';
  search.path.push(hidden);
  const texts = childrenOf(hidden).filter(isElement).map((child) => childText(child, search, ''));
  search.path.pop();
  return texts.join('');
}

/** @type {(element: Element, search: Search) => string} What an element adds to a name that it is part of. */
function elementText(element, search) {
  const role = roleOf(element);
  if (VALUED_ROLES.has(role) && element !== search.target) {
    const value = embeddedValue(element, role, search);
    if (value) return ` ${value} `;
  }
  if (role === 'generic' && tagOf(element) === 'img') return '';
  const given = givenText(element, search);
  if (given) return ` ${given} `;
  const isOpaque = tagOf(element) === 'textarea' || (CONTAINER_ROLES.has(role) && !search.isReferenced);
  const content = isOpaque ? '' : contentText(element, search);
  if (content.trim()) return content;
  const title = role === 'generic' && !search.isReferenced ? '' : fallbackName(element);
  return title ? ` ${title} ` : content;
}

/** @type {(field: Element, role: string, search: Search) => string} */
function embeddedValue(field, role, search) {
  if (role === 'listbox' && tagOf(field) !== 'select') {
    return allMatches(field, '[role=option][aria-selected=true]').map((option) => elementText(option, search)).join(' ');
  }
  const isCustom = !LABELABLE.has(tagOf(field)) && (role === 'textbox' || role === 'combobox' || isEditingHost(field));
  if (!isCustom) return valueOf(field, role);
  return isSecret(field) ? masked(field, textContentOf(field)) : contentText(field, search);
}
