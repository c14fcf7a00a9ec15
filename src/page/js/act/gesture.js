// Checks each event of one hover, click or tap, and swallows those that would hit another element.

import { isConnected, isMatch, isVisible, isWithin } from '../dom.js';
import { ownBoxes } from './boxes.js';
import { DISABLED, describe, isDisabled, selfAndAncestors, resolveOrNull } from './elements.js';
import { BUTTON_EVENTS, CLICK_EVENTS, PRESS_EVENTS, RELEASE_EVENTS, swallow } from './guard.js';
import { elementAt, explain, obstacleAt, isControl } from './hit.js';
import { expectEffect, expectReaction } from './motion.js';

/**
 * `finish` completes a click whose press the page already got.
 * @typedef {'hover' | 'grab' | 'click' | 'finish'} Purpose
 */
/**
 * @typedef {object} Landing
 * @property {'unseen' | 'missed' | 'landed' | 'slipped' | 'halfDone' | 'pressOnly'} outcome
 * @property {import('../refusal.js').Obstacle} reason
 */

/** Elements whose click is expected to have a visible effect. */
const ACTION_CONTROLS = 'a, button, input:is([type=button], [type=submit]), [role=button], [role=link], [role=menuitem], [onclick]';
const MOVED = 'moved away from the pointer';

export class Gesture {
  /**
   * @param {number} key @param {Element} element @param {Purpose} purpose
   * @param {string[]} had Event types of this click that the page already got, and must not get again.
   * @param {(landing: Landing) => void} reportPress
   */
  constructor(key, element, purpose, had, reportPress) {
    this.key = key;
    this.element = element;
    this.purpose = purpose;
    this.had = had;
    this.reportPress = reportPress;
    /** @type {Landing} */
    this.move = { outcome: 'unseen', reason: '' };
    /** @type {Landing} */
    this.press = { outcome: 'unseen', reason: '' };
    this.reaction = expectReaction();
    this.clicks = 0;
    this.hasEntered = false;
    this.isTap = false;
    /** Whether a context menu has ended the click ahead of the release. */
    this.hasAskedForMenu = false;
    this.isPressed = false;
    this.lastMove = /** @type {MouseEvent | null} */ (null);
    this.startedDrag = /** @type {Event | null} */ (null);
    this.swallowed = had;
  }

  /** @param {Event} event */
  inspect(event) {
    if (event.type === 'dragstart') this.startedDrag = event;
    if (event instanceof MouseEvent) this.follow(event);
    if (this.swallowed.includes(event.type)) swallow(event);
  }

  /** @param {MouseEvent} event */
  follow(event) {
    const { type } = event;
    if (type === 'pointerover') this.hasEntered ||= this.isTargetOf(event);
    if (type === 'pointermove' && !event.buttons) this.onMove(event);
    if (type === 'pointerdown') this.onPress(event);
    if (this.purpose === 'grab' || this.press.outcome !== 'landed') return;
    // A tap's mouse events come after the finger has lifted.
    if (this.isTap && type === 'mousedown') this.onTapMouseDown(event);
    if (type === 'pointerup' && this.hasAskedForMenu) this.onReleaseOverMenu(event);
    else if (type === (this.isTap ? 'mouseup' : 'pointerup')) this.onRelease(event);
    // Except on Windows, the context menu opens on the press.
    if (type === 'contextmenu' && this.isPressed) this.onMenu(event);
  }

  /** @param {MouseEvent} event */
  onMove(event) {
    this.lastMove = event;
    const reason = this.missReason(event);
    this.move = { outcome: reason ? 'missed' : 'landed', reason };
  }

  /** @param {MouseEvent} event */
  onPress(event) {
    if (this.press.outcome !== 'unseen' && this.press.outcome !== 'landed') return;
    this.isTap = event instanceof PointerEvent && event.pointerType === 'touch';
    [this.isPressed, this.hasAskedForMenu] = [true, false];
    const reason = this.missReason(event) || (isDisabled(this.element) ? DISABLED : '') || this.tapMissReason(event);
    const failure = this.clicks ? 'halfDone' : 'missed';
    this.press = { outcome: reason ? failure : 'landed', reason };
    this.reportPress(this.press);
    if (!reason && !this.clicks && this.purpose !== 'grab') {
      this.reaction = isMatch(this.element, ACTION_CONTROLS) ? expectEffect(this.element) : expectReaction();
    }
    this.swallowed = reason ? BUTTON_EVENTS : this.had;
  }

