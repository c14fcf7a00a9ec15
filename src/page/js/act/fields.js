// Finds the text field that an element stands for, and reads its text.

import { attributeOf, deepQuery, isMatch, isWithin } from '../dom.js';
import { isSecret } from '../read/values.js';
import { Refusal, advice } from '../refusal.js';
import { controlFor } from './choice.js';
import { selfAndAncestors, quote } from './elements.js';
import { isControl } from './hit.js';
import { TEXT_FIELDS, hasEditContext, isStandIn, widgetAround } from './standins.js';

/** @typedef {HTMLInputElement | HTMLTextAreaElement} NativeField */

const TERMINAL_NAMES = /terminal|xterm|\b(shell|console|tty|repl|cmd)\b/i;
const EDITOR_NAMES = /editor|codemirror/i;
/** How many levels an editor's lines can be below the container of its hidden field. */
const DEEPEST_LINE = 9;
const EDITORS = '[contenteditable]:not([contenteditable=false i])';

/** Input types whose value cannot be typed as it is written, each with an example value. */
const PICKERS = new Map([
  ['color', '#336699'],
  ['date', '2030-12-31'],
  ['datetime-local', '2030-12-31T23:59'],
  ['month', '2030-12'],
  ['range', '50'],
  ['time', '23:59'],
  ['week', '2030-W52'],
]);

/**
 * The text field: `element` itself, the one it labels, or the only one inside it.
 * @param {Element} element
 */
export function fieldFor(element) {
  if (element instanceof HTMLElement && (element.isContentEditable || hasEditContext(element))) return element;
  const field = controlFor(element, `${TEXT_FIELDS}, ${EDITORS}`);
  if (field instanceof HTMLElement) return field;
  if (element instanceof HTMLSelectElement) throw new Refusal('it is a <select>', advice('use select'));
  if (isMatch(element, 'input[type=file]')) throw new Refusal('it is a file input', advice('use upload'));
  if (isMatch(element, 'input[type=checkbox], input[type=radio]')) throw new Refusal('it takes no text', advice('click it, or use fill'));
  return isControl(element) ? null : standInFor(element);
}

/**
 * The hidden field of the editor or terminal that `part` belongs to.
 * @param {Element} part
 */
function standInFor(part) {
  const around = selfAndAncestors(part).slice(1, DEEPEST_LINE).filter(ancestor => !isMatch(ancestor, 'body, html'));
  const outermost = around.at(-1);
  const standIns = outermost ? deepQuery(outermost, 'textarea').filter(isStandIn) : [];
  const field = standIns.find(standIn => isWithin(part, widgetAround(standIn)));
  return field instanceof HTMLElement ? field : null;
}

/**
 * A terminal has no text to select, and takes a line break only as Enter. We must know that before sending anything,
 * and only its class, id or label tells it from an editor.
 * @param {HTMLElement} field
 */
export function isTerminal(field) {
  if (!isNative(field) || !isStandIn(field)) return false;
  const namesOf = (/** @type {Element} */ part) => ['class', 'id', 'aria-label'].map(name => attributeOf(part, name)).join(' ');
  const line = selfAndAncestors(field);
  const names = line.slice(0, line.indexOf(widgetAround(field)) + 1).map(namesOf).join(' ');
  return TERMINAL_NAMES.test(names) && !EDITOR_NAMES.test(names);
}

/** @param {Element} field @returns {field is NativeField} */
export function isNative(field) {
  return field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
}

/** @param {Element} field @returns {field is HTMLInputElement} */
export function isPicker(field) {
  return field instanceof HTMLInputElement && PICKERS.has(field.type);
}

/**
 * An editor tracks its own selection, so only real keys move it reliably.
 * @param {HTMLElement} field
 */
export function isEditor(field) {
  return !isNative(field) || (field instanceof HTMLTextAreaElement && isStandIn(field));
}

/** @param {HTMLElement} field */
export function textOf(field) {
  return !isEditor(field) && isNative(field) ? field.value : drawnTextOf(field);
}

/** @param {HTMLElement} field */
export function drawnTextOf(field) {
  const drawn = isStandIn(field) ? widgetAround(field) : field;
  return drawn instanceof HTMLElement ? drawn.innerText : '';
}

/**
 * Refuses, before anything is changed, text that the browser would not let the field hold.
 * @param {HTMLElement} field @param {string} text
 */
export function checkFit(field, text) {
  if (!isNative(field) || text === '') return;
  if (isPicker(field) || field.type === 'number') {
    if (isValueOf(field, text)) return;
    throw new Refusal(`it is a ${field.type} field, and takes a value such as ${PICKERS.get(field.type) ?? '12.5'}`);
  }
  // The browser would join the lines, and nothing would show that it has.
  if (field instanceof HTMLInputElement && text.trim().includes('\n') && isStandIn(field) && !isTerminal(field)) {
    throw new Refusal('it takes one line', advice('type one at a time, with submit'));
  }
  if (field.maxLength >= 0 && text.length > field.maxLength) {
    throw new Refusal(`it takes at most ${field.maxLength} characters, and the text has ${text.length}`, advice('shorten it'));
  }
}

/**
 * Whether `text` is a valid value for the field's type.
 * @param {NativeField} field @param {string} text
 */
export function isValueOf({ type }, text) {
  if (type === 'range') return Number.isFinite(Number(text));
  if (type === 'color') return /^#[\da-f]{6}$/i.test(text.trim());
  return Object.assign(document.createElement('input'), { type, value: text.trim() }).value !== '';
}

/**
 * What the field holds, for a message.
 * @param {HTMLElement} field
 */
export function quoteValue(field) {
  const held = textOf(field);
  if (globalThis.tabhandSecrets?.holds(field)) return 'a secret';
  return isSecret(field) ? `${held.length} characters` : quote(held, 200);
}
