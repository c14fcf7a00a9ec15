// Small helpers for elements, shared by all actions.

import { attributeOf, isMatch, parentOf, propertyOf, tagOf } from '../dom.js';
import { hidden } from '../read/words.js';
import { resolve } from '../refs.js';
import { Refusal } from '../refusal.js';

/**
 * The result of one try. `blocked` is a reason that may go away, so the caller retries. It follows a ref: "e12 ...".
 * @template T
 * @typedef {{ ready: T } | { blocked: import('../refusal.js').Obstacle }} Attempt
 */

export const DISABLED = { cause: 'is disabled', isDisabled: true };

/**
 * The element and its ancestors as they are drawn, through slots and shadow roots.
 * @param {Element} element
 */
export function selfAndAncestors(element) {
  const line = [];
  for (let /** @type {Element | null} */ at = element; at; at = parentOf(at)) line.push(at);
  return line;
}

/**
 * The element that `key` now means, or null if there is none.
 * @param {number} key
 */
export function resolveOrNull(key) {
  try {
    return resolve(key);
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}

/** @param {Element} element */
export function isDisabled(element) {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (isMatch(control, ':disabled')) return true;
  const line = selfAndAncestors(control);
  if (line.some(ancestor => isMatch(ancestor, 'button:disabled'))) return true;
  const deciding = line.find(ancestor => isMatch(ancestor, '[aria-disabled]'));
  return deciding !== undefined && isMatch(deciding, '[aria-disabled=true i]');
}

/** @param {string} text */
export function collapse(text) {
  return text.replace(/[\u200b\u00ad\ufeff]/g, '').replace(/\s+/g, ' ').trim();
}

/**
 * Page text for a message: on one line, in quotes, and short.
 * @param {string} whole
 */
export function quote(whole, limit = 60) {
  const text = hidden(whole);
  return JSON.stringify((text.length > limit ? `${text.slice(0, limit)}…` : text).toWellFormed());
}

/**
 * Names an element in a message, as in `<div id="consent"> "We use cookies"`.
 * @param {Element} element
 */
export function describe(element) {
  const tag = tagOf(element);
  const mark = ['id', 'aria-label', 'role', 'class'].find(name => attributeOf(element, name));
  const attribute = mark ? ` ${mark}=${quote(attributeOf(element, mark) ?? '', 40)}` : '';
  const text = element instanceof HTMLElement ? collapse(hidden(propertyOf(element, 'innerText')).slice(0, 500)) : '';
  return `<${tag}${attribute}>${text && ` ${quote(text)}`}`;
}
