// The states that a snapshot prints in brackets.

import { attributeOf, isMatch, isVisible, referencedBy, tagOf } from '../dom.js';
import { contentName } from './names.js';
import { clip, setOf, tidy } from './words.js';

const CHECKABLE = setOf('checkbox menuitemcheckbox menuitemradio option radio switch treeitem');
/** Inputs that take something other than free text. */
const TELLING_TYPES = setOf('color date datetime-local file month password time week');
const LONGEST_ERROR = 200;

/**
 * @param {Element} element
 * @param {string} role
 * @param {{ isDisabled: boolean, isFocused: boolean }} surroundings
 * @returns {string[]}
 */
export function statesOf(element, role, { isDisabled, isFocused }) {
  const isInput = element instanceof HTMLInputElement;
  const states = [
    CHECKABLE.has(role) ? checkedState(element) : isDrawnChecked(element) && 'checked',
    (isDisabled || isMatch(element, ':disabled')) && 'disabled',
    (isTrue(element, 'aria-expanded') || (role === 'button' && isMatch(element, '[open] > summary'))) && 'expanded',
    isFocused && 'active',
    invalidState(element),
    levelState(element, role),
    threeWay('pressed', attributeOf(element, 'aria-pressed')),
    isMatch(element, ':required, [aria-required=true]') && 'required',
    (element instanceof HTMLOptionElement ? element.selected : isTrue(element, 'aria-selected')) && 'selected',
    isMatch(element, ':is(input, textarea)[readonly], [aria-readonly=true]') && 'readonly',
    isInput && TELLING_TYPES.has(element.type) && `type=${element.type}`,
  ];
  return states.filter((state) => typeof state === 'string');
}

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

/** @type {(element: Element) => string | false} An untouched required field is not yet a mistake. */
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

/** @type {(field: Element) => string} Why an invalid field is so, in the page's words or else the browser's. */
export function errorOf(field) {
  const messages = ['aria-errormessage', 'aria-describedby'].map((name) =>
    referencedBy(field, name).filter(isVisible).map(contentName).join(' ').trim(),
  );
  const native = isMatch(field, ':user-invalid') ? /** @type {HTMLInputElement} */ (field).validationMessage : '';
  return clip(messages.find(Boolean) ?? tidy(native), LONGEST_ERROR);
}
