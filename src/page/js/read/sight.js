// Decides whether a person could see an element or a text, after scrolling to it if needed.

import { selfAndAncestors } from '../act/elements.js';
import { boxOf, isMatch, parentOf, propertyOf } from '../dom.js';
import { boxesOf } from './breaks.js';
import { hasEmptyShape, isClippedAway } from './clipping.js';
import { styleOf } from './styles.js';

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

const FAINTEST = 0.02;
const NO_COLOUR = /^rgba\(.*, 0\)$|\/ 0\)$/;
/** Authors make these transparent and draw their own behind them. */
const RESTYLED = 'input, select';
const FOR_SCREEN_READERS = '[aria-live], [role=status], [role=alert], [role=log]';
const SCROLLS = /auto|scroll/;
/** Anything this far before the start of the page was hidden there on purpose. */
const FAR_OFF = 900;

/** @type {(style: CSSStyleDeclaration) => boolean} */
export const isTransparent = ({ opacity, filter }) => Number(opacity) < FAINTEST || filter.includes('opacity(0)');

/** @type {(element: Element) => boolean} Whether it, or something around it, is in the course of an animation. */
export const isAnimated = (element) => selfAndAncestors(element).some(hasRunningAnimation);

/** @type {(element: Element) => boolean} */
const hasRunningAnimation = (element) => Element.prototype.getAnimations.call(element).some(({ playState }) => playState === 'running');

/** @type {(element: Element) => boolean} */
export function isSeen(element) {
  const box = boxOf(element);
  return survivesClipping(box.width && box.height ? [box] : null, element);
}

/** @type {(node: Text | null, element: Element) => boolean} Without a node, it is the element's caption or generated text. */
export function isTextSeen(node, element) {
  if (!node) return isSeen(element);
  const holder = selfAndAncestors(element).find(isForScreenReaders);
  // Screen reader text describes something visible nearby, such as a spinner, and snapshots show it. So it counts.
  if (holder) return survivesClipping(null, parentOf(holder) ?? holder);
  return hasVisibleFill(element) && survivesClipping(boxesOf(node), element);
}

/** @type {(element: Element) => boolean} */
function isForScreenReaders(element) {
  const { position, overflowX, clip, clipPath } = styleOf(element);
  if (position !== 'absolute' && position !== 'fixed') return false;
  const { width, height, right } = boxOf(element);
  if (width <= 2 && height <= 2) return width > 0 && (overflowX !== 'visible' || clip !== 'auto' || clipPath !== 'none');
  return right + scrollX < -FAR_OFF && isMatch(element, FOR_SCREEN_READERS);
}

/** @type {(element: Element) => boolean} */
function hasVisibleFill(element) {
  const { webkitTextFillColor, webkitTextStrokeWidth, textShadow } = styleOf(element);
  if (!NO_COLOUR.test(webkitTextFillColor) || textShadow !== 'none' || parseFloat(webkitTextStrokeWidth) > 0) return true;
  // Transparent text can still be seen: a gradient may fill it, or a PDF viewer may lay it over a picture of the text.
  return element instanceof SVGElement || selfAndAncestors(element).some((each) => styleOf(each).backgroundClip.includes('text') || isOverCanvas(each));
}

/** @type {(element: Element) => boolean} */
const isOverCanvas = (element) => styleOf(element).position === 'absolute' && isMatch(element, 'canvas ~ *, :has(> canvas) + *');

/**
 * Whether any part of `boxes` is still visible after the clipping and opacity of `element` and its ancestors.
 * @type {(boxes: Box[] | null, element: Element) => boolean}
 */
function survivesClipping(boxes, element) {
  let left = boxes?.filter(hasArea) ?? null;
  /** How the last box is positioned, which decides whether the next one can clip it. */
  let position = 'static';
  for (const each of selfAndAncestors(element)) {
    const style = styleOf(each);
    if (style.display === 'contents') continue;
    if ((isTransparent(style) && !isMatch(each, RESTYLED)) || hasEmptyShape(each, style) || isClippedAway(style)) return false;
    if (contains(style, position)) {
      if (left && !isMatch(each, 'html, body')) left = clipped(left, each, style);
      position = style.position;
    }
    // The top layer is drawn apart from its ancestors.
    if (isMatch(each, ':modal, :popover-open')) break;
  }
  return !left || left.some((box) => !innerWidth || overlaps(box, position === 'fixed' ? view() : page()));
}

/**
 * Whether it is a containing block for a box with this `position`.
 * @type {(style: CSSStyleDeclaration, position: string) => boolean}
 */
function contains(style, position) {
  if (position !== 'fixed' && (position !== 'absolute' || style.position !== 'static')) return true;
  return style.transform !== 'none' || style.translate !== 'none' || style.filter !== 'none' || /paint|layout|strict|content/.test(style.contain);
}

/** @type {(boxes: Box[], element: Element, style: CSSStyleDeclaration) => Box[]} */
function clipped(boxes, element, { display, overflowX, overflowY }) {
  if (display === 'inline' || (overflowX === 'visible' && overflowY === 'visible')) return boxes;
  const own = boxOf(element);
  const scrollsDown = SCROLLS.test(overflowY) || (overflowY === 'hidden' && isScrolledByScript(element));
  /** @type {(from: number, to: number, start: number, end: number, overflow: string, scrolls: boolean) => number[]} */
  const span = (from, to, start, end, overflow, scrolls) =>
    // Anything in a pane can be scrolled into it, so from here on check the pane's own box.
    overflow === 'visible' ? [from, to] : scrolls ? [start, end] : [Math.max(from, start), Math.min(to, end)];
  const cut = boxes.map((box) => {
    const [left, right] = span(box.left, box.right, own.left, own.right, overflowX, SCROLLS.test(overflowX));
    const [top, bottom] = span(box.top, box.bottom, own.top, own.bottom, overflowY, scrollsDown);
    return { left, top, right, bottom };
  });
  return cut.filter(hasArea);
}

/** @type {(element: Element) => boolean} A tall box with hidden overflow may have a custom scroll bar. */
function isScrolledByScript(element) {
  const height = propertyOf(element, 'clientHeight');
  return height >= 150 && propertyOf(element, 'scrollHeight') > height * 1.1;
}

/** @type {(box: Box) => boolean} */
const hasArea = ({ left, top, right, bottom }) => right - left >= 1 && bottom - top >= 1;

/** @type {(one: Box, other: Box) => boolean} */
const overlaps = (one, other) => one.right > other.left && one.left < other.right && one.bottom > other.top && one.top < other.bottom;

/** @returns {Box} */
const view = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @returns {Box} The whole scrollable area of the page. */
function page() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  // The body may be what scrolls, and a right-to-left page grows to the left.
  const body = document.body ?? document.documentElement;
  const [width, height] = [Math.max(scrollWidth, body.scrollWidth), Math.max(scrollHeight, body.scrollHeight)];
  const isLeftward = styleOf(body).direction === 'rtl' || styleOf(body).writingMode === 'vertical-rl';
  const [left, top] = [isLeftward ? innerWidth - width : -scrollX, -scrollY - (body === document.scrollingElement ? 0 : body.scrollTop)];
  return { left, top, right: isLeftward ? width : left + width, bottom: height };
}
