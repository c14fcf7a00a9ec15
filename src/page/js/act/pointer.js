// Aims the pointer at an element, and says where our mouse events then landed.

import { boxOf, isMatch, isVisible, isWithin } from '../dom.js';
import { refreshRef, adopt, resolve } from '../refs.js';
import { Refusal, advice } from '../refusal.js';
import { reach } from './aim.js';
import { dropdownOf, pickOption } from './choice.js';
import { noteIfCopier } from './copiers.js';
import { DISABLED, isDisabled, selfAndAncestors } from './elements.js';
import { Gesture } from './gesture.js';
import { dragHandleOf } from './grip.js';
import { BUTTON_EVENTS, MOVE_EVENTS, PRESS_EVENTS, passedEvents, receipt, stopWatching, watch } from './guard.js';
import { FRAMES, elementAt, pressTargetsOf } from './hit.js';
import { leaveFocusedField } from './leaving.js';
import { onScreen, pointIn } from './points.js';
import { TapEnd } from './tap.js';

/** @typedef {import('./hit.js').Point} Point */
/** @typedef {import('./gesture.js').Landing} Landing */
/** @typedef {import('./guard.js').Receipt<Landing>} Receipt */

const UNREACHED = "does not get the pointer's events: a frame or a prompt of the browser is in front of it";

/** @type {Gesture | null} */
let gesture = null;
let tapEnd = new TapEnd();
/** @type {(receipt: Receipt) => void} Answers the latest `nextPress`. */
let reportPress = () => {};

/**
 * Finds where to put the pointer, and starts watching. An empty list means that the action is already done.
 * @param {number} key @param {import('./gesture.js').Purpose} purpose @param {import('./aim.js').Aim} how
 * @returns {Promise<import('./elements.js').Attempt<Point[]>>}
 */
export async function aim(key, purpose, how) {
  const element = resolve(key);
  if (isMatch(element, FRAMES)) throw new Refusal('it is a frame', advice('use the ref of something inside it'));
  if (purpose !== 'hover' && isDisabled(element)) {
    leaveFocusedField();
    return { blocked: DISABLED };
  }
  // Some lists take their option on the press, and close.
  if (purpose === 'finish' && !pressTargetsOf(element).some(isVisible)) return { ready: [] };
  // The list of a drop-down is drawn by the browser, outside the page.
  if (purpose === 'click' && element instanceof HTMLOptionElement && dropdownOf(element)) {
    const picked = pickOption(element);
    return 'ready' in picked ? { ready: [] } : picked;
  }
  const grip = purpose === 'grab' ? dragHandleOf(element) : null;
  const byGrip = grip && (await reach(adopt(grip), how));
  const [held, reached] = grip && byGrip && 'ready' in byGrip ? [adopt(grip), byGrip] : [key, await reach(key, how)];
  if ('blocked' in reached) {
    if (purpose === 'click' && getComputedStyle(element).pointerEvents === 'none') leaveFocusedField();
    return reached;
  }
  if (purpose === 'click') noteIfCopier(element);
  const had = purpose === 'finish' ? [...new Set([...PRESS_EVENTS, ...current().had, ...passedEvents().keys()])] : [];
  const begun = (gesture = new Gesture(held, resolve(held), purpose, had, onPress));
  tapEnd = new TapEnd();
  watch([...MOVE_EVENTS, 'dragstart', ...BUTTON_EVENTS], event => {
    tapEnd.inspect(event);
    begun.inspect(event);
  });
  return { ready: reached.ready.map(onScreen) };
}

/** @param {Landing} landing */
function onPress(landing) {
  // By the time the microtask runs, the guard has recorded whether it swallowed the press.
  queueMicrotask(() => reportPress(receipt(landing, landing.reason, { hadEffect: landing.outcome === 'landed' })));
}

/**
 * The middle of a hidden element that may appear when its row is hovered. Null for any other element.
 * @param {number} key
 */
export function placeToHover(key) {
  const element = resolve(key);
  const { visibility, pointerEvents } = getComputedStyle(element);
  if (visibility === 'visible' && pointerEvents !== 'none') return null;
  const row = selfAndAncestors(element).find(ancestor => isVisible(ancestor) && getComputedStyle(ancestor).pointerEvents !== 'none');
  if (!row || isMatch(row, 'html, body')) return null;
  const middle = pointIn(boxOf(element), 0.5, 0.5);
  const hit = elementAt(middle, element);
  return hit && isWithin(hit, row) ? onScreen(middle) : null;
}

/** Why the pointer is not on the element, now that the page has reacted to the move. Null if it is. */
export function moveObstacle() {
  const { lastMove } = current();
  if (lastMove) current().onMove(lastMove);
  const { outcome, reason } = current().move;
  return outcome === 'landed' ? null : reason || UNREACHED;
}

/** Where the press went. */
export function pressReceipt() {
  const { press } = current();
  return receipt(press, press.reason);
}

/**
 * Like `pressReceipt`, but called before `aim`, and resolved when the press happens.
 * @returns {Promise<Receipt>}
 */
export function nextPress() {
  reportPress('unheard');
  return new Promise(resolve => (reportPress = resolve));
}

/** Whether the moves since the press have begun an HTML drag. */
export function hasStartedDrag() {
  return current().startedDrag?.defaultPrevented === false;
}

/** Stops watching, and says how the click went. */
export async function concludeClick() {
  const ended = current();
  if (ended.isTap) await tapEnd.passed();
  stopWatching();
  const result = pressReceipt();
  reportPress(result);
  await ended.reaction();
  if (passedEvents().size) refreshRef(ended.key);
  return result;
}

/** Stops watching, and says whether the pointer reached the element, even if the element then moved or changed. */
export async function concludeHover() {
  const { key, move, hasEntered, reaction } = current();
  stopWatching();
  const hadEffect = hasEntered || move.outcome === 'landed';
  const result = receipt(null, move.reason || UNREACHED, { hadEffect, wentNowhere: true });
  await reaction();
  if (hadEffect) refreshRef(key);
  return result;
}

function current() {
  if (!gesture) throw new Error('no gesture is being watched');
  return gesture;
}
