// Reads what one cell shows: its text, the values of its fields, and the state of its boxes.

import { attributeOf, boxOf, childrenOf, deepQuery, firstElementOf, isElement, isMatch, isText, isVisible } from '../dom.js';
import { flowText } from '../read/flow.js';
import { isHiddenFromText } from '../read/presence.js';
import { signIn } from '../read/signs.js';
import { styleOf } from '../read/styles.js';
import { isSecret, masked, valueOf } from '../read/values.js';

const BOXES = 'input[type=checkbox i], input[type=radio i], [role=checkbox], [role=switch], [role=radio]';
export const FIELDS = `${BOXES}, input:not([type=button i], [type=submit i], [type=reset i], [type=image i]), textarea, select, progress, meter`;
const RADIOS = 'input[type=radio i], [role=radio]';
const GAUGES = '[role=progressbar], [role=meter], [role=slider]';
const PICTURES = 'img[alt], [role=img][aria-label], svg[aria-label], [title]';
/** Icon fonts draw their pictures for characters that mean nothing elsewhere. */
const UNREADABLE = /[\p{Co}\u200b\u00ad\ufeff]/gu;
const SORT_ARROWS = /^[▲▼△▽▴▾↑↓↕⇅⬆⬇\s]+|[▲▼△▽▴▾↑↓↕⇅⬆⬇\s]+$/gu;

/** @type {(text: string) => string} Keeps one break between lines. */
const tidied = (text) => text.replace(UNREADABLE, '').replace(/[^\S\n]+/g, ' ').replace(/ ?\n\s*/g, '\n').trim().toWellFormed();

/** @type {(element: Element, style?: CSSStyleDeclaration) => boolean} Text for screen readers counts as unseen. */
export function isUnseen(element, style = styleOf(element)) {
  if (isHiddenFromText(element, style, style.display === 'inline')) return true;
  if (style.position !== 'absolute' || style.overflowX === 'visible' || isMatch(element, FIELDS)) return false;
  const { width, height } = boxOf(element);
  return width <= 2 && height <= 2;
}

/** @type {(cell: Element) => boolean} One that is animated may be about to appear. */
export const isFaded = (cell) => styleOf(cell).opacity === '0' && !cell.getAnimations().length;

/** @type {(cell: Element) => string} */
export function cellText(cell) {
  return tidied(withFields(cell)) || (firstElementOf(cell) && isVisible(cell) && !choicesIn(cell).size ? tidied(drawnValue(cell)) : '');
}

/** @type {(header: Element, leavesOut?: string) => string} A filter's field is no part of a column's name. */
export function headerText(header, leavesOut = FIELDS) {
  const text = flowText(header, { leavesOut: (element, style) => isMatch(element, leavesOut) || isUnseen(element, style) });
  const name = tidied(text).replaceAll('\n', ' ');
  return name.replace(SORT_ARROWS, '') || name;
}

/** @type {(element: Element) => Map<Element, string>} What each button and label of a radio group adds: only the choice has words. */
export function choicesIn(element) {
  const radios = deepQuery(element, RADIOS);
  const choices = new Map();
  for (const radio of radios.length > 1 ? radios : []) {
    const label = radio instanceof HTMLInputElement ? radio.labels?.[0] : radio;
    const words = label ? headerText(label, 'input') : '';
    if (!label || !words || deepQuery(label, FIELDS).some((field) => field !== radio)) return new Map();
    choices.set(radio, '').set(label, isMatch(radio, ':checked, [aria-checked=true]') ? words : '');
  }
  return choices;
}

/** @type {(element: Element, known?: Map<Element, string>) => string} */
function withFields(element, known) {
  const choice = known?.get(element);
  if (choice !== undefined) return choice;
  if (isMatch(element, FIELDS)) return isVisible(element) ? fieldText(element) : '';
  let hasField = false;
  const text = flowText(element, {
    addsMarks: true,
    clipsRoot: true,
    leavesOut: (inner, style) => {
      if (isUnseen(inner, style)) return true;
      hasField ||= isMatch(inner, FIELDS);
      return false;
    },
  });
  if (!hasField || isSecret(element)) return text;
  const choices = known?.size ? known : choicesIn(element);
  const parts = childrenOf(element).map((child) => {
    if (isText(child)) return ownText(child, element);
    return isElement(child) && !isUnseen(child) ? withFields(child, choices) : '';
  });
  return parts.join(' ');
}

/** @type {(node: Text, parent: Element) => string} */
export const ownText = (node, parent) =>
  node.data.trim() && isVisible(parent) ? masked(parent, tidied(node.data.replace(/\s+/g, ' '))) : '';

/** @type {(field: Element) => string} */
function fieldText(field) {
  if (!isMatch(field, BOXES)) return valueOf(field, isMatch(field, 'progress, meter') ? 'meter' : '');
  if (field instanceof HTMLInputElement) return field.indeterminate && field.type === 'checkbox' ? 'mixed' : String(field.checked);
  return `${attributeOf(field, 'aria-checked') ?? 'false'} ${flowText(field).replace(/^\W+$/, '')}`;
}

/** @type {(cell: Element) => string} What a cell without text stands for. */
function drawnValue(cell) {
  const ticked = attributeOf(cell, 'aria-checked');
  if (ticked) return ticked;
  for (const part of deepQuery(cell, `${BOXES}, ${GAUGES}, ${PICTURES}`)) {
    // A styled label often stands in for a box that is not drawn.
    if (part instanceof HTMLInputElement && isMatch(part, BOXES) && [...(part.labels ?? [])].some(isVisible)) return fieldText(part);
    if (!isVisible(part) || isUnseen(part)) continue;
    const value = isMatch(part, GAUGES) ? valueOf(part, 'meter') : ['alt', 'aria-label', 'title'].map((name) => attributeOf(part, name)).find(Boolean);
    if (value) return value;
  }
  return signIn(cell);
}
