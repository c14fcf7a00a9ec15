// Pastes as the browser would. It uses no clipboard, because every tab of the browser, and often a person, shares that.

import { focusedElement, isMatch } from './dom.js';
import { isSecret } from './read/values.js';

/** @typedef {[type: string, data: string][]} Items */

/** Whether the focus is in this document itself, and not in one of its frames. */
export function hasFocus() {
  return document.hasFocus() && !isMatch(focusedElement() ?? document.documentElement, 'iframe, frame, object, embed');
}

/**
 * @param {Items} items
 * @param {Element} target
 * @returns {boolean} Whether the page or a field took them.
 */
export function paste(items, target = focusedElement() ?? document.documentElement) {
  const clipboardData = new DataTransfer();
  for (const [type, data] of items) if (data) clipboardData.setData(type, data);
  const text = clipboardData.getData('text/plain');
  if (!makeWay(target)) return false;
  // No trusted `beforeinput` comes, from which we would otherwise learn of a password.
  if (isSecret(target)) globalThis.tabhandTyped?.(target, text);
  const options = { bubbles: true, cancelable: true, composed: true };
  if (!target.dispatchEvent(new ClipboardEvent('paste', { ...options, clipboardData }))) return true;

  const field = focusedElement();
  if (!field || !isMatch(field, ':read-write') || !makeWay(field)) return false;
  const isPlain = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  const data = field instanceof HTMLInputElement ? text.replace(/[\r\n]+$/, '').replace(/\r\n?|\n/g, ' ') : text;
  const content = isPlain ? { data } : { dataTransfer: clipboardData };
  if (data && field.dispatchEvent(new InputEvent('beforeinput', { ...options, ...content, inputType: 'insertFromPaste' }))) {
    // In this task, since pages read the field in a timer that they set on `paste`.
    const html = isPlain || isMatch(field, '[contenteditable=plaintext-only]') ? '' : harmless(clipboardData.getData('text/html'));
    // The command's own event says that the text was typed, and a terminal would then take it a second time.
    let hasChanged = false;
    const holdBack = (/** @type {Event} */ event) => ((hasChanged = true), event.stopImmediatePropagation());
    addEventListener('input', holdBack, true);
    Document.prototype.execCommand.call(document, html ? 'insertHTML' : 'insertText', false, html || data);
    removeEventListener('input', holdBack, true);
    if (hasChanged) field.dispatchEvent(new InputEvent('input', { ...options, ...content, cancelable: false, inputType: 'insertFromPaste' }));
    if (isPlain && isSecret(field)) globalThis.tabhandTyped?.(field, field.value);
  }
  return Boolean(data);
}

/**
 * Without anything that runs, as it may come from another site. Empty if the browser cannot see to that.
 * @param {string} html
 */
function harmless(html) {
  const holder = /** @type {HTMLElement & { setHTML?: (html: string) => void }} */ (document.createElement('div'));
  if (html) holder.setHTML?.(html);
  return holder.innerHTML;
}

/**
 * A secret with text put into it would no longer be masked, so it goes first, as for a key.
 * @param {Element} field
 * @returns {boolean} False if the field has other text too, which must not be lost.
 */
function makeWay(field) {
  const secrets = globalThis.tabhandSecrets;
  if (!(field instanceof HTMLElement) || !secrets?.holds(field)) return true;
  const isEmptied = !secrets.holdsMore(field) && secrets.release(field);
  globalThis.tabhandTell?.(`withheld a secret cannot be edited, so ${isEmptied ? 'its field was emptied first' : 'nothing was pasted into its field'}`);
  return isEmptied;
}
