// Checks that the page got input that names no element: a key for whatever has the focus, or a click at a point.

import { focusedElement, isMatch } from '../dom.js';
import { mediumOfDocument } from '../read/documents.js';
import { isSecret } from '../read/values.js';
import { noteIfCopier } from './copiers.js';
import { BUTTON_EVENTS, receipt, stopWatching, watch } from './guard.js';
import { FRAMES, elementAt } from './hit.js';
import { viewport } from './points.js';
import { hasEditContext } from './standins.js';
import { TapEnd } from './tap.js';

/** The browser draws these lists and calendars itself, and the page does not get their keys. */
const OPEN_PICKER = ':is(select:open, input:open)';

let countsAsHeard = false;
/** @type {TapEnd | null} */
let tapEnd = null;
/**
 * A password field in a shadow root, which events may not reveal.
 * @type {{ field: HTMLInputElement, edit: number } | null}
 */
let shadowPassword = null;

/** A PDF's viewer is a frame that fills the document, and that no script can see. */
const showsPdf = () => mediumOfDocument() === 'pdf';

/** Where text would go if it were inserted in this frame now. */
function caretState() {
  const focused = focusedElement();
  if (!document.hasFocus()) return 'elsewhere';
  if (showsPdf()) return 'frame';
  if (!focused) return 'none';
  if (isMatch(focused, FRAMES)) return 'frame';
  const isEditable = isMatch(focused, ':read-write') || hasEditContext(focused);
  // `queryCommandEnabled` also detects a caret in a closed shadow root.
  return isEditable || document.queryCommandEnabled('insertText') ? 'editable' : 'none';
}

/** Starts listening if this frame has the focus, and gives its `caretState`. */
export function listenForKeys() {
  const caret = caretState();
  if (caret === 'frame' || caret === 'elsewhere') return caret;
  const focused = focusedElement();
  if (caret === 'none') noteIfCopier(focused);
  // Two cases raise no event here: Escape that ends full screen or pointer lock, and text for an `EditContext`.
  countsAsHeard = Boolean(document.fullscreenElement ?? document.pointerLockElement);
  countsAsHeard ||= focused !== null && (isMatch(focused, OPEN_PICKER) || hasEditContext(focused));
  tapEnd = null;
  const isShadowPassword = focused instanceof HTMLInputElement && focused.getRootNode() !== document && isSecret(focused);
  if (!isShadowPassword) shadowPassword = null;
  else if (shadowPassword?.field !== focused || !focused.value) shadowPassword = { field: focused, edit: Math.random() };
  watch(['keydown', 'keyup', 'beforeinput'], () => (countsAsHeard = true));
  return caret;
}

/**
 * Starts listening, unless the point is outside the viewport.
 * @param {import('./hit.js').Point} point @param {boolean} isTap
 */
export function listenAt({ x, y }, isTap) {
  const { left, top } = viewport();
  const hit = elementAt({ x: x + left, y: y + top }, document.documentElement);
  // A click on a frame or a scroll bar raises no event here.
  countsAsHeard = hit ? isMatch(hit, FRAMES) || showsPdf() : x < innerWidth && y < innerHeight;
  tapEnd = isTap && !countsAsHeard ? new TapEnd() : null;
  if (!hit && !countsAsHeard) return false;
  noteIfCopier(hit);
  watch(BUTTON_EVENTS, event => tapEnd?.inspect(event));
  return true;
}

export async function conclude() {
  await tapEnd?.passed();
  stopWatching();
  if (shadowPassword?.field.value) globalThis.tabhandTyped?.(shadowPassword.field, shadowPassword.field.value, shadowPassword.edit);
  return receipt(null, '', { hadEffect: countsAsHeard });
}
