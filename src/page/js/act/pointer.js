// Aims the pointer at an element, and judges where our mouse events then landed.

import { boxOf, isConnected, isMatch, isVisible, isWithin } from '../dom.js';
import { acknowledge, resolve } from '../refs.js';
import { Refusal } from '../refusal.js';
import { reach } from './aim.js';
import { ownBoxes } from './boxes.js';
import { dropdownOf, pickOption } from './choice.js';
import { describe, isDisabled, lineage, resolveOrNull } from './elements.js';
import { CLICK_EVENTS, PRESS_EVENTS, RELEASE_EVENTS, standDown, swallow, watch } from './guard.js';
import { FRAMES, elementAt, explain, interference, isControl } from './hit.js';
import { expectEffect, expectReaction } from './motion.js';
import { onScreen, pointIn } from './points.js';

/** @typedef {import('./hit.js').Point} Point */
/**
 * `finish` is a click whose press the page has already had.
 * @typedef {'hover' | 'grab' | 'click' | 'finish'} Purpose
 */
/**
 * @typedef {object} Landing
 * @property {'unseen' | 'missed' | 'landed' | 'slipped' | 'halfDone' | 'pressOnly'} outcome
 * @property {string} reason
 */

/** What is pressed only to make something happen. */
const COMMANDS = 'a, button, input:is([type=button], [type=submit]), [role=button], [role=link], [role=menuitem], [onclick]';
const DISABLED = 'is disabled';
const MOVED = 'moved away from the pointer';

/** Follows one move, or the presses and releases of one click. */
class Gesture {
  /** @param {number} key @param {Element} element @param {Purpose} purpose */
  constructor(key, element, purpose) {
    this.key = key;
    this.element = element;
    this.purpose = purpose;
    /** @type {Landing} */
    this.move = { outcome: 'unseen', reason: '' };
    /** @type {Landing} */
    this.press = { outcome: 'unseen', reason: '' };
    this.reaction = expectReaction();
    this.clicks = 0;
    this.lastMove = /** @type {MouseEvent | null} */ (null);
    this.startedDrag = /** @type {Event | null} */ (null);
    /** @type {string[]} */
    this.swallowed = purpose === 'finish' ? PRESS_EVENTS : [];
  }

  /** @param {Event} event */
  inspect(event) {
    if (event.type === 'dragstart') this.startedDrag = event;
    if (!(event instanceof MouseEvent)) return;
    if (event.type === 'pointermove' && !event.buttons) this.onMove(event);
    if (event.type === 'pointerdown') this.onPress(event);
    if (event.type === 'pointerup' && this.purpose !== 'grab') this.onRelease(event);
    if (this.swallowed.includes(event.type)) swallow(event);
  }

  /** @param {MouseEvent} event */
  onMove(event) {
    this.lastMove = event;
    const reason = this.miss(event);
    this.move = { outcome: reason ? 'missed' : 'landed', reason };
  }

  /** @param {MouseEvent} event */
  onPress(event) {
    if (this.press.outcome !== 'unseen' && this.press.outcome !== 'landed') return;
    const reason = this.miss(event) || (isDisabled(this.element) ? DISABLED : '');
    const failure = this.clicks ? 'halfDone' : 'missed';
    this.press = { outcome: reason ? failure : 'landed', reason };
    tellPress(this.press);
    if (!reason && !this.clicks && this.purpose !== 'grab') {
      this.reaction = isMatch(this.element, COMMANDS) ? expectEffect(this.element) : expectReaction();
    }
    if (reason) this.swallowed = [...PRESS_EVENTS, ...RELEASE_EVENTS, ...CLICK_EVENTS];
  }

  /**
   * A press can shift the layout, as when the field that it blurs shows an error. The click would then go to whatever
   * holds both the element and the thing that is now under the pointer.
   * @param {MouseEvent} event
   */
  onRelease(event) {
    if (this.press.outcome !== 'landed') return;
    const pressed = this.element;
    const reason = this.miss(event);
    if (!reason && this.element === pressed) {
      this.clicks++;
      if (isMatch(pressed, ':disabled')) this.press = { outcome: 'pressOnly', reason: 'disabled it' };
      else if (isCaptured(pressed, event)) this.press = { outcome: 'pressOnly', reason: 'made its container capture the pointer' };
    } else if (this.element !== pressed || this.isElsewhere(event)) {
      this.press = { outcome: this.clicks ? 'halfDone' : 'slipped', reason: MOVED };
      this.swallowed = [...PRESS_EVENTS, ...RELEASE_EVENTS, ...CLICK_EVENTS];
    } else {
      // The press opened a menu over the element, or removed it.
      const hit = elementAt(pointOf(event), pressed);
      this.press = { outcome: 'pressOnly', reason: hit && isConnected(pressed) ? `put ${describe(hit)} over it` : 'removed it' };
      const isOverControl = hit && lineage(hit).some(other => isControl(other) && !isWithin(pressed, other));
      this.swallowed = [...PRESS_EVENTS, ...(isOverControl ? RELEASE_EVENTS : []), ...CLICK_EVENTS];
    }
  }

