// Puts files into file inputs and drop zones.

import { fireChangeEvents } from './act/choice.js';
import { selectAll } from './dom.js';
import { adopt, resolve } from './refs.js';
import { Refusal, advice } from './refusal.js';

/** @typedef {{ name: string, base64: string }} Content */

/** The browser sets a chosen file's MIME type from its extension, but not for a file that a script makes. */
const TYPES = new Map(
  Object.entries({
    csv: 'text/csv',
    doc: 'application/msword',
    docx: 'application/vnd.openxmlformats-officedocument.wordprocessingml.document',
    gif: 'image/gif',
    html: 'text/html',
    jpeg: 'image/jpeg',
    jpg: 'image/jpeg',
    json: 'application/json',
    md: 'text/markdown',
    mp3: 'audio/mpeg',
    mp4: 'video/mp4',
    pdf: 'application/pdf',
    png: 'image/png',
    pptx: 'application/vnd.openxmlformats-officedocument.presentationml.presentation',
    svg: 'image/svg+xml',
    txt: 'text/plain',
    wav: 'audio/wav',
    webm: 'video/webm',
    webp: 'image/webp',
    xls: 'application/vnd.ms-excel',
    xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
    xml: 'text/xml',
    zip: 'application/zip',
  }),
);

/** @param {Content[]} contents */
function transferOf(contents) {
  const transfer = new DataTransfer();
  for (const { name, base64 } of contents) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    const type = TYPES.get(name.slice(name.lastIndexOf('.') + 1).toLowerCase());
    transfer.items.add(new File([bytes], name, { type }));
  }
  return transfer;
}

/**
 * @param {number} key
 * @param {boolean} throughLabel
 */
export function inputOf(key, throughLabel) {
  const element = resolve(key);
  const control = throughLabel && element instanceof HTMLLabelElement ? element.control : element;
  return control instanceof HTMLInputElement && control.type === 'file' ? adopt(control) : null;
}

/** @param {number} key */
export function inputInside(key) {
  const element = resolve(key);
  const inputs = Element.prototype.querySelectorAll.call(element, 'input[type=file]');
  return inputs.length === 1 ? adopt(inputs[0]) : null;
}

/** @param {string} selector */
export function firstMatch(selector) {
  const [element] = selectAll(selector);
  return element ? adopt(element) : null;
}

/**
 * Refuses if the input cannot take `count` files. Returns whether it takes a folder.
 * @param {HTMLInputElement} input
 * @param {number} count
 */
export function checkInput(input, count) {
  if (input.matches(':disabled')) throw new Refusal('the file input is disabled');
  if (input.webkitdirectory) return true;
  if (count > 1 && !input.multiple) throw new Refusal('this input takes one file', advice('upload them one at a time'));
  return false;
}

/** @param {boolean} webkitdirectory */
export function detachedInput(webkitdirectory) {
  const input = document.createElementNS('http://www.w3.org/1999/xhtml', 'input');
  return Object.assign(input, { type: 'file', multiple: true, webkitdirectory });
}

/**
 * Resolves to true when the input next gets files, or to false if the chooser is cancelled.
 * @param {HTMLInputElement} input
 */
export function nextChoice(input) {
  const listening = new AbortController();
  return new Promise((settle) => {
    /** @param {Event} event */
    const hear = (event) => {
      if (!event.isTrusted || event.composedPath()[0] !== input) return;
      listening.abort();
      settle(event.type !== 'cancel');
    };
    // Listen on both: a page may stop the event before it reaches the input, and the input may be detached.
    for (const target of [window, input]) {
      for (const type of ['input', 'change', 'cancel']) {
        target.addEventListener(type, hear, { capture: true, signal: listening.signal });
      }
    }
  });
}

/**
 * How many files it holds, and how many bytes.
 * @param {HTMLInputElement} input
 */
export function tally(input) {
  const files = [...(input.files ?? [])];
  return [files.length, files.reduce((sum, file) => sum + file.size, 0)];
}

/**
 * @param {HTMLInputElement} input
 * @param {Content[]} contents
 */
export function fill(input, contents) {
  input.files = transferOf(contents).files;
  fireChangeEvents(input);
}

/**
 * Returns whether the page cancelled the event, which is how it accepts a drag.
 * @param {Element} element
 * @param {string} type
 * @param {DataTransfer} dataTransfer
 */
function drag(element, type, dataTransfer) {
  const box = Element.prototype.getBoundingClientRect.call(element);
  const at = { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
  const event = new DragEvent(type, { bubbles: true, cancelable: true, composed: true, dataTransfer, ...at });
  return !EventTarget.prototype.dispatchEvent.call(element, event);
}

/**
 * Many pages cancel every drag, only so that a stray drop does not open the file. That does not count as a drop zone.
 * @param {number} key
 * @param {string[]} names
 */
export function takesDrops(key, names) {
  const transfer = transferOf(names.map((name) => ({ name, base64: '' })));
  /** @param {Element} element */
  const accepts = (element) => {
    drag(element, 'dragenter', transfer);
    const accepted = drag(element, 'dragover', transfer);
    drag(element, 'dragleave', transfer);
    return accepted;
  };
  return accepts(resolve(key)) && !accepts(document.body);
}

/**
 * @param {number} key
 * @param {Content[]} contents
 */
export function drop(key, contents) {
  const [element, transfer] = [resolve(key), transferOf(contents)];
  drag(element, 'dragenter', transfer);
  drag(element, 'dragover', transfer);
  if (!drag(element, 'drop', transfer)) throw new Refusal('the page did not take the dropped files');
}
