// Gives the live view what a picture cannot: element boxes, drop-down options, the selected text and the focus.

import { boxOf, focusedElement, isMatch, isWithin } from './dom.js';
import { fireChangeEvents } from './act/choice.js';
import { elementAt } from './act/hit.js';
import { isSecret } from './read/values.js';
import { resolve } from './refs.js';

/** The points at which to test whether a box is covered, as shares of its width and height. */
const PROBES = [[0.5, 0.5], [0.1, 0.2], [0.9, 0.2], [0.1, 0.8], [0.9, 0.8]];
const TYPED_INTO = ['text', 'password', 'search', 'email', 'url', 'tel', 'number'];
const MOST_CHOICES = 10_000;
const LONGEST_LABEL = 200;
const LONGEST_SELECTION = 100_000;

/**
 * The box of each element that can be seen now, and null for each that is out of view, covered or gone.
 * @param {number[]} keys
 */
export function exposedBoxes(keys) {
  return keys.map((key) => {
    try {
      const element = resolve(key);
      const { x, y, width, height } = boxOf(element);
      const [left, top] = [Math.max(x, 0), Math.max(y, 0)];
      const [across, down] = [Math.min(x + width, innerWidth) - left, Math.min(y + height, innerHeight) - top];
      const showsAt = (/** @type {number[]} */ [dx, dy]) => {
        const hit = elementAt({ x: left + across * dx, y: top + down * dy }, element);
        return hit !== null && isWithin(hit, element);
      };
      return across > 0 && down > 0 && PROBES.some(showsAt) ? { x, y, width, height } : null;
    } catch {
      return null;
    }
  });
}

/**
 * The options of the drop-down that a person has just opened. The browser draws them in a separate window, which
 * screenshots don't show and which a background tab never gets.
 */
export function openChoices() {
  const select = focusedElement();
  if (!(select instanceof HTMLSelectElement) || select.multiple || select.size > 1) return null;
  if (!isMatch(select, ':open, :hover, :focus-visible')) return null;
  if (getComputedStyle(select, '::picker(select)').appearance === 'base-select') return null;
  const groups = [...select.querySelectorAll('optgroup')];
  const labelOf = (/** @type {{ label: string }} */ { label }) => label.slice(0, LONGEST_LABEL).toWellFormed();
  const isShown = (/** @type {Element | null} */ element) => !element || getComputedStyle(element).display !== 'none';
  return [...select.options].slice(0, MOST_CHOICES).flatMap((option, index) => {
    const group = option.closest('optgroup');
    if (!isShown(option) || !isShown(group)) return [];
    return {
      index,
      label: labelOf(option),
      group: group && { index: groups.indexOf(group), label: labelOf(group) },
      isChosen: option.selected,
      isAvailable: !isMatch(option, ':disabled'),
    };
  });
}

/**
 * Closes the drop-down that has the focus, choosing an option or none.
 * @param {number | null} index
 */
export function choose(index) {
  const select = focusedElement();
  if (!document.hasFocus() || !(select instanceof HTMLSelectElement)) return null;
  // Losing the focus closes the browser's own list.
  select.blur();
  select.focus();
  const option = select.options[index ?? -1];
  if (option && !option.selected && !isMatch(option, ':disabled')) {
    option.selected = true;
    fireChangeEvents(select);
  }
  return true;
}

/** What Ctrl+C would copy, if this document has the focus. */
export function selectedText() {
  const field = focusedElement();
  if (!document.hasFocus() || (field && isSecret(field))) return null;
  if (globalThis.tabhandSecrets?.echoHolders().some(holder => getSelection()?.containsNode(holder, true))) return null;
  return getSelection()?.toString().slice(0, LONGEST_SELECTION).toWellFormed() || null;
}

/** The `inputmode` for typing into the focused element, if it is in this document and takes text. */
export function keyboardKind() {
  const field = focusedElement();
  if (!document.hasFocus() || !(field instanceof HTMLElement) || !isMatch(field, ':read-write')) return null;
  const type = field instanceof HTMLInputElement ? field.type : 'text';
  if (!TYPED_INTO.includes(type)) return null;
  return field.inputMode || { password: 'text', number: 'decimal' }[type] || type;
}
