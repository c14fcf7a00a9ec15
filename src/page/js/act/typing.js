// Puts the focus in a field, keeps our keystrokes in it, and reads them back.

import { focusedElement, isMatch, isVisible } from '../dom.js';
import { isSecret } from '../read/values.js';
import { acknowledge, resolve } from '../refs.js';
import { Refusal } from '../refusal.js';
import { SHUT_OUT, announceChange, isShutOut } from './choice.js';
import { isNextBox, spillsIntoBoxes } from './codes.js';
import { collapse, describe, isDisabled, resolveOrNull } from './elements.js';
import {
  checkFit, compare, fieldFor, isEditor, isNative, isPicker, isValueOf, showHeld, textOf, watchSurroundings,
} from './fields.js';
import { TEXT_EVENTS, standDown, swallow, watch } from './guard.js';
import { FRAMES, hasEditContext } from './hit.js';
import { REDRAW_PATIENCE_MS, comesTrue, expectReaction, nextFrame } from './motion.js';
import { HIDDEN } from './points.js';

/**
 * @template T
 * @typedef {import('./elements.js').Attempt<T>} Attempt
 */
/**
 * @typedef {object} ReadBack
 * @property {'same' | 'reformatted' | 'different' | 'moved' | 'astray'} outcome
 * @property {string} shown What the field holds, for a message.
 * @property {string | null} value The same in full, unless it is secret.
 * @property {boolean} wasRobbed The field is as it was, and the page has moved the focus away.
 */

const LONGEST_VALUE = 2000;
const MOST_LINES_INSERTED = 50;
/** How long a page that has set a timer gets to take the text back. */
const SECOND_THOUGHTS_MS = 100;

/** One run of typing. It moves on to further fields only along a row of code boxes. */
class Entry {
  /** @param {number} key @param {HTMLElement} field */
  constructor(key, field) {
    this.key = key;
    this.field = field;
    /** @type {HTMLElement[]} */
    this.filled = [];
    this.before = textOf(field);
    this.arrived = false;
    /** Whether the next insertion is meant to replace all of a native field's text. */
    this.replacesAll = false;
    this.reaction = expectReaction();
    this.surroundings = watchSurroundings(field);
  }

  /** @param {Event} event */
  inspect(event) {
    if (!this.hasFocus()) return swallow(event);
    if (event.type === 'keydown' && isModifier(event)) return;
    // Masks move the caret a moment after they get the focus.
    if (this.replacesAll && isNative(this.field)) this.field.select();
    this.replacesAll = false;
    this.arrived = true;
  }

  hasFocus() {
    const focused = focusedNear(this.field);
    return focused === this.field || (focused instanceof HTMLElement && focused.isContentEditable && focused.contains(this.field));
  }

  /** Follows the field if the page has redrawn it. */
  refresh() {
    if (this.field.isConnected || this.filled.length) return;
    const element = resolveOrNull(this.key);
    this.field = (element && fieldFor(element)) ?? this.field;
  }

  /** @returns {Attempt<null>} */
  focus() {
    this.refresh();
    watch(TEXT_EVENTS, event => this.inspect(event));
    this.arrived = false;
    if (!this.hasFocus() || !document.hasFocus()) editingHost(this.field).focus();
    if (this.hasFocus()) return { ready: null };
    if (isShutOut(this.field)) return { blocked: SHUT_OUT };
    const thief = focusedNear(this.field);
    if (!thief || thief === document.body) return { blocked: 'does not take the focus' };
    return { blocked: `does not keep the focus: the page moves it to ${describe(thief)}` };
  }
}

/** @type {Entry | null} */
let entry = null;

/**
 * Readies the field to have its text replaced, and says how that is done.
 * @param {number} key @param {string} text
 * @returns {Attempt<'done' | 'insert' | 'selectByKeys' | 'intoBoxes'>}
 */
export function beginReplacing(key, text) {
  const begun = begin(key, field => spillsIntoBoxes(field, text) || checkFit(field, text));
  if ('blocked' in begun) return begun;
  const field = begun.ready;
  if (isNative(field) && spillsIntoBoxes(field, text)) {
    field.select();
    return { ready: 'intoBoxes' };
  }
  if (isPicker(field) || isBulk(field, text)) {
    field.value = isPicker(field) ? text.trim() : text;
    current().arrived = true;
    announceChange(field);
    return { ready: 'done' };
  }
  current().replacesAll = !isEditor(field);
  if (isNative(field) && !isEditor(field)) field.select();
  else if (field === editingHost(field)) return { ready: 'selectByKeys' };
  else getSelection()?.selectAllChildren(field);
  return { ready: 'insert' };
}

/**
 * Readies the field to have keys added at its end, and says how that is done.
 * @param {number} key @param {string} text
 * @returns {Attempt<'atCaret' | 'afterEnd' | 'asValue'>}
 */
