// Input that names no element: a key for whatever has the focus, or a click at a point. Did the page hear it at all?

import { focusedElement, isMatch } from '../dom.js';
import { isSecret } from '../read/values.js';
import { BUTTON_EVENTS, receipt, standDown, watch } from './guard.js';
import { FRAMES, elementAt } from './hit.js';
import { viewport } from './points.js';
import { hasEditContext } from './standins.js';
import { TapEnd } from './tap.js';

/** The browser draws these lists and calendars itself, and keeps their keys. */
const OPEN_PICKER = ':is(select:open, input:open)';

let isExcused = false;
/** @type {TapEnd | null} */
let tapEnd = null;
/** @type {{ field: HTMLInputElement, edit: number } | null} A password field whose events do not show it. */
let shutAway = null;

/** What text would meet if it were inserted in this frame now. */
function caretState() {
  const focused = focusedElement();
  if (!document.hasFocus()) return 'elsewhere';
  if (!focused) return 'none';
  if (isMatch(focused, FRAMES)) return 'frame';
  const isEditable = isMatch(focused, ':read-write') || hasEditContext(focused);
  // The command also knows of a caret in a closed shadow root.
  return isEditable || document.queryCommandEnabled('insertText') ? 'editable' : 'none';
}

/** Starts listening if this frame has the focus, and gives its `caretState`. */
export function listenForKeys() {
  const caret = caretState();
  if (caret === 'frame' || caret === 'elsewhere') return caret;
  const focused = focusedElement();
  // Escape ends full screen and pointer lock unheard, and an edit context takes text with no event here.
  isExcused = Boolean(document.fullscreenElement ?? document.pointerLockElement);
  isExcused ||= focused !== null && (isMatch(focused, OPEN_PICKER) || hasEditContext(focused));
  tapEnd = null;
  const isShutAway = focused instanceof HTMLInputElement && focused.getRootNode() !== document && isSecret(focused);
  if (!isShutAway) shutAway = null;
  else if (shutAway?.field !== focused || !focused.value) shutAway = { field: focused, edit: Math.random() };
  watch(['keydown', 'keyup', 'beforeinput'], () => (isExcused = true));
  return caret;
}

/**
 * Starts listening, unless the point is outside the viewport.
 * @param {import('./hit.js').Point} point @param {boolean} isTap
 */
export function listenAt({ x, y }, isTap) {
  const { left, top } = viewport();
  const hit = elementAt({ x: x + left, y: y + top }, document.documentElement);
  // What a frame or a scroll bar gets is not heard here.
  isExcused = hit ? isMatch(hit, FRAMES) : x < innerWidth && y < innerHeight;
  tapEnd = isTap && !isExcused ? new TapEnd() : null;
  if (!hit && !isExcused) return false;
  watch(BUTTON_EVENTS, event => tapEnd?.inspect(event));
  return true;
}

export async function conclude() {
  await tapEnd?.passed();
  standDown();
  if (shutAway?.field.value) globalThis.tabhandTyped?.(shutAway.field, shutAway.field.value, shutAway.edit);
  return receipt(null, '', { hadEffect: isExcused });
}
