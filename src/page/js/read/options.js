// Lists the options of a `select` or a `datalist`, which the browser draws itself.

import { Item } from './item.js';
import { nameOf } from './names.js';
import { abridged, tidy } from './words.js';

const MOST_SUGGESTIONS = 20;
const LONGEST_SUGGESTION = 60;

/**
 * The lines under a `select`, in order.
 * @param {HTMLSelectElement} select
 * @param {Item} holder
 * @returns {Item[]}
 */
export function optionsOf(select, holder) {
  const folded = holder.role === 'combobox';
  const items = [];
  let parent = holder;
  for (const option of select.options) {
    const group = option.closest('optgroup');
    if (isWithheld(option) || (group && isWithheld(group))) continue;
    if (!group || !tidy(group.label)) parent = holder;
    else if (group !== parent.element) {
      items.push((parent = new Item(group, 'group', holder)));
      parent.name = tidy(group.label);
      parent.describe({ folded });
    }
    const item = new Item(option, 'option', parent);
    item.isControl = true;
    item.name = nameOf(option, 'option');
    item.describe({ states: [option.matches(':disabled') ? 'disabled' : [], option.selected ? 'selected' : []].flat(), folded });
    items.push(item);
  }
  // A controls-only snapshot has no group lines, so options with the same name get their group as a hint.
  for (const twins of Map.groupBy(items, ({ name }) => name).values()) {
    for (const twin of twins.length > 1 ? twins : []) if (twin.parent !== holder) twin.describe({ hint: twin.parent?.name });
  }
  return items;
}

/** @type {(element: HTMLElement) => boolean} */
const isWithheld = (element) => Boolean(element.hidden) || element.style.display === 'none';

/** @type {(field: HTMLInputElement, most?: number) => string} What its list offers; those that match its text come first. */
export function suggestionsOf({ list, value: typed }, most = MOST_SUGGESTIONS) {
  const offered = [...(list?.options ?? [])].filter(({ disabled, value }) => !disabled && value);
  const texts = offered.map(({ value, label }) => tidy(label && label !== value ? `${value} (${label})` : value));
  const { true: matching = [], false: rest = [] } = Object.groupBy(texts, (text) => String(text.toLowerCase().includes(typed.toLowerCase())));
  const shown = (texts.length > most ? [...matching, ...rest] : texts).slice(0, most);
  const more = texts.length > shown.length ? [`and ${texts.length - shown.length} more`] : [];
  return [...shown.map((text) => abridged(text, LONGEST_SUGGESTION)), ...more].join(' | ');
}
