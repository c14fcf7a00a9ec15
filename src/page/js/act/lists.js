// Looks at a list that a script draws: where its options are, how to reach more of them, and what it shows as chosen.

import { boxOf, closestMatch, deepQuery, focusedElement, isConnected, isMatch, isVisible, isWithin, propertyOf, referencedBy } from '../dom.js';
import { isSecret } from '../read/values.js';
import { adopt, keyOf, refreshRef, resolve } from '../refs.js';
import { Refusal, advice } from '../refusal.js';
import { controlFor } from './choice.js';
import { collapse, resolveOrNull, selfAndAncestors } from './elements.js';
import { nextFrame } from './motion.js';
import { TEXT_FIELDS } from './standins.js';
import { customDropdownFor } from './twin.js';

const LISTS = '[role=combobox], [role=listbox], [role=radiogroup], [aria-haspopup]:not([aria-haspopup=false]), [aria-expanded], [aria-autocomplete]';
const LIST_NAMES = ['select', 'dropdown', 'combo', 'picker', 'chosen', 'choices', 'autocomplete', 'typeahead']
  .map((word) => `[class*=${word} i]:not(.selected, .select-none)`).join();
const OPTIONS = '[role=listbox], [role=menu], [role=option], [role=tree]';
const CHOSEN = '[aria-selected=true], [aria-checked=true], :checked, .checked';
const MOST_LEVELS = 5;
/** How much larger than its control the box may be that shows the choice. */
const MOST_EXTRA_HEIGHT = 40;

/** @type {{ control: Element, box: Element, focused: Element | null } | null} The list that is being worked. */
let list = null;

/**
 * The key of what a person would click to open the list.
 * @param {number} key
 */
export function drawnFor(key) {
  const element = resolve(key);
  const select = controlFor(element, 'select');
  const drawn = select instanceof HTMLSelectElement && customDropdownFor(select);
  if (drawn) return adopt(closestMatch(drawn, '[role=combobox]') ?? controlFor(drawn, '[role=combobox]:not(input)') ?? drawn);
  // A button or a link has to say so itself, as a wrapper's class may be about something else.
  const levels = isMatch(element, 'button, a, input[type=submit], [role=button]') ? 1 : MOST_LEVELS;
  const around = selfAndAncestors(element).slice(0, levels).filter((each) => !isMatch(each, 'body, html'));
  const isLink = isMatch(element, `a[href]:not([href^="#"], ${LISTS}), [role=option], [role=menuitem]`);
  const isList = isMatch(element, 'input[readonly]') || controlFor(element, LISTS) || around.some((each) => isMatch(each, `[role=combobox], ${LIST_NAMES}`));
  // Opening it means clicking it, which must not press an ordinary button.
  if (isLink || !isList) throw new Refusal('it is not a <select>, and nothing marks it as a list', advice('click it, and then the option'));
  return key;
}

/**
 * Starts work on a list, and says whether its options already show.
 * @param {number} key
 */
export function begin(key) {
  const control = resolve(key);
  list = { control, box: boxAround(control), focused: focusedElement() };
  const isAlwaysOpen = isMatch(control, '[role=listbox], [role=radiogroup]') && deepQuery(control, '[role=option], [role=radio], input[type=radio]').some(isVisible);
  return { isOpen: isAlwaysOpen || panes().length > 0 || stated().some((each) => isMatch(each, '[aria-expanded=true]')), isAlwaysOpen };
}

/** @param {Element} control A field is often only the caret of its widget, which draws the choice beside it. */
function boxAround(control) {
  let box = control;
  const most = boxOf(control).height + MOST_EXTRA_HEIGHT;
  for (const outer of selfAndAncestors(control).slice(1, MOST_LEVELS)) {
    const hasOthers = deepQuery(outer, 'input, select, textarea, label, [role=combobox]').some((each) => isVisible(each) && !isWithin(each, box) && !isWithin(box, each) && boxOf(each).height > 1);
    if (!isMatch(control, 'input') || hasOthers || isMatch(outer, 'body, form, tr') || (boxOf(outer).height > most && !isMatch(outer, LIST_NAMES))) break;
    box = outer;
  }
  return box;
}

function current() {
  if (!list) throw new Error('no list is being worked');
  return list;
}

/** The parts of the widget that may carry its ARIA. */
const stated = () => [current().box, ...deepQuery(current().box, LISTS)];

