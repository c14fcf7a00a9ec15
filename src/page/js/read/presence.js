// Detects elements that are laid out but not visible: faded out, closed, or positioned off the screen.

import { boxOf, firstMatch, isMatch, parentOf, propertyOf } from '../dom.js';
import { hasEmptyShape, isClippedAway, isScaledAway } from './clipping.js';
import { styleOf } from './styles.js';
import { setOf } from './words.js';

const POPUPS = 'dialog, [role=dialog], [role=alertdialog], [role=alert], [role=status], [role=tooltip], [role=menu], [role=listbox]';
/** These are often transparent over a custom drawing, and still take its clicks. */
const OFTEN_TRANSPARENT = 'input, select, textarea, option, iframe, html, body';
const CONTROLS = 'a[href], button, input, select, textarea, [role^=menuitem], [role=option], [role=button]';
const TEXT_FIELDS = 'input:not([type=checkbox], [type=radio], [type=file], [type=hidden])';
const PLACED = setOf('fixed absolute');
/** Anything smaller that is positioned off the page is text for screen readers. */
const SMALLEST_DRAWER = 100;
const TINY_PIXELS = 2;
const FAR_OFF = 900;

/**
 * `closed` is a popup hidden by fading, shrinking or clipping, which snapshots omit. `transparent` and `offscreen`
 * elements are shown with that state, because a hover or a scroll may reveal them. Empty for anything else.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {boolean} isPanel
 * @returns {'' | 'closed' | 'transparent' | 'offscreen'}
 */
export function absenceOf(element, style, isPanel) {
  if (style.opacity === '0' && !isMatch(element, OFTEN_TRANSPARENT) && !isAnimated(element)) {
    const isFixed = style.position === 'fixed';
    if ((style.pointerEvents === 'none' || Number(style.zIndex) < 0) && (isFixed || isMatch(element, POPUPS))) return 'closed';
    const slidesInOnScroll = !isFixed && style.transform !== 'none' && boxOf(element).top >= innerHeight;
    return slidesInOnScroll ? '' : 'transparent';
  }
  return isPanel && PLACED.has(style.position) ? absenceOfPanel(element, style) : '';
}

/**
 * Whether to omit it from the page's text. A transparent element out of view is kept, as it may fade in on scroll.
 * @type {(element: Element, style: CSSStyleDeclaration, isPhrase: boolean) => boolean}
 */
export function isHiddenFromText(element, style, isPhrase) {
  if (style.opacity !== '0') return !isPhrase && PLACED.has(style.position) && absenceOfPanel(element, style) !== '';
  if (style.display === 'contents' || isAnimated(element) || isMatch(element, 'body, input, select')) return false;
  if (PLACED.has(style.position)) return true;
  const { top } = boxOf(element);
  return top >= 0 && top < innerHeight * 0.75;
}

/**
 * For a panel with a fixed or absolute position.
 * @type {(panel: Element, style: CSSStyleDeclaration) => ReturnType<typeof absenceOf>}
 */
function absenceOfPanel(panel, style) {
  const box = boxOf(panel);
  // A tiny box holds text for screen readers.
  if (box.width <= TINY_PIXELS && box.height <= TINY_PIXELS && !isScaledAway(panel)) return '';
  const isShut = box.width * box.height === 0 ? isScaledAway(panel) : hasEmptyShape(panel, style) || style.filter.includes('opacity(0)');
  const isOffPage = !isShut && isOutside(box) && (isHoneypot(panel, box) || ((box.right <= 0 || mayBeInFixedBox(panel)) && isOutOfReach(panel)));
  if (!(isShut || isOffPage || isClippedAway(style)) || isMatch(panel, OFTEN_TRANSPARENT) || isAnimated(panel)) return '';
  if (isOffPage) return 'offscreen';
  // `clip` also hides the labels and notices that are meant for screen readers.
  if (firstMatch(panel, CONTROLS) || (isShut && (style.position === 'fixed' || isMatch(panel, POPUPS)))) return 'closed';
  return isShut ? 'transparent' : '';
}

/** @type {(element: Element) => boolean} If so, it may be about to appear. */
const isAnimated = (element) => propertyOf(element, 'getAnimations').call(element).some(({ playState }) => playState === 'running');

/** @type {(element: Element) => boolean} */
export const isBesideScreen = (element) => isOutside(boxOf(element));

/** @type {(box: DOMRect) => boolean} */
function isOutside({ left, top, right, bottom, width, height }) {
  return (right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight) && width > 0 && height > 0 && innerWidth > 0;
}

/**
 * A field positioned far off the page, for autofill or a spam bot to fill.
 * @type {(panel: Element, box: DOMRect) => boolean}
 */
function isHoneypot(panel, { right, bottom, height }) {
  if ((right > 0 && bottom > 0) || height >= SMALLEST_DRAWER || !firstMatch(panel, TEXT_FIELDS)) return false;
  const { top, left } = styleOf(panel);
  return Math.min(parseFloat(top), parseFloat(left)) <= -FAR_OFF;
}

/**
 * A quick test that reads no styles. Most off-screen panels are just further down the page.
 * @type {(panel: Element) => boolean}
 */
function mayBeInFixedBox(panel) {
  let at = /** @type {Element | null} */ (panel);
  while (at instanceof HTMLElement && at !== document.body) at = propertyOf(at, 'offsetParent');
  return at !== document.body;
}

/** @type {(panel: Element) => boolean} Whether an off-screen panel cannot be scrolled into view. */
function isOutOfReach(panel) {
  for (let at = /** @type {Element | null} */ (panel); at && !isMatch(at, 'html, body'); at = parentOf(at)) {
    const { position, overflow } = styleOf(at);
    if (at !== panel && overflow !== 'visible') return false;
    // Inside a transformed ancestor, `fixed` is not relative to the screen, and `offsetParent` is set.
    if (position === 'fixed' && at instanceof HTMLElement && propertyOf(at, 'offsetParent') === null) return true;
  }
  const { right, height } = boxOf(panel);
  return right + scrollX <= 0 && height >= SMALLEST_DRAWER && styleOf(panel).direction === 'ltr' && !document.body?.scrollLeft;
}