export function beginAppending(key, text) {
  const begun = begin(key, () => {});
  if ('blocked' in begun) return begun;
  const field = begun.ready;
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
 * @param {number} key @param {(field: HTMLElement) => void} check
 * @returns {Attempt<HTMLElement>}
 */
function begin(key, check) {
  const element = resolve(key);
  const field = fieldFor(element);
  if (!field && isMatch(element, '[role=textbox], [contenteditable]')) return { blocked: 'is not editable' };
  if (!field) throw new Refusal(`it is not a text field but ${describe(element)}; use the ref of a textbox`);
  if (!isVisible(field)) return { blocked: HIDDEN };
  if (isDisabled(field)) return { blocked: 'is disabled' };
  check(field);
  entry?.surroundings.stop();
  entry = new Entry(key, field);
  const focused = entry.focus();
  if ('blocked' in focused) return focused;
  // Asked last: to keep autofill out, some fields are read-only until they get the focus.
  return isMatch(field, 'input[readonly], textarea[readonly], [aria-readonly=true]') ? { blocked: 'is read-only' } : { ready: field };
}

/** Lets an editor see its new selection, and says whether the keys that made it arrived. */
export async function afterSelecting() {
  await nextFrame();
  const { arrived } = current();
  current().arrived = false;
  return arrived;
}

/**
 * Gives the page a frame to react to a key, and says whether the key arrived.
 * @returns {Promise<boolean>}
 */
export async function afterKey() {
  const typing = current();
  await nextFrame();
  const next = focusedNear(typing.field);
  if (next instanceof HTMLInputElement && isNextBox(typing.field, next)) {
    typing.filled.push(typing.field);
    typing.field = next;
    next.select();
  }
  return typing.arrived;
}

/** Takes the focus back if it has strayed, and keeps watching. */
export function refocus() {
  return current().focus();
}

/**
 * Compares what the field holds with `text`, which was meant to replace it.
 * @param {string} text
 * @returns {Promise<ReadBack>}
 */
export async function readBack(text) {
  const typing = current();
  const judge = () => {
    typing.refresh();
    return compare(typing.field, text);
  };
  const hasSetTimer = await typing.reaction();
  if (!typing.arrived && judge() !== 'same') return conclude('astray');
  if (hasSetTimer) await comesTrue(() => judge() !== 'same', SECOND_THOUGHTS_MS);
  await comesTrue(() => judge() !== 'different', REDRAW_PATIENCE_MS);
  const outcome = judge();
  return conclude(outcome === 'different' && !textOf(typing.field) && typing.surroundings.gained(text) ? 'moved' : outcome);
}

/**
 * As `readBack`, for text that was added to what the field held.
 * @param {string} text
 * @returns {Promise<ReadBack>}
 */
export async function readBackAppended(text) {
  const typing = current();
  const { filled, before } = typing;
  if (filled.length) {
    const code = [...filled, typing.field].map(textOf).join('');
    return conclude(code.toLowerCase().endsWith(text.toLowerCase()) ? 'same' : 'different');
  }
  const judge = () => {
    typing.refresh();
    const { field } = typing;
    if (isPicker(field)) return field.value && field.value !== before ? 'reformatted' : 'different';
    const whole = compare(field, (isEditor(field) ? before.trimEnd() : before) + text);
    if (whole !== 'different') return whole;
    return collapse(textOf(field)) !== collapse(before) ? compare(field, text) : 'different';
  };
  await comesTrue(() => judge() !== 'different', REDRAW_PATIENCE_MS);
  return conclude(judge());
}

/** Stops watching, and says whether the last key arrived. */
export function finish() {
  standDown();
  current().surroundings.stop();
  acknowledge(current().key);
  return current().arrived;
}

/** @param {ReadBack['outcome']} outcome @returns {ReadBack} */
function conclude(outcome) {
  finish();
  const { field, before } = current();
  if (outcome === 'same') return { outcome, shown: '', value: null, wasRobbed: false };
  const value = isSecret(field) ? null : textOf(field).slice(0, LONGEST_VALUE).toWellFormed();
  return { outcome, shown: showHeld(field), value, wasRobbed: textOf(field) === before && !current().hasFocus() };
}

/** What text would meet if it were inserted in this frame now. */
export function caretState() {
  const focused = focusedElement();
  if (!focused || !document.hasFocus()) return 'none';
  if (isMatch(focused, FRAMES)) return 'frame';
  const isEditable = isMatch(focused, ':read-write') || hasEditContext(focused);
  // The command also knows of a caret in a closed shadow root.
  return isEditable || document.queryCommandEnabled('insertText') ? 'editable' : 'none';
}

function current() {
  if (!entry) throw new Error('no field is being typed into');
  return entry;
}

/** @param {Element} field Its own shadow root is searched even if it is closed. */
function focusedNear(field) {
  const root = field.getRootNode();
  return (root instanceof ShadowRoot && root.activeElement) || focusedElement();
}

/** @param {HTMLElement} field */
function editingHost(field) {
  let host = field;
  while (!isNative(host) && host.parentElement?.isContentEditable && host !== document.body) host = host.parentElement;
  return host;
}

/**
 * The browser inserts text line by line, with an event and a layout for each.
 * @param {HTMLElement} field @param {string} text
 * @returns {field is HTMLTextAreaElement}
 */
function isBulk(field, text) {
  return field instanceof HTMLTextAreaElement && !isEditor(field) && text.split('\n').length > MOST_LINES_INSERTED;
}

/** @param {Event} event */
function isModifier(event) {
  return event instanceof KeyboardEvent && ['Control', 'Meta', 'Shift'].includes(event.key);
}

/**
 * A mask such as `(___) ___` has put the caret at its first gap.
 * @param {string} value
 */
function isBlankMask(value) {
  return value.includes('__');
}
