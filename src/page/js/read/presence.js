// What is laid out, and still cannot be seen: it is faded out, shut, or parked beside the screen.

import { boxOf, firstMatch, isMatch, parentOf, propertyOf } from '../dom.js';
import { hasEmptyShape, isClippedAway, isScaledAway } from './clipping.js';
import { styleOf } from './styles.js';
import { setOf } from './words.js';

const POPUPS = 'dialog, [role=dialog], [role=alertdialog], [role=alert], [role=status], [role=tooltip], [role=menu], [role=listbox]';
/** These are made transparent to lie over a drawn twin, and take its clicks. */
const OVERLAID = 'input, select, textarea, option, iframe, html, body';
const CONTROLS = 'a[href], button, input, select, textarea, [role^=menuitem], [role=option], [role=button]';
const TEXT_FIELDS = 'input:not([type=checkbox], [type=radio], [type=file], [type=hidden])';
const PLACED = setOf('fixed absolute');
/** Anything smaller that is put beside the page is a text for screen readers. */
const SMALLEST_DRAWER = 100;
const LARGEST_SPECK = 2;
const FAR_OFF = 900;

/**
 * `closed` for a popup that is shut by fading, shrinking or clipping, which is left out. What is `transparent` or
 * `offscreen` is shown with that mark, as a hover or a scroll may bring it out. Empty for all else.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {boolean} isPanel
 * @returns {'' | 'closed' | 'transparent' | 'offscreen'}
 */
export function absenceOf(element, style, isPanel) {
  if (style.opacity === '0' && !isMatch(element, OVERLAID) && !isAnimated(element)) {
    const isFixed = style.position === 'fixed';
    if ((style.pointerEvents === 'none' || Number(style.zIndex) < 0) && (isFixed || isMatch(element, POPUPS))) return 'closed';
    const slidesInOnScroll = !isFixed && style.transform !== 'none' && boxOf(element).top >= innerHeight;
    return slidesInOnScroll ? '' : 'transparent';
  }
  return isPanel && PLACED.has(style.position) ? absenceOfPanel(element, style) : '';
}

/**
 * Whether prose should leave it out. Something transparent that is out of view may be waiting to be scrolled to.
 * @type {(element: Element, style: CSSStyleDeclaration, isPhrase: boolean) => boolean}
 */
export function isPutAway(element, style, isPhrase) {
  if (style.opacity !== '0') return !isPhrase && PLACED.has(style.position) && absenceOfPanel(element, style) !== '';
  if (style.display === 'contents' || isAnimated(element) || isMatch(element, 'body, input, select')) return false;
  if (PLACED.has(style.position)) return true;
  const { top } = boxOf(element);
  return top >= 0 && top < innerHeight * 0.75;
}

/** @type {(panel: Element, style: CSSStyleDeclaration) => ReturnType<typeof absenceOf>} It floats over the page. */
function absenceOfPanel(panel, style) {
  const box = boxOf(panel);
  // A speck holds a text for screen readers.
  if (box.width <= LARGEST_SPECK && box.height <= LARGEST_SPECK && !isScaledAway(panel)) return '';
  const isShut = box.width * box.height === 0 ? isScaledAway(panel) : hasEmptyShape(panel, style) || style.filter.includes('opacity(0)');
  const isParked = !isShut && isOutside(box) && (isTrap(panel, box) || ((box.right <= 0 || mayBeInFixedBox(panel)) && isOutOfReach(panel)));
  if (!(isShut || isParked || isClippedAway(style)) || isMatch(panel, OVERLAID) || isAnimated(panel)) return '';
  if (isParked) return 'offscreen';
  // `clip` also hides the labels and notices that are meant for screen readers.
  if (firstMatch(panel, CONTROLS) || (isShut && (style.position === 'fixed' || isMatch(panel, POPUPS)))) return 'closed';
  return isShut ? 'transparent' : '';
}

/** @type {(element: Element) => boolean} It may be on its way in. */
const isAnimated = (element) => propertyOf(element, 'getAnimations').call(element).some(({ playState }) => playState === 'running');

/** @type {(element: Element) => boolean} */
export const isBesideScreen = (element) => isOutside(boxOf(element));

/** @type {(box: DOMRect) => boolean} */
function isOutside({ left, top, right, bottom, width, height }) {
  return (right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight) && width > 0 && height > 0 && innerWidth > 0;
}

/** @type {(panel: Element, box: DOMRect) => boolean} A field that is put far off, for autofill or a spam robot to fill. */
function isTrap(panel, { right, bottom, height }) {
  if ((right > 0 && bottom > 0) || height >= SMALLEST_DRAWER || !firstMatch(panel, TEXT_FIELDS)) return false;
  const { top, left } = styleOf(panel);
  return Math.min(parseFloat(top), parseFloat(left)) <= -FAR_OFF;
}

/** @type {(panel: Element) => boolean} Most are just further down the page, which is quicker to tell without styles. */
function mayBeInFixedBox(panel) {
  let at = /** @type {Element | null} */ (panel);
  while (at instanceof HTMLElement && at !== document.body) at = propertyOf(at, 'offsetParent');
  return at !== document.body;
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
