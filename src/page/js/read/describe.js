// Fills in the name, value and states of a snapshot line.

import { allMatches, attributeOf, isMatch, propertyOf, tagOf, textContentOf } from '../dom.js';
import { adopt } from '../refs.js';
import { hintFor, tooltipHint } from './hints.js';
import { labelsOf } from './labels.js';
import { contentName, fallbackName, givenName, NAMED_BY_CONTENT } from './names.js';
import { suggestionsOf } from './options.js';
import { isBesideScreen } from './presence.js';
import { CONTROL_ROLES, isEditingHost } from './roles.js';
import { CHECKABLE, classStateOf, dataStateOf, errorOf, isDataState, statesOf } from './states.js';
import { styleOf } from './styles.js';
import { masked, valueOf } from './values.js';
import { abridged, setOf, tidy } from './words.js';

/** @typedef {import('./item.js').Item} Item */

const LONGEST_VALUE = 2000;
const LONGEST_URL = 500;
const SCROLLS = setOf('auto scroll');

/**
 * Fills in the name and value. Returns whether they already contain all the text inside the element.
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
 * @param {import('./states.js').Surroundings} surroundings
 */
export function addStates(item, surroundings) {
  const { element, role, name } = item;
  const states = statesOf(element, role, surroundings);
  if (states.length) item.describe({ states });
  if (states.includes('checked') && !CHECKABLE.has(role)) item.describe({ inferred: ['checked'] });
  if (role === 'dialog' || role === 'alertdialog') {
    item.describe({ modal: isMatch(element, ':modal, [aria-modal=true], :not(dialog, [aria-modal=false])') });
  }
  if (!item.isControl) return;
  if ((role === 'checkbox' || role === 'radio') && labelsOf(element).some(isStruckLabel)) item.addStates(['struck']);
  if (states.includes('invalid')) item.describe({ error: errorOf(element) });
  const placeholder = tagOf(element) === 'a' ? '' : tidy(attributeOf(element, 'placeholder') ?? '');
  if (placeholder && placeholder !== name) item.describe({ placeholder });
  if (element instanceof HTMLInputElement && element.list) item.describe({ suggestions: suggestionsOf(element) });
  // Libraries give all their map pins or handles the same label, and pages tell them apart with tooltips.
  const hint = !name ? hintFor(element) : item.url.length < 2 && isMatch(element, '[title]:is([aria-label], [alt])') && tooltipHint(element, name);
  if (hint) item.describe({ hint });
}

/** @type {(label: Element) => boolean} A label has no snapshot line of its own, so its field gets the `struck` state. */
function isStruckLabel(label) {
  const words = textContentOf(label).trim();
  const holders = [label, ...allMatches(label, '*').slice(0, 5).filter((part) => textContentOf(part).trim() === words)];
  return words !== '' && holders.some((holder) => styleOf(holder).textDecorationLine.includes('line-through'));
}

/**
 * Adds the state that a class or `data-` attribute shows. If a row only wraps a control, the control gets it.
 * @param {Item} item A row or a control whose content is known.
 * @param {string[]} attributes
 */
export function addClassState(item, attributes) {
  const { element, role } = item;
  const state = (attributes.includes('class') && classStateOf(element, role)) || (attributes.some(isDataState) && dataStateOf(element));
  if (!state) return;
  const only = !item.isControl && item.lines === 1 && item.prose === 0 && item.last?.isControl ? item.last : item;
  only.infer(state);
}

/** @type {(item: Item, icon: import('./icons.js').Icon) => void} */
export function describeIcon(item, { hint, use }) {
  item.isIcon = true;
  item.shownAs = 'img';
  item.isControl = use !== 'sign';
  item.describe({ hint });
  if (item.isControl) item.describe({ clues: ['icon'] });
  if (use === 'grip') item.addStates(['draggable']);
}

/** @type {(item: Item, isInline: boolean) => void} Marks struck-out text. Plain inline text is shown like a `del`. */
export function strike(item, isInline) {
  if (isInline && item.role === 'generic' && !item.name) item.shownAs = 'deletion';
  else item.addStates(['struck']);
}

/**
 * Marks an item as not visible now. A control that appears on hover is usable, so it gets no mark.
 * @type {(item: Item, absence: string) => void}
 */
export function markAbsent(item, absence) {
  if (item.details?.modal) item.describe({ modal: false });
  const isUsable = item.isControl && absence === 'transparent' && styleOf(item.element).pointerEvents !== 'none';
  // A closed drawer may have a handle that sticks out.
  const sticksOut = absence === 'offscreen' && !isBesideScreen(item.element);
  if (!isUsable && !sticksOut && (item.name || item.isControl)) item.absence = absence;
}

/** @type {(item: Item, overflowY: string, isDraggable: boolean) => void} */
export function addDragAndScrollStates(item, overflowY, isDraggable) {
  const { element } = item;
  const mayScroll = item.role !== 'paragraph' && SCROLLS.has(overflowY);
  const isScrollable = mayScroll && propertyOf(element, 'scrollHeight') > propertyOf(element, 'clientHeight') + 8;
  if (!isDraggable && !isScrollable) return;
  item.addStates([isDraggable ? 'draggable' : [], isScrollable ? 'scrollable' : []].flat());
}
