// Tracks the typing into one field: focuses it, and keeps our keystrokes from going elsewhere.

import { focusedElement, isMatch } from '../dom.js';
import { isSecret } from '../read/values.js';
import { INERT_OR_BEHIND_MODAL, isInertOrBehindModal } from './choice.js';
import { describe, resolveOrNull } from './elements.js';
import { drawnTextOf, fieldFor, isNative, isPicker, isTerminal, quoteValue, textOf } from './fields.js';
import { TEXT_EVENTS, isModifier, passedEvents, receipt, swallow, watch } from './guard.js';
import { FRAMES } from './hit.js';
import { expectReaction } from './motion.js';
import { hasEditContext, isStandIn } from './standins.js';
import { Surroundings } from './surroundings.js';

/**
 * @typedef {object} Verdict
 * @property {import('./verdict.js').Outcome | 'lostFocus' | 'declined' | 'suggesting'} outcome
 * @property {string} shown What the field holds, for a message.
 * @property {boolean} [isEmpty]
 * @property {string | null} value The full text of the field, unless it is secret.
 */

const LOSES_FOCUS = 'does not keep the focus long enough to get the text';
const LONGEST_VALUE = 2000;

/** One run of typing. Its field changes only when the page redraws it, or along a row of code boxes. */
export class Entry {
  /** @param {number} key @param {HTMLElement} field */
  constructor(key, field) {
    this.key = key;
    this.field = field;
    /** @type {HTMLElement[]} */
    this.filled = [];
    this.before = textOf(field);
    this.drawnBefore = isStandIn(field) ? drawnTextOf(field) : '';
    this.isTerminal = isTerminal(field);
    this.isJudged = false;
    /** Whether the next insertion is meant to replace all of the field's text. */
    this.replacesAll = false;
    /** Whether the text is a single value, so that we don't follow the focus into the next code box. */
    this.isSingleValue = false;
    /** @type {string[]} Event types that already delivered the text to the page, and must not do so again. */
    this.had = [];
    this.reaction = expectReaction();
    this.surroundings = new Surroundings(field, isStandIn(field) && (isPicker(field) || isMatch(field, '[maxlength]')));
  }

  /** @param {Event} event */
  inspect(event) {
    // Let a keyup through wherever the focus now is, unless the page never got the keydown.
    if (event.type === 'keyup') return passedEvents().has('keydown') || isModifier(event) || this.hasTakenInsertion() ? undefined : swallow(event);
    if (!this.hasFocus() || this.had.includes(event.type)) return swallow(event);
    if (isModifier(event)) return;
    // Masks move the caret a moment after they get the focus.
    if (this.replacesAll && isNative(this.field)) this.field.select();
    this.replacesAll = false;
  }

  hasTakenInsertion() {
    return passedEvents().has('beforeinput') && !isStandIn(this.field) && textOf(this.field) !== this.before;
  }

  hasFocus() {
    const focused = focusedNear(this.field);
    return focused === this.field || (focused instanceof HTMLElement && focused.isContentEditable && focused.contains(this.field));
  }

  /** Follows the field if the page has redrawn it. */
  refresh() {
    if (this.field.isConnected || this.filled.length) return;
    const element = resolveOrNull(this.key);
    this.field = (element && fieldFor(element)) ?? this.field;
  }

  listen() {
    watch([...TEXT_EVENTS, 'keyup'], event => this.inspect(event));
  }

  /** @returns {import('./elements.js').Attempt<null>} */
  focus() {
    this.refresh();
    this.listen();
    if (!this.hasFocus() || !document.hasFocus()) {
      editingHost(this.field).focus();
      if (this.replacesAll && this.field.isContentEditable) getSelection()?.selectAllChildren(this.field);
    }
    if (this.hasFocus()) return { ready: null };
    if (isInertOrBehindModal(this.field)) return { blocked: INERT_OR_BEHIND_MODAL };
    const focusHolder = focusedNear(this.field);
    if (!focusHolder || focusHolder === document.body) return { blocked: 'does not take the focus' };
    return { blocked: `does not keep the focus: the page moves it to ${describe(focusHolder)}` };
  }

  /**
   * What became of the input since `listen`.
   * @template T
   * @param {T} result @param {boolean} hadEffect
   */
  receipt(result, hadEffect = false) {
    const focused = focusedNear(this.field);
    // Inserting text raises no event if there is no caret, or if the field uses an `EditContext`.
    const wentNowhere = document.hasFocus() && !this.hasFocus() && !(focused && (isMatch(focused, FRAMES) || hasEditContext(focused)));
    return receipt(result, LOSES_FOCUS, { hadEffect: hadEffect || (hasEditContext(this.field) && this.hasFocus()), wentNowhere });
  }

  /** Whether the page cancelled the insertion or restored the old text, and changed nothing else. */
  hasDeclined() {
    if (textOf(this.field) !== this.before || this.surroundings.hasChanged || isStandIn(this.field)) return false;
    if (this.had.length) return true;
    const insertion = passedEvents().has('keydown') ? undefined : passedEvents().get('beforeinput');
    return insertion !== undefined && (insertion.defaultPrevented || this.before !== '');
  }

  /** @param {Verdict['outcome']} outcome @returns {Verdict} */
  verdict(outcome) {
    const { field } = this;
    if (outcome === 'same') return { outcome, shown: '', value: null };
    const value = isSecret(field) || globalThis.tabhandSecrets?.holds(editingHost(field)) ? null : textOf(field).slice(0, LONGEST_VALUE).toWellFormed();
    return { outcome, shown: quoteValue(field), isEmpty: value === '', value };
  }
}

/** @param {Element} field The shadow root that it is in is searched for the focus, even if closed. */
export function focusedNear(field) {
  const root = field.getRootNode();
  return (root instanceof ShadowRoot && root.activeElement) || focusedElement();
}

/** @param {HTMLElement} field */
export function editingHost(field) {
  let host = field;
  while (!isNative(host) && host.parentElement?.isContentEditable && host !== document.body) host = host.parentElement;
  return host;
}
