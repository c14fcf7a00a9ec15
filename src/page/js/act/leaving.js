// Blurs a field and checks it again, because many pages save, validate or rewrite a value only on blur.

import { allMatches, focusedElement, isMatch, isVisible } from '../dom.js';
import { refreshRef } from '../refs.js';
import { selfAndAncestors } from './elements.js';
import { waitUntil, expectReaction } from './motion.js';
import { TEXT_FIELDS, isStandIn } from './standins.js';

/** @typedef {import('./entry.js').Verdict} Verdict */
/**
 * A control that `fill` has set, and checks again after setting all the others.
 * @typedef {object} Review
 * @property {() => HTMLElement} control
 * @property {() => Verdict | null} change Null if its value has not changed.
 * @property {() => void} end
 */

/** Leaving one of these would close its suggestions, and often drop the search. */
const SEARCHES = '[role=combobox][aria-expanded=true], [aria-expanded=true][aria-autocomplete], [role=combobox][aria-expanded=true] *';
/** @type {Verdict} */
const SUGGESTING = { outcome: 'suggesting', shown: '', value: null };
const NEARBY = 6;
/** Suggestion lists delay their blur handling by up to this long, so that a click on them can still land. */
const AFTER_LEAVING_MS = 280;

/** @type {Map<number, Review>} */
const reviews = new Map();
/** @type {WeakMap<Element, string | null>} What each field held when it was last left; null if it was typed into since. */
const valueAtBlur = new WeakMap();
/** Until this time, a timer that the page set on a focus change may still alter a field. */
let unsettledUntil = 0;

/** @param {HTMLElement} field @param {boolean} hasSetTimer Whether the page set a timer when the field got the focus. */
export function noteEntering(field, hasSetTimer) {
  valueAtBlur.set(field, null);
  if (hasSetTimer && reviews.size) unsettledUntil = performance.now() + AFTER_LEAVING_MS;
}

/** @param {number} key @param {Review} review */
export function keepForReview(key, review) {
  reviews.get(key)?.end();
  reviews.set(key, review);
}

/**
 * Blurs the focused field, reports what changed in each control since it was set, and restores the focus.
 * @param {number[]} keys
 * @returns {Promise<(Verdict | null)[]>}
 */
export async function review(keys) {
  const listed = keys.map(key => reviews.get(key));
  const changes = () => listed.map(each => each?.change() ?? null);
  const focused = listed.map(each => each?.control()).find(control => control && isMatch(control, ':focus'));
  const reaction = expectReaction();
  const goBack = focused && mayBlur(focused) && !isStandIn(focused) ? leave(focused) : null;
  if (await reaction()) unsettledUntil = performance.now() + AFTER_LEAVING_MS;
  await waitUntil(() => changes().some(Boolean), unsettledUntil - performance.now());
  const isSuggesting = (/** @type {number} */ index) => focused && listed[index]?.control() === focused && isMatch(focused, SEARCHES);
  const verdicts = changes().map((change, index) => change ?? (isSuggesting(index) ? SUGGESTING : null));
  goBack?.();
  for (const each of reviews.values()) each.end();
  reviews.clear();
  keys.forEach(refreshRef);
  return verdicts;
}

/**
 * Blurs the focused field, as a person's click would. A disabled or hidden control may be waiting for that blur.
 * The focus is then restored, so that a later Enter does not press the button that held it meanwhile.
 */
export function leaveFocusedField() {
  const field = focusedElement();
  if (!(field instanceof HTMLElement) || !mayBlur(field) || (window !== top && !document.hasFocus())) return;
  const text = () => ('value' in field ? String(field.value) : field.innerText);
  if (text() === (valueAtBlur.has(field) ? valueAtBlur.get(field) : '')) return;
  leave(field)();
  valueAtBlur.set(field, text());
}

/** @param {HTMLElement} control */
function mayBlur(control) {
  return (isMatch(control, TEXT_FIELDS) || control.isContentEditable) && !isMatch(control, SEARCHES);
}

/**
 * Blurs the field. The returned function restores the focus, unless the page has moved it since.
 * @param {HTMLElement} field
 */
function leave(field) {
  const caret = field.isContentEditable && getSelection()?.rangeCount ? getSelection()?.getRangeAt(0).cloneRange() : null;
  const parked = moveFocusAway(field);
  return () => {
    if (focusedElement() !== parked) return;
    field.focus({ preventScroll: true });
    if (caret) getSelection()?.collapse(caret.endContainer, caret.endOffset);
  };
}

/**
 * Moves the focus to a nearby button, because a pop-up form closes if nothing has it. Returns where it went.
 * @param {HTMLElement} field
 */
function moveFocusAway(field) {
  for (const around of selfAndAncestors(field).slice(1, NEARBY)) {
    const button = allMatches(around, 'button:enabled, input[type=submit]:enabled').findLast(isVisible);
    if (button instanceof HTMLElement) button.focus({ preventScroll: true });
    if (button && !isMatch(field, ':focus')) return button;
    if (isMatch(around, 'form, dialog, [role=dialog]')) break;
  }
  field.blur();
  return document.body;
}
