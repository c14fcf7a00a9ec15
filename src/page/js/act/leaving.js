// Leaving a field, which is when many a page first saves, checks or rewrites what it holds.

import { allMatches, focusedElement, isMatch, isVisible } from '../dom.js';
import { acknowledge } from '../refs.js';
import { lineage } from './elements.js';
import { SECOND_THOUGHTS_MS, comesTrue, expectReaction } from './motion.js';
import { TEXT_FIELDS, isStandIn } from './standins.js';

/** @typedef {import('./entry.js').Verdict} Verdict */
/**
 * A control that `fill` has set, to be looked at again when all are.
 * @typedef {object} Review
 * @property {() => HTMLElement} control
 * @property {() => Verdict | null} change Null if it holds what it did.
 * @property {() => void} end
 */

/** Leaving one of these would close its suggestions, and often drop the search. */
const SEARCHES = '[role=combobox][aria-expanded=true], [aria-expanded=true][aria-autocomplete], [role=combobox][aria-expanded=true] *';
const NEARBY = 6;

/** @type {Map<number, Review>} */
const reviews = new Map();
/** @type {WeakMap<Element, string>} What each field held when it was last left for a control that was not ready. */
const leftWith = new WeakMap();

/** @param {number} key @param {Review} review */
export function keepForReview(key, review) {
  reviews.get(key)?.end();
  reviews.set(key, review);
}

/**
 * Leaves the field that has the focus, says what has changed in each control since it was set, and goes back.
 * @param {number[]} keys
 * @returns {Promise<(Verdict | null)[]>}
 */
export async function review(keys) {
  const listed = keys.map(key => reviews.get(key));
  const changes = () => listed.map(each => each?.change() ?? null);
  const focused = listed.map(each => each?.control()).find(control => control && isMatch(control, ':focus'));
  const isLeft = focused !== undefined && !isMatch(focused, `select, ${SEARCHES}`) && !isStandIn(focused);
  const caret = focused?.isContentEditable && getSelection()?.rangeCount ? getSelection()?.getRangeAt(0).cloneRange() : null;
  const reaction = expectReaction();
  const parked = isLeft ? leave(focused) : null;
  if (await reaction()) await comesTrue(() => changes().some(Boolean), SECOND_THOUGHTS_MS);
  const verdicts = changes();
  // Keys that follow are meant for the field, unless the page has sent the focus on.
  if (isLeft && focusedElement() === parked) {
    focused.focus({ preventScroll: true });
    if (caret) getSelection()?.collapse(caret.endContainer, caret.endOffset);
  }
  for (const each of reviews.values()) each.end();
  reviews.clear();
  keys.forEach(acknowledge);
  return verdicts;
}

/**
 * A person's press on a control that is not ready leaves the field that they were in, which may be what readies it.
 * The focus comes back, so that a later Enter does not press the button that held it meanwhile.
 */
export function leaveFocusedField() {
  const field = focusedElement();
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
  if (!isMatch(field, TEXT_FIELDS) || isMatch(field, SEARCHES) || (leftWith.get(field) ?? '') === field.value) return;
  const parked = leave(field);
  leftWith.set(field, field.value);
  if (focusedElement() === parked) field.focus({ preventScroll: true });
}

/**
 * The focus goes to a button close by, as a pop-up form closes when the focus goes nowhere. Gives where it went.
 * @param {HTMLElement} field
 */
function leave(field) {
  for (const around of lineage(field).slice(1, NEARBY)) {
    const button = allMatches(around, 'button:enabled, input[type=submit]:enabled').findLast(isVisible);
    if (button instanceof HTMLElement) button.focus({ preventScroll: true });
    if (button && !isMatch(field, ':focus')) return button;
    if (isMatch(around, 'form, dialog, [role=dialog]')) break;
  }
  field.blur();
  return document.body;
}
