// Sets selects, checkboxes, radios and switches.

import { deepQuery, isMatch, isVisible } from '../dom.js';
import { roleOf } from '../read/roles.js';
import { refreshRef, resolve } from '../refs.js';
import { Refusal, advice } from '../refusal.js';
import { DISABLED, collapse, isDisabled, selfAndAncestors, quote, resolveOrNull } from './elements.js';
import { keepForReview, leaveFocusedField } from './leaving.js';
import { REDRAW_WAIT_MS, waitUntil, expectReaction } from './motion.js';
import { HIDDEN } from './points.js';
import { customDropdownFor, watchCustomDropdown } from './twin.js';

const TOGGLES = 'input[type=checkbox], input[type=radio], [aria-checked], [aria-pressed]';
const MOST_OPTIONS_LISTED = 12;
/** A toggle that the page controls may wait for its server before it changes. */
const TOGGLE_WAIT_MS = 1500;

/**
 * @typedef {object} Choice
 * @property {HTMLSelectElement} list
 * @property {string} values
 * @property {HTMLOptionElement[]} before
 * @property {(() => boolean) | null} hasDropdownUpdated
 * @property {() => Promise<unknown>} reaction
 */

/**
 * The last choice, until it has been checked.
 * @type {Choice | null}
 */
let choice = null;

/**
 * The control that matches `selector`: `element` itself, the one it labels, or the only one inside it.
 * @param {Element} element @param {string} selector
 */
export function controlFor(element, selector) {
  const own = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (isMatch(own, selector)) return own;
  const inner = deepQuery(own, selector).filter(isVisible);
  return inner.length === 1 ? inner[0] : null;
}

/**
 * Fires the events that the browser would fire if a person had picked the value.
 * @param {Element} control
 */
