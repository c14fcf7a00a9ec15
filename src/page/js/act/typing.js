// The steps of typing: prepare the field, then read it back.

import { isMatch, isVisible } from '../dom.js';
import { isSecret } from '../read/values.js';
import { refreshRef, resolve } from '../refs.js';
import { Refusal, advice } from '../refusal.js';
import { fireChangeEvents } from './choice.js';
import { isNextBox, spillsIntoBoxes } from './codes.js';
import { describe, isDisabled } from './elements.js';
import { Entry, editingHost, focusedNear } from './entry.js';
import { checkFit, fieldFor, isEditor, isNative, isPicker, isValueOf, textOf } from './fields.js';
import { stopWatching } from './guard.js';
import { keepForReview, leaveFocusedField, noteEntering } from './leaving.js';
import { REDRAW_WAIT_MS, REVERT_WAIT_MS, waitUntil, nextFrame } from './motion.js';
import { HIDDEN } from './points.js';
import { sliderFor } from './slider.js';
import { isStandIn } from './standins.js';
import { isSettled, judge, noteIfUndrawn } from './verdict.js';

/**
 * @template T
 * @typedef {import('./elements.js').Attempt<T>} Attempt
 */
/** @typedef {import('./entry.js').Verdict} Verdict */

const MOST_LINES_INSERTED = 50;
/** A terminal's echo comes from its server. */
const ECHO_WAIT_MS = 1000;

/** @type {Entry | null} */
let entry = null;
/** Whether `fill` will check the field again at the end. */
let isForReview = false;

/**
 * Prepares the field to have its text replaced, and says which method the daemon should use.
 * @param {number} key @param {string} text @param {boolean} willReview
 * @returns {Promise<Attempt<'done' | 'insert' | 'selectByKeys' | 'intoBoxes' | 'intoTerminal' | 'byArrows'>>}
 */
export async function beginReplacing(key, text, willReview) {
  if (sliderFor(resolve(key))) return { ready: 'byArrows' };
  const begun = await begin(key, text, field => spillsIntoBoxes(field, text) || checkFit(field, text));
  if ('blocked' in begun) return begun;
  const field = begun.ready;
  // A stored secret is never selected, so it goes first.
  if (globalThis.tabhandSecrets?.release(field)) current().before = '';
  if (current().isTerminal) return { ready: 'intoTerminal' };
  if (isNative(field) && spillsIntoBoxes(field, text)) {
    field.select();
    return { ready: 'intoBoxes' };
  }
  isForReview = willReview;
  current().isSingleValue = true;
  if (isPicker(field) || isBulk(field, text)) {
    field.value = isPicker(field) ? text.trim() : text;
    fireChangeEvents(field);
    return { ready: 'done' };
  }
  if (isEditor(field) && field === editingHost(field)) return { ready: 'selectByKeys' };
  current().replacesAll = true;
  if (isNative(field)) field.select();
  else getSelection()?.selectAllChildren(field);
  return { ready: 'insert' };
}

/**
 * Prepares the field to have text added at its end, and says which method the daemon should use.
 * @param {number} key @param {string} text
 * @returns {Promise<Attempt<'atCaret' | 'afterEnd' | 'asValue'>>}
 */
export async function beginAppending(key, text) {
  if (sliderFor(resolve(key))) return { ready: 'asValue' };
  const begun = await begin(key, text, () => {});
  if ('blocked' in begun) return begun;
  const field = begun.ready;
  if (globalThis.tabhandSecrets?.holds(editingHost(field))) throw new Refusal('it holds a secret, to which nothing can be added', advice('type without slowly, to replace it'));
  if (isPicker(field)) return { ready: isValueOf(field, text) ? 'asValue' : 'atCaret' };
  if (!isNative(field) && field.isContentEditable) {
    getSelection()?.selectAllChildren(field);
    getSelection()?.collapseToEnd();
  } else if (isNative(field) && !isEditor(field) && !isBlankMask(field.value)) {
    if (field.selectionStart === null) return { ready: 'afterEnd' };
    field.setSelectionRange(field.value.length, field.value.length);
  }
  return { ready: 'atCaret' };
}

/**
 * @param {number} key @param {string} text @param {(field: HTMLElement) => void} check
 * @returns {Promise<Attempt<HTMLElement>>}
 */
export async function begin(key, text, check) {
  const element = resolve(key);
  const field = fieldFor(element);
  if (!field && isMatch(element, '[role=textbox], [contenteditable]')) return { blocked: 'is not editable' };
  if (!field) throw new Refusal(`it is not a text field but ${describe(element)}`, advice('use the ref of a textbox'));
  if (!isVisible(field) || isDisabled(field)) {
    leaveFocusedField();
    return { blocked: isVisible(field) ? 'is disabled' : HIDDEN };
  }
  // Report the password now. We may see no event with the text, as in a closed shadow root.
  if (isSecret(field)) globalThis.tabhandTyped?.(field, text);
  check(field);
  let focused = await focusOn(key, field);
  if ('ready' in focused && !field.isConnected) focused = current().focus();
  if ('blocked' in focused) return focused;
  // Checked last, because some fields are read-only until they get the focus, to keep autofill out.
  const isReadOnly = isMatch(current().field, 'input[readonly], textarea[readonly], [aria-readonly=true]');
  return isReadOnly ? { blocked: 'is read-only' } : { ready: current().field };
}

