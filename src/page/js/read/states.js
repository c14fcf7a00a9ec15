// Computes the states that a snapshot prints in brackets.

import { attributeNamesOf, attributeOf, isMatch, isVisible, propertyOf, referencedBy, tagOf } from '../dom.js';
import { contentName } from './names.js';
import { clip, setOf, tidy } from './words.js';

export const CHECKABLE = setOf('checkbox menuitemcheckbox menuitemradio option radio switch treeitem');
/** Inputs that take something other than free text. */
const SHOWN_INPUT_TYPES = setOf('color date datetime-local file month password time week');
const LONGEST_ERROR = 200;
/** What the arrow keys move through. */
const ENTRIES = setOf('gridcell menuitem menuitemcheckbox menuitemradio option row treeitem');
/** A whole class, or its last word: `active`, `is-selected`, `tab--current`, `rowSelected`, `Tab_active__x1y`. */
const STATE_CLASS = /(?:^|[ _-]|(?<=[a-z])(?=[A-Z]))(?<!(?:^|[ _-])(?:not?|non|un|in|has|de|enter|leave|exit|focus|hover)[_-]*)([Aa]ctive|[Cc]urrent|[Ss]elected|[Dd]isabled|[Hh]ighlighted)(?=$| |__\w{5}\b)/g;
const SORT_CLASS = /(?:sort(?:ed|ing)?|ordering)[ _-]*(asc|desc)(?:ending)?(?: |$)/i;
const DATA_STATES = new Map([
  ['selected', '[data-selected]:not([data-selected=false]), [data-state=selected]'],
  ['highlighted', '[data-highlighted]:not([data-highlighted=false])'],
  ['current', '[data-active]:not([data-active=false]), [data-state=active], [data-state=on]'],
]);
const STATED = '[aria-selected], [aria-checked], [aria-pressed], [aria-current], [aria-expanded], input, select, textarea';

/**
 * @typedef {object} Surroundings
 * @property {boolean} isDisabled
 * @property {Element | null} focused
 */

/**
 * @param {Element} element
 * @param {string} role
 * @param {Surroundings} surroundings
 * @returns {string[]}
 */
export function statesOf(element, role, { isDisabled, focused }) {
  const isInput = element instanceof HTMLInputElement;
  // Most controls are links, with no attribute that could give them a state.
  if (element instanceof HTMLAnchorElement && role === 'link' && !isDisabled && element !== focused) {
    if (!attributeNamesOf(element).some((name) => name.startsWith('aria-'))) return isDrawnChecked(element) ? ['checked'] : [];
  }
  const states = [
    CHECKABLE.has(role) ? checkedState(element) : isDrawnChecked(element) && 'checked',
    (isDisabled || isMatch(element, ':disabled')) && 'disabled',
    (isTrue(element, 'aria-expanded') || (role === 'button' && isMatch(element, '[open] > summary'))) && 'expanded',
    role !== 'combobox' && attributeOf(element, 'aria-expanded') === 'false' && 'collapsed',
    element === focused && 'active',
    ENTRIES.has(role) && isHighlighted(element, focused) && 'highlighted',
    !['', 'false'].includes(attributeOf(element, 'aria-current') ?? '') && 'current',
    role.endsWith('header') && sortState(element),
    invalidState(element),
    levelState(element, role),
    threeWay('pressed', attributeOf(element, 'aria-pressed')),
    isMatch(element, ':required, [aria-required=true]') && 'required',
    (element instanceof HTMLOptionElement ? element.selected : isTrue(element, 'aria-selected')) && 'selected',
    isMatch(element, ':is(input, textarea)[readonly], [aria-readonly=true]') && 'readonly',
    isInput && SHOWN_INPUT_TYPES.has(element.type) && `type=${element.type}`,
  ];
  return states.filter((state) => typeof state === 'string');
}

/**
 * Whether the arrow keys have moved to it, so that Enter would choose it.
 * @type {(entry: Element, focused: Element | null) => boolean}
 */
function isHighlighted(entry, focused) {
  if (entry === focused) return isMatch(entry, ':focus-visible');
  return focused !== null && propertyOf(focused, 'ariaActiveDescendantElement') === entry;
}

/** @type {(header: Element) => string | false} */
function sortState(header) {
  const order = attributeOf(header, 'aria-sort');
  return order === 'other' ? 'sorted' : (order === 'ascending' || order === 'descending') && `sorted=${order}`;
}

