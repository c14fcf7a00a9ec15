// What lies at a point, and whether pressing there means pressing a given element.

import { boxOf, deepQuery, isMatch, parentOf, rootOf, shadowRootOf } from '../dom.js';
import { nameOf } from '../read/names.js';
import { CONTROL_ROLES, roleOf } from '../read/roles.js';
import { listensForClicks } from '../read/unseen.js';
import { collapse, describe, lineage } from './elements.js';

/** @typedef {{ x: number, y: number }} Point */

export const FRAMES = 'iframe, frame, embed, object';
const CONTROLS = [
  `a[href], area[href], button, input, select, textarea, summary, label, ${FRAMES}, audio[controls], video[controls]`,
  ...[...CONTROL_ROLES].map(role => `[role~=${role}]`),
].join();
const HANDLERS = '[onclick], [onmousedown], [onpointerdown], [data-action], [tabindex], [contenteditable]';
const LIKELY_CONTROLS = '[title], [aria-label], svg, img, i';
export const TEXT_FIELDS =
  'textarea, input:not([type=button], [type=checkbox], [type=file], [type=hidden], [type=image], [type=radio], ' +
  '[type=reset], [type=submit])';
const TEXT_ROLES = new Set(['combobox', 'searchbox', 'spinbutton', 'textbox']);
const SPECK_PIXELS = 5;
const WIDEST_CARET_PIXELS = 24;
const PARKED_PIXELS = 900;

/**
 * The innermost element at a point.
 * @param {Point} point
 * @param {Element} sought Its own shadow roots are searched even if they are closed.
 */
export function elementAt({ x, y }, sought) {
  const roots = new Map();
  for (let root = rootOf(sought); root instanceof ShadowRoot; root = rootOf(root.host)) {
    roots.set(root.host, root);
  }
  let hit = document.elementFromPoint(x, y);
  while (hit) {
    /** @type {ShadowRoot | null} */
    const root = roots.get(hit) ?? shadowRootOf(hit);
    const inner = root?.elementFromPoint(x, y);
    if (!root || !inner) break;
    // Slotted text counts as its host, which hides the control that the slot is in.
    if (inner === hit) return root.elementsFromPoint(x, y).find(other => rootOf(other) === root) ?? hit;
    hit = inner;
  }
  return hit;
}

/**
 * The elements that a person presses to work `element`: itself, its labels, or the widget around a hidden field.
 * @param {Element} element
 * @returns {Element[]}
 */
export function surfacesOf(element) {
  if (element instanceof HTMLLabelElement) return element.control ? [element, element.control] : [element];
  const labels = 'labels' in element && element.labels instanceof NodeList ? [...element.labels] : [];
  const widget = isStandIn(element) ? [widgetAround(element)] : [];
  return [element, ...widget, ...labels.filter(label => label instanceof Element)];
}

/**
 * Code editors and custom selects take keys through a speck of a field, and draw the text themselves.
 * @param {Element} element
 */
export function isStandIn(element) {
  if (hasEditContext(element)) return true;
  return isMatch(element, TEXT_FIELDS) && element.checkVisibility() && isUnseen(element);
}

/**
 * Whether a control that styles do not hide is still kept out of sight: tiny, clipped away, or parked off the page.
 * A transparent one of a control's size lies over its drawing, and counts as seen.
 * @param {Element} control
 */
export function isUnseen(control) {
  if (isSpeck(control)) return true;
  const { opacity, position, left, top } = getComputedStyle(control);
  if (opacity === '0' && boxOf(control).width < WIDEST_CARET_PIXELS) return true;
  if (/absolute|fixed/.test(position) && Math.min(parseFloat(left), parseFloat(top)) < -PARKED_PIXELS) return true;
  const holder = parentOf(control);
  if (!holder || getComputedStyle(holder).overflow === 'visible') return false;
  const { width, height } = boxOf(holder);
  return Math.max(width, height) < SPECK_PIXELS;
}

/** @param {Element} element */
export function hasEditContext(element) {
  return 'editContext' in element && element.editContext !== null;
}

