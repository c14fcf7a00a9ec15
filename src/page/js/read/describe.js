// What a line says about its element.

import { attributeOf, isMatch, propertyOf, tagOf } from '../dom.js';
import { adopt } from '../refs.js';
import { hintFor } from './hints.js';
import { contentName, fallbackName, givenName, NAMED_BY_CONTENT } from './names.js';
import { CONTROL_ROLES, isEditingHost } from './roles.js';
import { errorOf, statesOf } from './states.js';
import { masked, valueOf } from './values.js';
import { abridged, tidy } from './words.js';

/** @typedef {import('./item.js').Item} Item */

const LONGEST_VALUE = 2000;
const LONGEST_URL = 500;

/**
 * Fills in the name and value. Returns whether they already say all the text inside the element.
 * @param {Item} item
 * @returns {boolean}
 */
export function nameItem(item) {
  const { element, role } = item;
  item.isControl = CONTROL_ROLES.has(role);
  const given = givenName(element);
  const content = !given && (item.isControl || role === 'heading') && NAMED_BY_CONTENT.has(role) ? contentName(element) : '';
  item.name = given || content || (role === 'generic' ? '' : fallbackName(element));
  if (role === 'link') {
    item.url = abridged(attributeOf(element, 'href') ?? attributeOf(element, 'xlink:href') ?? '', LONGEST_URL);
  } else if (role === 'iframe') {
    item.describe({ owner: adopt(element) });
  } else {
    const isEditor = item.isControl && isEditingHost(element);
    item.text = abridged(isEditor ? editorText(element) : valueOf(element, role), LONGEST_VALUE);
    if (isEditor) return !item.text.endsWith('…');
  }
  return content !== '';
}

/** @type {(editor: Element) => string} */
const editorText = (editor) => masked(editor, propertyOf(/** @type {HTMLElement} */ (editor), 'innerText').trim());

/**
 * @param {Item} item
 * @param {{ isDisabled: boolean, isFocused: boolean }} surroundings
 */
export function addStates(item, surroundings) {
  const { element, role, name } = item;
  const states = statesOf(element, role, surroundings);
  if (states.length) item.describe({ states });
  if (role === 'dialog' || role === 'alertdialog') {
    item.describe({ modal: isMatch(element, ':modal, [aria-modal=true], :not(dialog, [aria-modal=false])') });
  }
  if (!item.isControl) return;
  if (states.includes('invalid')) item.describe({ error: errorOf(element) });
  const placeholder = tagOf(element) === 'a' ? '' : tidy(attributeOf(element, 'placeholder') ?? '');
  if (placeholder && placeholder !== name) item.describe({ placeholder });
  if (!name) item.describe({ hint: hintFor(element) });
}
