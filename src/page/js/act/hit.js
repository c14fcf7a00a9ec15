// Hit testing: finds what is at a point, and whether a press there reaches a given element.

import { boxOf, deepQuery, isMatch, nextElementOf, rootOf, shadowRootOf } from '../dom.js';
import { nameOf } from '../read/names.js';
import { CONTROL_ROLES, roleOf } from '../read/roles.js';
import { listensForClicks } from '../read/unseen.js';
import { advice, newSnapshot } from '../refusal.js';
import { collapse, describe, selfAndAncestors } from './elements.js';
import { TEXT_FIELDS, isStandIn, isUnseen, widgetAround } from './standins.js';

/** @typedef {{ x: number, y: number }} Point */

export const FRAMES = 'iframe, frame, embed, object';
const CONTROLS = [
  `a[href], area[href], button, input, select, textarea, summary, label, ${FRAMES}, audio[controls], video[controls]`,
  ...[...CONTROL_ROLES].map(role => `[role~=${role}]`),
].join();
const HANDLERS = '[onclick], [onmousedown], [onpointerdown], [data-action], [tabindex], [contenteditable]';
const LIKELY_CONTROLS = '[title], [aria-label], svg, img, i';
const TEXT_ROLES = new Set(['combobox', 'searchbox', 'spinbutton', 'textbox']);
const TALLEST_FIELD_BOX_PIXELS = 80;
const DEEPEST_CAPTION = 6;
const FAINTEST_CAPTION = 0.7;

/**
 * The innermost element at a point.
 * @param {Point} point
 * @param {Element} sought The shadow roots that it is in are searched even if they are closed.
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
 * The elements that a person can press to use `element`: itself, its labels, or the widget around a hidden field.
 * @param {Element} element
 * @returns {Element[]}
 */
export function pressTargetsOf(element) {
  if (element instanceof HTMLLabelElement) return element.control ? [element, element.control] : [element];
  const labels = 'labels' in element && element.labels instanceof NodeList ? [...element.labels] : [];
  const widget = isStandIn(element) ? [widgetAround(element)] : [];
  return [element, ...widget, ...labels.filter(label => label instanceof Element), ...scriptedLabelOf(element)];
}

/** @param {Element} element A hidden box may be drawn by the label after it, which only a script ties to it. */
function scriptedLabelOf(element) {
  const next = isMatch(element, 'input:is([type=checkbox], [type=radio])') ? nextElementOf(element) : null;
  return next instanceof HTMLLabelElement && !next.control && isUnseen(element) ? [next] : [];
}

/**
 * What a press on `hit` would activate instead of `element`. Null if it activates `element`.
 * @param {Element} hit @param {Element} element
 * @returns {{ cover: Element } | { nested: Element } | null}
 */
export function obstacleAt(hit, element) {
  if (isTransparentFileInputOf(element, hit)) return null;
  const surfaces = pressTargetsOf(element);
  const line = selfAndAncestors(hit);
  const reached = line.findIndex(ancestor => surfaces.includes(ancestor));
  if (reached < 0) return isDecorationOf(element, hit) || isCaptionOver(element, hit) ? null : { cover: hit };
  const nested = line.slice(0, reached).find(inner => isControl(inner) && !isSameControl(inner, element));
  return nested ? { nested } : null;
}

/**
 * Whether something between `hit` and `element` might have a click handler of its own.
 * @param {Element} hit @param {Element} element
 */
export function mayHitInnerHandler(hit, element) {
  if (isTransparentFileInputOf(element, hit)) return false;
  const line = selfAndAncestors(hit);
  const between = line.slice(0, Math.max(0, line.indexOf(element)));
  if (between.some(inner => listensForClicks(inner) || isMatch(inner, HANDLERS))) return true;
  if (isMatch(element, 'button, a[href], summary, label')) return false;
  const cursor = getComputedStyle(element).cursor;
  return between.some(inner => isMatch(inner, LIKELY_CONTROLS) || getComputedStyle(inner).cursor !== cursor);
}

/**
 * Describes an obstacle, worded to follow a ref: "e12 ...".
 * @param {{ cover: Element } | { nested: Element }} obstacle @param {Element} element
 */
export function explain(obstacle, element) {
  if ('nested' in obstacle) {
    const cause = `cannot be reached without pressing ${describe(obstacle.nested)} inside it`;
    return { cause, remedy: advice('use the ref of the control you mean') };
  }
  const line = selfAndAncestors(element);
  const { cover } = obstacle;
  if (!line.includes(cover)) {
    return { cause: `is covered by ${describe(outermost(cover, line))}`, remedy: newSnapshot('dismiss that') };
  }
  if (line.some(ancestor => isMatch(ancestor, '[inert]'))) {
    return { cause: 'is inert, as behind a dialog', remedy: advice('close that first') };
  }
  if (getComputedStyle(element).pointerEvents === 'none') return 'takes no pointer events, so it is in effect disabled';
  return { cause: `is clipped or covered by its container ${describe(cover)}`, remedy: advice('open or expand that first') };
}

