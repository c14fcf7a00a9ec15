// Keeps input from taking a secret out of its field, or changing it into a text that masking would not know.

import { rootOf } from '../dom.js';
import { contentOf } from './places.js';

/** @typedef {import('./keeper.js').Keeper} Keeper */

const MOVING_KEYS = /^(Arrow|Home$|End$|Page)/;
const NO_COPY = 'a secret cannot be selected, copied or dragged';
const EMPTIED = 'a secret cannot be edited, so its field was emptied first';
const NO_EDIT = 'this field has a secret among its text, so it can only be replaced as a whole, with type';

let isClearing = false;

const isRange = () => getSelection()?.type === 'Range';
const isSelected = (/** @type {Node} */ node) => isRange() && getSelection()?.containsNode(node, true);

/** @param {HTMLElement} field */
export function clear(field) {
  isClearing = true;
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    field.value = '';
    field.dispatchEvent(new InputEvent('input', { inputType: 'deleteContentBackward', bubbles: true, composed: true }));
  } else {
    getSelection()?.selectAllChildren(field);
    Document.prototype.execCommand.call(document, 'delete');
  }
  isClearing = false;
}

/** @param {Keeper} keeper */
export function seal(keeper) {
  /** @type {(event: Event) => HTMLElement | undefined} An event does not name a field in a closed shadow root. */
  const holderOf = event => {
    const holders = keeper.holders();
    return holders.find(field => event.composedPath().includes(field)) ?? holders.find(field => rootOf(field).activeElement === field);
  };
  /** @type {(type: string, listener: (event: any) => void) => void} */
  const on = (type, listener) => addEventListener(type, event => event.isTrusted && !isClearing && listener(event), true);
  /** @type {(event: Event, why: string) => void} */
  const refuse = (event, why) => {
    event.preventDefault();
    event.stopImmediatePropagation();
    // For copies.js, which would otherwise take this for the page's doing.
    Object.assign(event, { isRefused: true });
    globalThis.tabhandTell?.(`withheld ${why}`);
  };
  /** An edit takes the whole secret away, as in a phone's password field. @type {(event: Event, field: HTMLElement) => void} */
  const beforeEdit = (event, field) => {
    if (!keeper.holdsMore(field)) keeper.release(field);
    if (keeper.holds(field)) refuse(event, NO_EDIT);
    else globalThis.tabhandTell?.(`withheld ${EMPTIED}`);
  };
  /** @type {EventTarget | null} The field that the present edit is in, if that brings in only what was typed. */
  let typedInto = null;

  on('keydown', (/** @type {KeyboardEvent} */ event) => {
    const [field, { key }, isChord] = [holderOf(event), event, event.ctrlKey || event.metaKey];
    if (!field) return;
    if (key === 'Backspace' || key === 'Delete' || (key.length === 1 && !isChord)) beforeEdit(event, field);
    else if (MOVING_KEYS.test(key) ? event.shiftKey : isChord && /^[acx]$/i.test(key)) refuse(event, NO_COPY);
  });
  on('paste', event => {
    const field = holderOf(event);
    if (field) beforeEdit(event, field);
  });
  on('beforeinput', (/** @type {InputEvent} */ event) => {
    const field = holderOf(event);
    // Enter in a field of one line sends its form.
    const isSending = field instanceof HTMLInputElement && event.inputType === 'insertLineBreak';
    if (field && !isSending) beforeEdit(event, field);
    typedInto = /^(insertText|delete)/.test(event.inputType) && !event.defaultPrevented ? event.composedPath()[0] : null;
  });
  on('input', event => {
    const [field] = event.composedPath();
    if (field === typedInto && field instanceof HTMLElement && contentOf(field)) keeper.noteWritten(field);
    typedInto = null;
    keeper.holders();
  });
  on('mousedown', event => {
    const field = keeper.holders().find(holder => event.composedPath().includes(holder));
    if (!field) return;
    event.preventDefault();
    field.focus();
  });
  // Tab, or the page's own script, selects a field's text before any listener can stop that.
  for (const type of ['focusin', 'select', 'selectionchange', 'keyup', 'mouseup']) {
    on(type, () => {
      const field = keeper.holders().find(holder => rootOf(holder).activeElement === holder);
      const native = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field : null;
      const isInField = native ? native.selectionStart !== native.selectionEnd || (native.selectionStart === null && isRange()) : false;
      if (isInField && native?.selectionEnd) native.selectionStart = native.selectionEnd;
      const isReadable = isInField ? native?.type !== 'password' : keeper.echoes.some(range => isSelected(range.startContainer));
      if (isReadable) keeper.reportSelection(true);
    });
  }
  for (const type of ['copy', 'cut', 'dragstart']) {
    on(type, event => {
      const field = type === 'dragstart' ? undefined : holderOf(event);
      if (field || [...keeper.holders(), ...keeper.echoes.map(range => range.startContainer)].some(isSelected)) refuse(event, NO_COPY);
    });
  }
}
