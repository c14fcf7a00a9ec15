// Enlarges scrollable panes, so that a screenshot shows their whole content.

import { selfAndAncestors } from '../act/elements.js';
import { boxOf, isMatch, propertyOf, shadowRootOf } from '../dom.js';
import { styleOf } from '../read/styles.js';
import { hold, jump, keepScroll, pageScroller } from './holds.js';

/** @typedef {typeof DOWN | typeof ACROSS} Axis */

const DOWN = /** @type {const} */ ({ size: 'height', least: 'minHeight', inner: 'clientHeight', overflow: 'overflowY', start: 'top' });
const ACROSS = /** @type {const} */ ({ size: 'width', least: 'minWidth', inner: 'clientWidth', overflow: 'overflowX', start: 'left' });
/** In CSS pixels. A virtual list may claim millions, and a picture of more could not be read. */
const MOST_GROWTH = 16_000;
/** Less than this is a rounding error or a margin. */
const SLACK = 4;
/** The share of the view that makes a pane a main one: on a page that scrolls, and on one that does not. */
const [MAIN_SHARE, MAIN_SHARE_IN_APP] = [0.5, 0.2];
const STOPS = [0.1, 0.3, 0.5, 0.7, 0.9];
const SCROLLS = /auto|scroll/;

/** @returns {Element[]} The large panes and frames in view that have, or may have, content scrolled out of sight. */
export function mainPanes() {
  const isApp = pageScroller().scrollHeight < innerHeight * 1.25;
  const least = innerWidth * innerHeight * (isApp ? MAIN_SHARE_IN_APP : MAIN_SHARE);
  const inView = STOPS.flatMap((x) => STOPS.flatMap((y) => ancestorsAt(x * innerWidth, y * innerHeight)));
  return [...new Set(inView)].filter((element) => {
    const { width, height } = boxOf(element);
    if (width * height < least) return false;
    return isForeignFrame(element) ? isApp && width * height > innerWidth * innerHeight * MAIN_SHARE : hiddenIn(element) > SLACK || hiddenBeside(element) > SLACK;
  });
}

/** @type {(element: Element) => boolean} */
export const isForeignFrame = (element) => element instanceof HTMLIFrameElement && !element.contentDocument;

/** @param {Element} pane It grows until all its content shows. */
export function expandPane(pane) {
  // A pane that grows may lose its scroll bar, or draw more rows.
  for (let round = 0, room = MOST_GROWTH; round < 2 && room > 0; round++) {
    const growth = Math.min(hiddenIn(pane), room);
    if (growth <= SLACK) return;
    const inner = innerScroller(pane);
    if (inner) keepScroll(inner);
    grow(selfAndAncestors(pane), DOWN, growth);
    if (inner) jump(inner, { top: 0 });
    // Content that is sized by the pane grows with it, and would never fit.
    if (hiddenIn(pane) >= growth) return;
    room -= growth;
  }
}

/** @param {Element} pane Its content may overflow, for a PDF. No height can be set, because paper has another width. */
export function letOverflow(pane) {
  if (pane instanceof HTMLIFrameElement) return expandPane(pane);
  for (const box of selfAndAncestors(pane)) {
    keepScroll(box);
    // A fixed box is printed on every page, and cut off at the page's end.
    hold(box, { overflow: 'visible', ...(styleOf(box).position === 'fixed' && { position: 'absolute' }) });
  }
}

/**
 * Grows the panes around an element that are too small for it.
 * @param {Element} element
 * @returns {boolean} Whether any pane grew.
 */
export function makeRoomFor(element) {
  const around = selfAndAncestors(element).slice(1);
  return [ACROSS, DOWN].map((axis) => {
    const size = boxOf(element)[axis.size];
    const tight = around.filter((each) => scrolls(each, axis) && propertyOf(each, axis.inner) < size - 1);
    if (!tight.length) return false;
    const smallest = Math.min(...tight.map((pane) => propertyOf(pane, axis.inner)));
    grow(around.slice(around.indexOf(tight[0])), axis, Math.min(Math.ceil(size - smallest), MOST_GROWTH));
    // If the element is sized by its pane, stop it from growing too.
    if (boxOf(element)[axis.size] > size + 1) hold(element, { [axis === DOWN ? 'maxHeight' : 'maxWidth']: `${size}px` });
    return true;
  }).includes(true);
}

/** @type {(pane: Element) => number} How many pixels of its content are scrolled away. */
export function hiddenIn(pane) {
  const inner = innerScroller(pane);
  return inner ? propertyOf(inner, 'scrollHeight') - propertyOf(inner, 'clientHeight') : 0;
}

/** @type {(pane: Element) => number} */
export const hiddenBeside = (pane) => (scrolls(pane, ACROSS) ? propertyOf(pane, 'scrollWidth') - propertyOf(pane, 'clientWidth') : 0);

/** @type {(pane: Element) => Element | null} */
function innerScroller(pane) {
  if (pane instanceof HTMLIFrameElement) return pane.contentDocument?.scrollingElement ?? null;
  return scrolls(pane, DOWN) ? pane : null;
}

/** @type {(element: Element, axis: Axis) => boolean} */
function scrolls(element, axis) {
  const overflow = styleOf(element)[axis.overflow];
  // A pane with a custom scroll bar sets `overflow: hidden`.
  const isPane = SCROLLS.test(overflow) || (overflow === 'hidden' && isMatch(element, '.ps, [class*=scroll i]:not(html, body)'));
  // The root's overflow applies to the page. So does the body's, unless the root sets its own.
  const root = document.documentElement;
  return isPane && element !== root && (element !== document.body || styleOf(root).overflow !== 'visible');
}

/**
 * Sets a minimum size, because that overrides a fixed size, a maximum size and flex sizing.
 * @type {(boxes: Element[], axis: Axis, growth: number) => void}
 */
function grow(boxes, axis, growth) {
  const root = document.documentElement;
  const view = axis === DOWN ? innerHeight : innerWidth;
  const sizes = boxes.map((box) => Math.max(parseFloat(styleOf(box)[axis.size]), box === root ? view : 0));
  for (const box of [...boxes, pageScroller()]) keepScroll(box);
  const fixed = boxes.findLast((box) => styleOf(box).position === 'fixed');
  const start = fixed ? boxOf(fixed)[axis.start] : 0;
  boxes.forEach((box, index) => {
    if (sizes[index] >= 0) hold(box, { [axis.least]: `${sizes[index] + growth}px` });
  });
  // A dialog in the middle of the view would grow past the start of the page.
  const shift = fixed ? start - boxOf(fixed)[axis.start] : 0;
  if (fixed && shift) hold(fixed, { translate: axis === DOWN ? `0 ${shift}px` : `${shift}px` }, 'add');
}

/** @type {(x: number, y: number) => Element[]} */
export function ancestorsAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner = hit; inner; inner = inner === hit ? null : inner) {
    hit = inner;
    inner = shadowRootOf(hit)?.elementFromPoint(x, y) ?? hit;
  }
  return hit ? selfAndAncestors(hit) : [];
}
