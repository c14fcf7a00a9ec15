// Reads a field's value. All of the reader's values come through here, so that no password gets out unmasked.

import { attributeOf, isMatch, tagOf } from '../dom.js';
import { mayBeMasked } from './sheets.js';
import { styleOf } from './styles.js';
import { setOf } from './words.js';

const VALUELESS_INPUTS = setOf('button submit reset image checkbox radio hidden');
const RANGE_ROLES = setOf('slider spinbutton progressbar meter scrollbar');
// The length is fixed, because a password's length is a secret too.
const MASK = '••••••••';

/** Fields once seen as passwords: a "show password" button only changes the type. */
const passwords = (globalThis.tabhandPasswords ??= new WeakSet());

/** @type {(element: Element) => boolean} */
export function isSecret(element) {
  if (passwords.has(element) || globalThis.tabhandSecrets?.holds(element)) return true;
  const isPassword =
    isMatch(element, 'input[type=password i], [autocomplete$="-password" i]') ||
    !['', 'none'].includes(styleOf(element).getPropertyValue('-webkit-text-security'));
  // Our own cover over a stored secret makes no field a password field.
  if (isPassword && !isMatch(element, '[data-tabhand-secret], [data-tabhand-secret] *')) passwords.add(element);
  return isPassword;
}

/** @type {(field: Element, value: string) => string} */
export const masked = (field, value) => (isSecret(field) && value ? MASK : withoutSecrets(field, value));

/** @type {(holder: Element, text: string) => string} A text of the page, or dots if it is drawn as dots. */
export function asDrawn(holder, text) {
  const isDotted = mayBeMasked() && text.trim() && !['', 'none'].includes(styleOf(holder).getPropertyValue('-webkit-text-security'));
  return isDotted ? MASK : withoutSecrets(holder, text);
}

/** @type {(holder: Element, text: string) => string} A stored secret goes before a text is cut, cased or searched. */
export function withoutSecrets(holder, text) {
  return globalThis.tabhandSecrets?.hideIn(holder, text) ?? text;
}

/**
 * The value of a native field or an ARIA range; empty for anything else.
 * @param {Element} element
 * @param {string} role
 * @returns {string}
 */
export function valueOf(element, role) {
  if (element instanceof HTMLInputElement) return inputValue(element);
  if (element instanceof HTMLTextAreaElement) return masked(element, element.value);
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(', ');
  if (!RANGE_ROLES.has(role)) return '';
  const stated = attributeOf(element, 'aria-valuetext') ?? attributeOf(element, 'aria-valuenow');
  return stated ?? (['progress', 'meter'].includes(tagOf(element)) ? (attributeOf(element, 'value') ?? '') : '');
}

/** @type {(input: HTMLInputElement) => string} */
function inputValue(input) {
  if (input.type === 'file') return [...(input.files ?? [])].map(({ name }) => name).join(', ');
  return VALUELESS_INPUTS.has(input.type) ? '' : masked(input, input.value);
}
