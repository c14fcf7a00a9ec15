// Fields that nobody sees, whose text the page draws itself.

import { boxOf, isMatch, parentOf } from '../dom.js';
import { lineage } from './elements.js';

export const TEXT_FIELDS =
  'textarea, input:not([type=button], [type=checkbox], [type=file], [type=hidden], [type=image], [type=radio], ' +
  '[type=reset], [type=submit])';
const SPECK_PIXELS = 5;
const WIDEST_CARET_PIXELS = 24;
const PARKED_PIXELS = 900;

/**
 * Code editors and custom selects take keys through a speck of a field, and draw the text themselves.
 * @param {Element} element
 */
export function isStandIn(element) {
  if (hasEditContext(element)) return true;
  return isMatch(element, TEXT_FIELDS) && element.checkVisibility() && isUnseen(element);
}

/**
 * Whether a control that styles do not hide is still kept out of sight: tiny, clipped away, or parked off the page.
 * A transparent one that takes the pointer over its drawing counts as seen.
 * @param {Element} control
 */
export function isUnseen(control) {
  if (isSpeck(control)) return true;
  const { opacity, pointerEvents, position, left, top } = getComputedStyle(control);
  if (opacity === '0' && (pointerEvents === 'none' || boxOf(control).width < WIDEST_CARET_PIXELS)) return true;
  if (/absolute|fixed/.test(position) && Math.min(parseFloat(left), parseFloat(top)) < -PARKED_PIXELS) return true;
  const holder = parentOf(control);
  if (!holder || getComputedStyle(holder).overflow === 'visible') return false;
  const { width, height } = boxOf(holder);
  return Math.max(width, height) < SPECK_PIXELS;
}

/** @param {Element} element */
export function hasEditContext(element) {
  return 'editContext' in element && element.editContext !== null;
}

/** @param {Element} standIn */
export function widgetAround(standIn) {
  const around = lineage(standIn).slice(1);
  const widget = around.find(ancestor => !isSpeck(ancestor));
  return widget && !isMatch(widget, 'body, html, form') ? widget : standIn;
}

/** @param {Element} element */
function isSpeck(element) {
  const { width, height } = boxOf(element);
  return Math.min(width, height) < SPECK_PIXELS;
}
