// Scrolls by a distance.

import { isMatch, isWithin, rootOf } from '../dom.js';
import { adopt, resolve } from '../refs.js';
import { align } from './aim.js';
import { passedEvents, receipt, stopWatching, watch } from './guard.js';
import { FRAMES, elementAt } from './hit.js';
import { REDRAW_WAIT_MS, waitUntil, nextFrame } from './motion.js';
import {
  isLongPage, isSurelySelfDrawn, mainPane, middleElement, middleOf, pageScroller, paneAround, paneOf, range, selfDrawnBox, visibleArea,
} from './panes.js';
import { onScreen, pointIn, viewport } from './points.js';

/** @typedef {import('./hit.js').Point} Point */
/** @typedef {'up' | 'down' | 'left' | 'right' | 'top' | 'bottom'} Direction */
/** @typedef {{ moved: boolean, position: { x: number, y: number, maxX: number, maxY: number } | null }} Scrolled */
/** @typedef {{ done: Scrolled } | { inFrame: number } | { wheel: { at: Point, by: Point } }} Step */

/** Less than a full screen, so that some of the previous view stays visible. */
const SCREENFUL = 0.85;
const LARGEST_WHEEL_DELTA = 1e6;
const CHANGES = { subtree: true, childList: true, attributes: true, characterData: true };

/**
 * @typedef {object} Turn One wheel event that we are watching.
 * @property {Element} box The element that may scroll its content by script.
 * @property {Element} pane What the browser scrolls if the page lets it.
 * @property {string} from
 * @property {MutationObserver} changes
 * @property {boolean} hasRedrawn
 * @property {boolean} isHeard
 * @property {boolean} isCancelledByUs We cancelled the event ourselves.
 */

/** @type {Turn | null} */
let turn = null;

/**
 * Scrolls the element's pane, or else the main pane. A normal pane is scrolled by script, which is exact and needs no
 * frames. For a frame, or content that the page moves itself, this returns a step for the daemon to take.
 * @param {number | null} key @param {Direction} direction @param {number | null} amount
 * @param {boolean} isPassedOn The element is a frame that had nothing to scroll.
 * @returns {Promise<Step>}
 */
export async function begin(key, direction, amount, isPassedOn) {
  const axis = direction === 'left' || direction === 'right' ? 'x' : 'y';
  const element = key === null ? null : resolve(key);
  const found = element ? (isPassedOn ? paneAround : paneOf)(element, axis) : mainPane(axis);
  if (found && isMatch(found, FRAMES)) return { inFrame: adopt(found) };
  const pane = found ?? pageScroller();
  /** @param {Element} box @param {number} whole */
  const distanceIn = (box, whole) => {
    const side = axis === 'x' ? Math.min(box.clientWidth, innerWidth) : Math.min(box.clientHeight, innerHeight);
    const step = amount ?? Math.round(SCREENFUL * side);
    const distance = (['up', 'left', 'top'].includes(direction) ? -1 : 1) * (direction === 'top' || direction === 'bottom' ? whole : step);
    return { x: 0, y: 0, [axis]: distance };
  };
  if (element && !(found && isWithin(found, element)) && isSurelySelfDrawn(element, axis) && !visibleArea(element)) align(element, 'center');
  const under = element ?? (found || isLongPage(axis) ? null : middleElement());
  const box = under && !isPassedOn && !(found && isWithin(found, under)) ? selfDrawnBox(under, pane, axis) : undefined;
  // If nothing scrolls, the page may still handle the wheel, as a slide deck does.
  const isStill = range(pane, axis) <= 0;
  const turned = box && !isOverOtherPane(box, pane, axis) ? box : isStill && !isPassedOn && !element ? document.documentElement : null;
  if (turned) return { wheel: { at: await prepareWheel(turned, pane, isStill), by: distanceIn(turned, LARGEST_WHEEL_DELTA) } };

  // When an app's pane is at its end, scroll the page, as a wheel would. It may have a footer.
  const isApp = !element && found && isLongPage(axis) && !found.closest('dialog, [role$=dialog]');
  for (const each of isApp ? [pane, pageScroller()] : [pane]) {
    const [from, { x, y }] = [scrollKeyOf(each), distanceIn(each, each.scrollHeight)];
    each.scrollBy({ left: x, top: y, behavior: 'instant' });
    if (scrollKeyOf(each) === from) continue;
    await nextFrame();
    return { done: { moved: true, position: positionOf(each) } };
  }
  return { done: { moved: false, position: positionOf(pane) } };
}

