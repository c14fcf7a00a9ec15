// Text fields of every make: which one is meant, what it holds, and how that compares with what was typed.

import { isMatch, textContentOf } from '../dom.js';
import { isSecret } from '../read/values.js';
import { Refusal } from '../refusal.js';
import { controlFor } from './choice.js';
import { collapse, lineage, quote } from './elements.js';
import { TEXT_FIELDS, hasEditContext, isStandIn, widgetAround } from './hit.js';

/** @typedef {HTMLInputElement | HTMLTextAreaElement} NativeField */

const MOST_CHANGES = 1000;
const EDITORS = '[contenteditable]:not([contenteditable=false i])';

/** Inputs that take no keystrokes in the form of their value, with an example of it. */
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
 * The field that `element` is, labels, or alone holds.
 * @param {Element} element
 */
export function fieldFor(element) {
  if (element instanceof HTMLElement && (element.isContentEditable || hasEditContext(element))) return element;
  const field = controlFor(element, `${TEXT_FIELDS}, ${EDITORS}`);
  if (field instanceof HTMLElement) return field;
  if (element instanceof HTMLSelectElement) throw new Refusal('it is a <select>; use select');
  if (isMatch(element, 'input[type=file]')) throw new Refusal('it is a file input; use upload');
  if (isMatch(element, 'input[type=checkbox], input[type=radio]')) throw new Refusal('it takes no text; click it, or use fill');
  return null;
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
 * An editor keeps a selection of its own, which only keys can be trusted to move.
 * @param {HTMLElement} field
 */
export function isEditor(field) {
  return !isNative(field) || (field instanceof HTMLTextAreaElement && isStandIn(field));
}

/** @param {HTMLElement} field */
export function textOf(field) {
  if (!isEditor(field) && isNative(field)) return field.value;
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
  if (field.maxLength >= 0 && text.length > field.maxLength) {
    throw new Refusal(`it takes at most ${field.maxLength} characters, and the text has ${text.length}; shorten it`);
  }
}

/**
 * Whether `text` has the form that values of the field's type have.
 * @param {NativeField} field @param {string} text
 */
export function isValueOf({ type }, text) {
  if (type === 'range') return Number.isFinite(Number(text));
  if (type === 'color') return /^#[\da-f]{6}$/i.test(text.trim());
  return Object.assign(document.createElement('input'), { type, value: text.trim() }).value !== '';
}

/**
 * Watches for text that the page puts beside the field, as it does when it makes a tag of what was typed.
 * @param {HTMLElement} field
 */
export function watchSurroundings(field) {
  /** @type {Node[]} */
  const changed = [];
  const observer = new MutationObserver(records => {
    changed.push(...records.slice(0, MOST_CHANGES).flatMap(({ target, addedNodes }) => target instanceof Text ? target : [...addedNodes].slice(0, 10)));
    if (changed.length > MOST_CHANGES) observer.disconnect();
  });
  observer.observe(lineage(field).slice(0, 4).at(-1) ?? field, { subtree: true, childList: true, characterData: true });
  return {
    /** @param {string} typed */
    gained: typed => essence(typed) !== '' && changed.some(node => essence(textContentOf(node)).includes(essence(typed))),
    stop: () => observer.disconnect(),
  };
}

/**
 * @param {HTMLElement} field @param {string} typed
 * @returns {'same' | 'reformatted' | 'different'}
 */
export function compare(field, typed) {
  const held = textOf(field);
  if (isPicker(field)) {
    const isSame = field.type === 'range' ? Number(held) === Number(typed) : held === typed.trim();
    if (isSame) return 'same';
    return field.type === 'range' || !held || !essence(typed).startsWith(essence(held)) ? 'different' : 'reformatted';
  }
  if (isEditor(field)) return compareDrawn(field, held, typed);
  if (held === typed.replace(/\r\n?/g, '\n')) return 'same';
  return !isSecret(field) && !losesSigns(held, typed) && isReformatting(held, typed) ? 'reformatted' : 'different';
}

/**
 * Editors draw white space in their own ways, and code editors add line numbers and draw only the lines in view.
 * @param {HTMLElement} field @param {string} held @param {string} typed
 */
function compareDrawn(field, held, typed) {
  if (collapse(held) === collapse(typed)) return 'same';
  const lastLine = collapse(typed.trim().split('\n').at(-1) ?? '');
  if (isStandIn(field)) return collapse(held).includes(lastLine) ? 'same' : 'different';
  const hasPlaceholder = field.querySelector('[contenteditable=false], [aria-hidden=true]') !== null;
  if (!collapse(typed) && hasPlaceholder) return 'reformatted';
  const isWindowed = typed.split('\n').length > 30 && collapse(held).endsWith(lastLine);
  return isWindowed || isReformatting(held, typed) ? 'reformatted' : 'different';
}

/**
 * Whether `held` says what `typed` does: a mask may change case and punctuation, and add a prefix, unit or decimals.
 * @param {string} held @param {string} typed
 */
function isReformatting(held, typed) {
  if (/^[-+]?\d*\.\d+$|^-\d+$/.test(typed.trim())) return numbersIn(held).includes(Number(typed));
  const [kept, wanted] = [essence(held), essence(typed)];
  if (!wanted) return !kept && (typed.trim() === '' || held.includes(typed.trim()));
  if (/^\d+$/.test(typed) && /\d[.,]\d\d$/.test(held.replace(/\D+$/, '')) && /[$€£¥]/.test(held)) {
    return numbersIn(held).includes(Number(typed));
  }
  return kept.includes(wanted);
}

/**
 * Between digits, punctuation is layout. Among letters, as in an address, it is part of what is said.
 * @param {string} held @param {string} typed
 */
function losesSigns(held, typed) {
  return /\p{L}/u.test(typed) && (typed.match(/[^\p{L}\p{N}\p{M}\s-]/gu) ?? []).some(sign => !held.includes(sign));
}

/**
 * The number in `text`, read with a decimal point and with a decimal comma.
 * @param {string} text
 */
function numbersIn(text) {
  return [text.replace(/[^\d.-]/g, ''), text.replace(/[^\d,-]/g, '').replace(',', '.')].map(parseFloat);
}

/** @param {string} text */
function essence(text) {
  return text.normalize('NFKC').toLowerCase().replace(/[^\p{L}\p{N}\p{Extended_Pictographic}]/gu, '');
}

/**
 * What the field holds, for a message.
 * @param {HTMLElement} field
 */
export function showHeld(field) {
  const held = textOf(field);
  return isSecret(field) ? `${held.length} characters` : quote(held, 200);
}
