// Finds tick boxes and switches that are only drawn, and have no field or role behind them.

import { attributeOf, boxOf, firstElementOf, isMatch, isVisible, tagOf, textContentOf } from '../dom.js';
import { drawsMark } from './looks.js';
import { kindOf } from './naming.js';
import { pseudoStyleOf, styleOf } from './styles.js';
import { setOf } from './words.js';

/** @typedef {import('./item.js').Item} Item */

const HOLDERS = setOf('generic button listitem row');
const ON_CLASS = /(?:^|[ _-])(?<!(?:not|un)[_-])(?:checked|ticked)(?: |$)|(?:^| |is-|--)on(?: |$)/;
const ON_DATA = '[data-checked]:not([data-checked=false]), [data-state=checked]';
const BOX_CLASS = /check|tick|radio/i;
const BLANK = /^rgba\(.*, 0\)$|^rgb\(2[3-5]\d, 2[3-5]\d, 2[3-5]\d\)$/;
const [SMALLEST, LARGEST] = [10, 28];
const TALLEST_SWITCH = 44;
const MOST_LEVELS = 3;

/** @param {Item[]} items Those that are not dropped. */
export function markTicks(items) {
  /** @type {{ item: Item, box: Element, isFilled: boolean }[]} */
  const found = [];
  /** @type {Set<Element>} */
  const taken = new Set();
  // The innermost item is the one to click.
  for (const item of items.toReversed()) {
    if (!HOLDERS.has(item.role) || item.absence || (item.role === 'generic' && !item.isControl)) continue;
    if (item.details?.states?.some((state) => /^(?:checked|pressed)/.test(state))) continue;
    const box = boxIn(item.element);
    if (box && taken.has(box)) continue;
    if (box) taken.add(box);
    if ([item.element, box].some((each) => each && isSetOn(each)) || (item.isControl && isSwitchedOn(item))) item.infer('checked');
    else if (box) found.push({ item, box, isFilled: isFilled(box) });
  }
  for (const alike of Map.groupBy(found, ({ box }) => kindOf(box)).values()) {
    // Boxes that are all filled may as well be swatches or icons.
    const areTickBoxes = alike.some((each) => !each.isFilled) || BOX_CLASS.test(attributeOf(alike[0].box, 'class') ?? '');
    const fills = new Set(alike.map(({ box }) => styleOf(box).backgroundColor));
    if (areTickBoxes && fills.size <= 2) for (const { item, isFilled } of alike) if (isFilled) item.infer('checked');
  }
}

/** @type {(element: Element) => boolean} */
const isSetOn = (element) => (ON_CLASS.test(attributeOf(element, 'class') ?? '') || isMatch(element, ON_DATA)) && !isMatch(element, ':has(input, [aria-checked])');

/** @type {(element: Element | null) => Element | null} A small, framed square that the element is or begins with. */
function boxIn(element) {
  for (let level = 0; element && level <= MOST_LEVELS; level++, element = firstElementOf(element)) {
    if (!/^(?:span|div|i|button|li)$/.test(tagOf(element)) || !/^\s*[✓✔]?\s*$/.test(textContentOf(element))) continue;
    const { width, height } = boxOf(element);
    const isSquare = width >= SMALLEST && width <= LARGEST && Math.abs(width - height) <= 3;
    if (isSquare && parseFloat(styleOf(element).borderTopWidth) > 0) return isMatch(element, ':has(input), input + *') ? null : element;
  }
  return null;
}

/** @type {(item: Item) => boolean} A pill with no words, whose knob is at its far end. */
function isSwitchedOn({ element }) {
  if (textContentOf(element).trim()) return false;
  const track = boxOf(element);
  const { borderTopLeftRadius, direction } = styleOf(element);
  const isPill = track.width >= track.height * 1.4 && track.width <= track.height * 2.8 && track.height <= TALLEST_SWITCH;
  if (!isPill || parseFloat(borderTopLeftRadius) < track.height / 3 || isMatch(element, ':has(input), input + *')) return false;
  const knob = firstElementOf(element);
  const drawn = /** @type {const} */ (['::after', '::before']).map((side) => pseudoStyleOf(element, side)).find(({ content }) => content !== 'none');
  const leftOf = (/** @type {CSSStyleDeclaration} */ style) => [style.left, style.marginLeft, style.translate].reduce((sum, length) => sum + (parseFloat(length) || 0), new DOMMatrix(style.transform).e);
  const middle = knob ? boxOf(knob).left + boxOf(knob).width / 2 - track.left : drawn ? leftOf(drawn) + parseFloat(drawn.width) / 2 : NaN;
  return (middle - track.width / 2) * (direction === 'rtl' ? -1 : 1) > track.width / 10;
}

/** @type {(box: Element) => boolean} */
function isFilled(box) {
  const inner = firstElementOf(box);
  const { backgroundColor, backgroundImage } = styleOf(box);
  const hasPicture = inner !== null && isVisible(inner) && styleOf(inner).opacity !== '0';
  return hasPicture || drawsMark(box) || backgroundImage !== 'none' || (!BLANK.test(backgroundColor) && !isDark(backgroundColor));
}

/** @type {(colour: string) => boolean} An empty box has such a colour in a dark theme. */
const isDark = (colour) => matchMedia('(prefers-color-scheme: dark)').matches && /^rgb\([1-5]?\d, [1-5]?\d, [1-5]?\d\)$/.test(colour);