  /**
   * Why the event is not on the element; empty if it is.
   * @param {MouseEvent} event
   */
  miss(event) {
    if (!isConnected(this.element)) this.element = resolveOrNull(this.key) ?? this.element;
    const hit = elementAt(pointOf(event), this.element);
    const obstacle = hit && interference(hit, this.element);
    if (hit && !obstacle) return '';
    return obstacle && !this.isElsewhere(event) ? explain(obstacle, this.element) : MOVED;
  }

  /** @param {MouseEvent} event */
  isElsewhere({ clientX: x, clientY: y }) {
    const holdsPoint = (/** @type {DOMRect} */ box) => box.left <= x && x < box.right && box.top <= y && y < box.bottom;
    return isVisible(this.element) && !ownBoxes(this.element).some(holdsPoint);
  }
}

/** @param {Element} element @param {MouseEvent} event */
function isCaptured(element, event) {
  const holdsPointer = (/** @type {Element} */ ancestor) =>
    event instanceof PointerEvent && Element.prototype.hasPointerCapture.call(ancestor, event.pointerId);
  return lineage(element).slice(1).some(holdsPointer);
}

/** @param {MouseEvent} event */
function pointOf(event) {
  return { x: event.clientX, y: event.clientY };
}

/** @type {Gesture | null} */
let gesture = null;
/** @type {(landing: Landing) => void} Answers the latest `nextPress`. */
let tellPress = () => {};

/**
 * Finds where to put the pointer, and starts watching. No points means that the work is done without it.
 * @param {number} key @param {Purpose} purpose @param {import('./aim.js').Aim} how
 * @returns {Promise<import('./elements.js').Attempt<Point[]>>}
 */
export async function aim(key, purpose, how) {
  const element = resolve(key);
  if (isMatch(element, FRAMES)) throw new Refusal('it is a frame; use the ref of something inside it');
  if (purpose !== 'hover' && isDisabled(element)) return { blocked: DISABLED };
  // The list of a drop-down is drawn by the browser, outside the page.
  if (purpose === 'click' && element instanceof HTMLOptionElement && dropdownOf(element)) {
    const picked = pickOption(element);
    return 'ready' in picked ? { ready: [] } : picked;
  }
  const reached = await reach(key, how);
  if ('blocked' in reached) return reached;
  const begun = (gesture = new Gesture(key, resolve(key), purpose));
  watch(['pointermove', 'dragstart', ...PRESS_EVENTS, ...RELEASE_EVENTS, ...CLICK_EVENTS], event => begun.inspect(event));
  return { ready: reached.ready.map(onScreen) };
}

/**
 * The middle of an element that is out of reach but may come out when the pointer is over its row; else null.
 * @param {number} key
 */
export function placeToHover(key) {
  const element = resolve(key);
  const { visibility, pointerEvents } = getComputedStyle(element);
  if (visibility === 'visible' && pointerEvents !== 'none') return null;
  const row = lineage(element).find(ancestor => isVisible(ancestor) && getComputedStyle(ancestor).pointerEvents !== 'none');
  if (!row || isMatch(row, 'html, body')) return null;
  const middle = pointIn(boxOf(element), 0.5, 0.5);
  const hit = elementAt(middle, element);
  return hit && isWithin(hit, row) ? onScreen(middle) : null;
}

/** Where the last move went, given what the page has done about it since. */
export function moveLanding() {
  const { lastMove } = current();
  if (lastMove) current().onMove(lastMove);
  return current().move;
}

/** Where the press went. */
export function pressLanding() {
  return current().press;
}

/**
 * As `pressLanding`, but asked before `aim` and answered as the press happens.
 * @returns {Promise<Landing>}
 */
export function nextPress() {
  tellPress({ outcome: 'unseen', reason: '' });
  return new Promise(resolve => (tellPress = resolve));
}

/** Whether the moves since the press have begun an HTML drag. */
export function hasStartedDrag() {
  return current().startedDrag?.defaultPrevented === false;
}

/** Stops watching, and says how the gesture went. */
export async function conclude() {
  const { key, purpose, move, press, reaction } = current();
  standDown();
  tellPress(press);
  await reaction();
  const landing = purpose === 'hover' ? move : press;
  if (landing.outcome !== 'unseen' && landing.outcome !== 'missed') acknowledge(key);
  return landing;
}

function current() {
  if (!gesture) throw new Error('no gesture is being watched');
  return gesture;
}