/** What drops from the control and lies outside its box, in a widget that has no ARIA. */
function panes() {
  const { control } = current();
  const own = boxOf(control);
  const dropsOut = (/** @type {DOMRect} */ box) => box.height > own.height / 2 && (box.top >= own.bottom - 2 || box.bottom <= own.top + 2);
  return [...propertyOf(control, 'children')].filter((each) => isVisible(each) && getComputedStyle(each).position === 'absolute' && dropsOut(boxOf(each)));
}

/** The keys of the control and of its lists, and of the lines in its own panes. */
export function owned() {
  const named = stated().flatMap((each) => [...referencedBy(each, 'aria-controls'), ...referencedBy(each, 'aria-owns')]);
  const lists = [current().control, ...[current().box, ...named].flatMap((each) => [each, ...deepQuery(each, '[role=listbox]')])];
  return [lists, panes().flatMap((pane) => deepQuery(pane, '*'))].map((elements) => elements.flatMap((each) => keyOf(each) ?? []));
}

/** The key of the field that filters the options: the widget's own, or one that took the focus when it opened. */
export function searchField() {
  const { box, focused } = current();
  const field = focusedElement();
  const isOfList = field && (isWithin(field, box) || field !== focused);
  return isOfList && isMatch(field, `:is(${TEXT_FIELDS}):read-write`) && !isSecret(field) ? adopt(field) : null;
}

/**
 * Scrolls the pane of the options to its top, or else on by most of its height. Says whether it moved.
 * @param {number} optionKey @param {boolean} toTop
 */
export async function scrollOptions(optionKey, toTop) {
  const option = resolveOrNull(optionKey);
  const scrolls = (/** @type {Element} */ each) => each.scrollHeight > each.clientHeight + 1 && getComputedStyle(each).overflowY !== 'visible';
  const around = option ? selfAndAncestors(option).slice(1) : [];
  const pane = around.filter((each) => !isWithin(current().control, each) || each === current().control).find(scrolls);
  if (!pane) return false;
  const before = pane.scrollTop;
  pane.scrollTo({ top: toTop ? 0 : before + pane.clientHeight * 0.9, behavior: 'instant' });
  await nextFrame();
  await nextFrame();
  return pane.scrollTop !== before;
}

/**
 * What the widget shows, without its options. `typed` is the text in its field, which may be a mere search.
 * @returns {{ texts: string[], typed: string } | null} Null if the page has removed it.
 */
export const shown = () => shownIn(current().box);

/** @param {number} key What a list shows while nobody works it. */
export const choiceOf = (key) => shownIn(boxAround(resolve(key)))?.texts ?? [];

/** @param {Element} box */
function shownIn(box) {
  if (!isConnected(box) || !isVisible(box)) return null;
  const fields = [box, ...deepQuery(box, 'input')].filter((each) => each instanceof HTMLInputElement).filter((each) => isVisible(each) && !isSecret(each));
  const isOffer = (/** @type {Element} */ part) =>
    selfAndAncestors(part).some((each) => each !== box && isWithin(each, box) && isMatch(each, `${OPTIONS}, .menu, [aria-live]`));
  const parts = [box, ...deepQuery(box, '*')].filter((part) => isVisible(part) && !isOffer(part) && !isMatch(part, 'select, option'));
  const ownText = (/** @type {Element} */ part) => [...propertyOf(part, 'childNodes')].map((node) => (node instanceof Text ? node.data : '')).join('');
  return { texts: parts.map(ownText).map(collapse).filter(Boolean), typed: fields.map(({ value }) => value).join('') };
}

/** Many lists close when they lose the focus. */
export function blur() {
  const focused = focusedElement();
  if (focused instanceof HTMLElement && isWithin(focused, current().box)) focused.blur();
}

/**
 * How an option stands now.
 * @param {number} key
 */
export function stateOfOption(key) {
  const option = resolveOrNull(key);
  if (!option || !isVisible(option)) return { isShown: false, isChosen: false, isOneOfMany: false };
  const entry = closestMatch(option, '[role=option]') ?? option;
  const isOneOfMany = isMatch(entry, '[aria-multiselectable=true] *, [aria-checked], :has([type=checkbox])');
  return { isShown: true, isChosen: isMatch(entry, `${CHOSEN}, :has(${CHOSEN})`), isOneOfMany };
}

/** @param {number} key The control's name may hold the choice. */
export function end(key) {
  list = null;
  refreshRef(key);
}
