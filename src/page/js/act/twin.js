// Finds the custom dropdown that a page draws in place of a hidden <select>.

import { allMatches, firstMatch, isMatch, isVisible, nextElementOf, parentOf, previousElementOf, propertyOf } from '../dom.js';
import { collapse } from './elements.js';
import { isUnseen } from './standins.js';

const LISTS = ':is([role=combobox], [role=listbox], [aria-haspopup], [aria-expanded]):not(select)';
const CHOSEN = '[aria-selected=true], [aria-checked=true], [aria-pressed=true], input:checked, .selected, .active';
const LARGEST_WRAPPER = 4;
const LARGEST_GROUP = 8;

/**
 * Returns a test of whether the dropdown has changed since this call. Null if the select is visible or has none.
 * @param {HTMLSelectElement} list
 */
export function watchCustomDropdown(list) {
  const dropdown = customDropdownFor(list);
  if (!dropdown) return null;
  const before = appearanceOf(dropdown);
  return () => !isVisible(dropdown) || appearanceOf(dropdown) !== before;
}

/** @param {HTMLSelectElement} list */
export function customDropdownFor(list) {
  return isUnseen(list) || getComputedStyle(list).clipPath !== 'none' ? customDropdownOf(list) : undefined;
}

/** @param {HTMLSelectElement} list */
function customDropdownOf(list) {
  const parent = parentOf(list);
  const isWrapper = parent && !isMatch(parent, 'body, form') && propertyOf(parent, 'childElementCount') <= LARGEST_WRAPPER;
  const beside = [list, ...(isWrapper ? [parent] : [])].flatMap(each => [nextElementOf(each), previousElementOf(each)]);
  const candidates = beside.filter(each => each !== null).filter(each => isVisible(each) && !isMatch(each, 'label, select'));
  const labels = [...list.selectedOptions].map(option => collapse(option.label)).filter(Boolean);
  const isList = (/** @type {Element} */ each) => isMatch(each, LISTS) || firstMatch(each, LISTS) !== null;
  const showsChoice = (/** @type {Element} */ each) => labels.some(label => appearanceOf(each).includes(label));
  // A sibling that is further away, past a hint or an icon, must both look like a list and show the choice.
  const group = parent && propertyOf(parent, 'childElementCount') <= LARGEST_GROUP ? [...propertyOf(parent, 'children')] : [];
  return candidates.find(each => isList(each) || showsChoice(each)) ?? group.find(each => isVisible(each) && isList(each) && showsChoice(each));
}

/** @param {Element} dropdown */
function appearanceOf(dropdown) {
  const textOf = (/** @type {Element} */ part) =>
    part instanceof HTMLInputElement ? part.value : part instanceof HTMLElement ? propertyOf(part, 'innerText') : '';
  return collapse([dropdown, ...allMatches(dropdown, `input, ${CHOSEN}`)].map(textOf).join(' '));
}