/** @param {Element} standIn */
export function widgetAround(standIn) {
  const around = lineage(standIn).slice(1);
  const widget = around.find(ancestor => !isSpeck(ancestor));
  return widget && !isMatch(widget, 'body, html, form') ? widget : standIn;
}

/** @param {Element} element */
function isSpeck(element) {
  const { width, height } = boxOf(element);
  return Math.min(width, height) < SPECK_PIXELS;
}

/**
 * What a press on `hit` would work instead of `element`; null if it works `element`.
 * @param {Element} hit @param {Element} element
 * @returns {{ cover: Element } | { nested: Element } | null}
 */
export function interference(hit, element) {
  const surfaces = surfacesOf(element);
  const line = lineage(hit);
  const reached = line.findIndex(ancestor => surfaces.includes(ancestor));
  if (reached < 0) return isDecorationOf(element, hit) ? null : { cover: hit };
  const nested = line.slice(0, reached).find(inner => isControl(inner) && !isSameControl(inner, element));
  return nested ? { nested } : null;
}

/**
 * Whether something between `hit` and `element` might have a click handler of its own.
 * @param {Element} hit @param {Element} element
 */
export function isDoubtful(hit, element) {
  const line = lineage(hit);
  const between = line.slice(0, Math.max(0, line.indexOf(element)));
  if (between.some(inner => listensForClicks(inner) || isMatch(inner, HANDLERS))) return true;
  if (isMatch(element, 'button, a[href], summary, label')) return false;
  const cursor = getComputedStyle(element).cursor;
  return between.some(inner => isMatch(inner, LIKELY_CONTROLS) || getComputedStyle(inner).cursor !== cursor);
}

/**
 * Completes "e12 ...".
 * @param {{ cover: Element } | { nested: Element }} obstacle @param {Element} element
 */
export function explain(obstacle, element) {
  if ('nested' in obstacle) {
    return `cannot be reached without pressing ${describe(obstacle.nested)} inside it; use the ref of the control you mean`;
  }
  const line = lineage(element);
  const { cover } = obstacle;
  if (!line.includes(cover)) return `is covered by ${describe(outermost(cover, line))}; dismiss that and take a new snapshot`;
  if (line.some(ancestor => isMatch(ancestor, '[inert]'))) return 'is inert, as behind a dialog; close that first';
  if (getComputedStyle(element).pointerEvents === 'none') return 'takes no pointer events, so it is in effect disabled';
  return `is clipped or covered by its container ${describe(cover)}; open or expand that first`;
}

/**
 * The whole banner or dialog names a cover better than the word in it that was hit.
 * @param {Element} cover @param {Element[]} covered
 */
function outermost(cover, covered) {
  const own = lineage(cover).filter(ancestor => !covered.includes(ancestor));
  return own.findLast(ancestor => /fixed|absolute|sticky/.test(getComputedStyle(ancestor).position)) ?? cover;
}

/** @param {Element} element */
export function isControl(element) {
  return isMatch(element, CONTROLS) && !(element instanceof HTMLLabelElement && !element.control);
}

/**
 * An icon or caption that lets the pointer through to the control that it is part of.
 * @param {Element} element @param {Element} hit
 */
function isDecorationOf(element, hit) {
  if (isControl(element) || getComputedStyle(element).pointerEvents !== 'none') return false;
  return lineage(element).find(isControl) === hit;
}

/**
 * Widgets often wrap the native control that does their work, as a menu item does its link.
 * @param {Element} inner @param {Element} outer
 */
function isSameControl(inner, outer) {
  if (isMatch(inner, FRAMES)) return false;
  if (inner instanceof HTMLLabelElement && inner.control === outer) return true;
  const wording = wordingOf(outer);
  if (wording && wording === wordingOf(inner)) return true;
  const control = inner instanceof HTMLLabelElement ? (inner.control ?? inner) : inner;
  const role = roleOf(outer);
  if (TEXT_ROLES.has(role) && isMatch(control, TEXT_FIELDS)) return true;
  const isOnlyOne = deepQuery(outer, CONTROLS).every(other => other === control || isMatch(other, 'label'));
  return isOnlyOne && (!wording || role === roleOf(control));
}

/** @param {Element} element */
function wordingOf(element) {
  return collapse(nameOf(element) || (element.textContent ?? ''));
}
