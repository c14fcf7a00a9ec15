// Draws the list of a drop-down that the person has opened, since pictures of the page don't show it.

import { find, make } from './dom.js';

/**
 * @typedef {object} Choice
 * @property {number} index Among all the options of the page's element, hidden ones included.
 * @property {string} label
 * @property {{ index: number, label: string } | null} group
 * @property {boolean} isChosen
 * @property {boolean} isAvailable
 */

const ROWS_SHOWN = 12;

export class ChoiceList {
  element = find('select', 'choices');

  /** @param {(index: number | null) => void} onClose Gets null if nothing was chosen. */
  constructor(onClose) {
    const list = this.element;
    const close = (/** @type {number | null} */ index) => {
      if (list.hidden) return;
      list.hidden = true;
      onClose(index);
    };
    const choose = () => close(list.value ? Number(list.value) : null);
    let isByKey = false;
    list.addEventListener('pointerdown', () => (isByKey = false));
    list.addEventListener('click', ({ target }) => target instanceof HTMLOptionElement && !target.disabled && close(Number(target.value)));
    // A phone shows the options in a picker of its own, which sends no click.
    list.addEventListener('change', () => !isByKey && matchMedia('(pointer: coarse)').matches && choose());
    list.addEventListener('blur', () => close(null));
    list.addEventListener('keydown', (event) => {
      isByKey = true;
      if (event.key !== 'Enter' && event.key !== 'Escape') return;
      event.preventDefault();
      if (event.key === 'Enter') choose();
      else close(null);
    });
  }

  /** @param {Choice[]} choices */
  show(choices) {
    const list = this.element;
    /** @type {Map<number, HTMLOptGroupElement>} */
    const groups = new Map();
    list.size = 2;
    list.replaceChildren();
    for (const { index, label, group, isChosen, isAvailable } of choices) {
      if (group && !groups.has(group.index)) groups.set(group.index, list.appendChild(make('optgroup', { label: group.label })));
      const option = make('option', { value: String(index), selected: isChosen, disabled: !isAvailable }, label);
      (groups.get(group?.index ?? -1) ?? list).append(option);
    }
    list.size = Math.max(2, Math.min(choices.length + groups.size, ROWS_SHOWN));
    list.hidden = false;
  }
}
