// What is laid out, and still cannot be seen: it is faded out, or parked beside the screen.

import { boxOf, isMatch, propertyOf } from '../dom.js';

const POPUPS = 'dialog, [role=dialog], [role=alertdialog], [role=alert], [role=status], [role=tooltip], [role=menu], [role=listbox]';
/** These are made transparent to lie over a drawn twin, and take its clicks. */
const OVERLAID = 'input, select, textarea, option, iframe, html, body';

/**
 * `closed` for a popup that is shut by fading, which is left out. What is `transparent` or `offscreen` is shown with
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
  return isPanel && style.position === 'fixed' && isBesideScreen(element) && !isAnimated(element) ? 'offscreen' : '';
}

/** @type {(element: Element) => boolean} It may be on its way in. */
const isAnimated = (element) => propertyOf(element, 'getAnimations').call(element).some(({ playState }) => playState === 'running');

/** @type {(element: Element) => boolean} */
function isBesideScreen(element) {
  const { left, top, right, bottom, width, height } = boxOf(element);
  const isOutside = right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight;
  // In a transformed ancestor it is not fixed to the screen, and can be scrolled to.
  const isPinned = element instanceof HTMLElement && propertyOf(element, 'offsetParent') === null;
  return isOutside && isPinned && width > 0 && height > 0 && innerWidth > 0 && !isMatch(element, OVERLAID);
}