  /** @param {MouseEvent} event */
  onTapMouseDown(event) {
    if (this.missReason(event)) this.endAtPress(event, BUTTON_EVENTS);
  }

  /** @param {MouseEvent} event */
  onMenu(event) {
    const hasMovedAway = this.missReason(event) === MOVED;
    if (hasMovedAway) return this.markSlipped();
    this.hasAskedForMenu = true;
    this.clicks++;
  }

  /**
   * Some menus activate the item that the button is released over, so that release is swallowed.
   * @param {MouseEvent} event
   */
  onReleaseOverMenu(event) {
    this.isPressed = false;
    if (this.missReason(event)) this.swallowed = [...(this.isOverOtherControl(event) ? RELEASE_EVENTS : []), ...CLICK_EVENTS];
  }

  /**
   * A press can shift the layout, as when the field that it blurs shows an error. The click would then go to the common
   * ancestor of the element and of whatever is now under the pointer.
   * @param {MouseEvent} event
   */
  onRelease(event) {
    this.isPressed = false;
    const pressed = this.element;
    const reason = this.missReason(event);
    if (!reason && this.element === pressed) {
      this.clicks++;
      if (isMatch(pressed, ':disabled')) this.press = { outcome: 'pressOnly', reason: 'disabled it' };
      else if (isCaptured(pressed, event)) this.press = { outcome: 'pressOnly', reason: 'made its container capture the pointer' };
    } else if (this.element !== pressed || this.isElsewhere(event)) this.markSlipped();
    else this.endAtPress(event, [...PRESS_EVENTS, ...(this.isOverOtherControl(event) ? RELEASE_EVENTS : []), ...CLICK_EVENTS]);
  }

  markSlipped() {
    this.press = { outcome: this.clicks ? 'halfDone' : 'slipped', reason: MOVED };
    this.swallowed = BUTTON_EVENTS;
  }

  /**
   * Ends the click early, because the press opened a menu over the element or removed the element.
   * @param {MouseEvent} event @param {string[]} swallowed
   */
  endAtPress(event, swallowed) {
    const hit = elementAt(pointOf(event), this.element);
    const effect = hit && isConnected(this.element) ? `put ${describe(hit)} over it` : 'removed it';
    this.press = { outcome: 'pressOnly', reason: this.isElsewhere(event) ? 'moved it' : effect };
    this.swallowed = [...this.had, ...swallowed];
  }

  /**
   * Why the event is not on the element; empty if it is.
   * @param {MouseEvent} event
   */
  missReason(event) {
    if (!isConnected(this.element)) this.element = resolveOrNull(this.key) ?? this.element;
    const hit = elementAt(pointOf(event), this.element);
    const obstacle = hit && obstacleAt(hit, this.element);
    if (hit && !obstacle) return '';
    return obstacle && !this.isElsewhere(event) ? explain(obstacle, this.element) : MOVED;
  }

  /**
   * Why a tap went to a neighbour; empty if it did not. The browser picks the likeliest control under a whole
   * fingertip.
   * @param {MouseEvent} event
   */
  tapMissReason(event) {
    const [target] = event.composedPath();
    if (!this.isTap || !(target instanceof Element) || isWithin(this.element, target) || this.isTargetOf(event)) return '';
    return `is too close to ${describe(target)} for a finger`;
  }

  /** @param {Event} event */
  isTargetOf(event) {
    const [target] = event.composedPath();
    return target instanceof Element && !obstacleAt(target, this.element);
  }

  /** @param {MouseEvent} event */
  isOverOtherControl(event) {
    const hit = elementAt(pointOf(event), this.element);
    return hit !== null && selfAndAncestors(hit).some(other => isControl(other) && !isWithin(this.element, other));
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
  return selfAndAncestors(element).slice(1).some(holdsPointer);
}

/** @param {MouseEvent} event */
function pointOf(event) {
  return { x: event.clientX, y: event.clientY };
}