/**
 * Gives the focus to a drawn slider, for the keys that move it.
 * @param {number} key
 * @returns {Promise<Attempt<null>>}
 */
export async function beginSliding(key) {
  const slider = sliderFor(resolve(key));
  if (!slider || !isVisible(slider)) return { blocked: HIDDEN };
  if (isDisabled(slider) || slider.ariaReadOnly === 'true') return { blocked: 'is disabled' };
  if (!isMatch(slider, '[tabindex], button, a[href]')) throw new Refusal('it is a slider that takes no keys', advice('drag it'));
  return focusOn(key, slider);
}

/** @param {number} key @param {HTMLElement} field */
async function focusOn(key, field) {
  if (entry) noteIfUndrawn(entry);
  if (!isForReview) entry?.surroundings.stop();
  isForReview = false;
  entry = new Entry(key, field);
  const focused = entry.focus();
  // Wait, because a page may replace the field just after it gets the focus, and we never send the text twice.
  noteEntering(field, await entry.reaction(false));
  return focused;
}

/** Waits a frame so that an editor notices its new selection, and says whether the selecting keys arrived. */
export async function afterSelecting() {
  const typing = current();
  await nextFrame();
  const result = typing.receipt(null);
  typing.replacesAll = typing.field.isContentEditable;
  typing.listen();
  return result;
}

/**
 * Says whether a key arrived, and follows the focus into the next code box.
 * @param {boolean} isPaced Whether the page gets a frame to react to it.
 */
export async function afterKey(isPaced) {
  const typing = current();
  if (isPaced) await nextFrame();
  const result = typing.receipt(null);
  const next = focusedNear(typing.field);
  if (!typing.isSingleValue && next instanceof HTMLInputElement && isNextBox(typing.field, next)) {
    typing.filled.push(typing.field);
    typing.field = next;
    next.select();
  }
  return result;
}

/** Refocuses the field if it lost the focus, and keeps watching. */
export function refocus() {
  return current().focus();
}

/** After the field rejected an insertion, prepares to send only key events. The text events are not repeated. */
export function beginKeyEventsOnly() {
  current().had = ['beforeinput', 'textInput'];
  current().replacesAll = true;
}

/**
 * Says whether an insertion arrived and, if so, compares the field with `text`.
 * @param {string} text
 */
export async function afterInserting(text) {
  const typing = current();
  const result = typing.receipt(null, textOf(typing.field) !== typing.before);
  return typeof result === 'object' && 'heard' in result ? { heard: await readBack(text) } : result;
}

/**
 * Compares what the field holds with `text`, which was meant to replace it.
 * @param {string} text
 */
export async function readBack(text) {
  const typing = current();
  const hasSetTimer = await typing.reaction();
  if (hasSetTimer && !typing.isTerminal) await waitUntil(() => judge(typing, text) !== 'same', REVERT_WAIT_MS);
  const verdict = await settle(() => judge(typing, text));
  if (isForReview) keepForReview(typing.key, reviewOf(typing, text));
  return verdict;
}

/**
 * Like `readBack`, for text that was appended.
 * @param {string} text
 */
export function readBackAppended(text) {
  const typing = current();
  const { filled, before } = typing;
  return settle(() => {
    typing.refresh();
    const { field } = typing;
    if (filled.length) return [...filled, field].map(textOf).join('').toLowerCase().endsWith(text.toLowerCase()) ? 'same' : 'different';
    if (isPicker(field)) return field.value && field.value !== before ? 'reformatted' : 'different';
    return judge(typing, text, isEditor(field) ? before.trimEnd() : isBlankMask(before) ? '' : before);
  });
}

/** @param {() => import('./verdict.js').Outcome} look @returns {Promise<Verdict>} */
async function settle(look) {
  const typing = current();
  await waitUntil(() => isSettled(look()), isStandIn(typing.field) ? ECHO_WAIT_MS : REDRAW_WAIT_MS);
  const outcome = look();
  finish();
  if (outcome !== 'different') return typing.verdict(outcome);
  if (textOf(typing.field) === typing.before && !typing.hasFocus()) return typing.verdict('lostFocus');
  return typing.verdict(typing.hasDeclined() ? 'declined' : outcome);
}

/** @param {Entry} typing @param {string} text @returns {import('./leaving.js').Review} */
function reviewOf(typing, text) {
  const held = textOf(typing.field);
  return {
    control: () => editingHost(typing.field),
    change() {
      typing.refresh();
      // A field that the page has hidden counts as unchanged.
      if (!isVisible(typing.field) || textOf(typing.field) === held) return null;
      return typing.verdict(judge(typing, text));
    },
    end: () => typing.surroundings.stop(),
  };
}

/** Stops watching, and says whether the last key arrived. */
export function finish() {
  stopWatching();
  if (!isForReview) current().surroundings.stop();
  refreshRef(current().key);
  return current().receipt(null);
}

export function current() {
  if (!entry) throw new Error('no field is being typed into');
  return entry;
}

/**
 * Whether to set the value directly. Inserting many lines is slow, as each costs an event and a layout.
 * @param {HTMLElement} field @param {string} text
 * @returns {field is HTMLTextAreaElement}
 */
function isBulk(field, text) {
  return field instanceof HTMLTextAreaElement && !isEditor(field) && text.split('\n').length > MOST_LINES_INSERTED;
}

/**
 * An unfilled mask such as `(___) ___` has already put the caret at its first gap.
 * @param {string} value
 */
function isBlankMask(value) {
  return value.includes('__');
}
