// Describes one element in full, without running the page's code.

import { isDisabled, selfAndAncestors } from '../act/elements.js';
import { attributeNamesOf, attributeOf, boxOf, focusedElement, isMatch, isVisible, tagOf } from '../dom.js';
import { resolve } from '../refs.js';
import { nameOf } from './names.js';
import { suggestionsOf } from './options.js';
import { isEditingHost, roleOf } from './roles.js';
import { classStateOf, errorOf, statesOf } from './states.js';
import { plainText } from './text.js';
import { masked, valueOf } from './values.js';
import { abridged } from './words.js';

const LONGEST_VALUE = 40_000;
const LONGEST_TEXT = 2000;
const MOST_SUGGESTIONS = 200;
const MOST_ATTRIBUTES = 100;

/** @param {number} key */
export function inspect(key) {
  const element = resolve(key);
  const role = roleOf(element);
  const isInert = selfAndAncestors(element).some((ancestor) => isMatch(ancestor, '[inert]'));
  const surroundings = { isDisabled: isInert || isDisabled(element), focused: focusedElement() };
  const states = statesOf(element, role, surroundings);
  const classState = classStateOf(element, role);
  if (classState && !states.includes(classState)) states.push(classState);
  const value = currentValue(element, role);
  const { x, y, width, height } = boxOf(element);
  const attributes = attributeNamesOf(element).slice(0, MOST_ATTRIBUTES).map((name) => {
    const text = attributeOf(element, name) ?? '';
    return [name, abridged(name.includes('value') ? masked(element, text) : text, LONGEST_TEXT)];
  });
  return {
    role,
    name: nameOf(element, role),
    tag: tagOf(element),
    value: value === null ? null : abridged(value, LONGEST_VALUE),
    text: value === null ? abridged(plainText(element), LONGEST_TEXT) : '',
    suggestions: element instanceof HTMLInputElement ? suggestionsOf(element, MOST_SUGGESTIONS) : '',
    states,
    error: states.includes('invalid') ? errorOf(element) : '',
    visible: isVisible(element),
    attributes: Object.fromEntries(attributes),
    attributesLeftOut: attributeNamesOf(element).length - attributes.length || null,
    box: { x, y, width, height },
  };
}

/** @type {(element: Element, role: string) => string | null} Null for what holds no value. */
function currentValue(element, role) {
  if (isEditingHost(element)) return plainText(element);
  if (element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio')) return element.value;
  return valueOf(element, role) || (isMatch(element, 'input, textarea, select') ? '' : null);
}
