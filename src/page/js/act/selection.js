// Gives an element the focus, and selects words in a field or an editor.

import { deepQuery, focusedElement, isMatch, isVisible, isWithin, parentOf, rootOf } from '../dom.js';
import { isSecret } from '../read/values.js';
import { resolve } from '../refs.js';
import { Refusal, advice } from '../refusal.js';
import { INERT_OR_BEHIND_MODAL, isInertOrBehindModal } from './choice.js';
import { DISABLED, collapse, describe, isDisabled, quote, selfAndAncestors } from './elements.js';
import { editingHost } from './entry.js';
import { fieldFor, isEditor, isNative } from './fields.js';
import { nextFrame } from './motion.js';
import { HIDDEN } from './points.js';
import { isStandIn } from './standins.js';
import { behindModal } from './veil.js';

/**
 * @template T
 * @typedef {import('./elements.js').Attempt<T>} Attempt
 */

const FOCUSABLE = 'a[href], button, input:not([type=hidden]), select, textarea, summary, [tabindex], [contenteditable], audio, video';

/**
 * Focuses the element, or the one thing in it that takes the focus.
 * @param {number} key
 * @returns {Attempt<null>}
 */
export function focus(key) {
  const element = resolve(key);
  const inner = isMatch(element, FOCUSABLE) ? [element] : deepQuery(element, FOCUSABLE).filter(isVisible);
  const editor = element instanceof HTMLElement && element.isContentEditable ? selfAndAncestors(element).find((each) => isMatch(each, '[contenteditable]')) : null;
  const taker = editor ?? (inner.length === 1 ? inner[0] : null);
  if (!(taker instanceof HTMLElement || taker instanceof SVGElement)) {
    throw new Refusal(`${describe(element)} does not take the focus`, advice('click it, and then press the key with no ref'));
  }
  if (!isVisible(taker)) return { blocked: HIDDEN };
  if (isDisabled(taker)) return { blocked: DISABLED };
  // An editor draws over its own unseen field.
  if (isInertOrBehindModal(taker) || (!isStandIn(taker) && behindModal([key])[0])) return { blocked: INERT_OR_BEHIND_MODAL };
  if (focusedElement() !== taker) taker.focus();
  const focused = focusedElement();
  return focused && isWithin(focused, taker) ? { ready: null } : { blocked: 'does not keep the focus' };
}

/**
 * Selects the one place where the words stand, and gives what is then selected.
 * @param {number} key @param {string} words
 * @returns {Promise<Attempt<string>>}
 */
export async function selectText(key, words) {
  const field = fieldFor(resolve(key));
  if (!field) throw new Refusal('it is not a field or an editor', advice('name the textbox that holds the words'));
  if (globalThis.tabhandSecrets?.holds(editingHost(field))) throw new Refusal('it holds a secret, so its text is not searched');
  if (isSecret(field)) throw new Refusal('it is a password field, whose text is not searched');
  if (isEditor(field) && !field.isContentEditable) {
    throw new Refusal('it is an editor that keeps its own selection', advice('click in it, and press Shift with the arrow keys'));
  }
  const focused = focus(key);
  if ('blocked' in focused) return focused;
  // An editor puts its caret back just after it gets the focus.
  await nextFrame();
  const selected = isNative(field) ? selectInField(field, words) : selectInEditor(field, words);
  await nextFrame();
  if (collapse(selected()) === collapse(words)) return { ready: selected() };
  throw new Refusal(`the words were selected, but the page changed the selection to ${quote(selected())}`);
}

/** @param {HTMLInputElement | HTMLTextAreaElement} field @param {string} words */
function selectInField(field, words) {
  if (field.selectionStart === null) throw new Refusal(`it is a ${field.type} field, in which a part cannot be selected`);
  field.setSelectionRange(...placeOf(words, field.value));
  return () => field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0);
}

/** @param {HTMLElement} editor @param {string} words */
function selectInEditor(editor, words) {
  /** @type {{ node: Text, start: number }[]} */
  const nodes = [];
  let [text, block] = ['', /** @type {Element | undefined} */ (undefined)];
  const walker = document.createTreeWalker(editor, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof HTMLBRElement) text += '\n';
    const holder = node instanceof Text ? parentOf(node) : null;
    if (!(node instanceof Text) || !holder || !isVisible(holder)) continue;
    const own = selfAndAncestors(holder).find((each) => !getComputedStyle(each).display.startsWith('inline'));
    if (own !== block) text += '\n';
    block = own;
    nodes.push({ node, start: text.length });
    text += node.data;
  }
  const [from, to] = placeOf(words, text);
  const [first, last] = [nodes.findLast(({ start }) => start <= from), nodes.findLast(({ start }) => start < to)];
  const root = rootOf(editor);
  const selection = 'getSelection' in root ? root.getSelection() : getSelection();
  if (first && last) selection?.setBaseAndExtent(first.node, from - first.start, last.node, to - last.start);
  return () => selection?.toString() ?? '';
}

/**
 * Where the words stand. Whole words win over a part of a longer one, and spacing does not matter.
 * @param {string} words @param {string} text
 * @returns {[number, number]}
 */
function placeOf(words, text) {
  const source = words.trim().split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('[\\s\\u200b\\ufeff]+');
  const all = (/** @type {string} */ pattern) => [...text.matchAll(new RegExp(pattern, 'gu'))];
  const whole = all(`(?<![\\p{L}\\p{N}])${source}(?![\\p{L}\\p{N}])`);
  const found = whole.length ? whole : all(source);
  if (!found.length) throw new Refusal(`it does not hold ${quote(words)}, but ${quote(collapse(text), 200)}`);
  if (found.length > 1) throw new Refusal(`it holds ${quote(words)} ${found.length} times`, advice('give more of the words'));
  return [found[0].index, found[0].index + found[0][0].length];
}
