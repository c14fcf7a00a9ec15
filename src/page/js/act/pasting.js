// The `paste` action, and the keys that paste.

import { focusedElement, isMatch, isVisible, isWithin } from '../dom.js';
import { paste } from '../paste.js';
import { resolve } from '../refs.js';
import { Refusal, advice } from '../refusal.js';
import { INERT_OR_BEHIND_MODAL, isInertOrBehindModal } from './choice.js';
import { rowFrom } from './codes.js';
import { DISABLED, describe, isDisabled } from './elements.js';
import { editingHost, focusedNear } from './entry.js';
import { checkFit, fieldFor, isEditor, isNative, isPicker, textOf } from './fields.js';
import { isModifier, stopWatching } from './guard.js';
import { lend, takeBack } from './loan.js';
import { REDRAW_WAIT_MS, nextFrame, waitUntil } from './motion.js';
import { HIDDEN } from './points.js';
import { begin, current, finish, readBack, readBackAppended } from './typing.js';

/** @typedef {import('./entry.js').Verdict} Verdict */

/** @type {Element | null} The target, if it is no field, such as a grid. */
let area = null;
/** @type {HTMLInputElement[]} */
let boxes = [];
let replacesAll = false;

/**
 * Gives the target the focus. A field that has it keeps its caret or selection, and any other gets a caret at its end.
 * @param {number} key @param {string} text
 * @returns {Promise<import('./elements.js').Attempt<null>>}
 */
export async function prepare(key, text) {
  const element = resolve(key);
  const found = fieldFor(element);
  area = found || isMatch(element, '[role=textbox], [contenteditable]') ? null : element;
  if (area) return prepareArea(area);
  const hadFocus = found !== null && focusedNear(found) === editingHost(found);
  const begun = await begin(key, text, field => {
    if (isPicker(field)) throw new Refusal(`it is a ${field.type} field, which takes no paste`, advice('use type'));
    if (globalThis.tabhandSecrets?.holds(editingHost(field))) throw new Refusal('it holds a secret, to which nothing can be added', advice('use type, to replace it'));
    boxes = field instanceof HTMLInputElement && (field.maxLength > 0 || /^\w+$/.test(text)) ? rowFrom(field, text.length) : [];
    if (!boxes.length && !(isNative(field) && field.maxLength > 0 && /[\s-]/.test(text))) checkFit(field, text);
  });
  if ('blocked' in begun) return begun;
  const field = begun.ready;
  if (isNative(field) && boxes.length && field.maxLength > 0) field.select();
  else if (!hadFocus) moveCaretToEnd(field);
  // An editor learns of its selection from an event.
  if (isEditor(field)) await nextFrame();
  const selected = isNative(field) ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0) : String(getSelection());
  replacesAll = selected.trim() === textOf(field).trim();
  return current().focus();
}

/** @param {HTMLElement} field */
function moveCaretToEnd(field) {
  if (field.isContentEditable) {
    getSelection()?.selectAllChildren(field);
    getSelection()?.collapseToEnd();
  } else if (isNative(field) && !isEditor(field) && !field.value.includes('__')) {
    // This works in email and number fields too, which have no `setSelectionRange`.
    getSelection()?.modify('move', 'forward', 'documentboundary');
  }
}

/** @param {Element} element @returns {import('./elements.js').Attempt<null>} */
function prepareArea(element) {
  if (!isVisible(element)) return { blocked: HIDDEN };
  if (isDisabled(element)) return { blocked: DISABLED };
  if (isInertOrBehindModal(element)) return { blocked: INERT_OR_BEHIND_MODAL };
  const focused = focusedElement();
  if (focused && isWithin(focused, element)) return { ready: null };
  // Otherwise a field elsewhere would get the text.
  if (focused instanceof HTMLElement) focused.blur();
  if (element instanceof HTMLElement) element.focus();
  return { ready: null };
}

/** Returns whether the browser's own paste can now bring the text to the field. @param {string} text */
export function offer(text) {
  if (area || !current().hasFocus()) return false;
  stopWatching();
  return lend(text);
}

/**
 * Pastes into what `prepare` chose, unless the browser has, and reads it back.
 * @param {string} text
 * @returns {Promise<Verdict>}
 */
export async function pasteAndRead(text) {
  if (area) return pasteOnArea(area, text);
  const typing = current();
  if (!takeBack()) {
    if (!typing.hasFocus()) return typing.verdict('lostFocus');
    stopWatching();
    paste([['text/plain', text]], focusedNear(typing.field) ?? typing.field);
  }
  const inBoxes = () => boxes.map(textOf).join('').toLowerCase();
  const isSpread = () => inBoxes() === text.toLowerCase() && textOf(typing.field) !== text;
  if (boxes.length && (await waitUntil(() => isSpread() || textOf(typing.field) === text, REDRAW_WAIT_MS)) && isSpread()) {
    finish();
    return typing.verdict('same');
  }
  return replacesAll ? readBack(text) : readBackAppended(text);
}

/** @param {Element} element @param {string} text @returns {Promise<Verdict>} */
async function pasteOnArea(element, text) {
  let hasChanged = false;
  const observer = new MutationObserver(() => (hasChanged = true));
  observer.observe(element, { subtree: true, childList: true, characterData: true });
  const focused = focusedElement();
  const isTaken = paste([['text/plain', text]], focused && isWithin(focused, element) ? focused : element);
  await waitUntil(() => hasChanged, REDRAW_WAIT_MS);
  observer.disconnect();
  if (!isTaken && !hasChanged) throw new Refusal(`it is ${describe(element)}, and the page did nothing with the paste`, advice('use the ref of a textbox'));
  return { outcome: hasChanged ? 'same' : 'notEchoed', shown: '', value: null };
}

/** @type {() => 'pasted' | 'keysTaken' | 'unused'} */
let concludeKeys = () => 'keysTaken';

/**
 * Pastes after the next key, unless the page cancels that. The daemon has kept the browser's own paste from coming.
 * @param {import('../paste.js').Items} items
 */
export function onNextKey(items) {
  const listening = new AbortController();
  /** @type {Event | null} */
  let key = null;
  /** @type {ReturnType<typeof concludeKeys>} */
  let outcome = 'keysTaken';
  const conclude = () => {
    if (listening.signal.aborted) return outcome;
    listening.abort();
    if (key && !key.defaultPrevented) outcome = items.length && paste(items) ? 'pasted' : 'unused';
    return outcome;
  };
  concludeKeys = conclude;
  const options = { capture: true, signal: listening.signal };
  // Pages look for the text on `keyup`, or in a timer that they set on `keydown`.
  addEventListener('keyup', () => key && conclude(), options);
  addEventListener('keydown', event => {
    if (!event.isTrusted || isModifier(event)) return;
    key = event;
    setTimeout(conclude);
  }, options);
}

export function afterKeys() {
  return concludeKeys();
}
