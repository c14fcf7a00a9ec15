// What is laid out, and still cannot be seen: it is faded out, or parked beside the screen.

import { boxOf, isMatch, parentOf, propertyOf } from '../dom.js';
import { styleOf } from './styles.js';
import { setOf } from './words.js';

const POPUPS = 'dialog, [role=dialog], [role=alertdialog], [role=alert], [role=status], [role=tooltip], [role=menu], [role=listbox]';
/** These are made transparent to lie over a drawn twin, and take its clicks. */
const OVERLAID = 'input, select, textarea, option, iframe, html, body';
const PLACED = setOf('fixed absolute');
/** Anything smaller that is put beside the page is a text for screen readers. */
const SMALLEST_DRAWER = 100;

/**
 * `closed` for a popup that is shut by fading or shrinking, which is left out. What is `transparent` or `offscreen` is shown with
 * that mark, as a hover or a scroll may bring it out. Empty for all else.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {boolean} isPanel
 * @returns {'' | 'closed' | 'transparent' | 'offscreen'}
 */
export function absenceOf(element, style, isPanel) {
  if (style.opacity === '0' && !isMatch(element, OVERLAID) && !isAnimated(element)) {
    const isFixed = style.position === 'fixed';
    if (style.pointerEvents === 'none' && (isFixed || isMatch(element, POPUPS))) return 'closed';
    const slidesInOnScroll = !isFixed && style.transform !== 'none' && boxOf(element).top >= innerHeight;
    return slidesInOnScroll ? '' : 'transparent';
  }
  if (!isPanel || !PLACED.has(style.position)) return '';
  if (isScaledAway(element) && !isAnimated(element) && !isMatch(element, OVERLAID)) return style.position === 'fixed' || isMatch(element, POPUPS) ? 'closed' : 'transparent';
  const isParked = isBesideScreen(element) && isOutOfReach(element);
  return isParked && !isMatch(element, OVERLAID) && !isAnimated(element) ? 'offscreen' : '';
}

/** @type {(element: Element) => boolean} It may be on its way in. */
const isAnimated = (element) => propertyOf(element, 'getAnimations').call(element).some(({ playState }) => playState === 'running');

/** @type {(element: Element) => boolean} */
function isScaledAway(element) {
  const { width, height } = boxOf(element);
  return width * height === 0 && propertyOf(element, 'clientWidth') * propertyOf(element, 'clientHeight') > 0;
}

/** @type {(element: Element) => boolean} */
export function isBesideScreen(element) {
  const { left, top, right, bottom, width, height } = boxOf(element);
  return (right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight) && width > 0 && height > 0 && innerWidth > 0;
}

/** @type {(panel: Element) => boolean} Whether no scrolling brings in a panel that is beside the screen. */
function isOutOfReach(panel) {
  for (let at = /** @type {Element | null} */ (panel); at && !isMatch(at, 'html, body'); at = parentOf(at)) {
    const { position, overflow } = styleOf(at);
    if (at !== panel && overflow !== 'visible') return false;
    // In a transformed ancestor it is not fixed to the screen.
    if (position === 'fixed' && at instanceof HTMLElement && propertyOf(at, 'offsetParent') === null) return true;
  }
  const { right, height } = boxOf(panel);
  return right + scrollX <= 0 && height >= SMALLEST_DRAWER && styleOf(panel).direction === 'ltr' && !document.body?.scrollLeft;
}