/** @param {Element} box @param {Element} pane @param {import('./panes.js').Axis} axis */
function isOverOtherPane(box, pane, axis) {
  const hit = elementAt(middleOf(box), box);
  return !hit || (paneOf(hit, axis) ?? pageScroller()) !== pane;
}

/** @param {Element} box @param {Element} pane @param {boolean} isStill */
async function prepareWheel(box, pane, isStill) {
  turn?.changes.disconnect();
  const changes = new MutationObserver(records => {
    current().hasRedrawn ||= isHandledByPage() || records.some(({ target }) => isWithin(target, box));
  });
  turn = { box, pane, from: scrollKeyOf(pane), changes, hasRedrawn: false, isHeard: false, isCancelledByUs: false };
  if (isStill && window !== top) {
    addEventListener('wheel', cancelWheel, { passive: false });
    await nextFrame();
  }
  await listen();
  return onScreen(box === document.documentElement ? pointIn(viewport(), 0.5, 0.5) : middleOf(box));
}

/**
 * Cancels the wheel event. The browser would pass it to the page around this frame, which the daemon is about to
 * scroll.
 * @param {Event} event
 */
function cancelWheel(event) {
  removeEventListener('wheel', cancelWheel);
  current().isCancelledByUs = !event.defaultPrevented;
  event.preventDefault();
}

/** Waits a frame, because the browser applies a new wheel listener only from the next one. */
export function listen() {
  const begun = current();
  watch(['pointermove', 'wheel', 'scroll'], event => {
    begun.isHeard = true;
    begun.hasRedrawn ||= event.type === 'scroll' && event.target instanceof Node && isWithin(event.target, begun.box);
    // Observe only from now, because moving the pointer here may also have changed the page.
    if (event.type === 'wheel') begun.changes.observe(rootOf(begun.box), CHANGES);
  });
  return nextFrame();
}

function isHandledByPage() {
  return !current().isCancelledByUs && passedEvents().get('wheel')?.defaultPrevented === true;
}

function current() {
  if (!turn) throw new Error('no wheel is being watched');
  return turn;
}

/**
 * Says what the wheel event moved.
 * @returns {Promise<import('./guard.js').Receipt<Scrolled>>}
 */
export async function afterTurn() {
  const ended = current();
  const { box, pane, from } = ended;
  const hasMoved = () => scrollKeyOf(pane) !== from || ended.hasRedrawn || (isHandledByPage() && isMatch(box, 'canvas, :has(canvas)'));
  await nextFrame();
  await nextFrame();
  // Later changes count as scrolling only if the page cancelled the wheel event.
  if (!isHandledByPage()) ended.changes.disconnect();
  const mayStillMove = isHandledByPage() || range(pane, 'x') + range(pane, 'y') > 0;
  const moved = await waitUntil(hasMoved, mayStillMove ? REDRAW_WAIT_MS : 0);
  // Wait for smooth scrolling to end.
  for (let last = from, frames = 0; last !== scrollKeyOf(pane) && frames < 60; frames++) {
    last = scrollKeyOf(pane);
    await nextFrame();
  }
  stopWatching();
  removeEventListener('wheel', cancelWheel);
  ended.changes.disconnect();
  const isOwn = scrollKeyOf(pane) === from && (moved || isHandledByPage());
  return receipt({ moved, position: isOwn ? null : positionOf(pane) }, '', { hadEffect: ended.isHeard || moved });
}

/** @param {Element} pane */
function scrollKeyOf(pane) {
  return `${pane.scrollLeft} ${pane.scrollTop}`;
}

/** @param {Element} pane */
function positionOf(pane) {
  return { x: Math.round(pane.scrollLeft), y: Math.round(pane.scrollTop), maxX: range(pane, 'x'), maxY: range(pane, 'y') };
}