/** @type {(cell: Element) => string[]} */
export function spansOf(cell) {
  return ['colspan', 'rowspan'].flatMap((name) => {
    const count = Number.parseInt(attributeOf(cell, name) ?? attributeOf(cell, `aria-${name}`) ?? '', 10);
    return count > 1 ? `${name}=${Math.min(count, 1000)}` : [];
  });
}

/**
 * The state that a class name shows, for pages that don't use ARIA states.
 * @type {(element: Element, role: string) => string}
 */
export function classStateOf(element, role) {
  const classes = attributeOf(element, 'class');
  const order = classes && role === 'columnheader' && attributeOf(element, 'aria-sort') === null ? SORT_CLASS.exec(classes)?.[1] : '';
  if (order) return `sorted=${order.toLowerCase()}ending`;
  if (!classes || !/ctive|urrent|elected|isabled|ighlighted/.test(classes)) return '';
  // `disabled:opacity-50` and `text-current` are styles.
  const names = classes.slice(0, 1000).split(/\s+/).filter((name) => !/:|^(?:text|bg|fill|stroke|border)-/.test(name));
  const words = [...names.join(' ').matchAll(STATE_CLASS)].map(([, word]) => word.toLowerCase());
  if (words.includes('disabled')) return 'disabled';
  if (words.includes('selected') && !isMatch(element, STATED)) return 'selected';
  if (role === 'option' && words.some((word) => word === 'active' || word === 'highlighted')) return 'highlighted';
  const isCurrent = words.includes('current') || (words.includes('active') && role !== 'columnheader');
  return isCurrent && !isMatch(element, STATED) ? 'current' : '';
}

/** @type {(element: Element) => string} The state that a `data-` attribute shows, as in headless UI libraries. */
export function dataStateOf(element) {
  const [state = ''] = [...DATA_STATES].find(([, selector]) => isMatch(element, selector)) ?? [];
  return state === 'highlighted' || (state && !isMatch(element, STATED)) ? state : '';
}

/** @type {(attribute: string) => boolean} */
export const isDataState = (attribute) => /^data-(?:selected|highlighted|active|state)$/.test(attribute);

/** @type {(element: Element, name: string) => boolean} */
const isTrue = (element, name) => attributeOf(element, name)?.toLowerCase() === 'true';

/** @type {(state: string, value: string | null) => string | false} */
const threeWay = (state, value) => (value === 'mixed' ? `${state}=mixed` : value?.toLowerCase() === 'true' && state);

/** @type {(element: Element) => string | false} */
function checkedState(element) {
  if (element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio')) {
    return element.indeterminate && element.type === 'checkbox' ? 'checked=mixed' : element.checked && 'checked';
  }
  return threeWay('checked', attributeOf(element, 'aria-checked'));
}

/** @type {(element: Element) => boolean} Many menus tick an item by its class alone. */
function isDrawnChecked(element) {
  return /(?:^| )(?:is-)?checked(?: |$)/.test(attributeOf(element, 'class') ?? '') && !isMatch(element, ':has(input)');
}

/** @type {(element: Element) => string | false} A required field that is still untouched does not count as invalid. */
function invalidState(element) {
  const stated = attributeOf(element, 'aria-invalid');
  if (stated === 'spelling' || stated === 'grammar') return `invalid=${stated}`;
  return (Boolean(stated && stated !== 'false') || isMatch(element, ':user-invalid')) && 'invalid';
}

/** @type {(element: Element, role: string) => string | false} */
function levelState(element, role) {
  if (role !== 'heading' && role !== 'treeitem') return false;
  const stated = Number.parseInt(attributeOf(element, 'aria-level') ?? '', 10);
  if (stated > 0 && stated < 100) return `level=${stated}`;
  return role === 'heading' && `level=${/^h([1-6])$/.exec(tagOf(element))?.[1] ?? 2}`;
}

/** @type {(field: Element) => string} The field's error message: the page's own, or else the browser's. */
export function errorOf(field) {
  const messages = ['aria-errormessage', 'aria-describedby'].map((name) =>
    referencedBy(field, name).filter(isVisible).map(contentName).join(' ').trim(),
  );
  const native = isMatch(field, ':user-invalid') ? /** @type {HTMLInputElement} */ (field).validationMessage : '';
  return clip(messages.find(Boolean) ?? tidy(native), LONGEST_ERROR);
}
