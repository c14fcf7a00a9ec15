// Pastes a person's text as the browser would. It uses no clipboard, because every tab of the browser can read that.

import { focusedElement, isMatch } from './dom.js';
import { isSecret } from './read/values.js';

/** Whether the focus is in this document itself, and not in one of its frames. */
export function hasFocus() {
  return document.hasFocus() && !isMatch(focusedElement() ?? document.documentElement, 'iframe, frame, object, embed');
}

/**
 * @param {string} text
 * @param {string} html Empty if the text has no formatting.
 */
export function paste(text, html) {
  const target = focusedElement() ?? document.documentElement;
  // No trusted `beforeinput` comes, from which we would otherwise learn of a password.
  if (isSecret(target)) globalThis.tabhandTyped?.(target, text);
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  if (html) clipboardData.setData('text/html', html);
  const options = { bubbles: true, cancelable: true, composed: true };
  if (!target.dispatchEvent(new ClipboardEvent('paste', { ...options, clipboardData }))) return;

  const field = focusedElement();
  if (!field || !isMatch(field, ':read-write')) return;
  const isPlain = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  const data = field instanceof HTMLInputElement ? text.replace(/[\r\n]+$/, '').replace(/\r\n?|\n/g, ' ') : text;
  const content = isPlain ? { data } : { dataTransfer: clipboardData };
  if (data && field.dispatchEvent(new InputEvent('beforeinput', { ...options, ...content, inputType: 'insertFromPaste' }))) {
    // In this task, since pages read the field in a timer that they set on `paste`.
    document.execCommand('insertText', false, data);
    if (isPlain && isSecret(field)) globalThis.tabhandTyped?.(field, field.value);
  }
}