/**
 * The banner or dialog that `cover` is part of. It makes a clearer message than the word that was hit.
 * @param {Element} cover @param {Element[]} covered
 */
function outermost(cover, covered) {
  const own = selfAndAncestors(cover).filter(ancestor => !covered.includes(ancestor));
  return own.findLast(ancestor => /fixed|absolute|sticky/.test(getComputedStyle(ancestor).position)) ?? cover;
}

/** @param {Element} element */
export function isControl(element) {
  return isMatch(element, CONTROLS) && !(element instanceof HTMLLabelElement && !element.control);
}

/**
 * Custom upload buttons often have a transparent file input laid over them.
 * @param {Element} element @param {Element} hit
 */
function isTransparentFileInputOf(element, hit) {
  return hit instanceof HTMLInputElement && hit.type === 'file' && hit.parentElement === element && getComputedStyle(hit).opacity === '0';
}

/**
 * Whether `element` is an icon or caption that lets clicks through to its own control, or to the shape behind it.
 * @param {Element} element @param {Element} hit
 */
function isDecorationOf(element, hit) {
  if (isControl(element) || getComputedStyle(element).pointerEvents !== 'none') return false;
  const [line, under] = [selfAndAncestors(element), selfAndAncestors(hit)];
  if (line.find(isControl) === hit) return true;
  const shared = line.slice(0, DEEPEST_CAPTION).find(ancestor => under.includes(ancestor));
  if (!shared || isMatch(shared, 'body, html')) return false;
  const [own, others] = [line, under].map(each => each.slice(0, each.indexOf(shared)));
  if (own.some(looksDisabled)) return false;
  return others.length ? isDrawnOver(own, others) : listensForClicks(hit) || getComputedStyle(hit).cursor === 'pointer';
}

/** @param {Element} part An element with `pointer-events: none`. */
function looksDisabled(part) {
  const isMeantForClicks = isControl(part) || listensForClicks(part) || isMatch(part, `${HANDLERS}, [class*=disabled]`);
  return isMeantForClicks || Number(getComputedStyle(part).opacity) < FAINTEST_CAPTION;
}

/**
 * Compares paint order, because a hit test cannot find an element with `pointer-events: none`.
 * @param {Element[]} line @param {Element[]} other Two chains of ancestors that end in siblings.
 */
function isDrawnOver(line, other) {
  const [level, otherLevel] = [line, other].map(parts => {
    const placed = parts.map(part => getComputedStyle(part)).findLast(({ position }) => position !== 'static');
    return placed ? parseInt(placed.zIndex) || 0 : -0.5;
  });
  const follows = Node.prototype.compareDocumentPosition.call(other[0], line[0]) & Node.DOCUMENT_POSITION_FOLLOWING;
  return level === otherLevel ? follows !== 0 : level > otherLevel;
}

/**
 * Whether `hit` is a placeholder or chosen value that a widget draws over its field, in a box that handles the click.
 * @param {Element} field @param {Element} hit
 */
function isCaptionOver(field, hit) {
  if (!isMatch(field, TEXT_FIELDS)) return false;
  const line = selfAndAncestors(hit);
  const box = selfAndAncestors(field).slice(1, 4).find(ancestor => line.includes(ancestor));
  if (!box || box === hit || boxOf(box).height > TALLEST_FIELD_BOX_PIXELS) return false;
  const isInert = line.slice(0, line.indexOf(box)).every(part => !isControl(part) && !listensForClicks(part));
  const { cursor } = getComputedStyle(box);
  return isInert && ['pointer', 'text'].includes(cursor) && getComputedStyle(hit).cursor === cursor;
}

/**
 * Widgets often wrap the native control that does their work, as a menu item wraps its link.
 * @param {Element} inner @param {Element} outer
 */
function isSameControl(inner, outer) {
  if (isMatch(inner, FRAMES)) return false;
  if (inner instanceof HTMLLabelElement && inner.control === outer) return true;
  const wording = labelTextOf(outer);
  if (wording && wording === labelTextOf(inner)) return true;
  const control = inner instanceof HTMLLabelElement ? (inner.control ?? inner) : inner;
  const role = roleOf(outer);
  if (TEXT_ROLES.has(role) && isMatch(control, TEXT_FIELDS)) return true;
  const isOnlyOne = deepQuery(outer, CONTROLS).every(other => other === control || isMatch(other, 'label'));
  return isOnlyOne && (!wording || role === roleOf(control));
}

/** @param {Element} element */
function labelTextOf(element) {
  return collapse(nameOf(element) || (element.textContent ?? ''));
}