export function fireChangeEvents(control) {
  control.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  control.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * Sets a `select`, or says that the list has to be worked as it is drawn.
 * @param {number} key @param {string[]} values
 * @param {boolean} isByWords The caller goes by the page's words, and may never have seen the options' values.
 * @returns {import('./elements.js').Attempt<'drawn' | { labels: string[] } | null>} `labels` if a value was another's label.
 */
export function select(key, values, isByWords) {
  const list = controlFor(resolve(key), 'select');
  if (!(list instanceof HTMLSelectElement)) return { ready: 'drawn' };
  // A list that loads its options as one types keeps only the chosen ones in its `select`.
  if (customDropdownFor(list) && values.some(value => !findOption(list, value, isByWords))) return { ready: 'drawn' };
  const options = [];
  for (const value of values) {
    const option = findOption(list, value, isByWords);
    if (!option) return notReady(`has no option ${quote(value)}; it offers ${listing(list)}`);
    options.push(option);
  }
  const attempt = choose(list, new Set(options));
  const isOthersLabel = options.some((option, at) => !isLabelled(option, values[at]) && [...list.options].some(other => isLabelled(other, values[at])));
  return 'ready' in attempt && isOthersLabel ? { ready: { labels: options.map(option => collapse(option.label)) } } : attempt;
}

/** @param {import('../refusal.js').Obstacle} why */
function notReady(why) {
  leaveFocusedField();
  return { blocked: why };
}

/**
 * Why the last `select` did not take effect, worded to follow a ref ("e12 ..."). Null if it did.
 * @param {number} key @param {boolean} willReview
 */
export async function selectFailure(key, willReview) {
  if (!choice) return null;
  const { list, values, before, hasDropdownUpdated, reaction } = choice;
  choice = null;
  await reaction();
  const isKept = () => !list.isConnected || valuesOf(list) === values;
  await waitUntil(() => isKept() && hasDropdownUpdated?.() !== false, REDRAW_WAIT_MS);
  let fault = isKept() ? null : `was set, but the page then changed it to ${labelsOf(list)}`;
  const isUnfollowed = !fault && hasDropdownUpdated?.() === false;
  if (isUnfollowed) {
    // Undo it, or the form would submit a value that the page does not show.
    setOptions(list, before);
    fireChangeEvents(list);
    fault = 'is an unseen list, and the one that the page draws for it does not follow it, so it was put back; ' +
      'click the drawn one, and then its option';
  }
  refreshRef(key);
  const change = () => {
    if (isKept()) return null;
    const isEmpty = list.selectedOptions.length === 1 && list.selectedOptions[0].label === '';
    return { outcome: /** @type {const} */ ('different'), shown: labelsOf(list), isEmpty, value: null };
  };
  if (willReview && !isUnfollowed) keepForReview(key, { control: () => list, change, end() {} });
  return fault && { fault, isUnfollowed };
}

/** @param {HTMLSelectElement} list */
function labelsOf(list) {
  return [...list.selectedOptions].map(option => quote(option.label)).join(', ') || 'nothing';
}

/** @param {HTMLSelectElement} list @param {Iterable<HTMLOptionElement>} options */
function setOptions(list, options) {
  list.selectedIndex = -1;
  for (const option of options) option.selected = true;
}

/** @param {HTMLSelectElement} list */
function valuesOf(list) {
  return JSON.stringify([...list.selectedOptions].map(option => option.value));
}

/** @param {HTMLOptionElement} option */
export function dropdownOf(option) {
  const list = option.closest('select');
  return list && !list.multiple && list.size <= 1 ? list : null;
}

/** @param {HTMLOptionElement} option */
export function pickOption(option) {
  const list = dropdownOf(option);
  return list ? choose(list, new Set([option])) : { blocked: HIDDEN };
}

/**
 * @param {HTMLSelectElement} list @param {Set<HTMLOptionElement>} options
 * @returns {import('./elements.js').Attempt<null>}
 */
function choose(list, options) {
  if (options.size > 1 && !list.multiple) throw new Refusal(`it takes one value, not ${options.size}`);
  if (!isVisible(list)) return { blocked: HIDDEN };
  if (isDisabled(list)) return notReady(DISABLED);
  if (isInertOrBehindModal(list)) return { blocked: INERT_OR_BEHIND_MODAL };
  const disabled = [...options].find(option => isMatch(option, ':disabled'));
  if (disabled) return { blocked: `has the option ${quote(disabled.label)} disabled` };

  // An action that ran out of time may have left a value that the page does not show.
  if (choice?.list === list && choice.hasDropdownUpdated?.() === false) setOptions(list, choice.before);
  const before = [...list.selectedOptions];
  const isNew = before.length !== options.size || before.some(option => !options.has(option));
  const hasDropdownUpdated = isNew ? watchCustomDropdown(list) : null;
  setOptions(list, options);
  choice = { list, values: valuesOf(list), before, hasDropdownUpdated, reaction: expectReaction() };
  fireChangeEvents(list);
  return { ready: null };
}

export const INERT_OR_BEHIND_MODAL = 'is behind a dialog, or inert; close what is in front of it first';

/** @param {Element} control */
export function isInertOrBehindModal(control) {
  const line = selfAndAncestors(control);
  if (line.some(ancestor => isMatch(ancestor, ':modal'))) return false;
  return document.querySelector('dialog:modal') !== null || line.some(ancestor => isMatch(ancestor, '[inert]'));
}

/** @type {(option: HTMLOptionElement, wanted: string) => boolean} */
const isLabelled = (option, wanted) => collapse(option.label) === collapse(wanted);

/** @param {HTMLSelectElement} list @param {string} wanted @param {boolean} isByWords */
function findOption(list, wanted, isByWords) {
  /** @type {((option: HTMLOptionElement) => boolean)[]} */
  const tests = [
    option => option.value === wanted && (!isByWords || isLabelled(option, wanted)),
    option => isLabelled(option, wanted),
    option => option.value === wanted,
    option => collapse(option.label).toLowerCase() === collapse(wanted).toLowerCase(),
  ];
  const matches = tests.map(test => [...list.options].filter(test)).find(found => found.length) ?? [];
  const enabled = matches.filter(option => !isMatch(option, ':disabled'));
  const values = [...new Set(enabled.map(option => option.value))];
  if (isByWords && values.length > 1) {
    const groups = enabled.slice(0, MOST_OPTIONS_LISTED).map(option => {
      const group = option.closest('optgroup');
      return quote(option.value, 30) + (group ? ` in ${quote(group.label, 30)}` : '');
    });
    throw new Refusal(`it has ${values.length} options ${quote(wanted)}`, advice(`give the value of one: ${groups.join(', ')}`));
  }
  return enabled.at(0) ?? matches.at(0);
}

/** @param {HTMLSelectElement} list */
function listing(list) {
  const shown = [...list.options].slice(0, MOST_OPTIONS_LISTED).map(option => quote(collapse(option.label), 30));
  const rest = list.options.length - shown.length;
  return (shown.join(', ') || 'none') + (rest ? ` and ${rest} more` : '');
}

/**
 * Which way `fill` has to set the element.
 * @param {number} key
 */
export function kindOf(key) {
  const element = resolve(key);
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (control instanceof HTMLSelectElement) return 'select';
  if (isMatch(control, '[role=combobox]:not(input, textarea, [contenteditable], :has(input))')) return 'select';
  return isMatch(control, TOGGLES) ? 'toggle' : 'text';
}

/**
 * How many clicks it may take to put the toggle in this state. Also registers it for `fill`'s final check.
 * @param {number} key @param {boolean} wanted
 */
export function clicksAllowed(key, wanted) {
  const toggle = controlFor(resolve(key), TOGGLES);
  if (!toggle) throw new Refusal('it is not a checkbox, radio or switch', advice('click it instead'));
  if (toggle instanceof HTMLElement) keepForReview(key, { control: () => toggle, change: () => changeOfToggle(key, wanted), end() {} });
  if (stateOf(toggle) === wanted) return 0;
  if (!wanted && /radio/.test(roleOf(toggle))) {
    throw new Refusal('it is a radio button, which cannot be unchecked', advice('check another one of its group'));
  }
  return stateOf(toggle) === 'mixed' ? 2 : 1;
}

/**
 * Waits for the toggle to reach this state, and says whether it did. A toggle that its click removed counts as set.
 * @param {number} key @param {boolean} wanted
 */
export function waitForToggle(key, wanted) {
  return waitUntil(() => (stateByKey(key) ?? wanted) === wanted, TOGGLE_WAIT_MS);
}

/**
 * A "select all" box that later choices have turned to mixed does not count as changed.
 * @param {number} key @param {boolean} wanted
 * @returns {import('./entry.js').Verdict | null}
 */
function changeOfToggle(key, wanted) {
  return stateByKey(key) === !wanted ? { outcome: 'different', shown: String(!wanted), value: null } : null;
}

/**
 * Whether a box has lost the state that it was just given. A radio may by now belong to the next question.
 * @param {number} key @param {boolean} wanted
 */
export function isUndone(key, wanted) {
  const element = resolveOrNull(key);
  const toggle = element && controlFor(element, TOGGLES);
  return Boolean(toggle && !/radio/.test(roleOf(toggle)) && stateOf(toggle) === !wanted);
}

/** @param {number} key */
function stateByKey(key) {
  const element = resolveOrNull(key);
  const toggle = element && controlFor(element, TOGGLES);
  return toggle && stateOf(toggle);
}

/** @param {Element} toggle @returns {boolean | 'mixed'} */
function stateOf(toggle) {
  if (toggle instanceof HTMLInputElement) return toggle.indeterminate ? 'mixed' : toggle.checked;
  const state = toggle.ariaChecked ?? toggle.ariaPressed;
  return state === 'mixed' ? state : state === 'true';
}
