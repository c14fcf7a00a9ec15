// Types a stored secret. The last check and the insertion are in one task, so the page cannot come between them.

import { fireChangeEvents } from '../act/choice.js';
import { rowFrom } from '../act/codes.js';
import { editingHost } from '../act/entry.js';
import { isNative, isPicker, isValueOf } from '../act/fields.js';
import { keepForReview } from '../act/leaving.js';
import { lettersAndDigits } from '../act/meaning.js';
import { REDRAW_WAIT_MS, nextFrame, waitUntil } from '../act/motion.js';
import { begin, current, finish } from '../act/typing.js';
import { Refusal, advice } from '../refusal.js';
import { keeper } from './keeper.js';
import { contentOf } from './places.js';

/** @typedef {'password' | 'totp' | 'plain'} Kind */

const CODE_TYPES = ['text', 'tel', 'number', 'password'];

export function ownOrigin() {
  return self.origin;
}

/**
 * @param {number} key @param {Kind} kind
 * @returns {Promise<import('../act/elements.js').Attempt<null>>}
 */
export async function prepare(key, kind) {
  // Some fields become password fields only when they get the focus, so the kind is checked after that.
  const begun = await begin(key, '', () => {});
  if ('blocked' in begun) return begun;
  checkKind(begun.ready, kind);
  const focused = current().focus();
  return 'blocked' in focused ? focused : { ready: null };
}

/**
 * Gives what the field then holds, which has to be masked too if the page has reformatted it.
 * @param {Kind} kind @param {string} text @param {boolean} willReview
 * @returns {Promise<{ holds: string } | 'emptied'>}
 */
export async function enter(kind, text, willReview) {
  const typing = current();
  // The guard is for the keys that the daemon sends, and would swallow the events of an insertion.
  typing.focus();
  finish();
  const boxes = kind === 'password' ? [] : rowFrom(typing.field, text.length);
  if (!boxes.length) checkFit(typing.field, text);
  keeper().learn([text]);
  if (boxes.length) await insertIntoBoxes(boxes, kind, text);
  else insert(kind, text);

  const held = () => {
    typing.refresh();
    const own = (boxes.length ? boxes : [typing.field]).map(contentOf).join('');
    // Some rows take the whole code in their first box, and spread it over the others.
    const isSpread = kind === 'totp' && own !== '' && text.startsWith(own) && keeper().holders().map(contentOf).join('').includes(text);
    return isSpread ? text : own;
  };
  const isRight = () => held() === text || (kind !== 'password' && held() !== '' && lettersAndDigits(held()) === lettersAndDigits(text));
  await typing.reaction();
  await waitUntil(isRight, REDRAW_WAIT_MS);
  keeper().hold(editingHost(typing.field));
  // A form for a code often sends itself at the last digit, and empties or removes its fields.
  if (kind === 'totp' && (!typing.field.isConnected || held() === '')) return 'emptied';
  if (!isRight()) throw new Refusal('the page dropped or changed the secret');
  const shown = held();
  if (willReview) {
    const change = () => (held() === shown || kind === 'totp' ? null : typing.verdict('different'));
    keepForReview(typing.key, { control: () => editingHost(typing.field), change, end() {} });
  }
  keeper().learn([shown]);
  return { holds: shown.toWellFormed() };
}

/** @param {HTMLElement} field @param {Kind} kind */
function checkKind(field, kind) {
  const type = field instanceof HTMLInputElement ? field.type : '';
  if (kind === 'password' && type !== 'password') {
    throw new Refusal('it is not a password field, and this secret goes into no other', advice('if the page shows passwords, hide them first'));
  }
  if (kind === 'totp' && !CODE_TYPES.includes(type)) throw new Refusal('it is not a field for a one-time code');
}

/** No message tells the secret's length. @param {HTMLElement} field @param {string} text */
function checkFit(field, text) {
  if (!isNative(field)) return;
  if (field.maxLength >= 0 && text.length > field.maxLength) throw new Refusal('it is too short for the secret');
  if (field instanceof HTMLInputElement && text.includes('\n')) throw new Refusal('it takes one line, and the secret has several');
  if ((isPicker(field) || field.type === 'number') && !isValueOf(field, text)) throw new Refusal(`it is a ${field.type} field, and the secret is no such value`);
}

/**
 * Replaces the text of the field that is being typed into.
 * @param {Kind} kind @param {string} text
 */
function insert(kind, text) {
  const typing = current();
  const { field } = typing;
  keeper().release(field);
  if (isNative(field)) field.select();
  else getSelection()?.selectAllChildren(field);
  checkKind(field, kind);
  if (!typing.hasFocus()) throw new Refusal('it does not keep the focus, so it did not get the secret');
  if (isPicker(field)) {
    field.value = text;
    fireChangeEvents(field);
  } else Document.prototype.execCommand.call(document, 'insertText', false, text);
  keeper().hold(editingHost(field));
  // Many forms enable their button only on this event.
  if (text.length > 1) sendKey(field, 'keyup', 'Unidentified');
}

/**
 * Boxes often take a key themselves, and move the focus when it is released.
 * @param {HTMLInputElement[]} boxes @param {Kind} kind @param {string} text
 */
async function insertIntoBoxes(boxes, kind, text) {
  const typing = current();
  const size = Math.max(boxes[0].maxLength, 1);
  for (const [index, box] of boxes.entries()) {
    const part = text.slice(index * size, (index + 1) * size);
    typing.field = box;
    typing.filled = boxes.slice(0, index);
    keeper().release(box);
    box.focus();
    if (!typing.hasFocus()) throw new Refusal('one of its boxes does not take the focus');
    if (part.length > 1 || (sendKey(box, 'keydown', part) && sendKey(box, 'keypress', part))) insert(kind, part);
    if (part.length === 1) sendKey(box, 'keyup', part);
    keeper().hold(box);
    await nextFrame();
    keeper().hold(box);
  }
}

/**
 * Whether the page let the key have its usual effect.
 * @param {HTMLElement} field @param {string} type @param {string} key
 */
function sendKey(field, type, key) {
  const keyCode = key.length === 1 ? key.toUpperCase().charCodeAt(0) : 0;
  const code = /^\d$/.test(key) ? `Digit${key}` : '';
  const charCode = type === 'keypress' ? key.charCodeAt(0) : 0;
  return field.dispatchEvent(new KeyboardEvent(type, { key, code, keyCode, charCode, bubbles: true, cancelable: true, composed: true }));
}
