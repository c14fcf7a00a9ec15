// Recognises stand-ins: hidden fields that take the keys for a widget that draws the text itself.

import { boxOf, isMatch, parentOf } from '../dom.js';
import { selfAndAncestors } from './elements.js';

export const TEXT_FIELDS =
  'textarea, input:not([type=button], [type=checkbox], [type=file], [type=hidden], [type=image], [type=radio], ' +
  '[type=reset], [type=submit])';
const TINY_PIXELS = 5;
const WIDEST_CARET_PIXELS = 24;
const PARKED_PIXELS = 900;
/** How many levels above a control to look for an ancestor that is positioned off the page. */
const DEEPEST_PARKED = 4;
/** These are often transparent over a custom drawing that CSS alone updates, so opacity does not make them stand-ins. */
const PICKED = '[type=range], [type=color], [type^=date], [type=time], [type=month], [type=week]';
const CLIPPED_AWAY = /^(rect\(([01]px(, )?){4}\)|inset\((50|100)%\)|circle\(0(px|%).*)$/;

/**
 * Code editors and custom selects take keys through a tiny field, and draw the text themselves.
 * @param {Element} element
 */
export function isStandIn(element) {
  if (hasEditContext(element)) return true;
  if (!isMatch(element, TEXT_FIELDS) || !element.checkVisibility()) return false;
  return isUnseen(element) || (getComputedStyle(element).opacity === '0' && !isMatch(element, PICKED));
}

/**
 * Whether a rendered control is still out of sight: tiny, clipped away, or positioned off the page.
 * A transparent control that takes clicks over its custom drawing counts as visible.
 * @param {Element} control
 */
export function isUnseen(control) {
  if (isTiny(control) || isOffPage(control)) return true;
  const { opacity, pointerEvents, position, zIndex, clip, clipPath } = getComputedStyle(control);
  const takesPointer = pointerEvents !== 'none' && !zIndex.startsWith('-') && boxOf(control).width >= WIDEST_CARET_PIXELS;
  if (opacity === '0' && !takesPointer) return true;
  if (CLIPPED_AWAY.test(clipPath) || (/absolute|fixed/.test(position) && CLIPPED_AWAY.test(clip))) return true;
  const holder = parentOf(control);
  if (!holder || getComputedStyle(holder).overflow === 'visible') return false;
  const { width, height } = boxOf(holder);
  return Math.max(width, height) < TINY_PIXELS;
}

/** @param {Element} element */
export function hasEditContext(element) {
  return 'editContext' in element && element.editContext !== null;
}

/** @param {Element} standIn */
export function widgetAround(standIn) {
  const around = selfAndAncestors(standIn).slice(1);
  const widget = around.find(ancestor => !isTiny(ancestor));
  return widget && !isMatch(widget, 'body, html, form') ? widget : standIn;
}

/** @param {Element} control */
function isOffPage(control) {
  const { right, bottom } = boxOf(control);
  return Math.min(right, bottom) < 0 && selfAndAncestors(control).slice(0, DEEPEST_PARKED).some(each => {
    const { position, left, top } = getComputedStyle(each);
    return /absolute|fixed/.test(position) && Math.min(parseFloat(left), parseFloat(top)) < -PARKED_PIXELS;
  });
}

/** @param {Element} element */
function isTiny(element) {
  const { width, height } = boxOf(element);
  return Math.min(width, height) < TINY_PIXELS;
}
