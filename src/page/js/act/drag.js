// The far end of a drag: where to let go, and what came of it.

import { boxOf, isMatch, parentOf } from '../dom.js';
import { acknowledge, resolve } from '../refs.js';
import { align, reach } from './aim.js';
import { lineage, resolveOrNull } from './elements.js';
import { standDown, watch } from './guard.js';
import { elementAt } from './hit.js';
import { comesTrue, nextFrame } from './motion.js';
import { HIDDEN, drawnParts, intersection, onScreen, pointIn, viewport } from './points.js';

/** @typedef {import('./hit.js').Point} Point */
/** @typedef {'before' | 'after'} Side */

const ITEMS = 'li, tr, [role=listitem], [role=row], [role=option], [role=tab], [role=treeitem], [draggable=true]';
const DEPTH = { before: 0.2, after: 0.8 };
/** Lists commit a drop when their animation of it ends. */
const DROP_PATIENCE_MS = 700;

/** @type {Element | null} */
let target = null;
/** @type {Event[]} */
let drops = [];
/** @type {{ element: Element, parent: Node | null, next: Node | null } | null} */
let origin = null;

/**
 * Checks, before anything is picked up, that the target is not hidden or covered. Any part of it will do.
 * @param {number} key @param {import('./aim.js').Aim} how
 */
export async function checkTarget(key, how) {
  target = resolve(key);
  const isExposed = (/** @type {Element} */ element) => {
    const hit = elementAt(pointIn(boxOf(element), 0.5, 0.5), element);
    return hit !== null && lineage(hit).includes(element);
  };
  const reached = isExposed(target) ? { ready: [] } : await reach(key, how);
  return 'ready' in reached || isExposed(target) ? { ready: null } : reached;
}

/**
 * Notes where the dragged item is in its list.
 * @param {number} key
 */
export function noteOrigin(key) {
  const element = itemOf(resolve(key));
  origin = { element, parent: parentOf(element), next: element.nextElementSibling };
}

/**
 * Where to let go. What covers the target is not asked again, as by now it may be the dragged item itself.
 * @param {number} key @param {Side | null} side
 * @returns {Promise<import('./elements.js').Attempt<Point[]>>}
 */
export async function dropPoint(key, side) {
  // Drop zones reword themselves during a drag, which does not make them something else.
  const element = target?.isConnected ? target : resolve(key);
  if (!drawnParts(element).length) return { blocked: HIDDEN };
  const locate = () => pointOn(element, side);
  if (!isInSight(locate(), element) && align(element, 'center')) await nextFrame();
  return { ready: [onScreen(locate())] };
}

export function watchDrop() {
  drops = [];
  watch(['drop'], event => drops.push(event));
}

/** Whether the page took an HTML drop. */
export async function tookDrop() {
  const took = await comesTrue(() => drops.length > 0, DROP_PATIENCE_MS);
  standDown();
  return took;
}

/**
 * Whether the item is now somewhere else in the document. Some lists reorder on the way, and take no drop.
 * @param {number} key
 */
export function hasMoved(key) {
  acknowledge(key);
  if (!origin) return false;
  const { element, parent, next } = origin;
  return parentOf(element) !== parent || element.nextElementSibling !== next;
}

/**
 * Whether the two are items of one list, and the dragged one is not directly on that side of the other.
 * @param {number} startKey @param {number} endKey @param {Side} side
 */
export async function isMisplaced(startKey, endKey, side) {
  const isPlaced = () => {
    const [start, end] = [resolveOrNull(startKey), resolveOrNull(endKey)].map(element => element && itemOf(element));
    if (!start || !end || start === end || parentOf(start) !== parentOf(end)) return true;
    const peers = [...(end.parentNode?.children ?? [])].filter(peer => peer === start || isLike(peer, end));
    return peers.indexOf(start) - peers.indexOf(end) === (side === 'before' ? -1 : 1);
  };
  return !(await comesTrue(isPlaced, DROP_PATIENCE_MS));
}

/** @param {Element} peer @param {Element} item */
function isLike(peer, item) {
  return peer.localName === item.localName && peer.role === item.role && peer.checkVisibility();
}

/**
 * The list item that a handle or caption stands for.
 * @param {Element} element
 */
function itemOf(element) {
  return lineage(element).slice(0, 4).find(ancestor => isMatch(ancestor, ITEMS)) ?? element;
}

/** @param {Element} element @param {Side | null} side */
function pointOn(element, side) {
  if (!side) {
    const box = boxOf(element);
    const shown = intersection(box, viewport());
    const isLarge = box.height > innerHeight / 2 || box.width > innerWidth / 2;
    return pointIn(isLarge && shown.right > shown.left && shown.bottom > shown.top ? shown : box, 0.5, 0.5);
  }
  const item = itemOf(element);
  if (!runsAcross(item)) return pointIn(boxOf(item), 0.5, DEPTH[side]);
  return pointIn(boxOf(item), getComputedStyle(item).direction === 'rtl' ? 1 - DEPTH[side] : DEPTH[side], 0.5);
}

/** @param {Element} item */
function runsAcross(item) {
  const box = boxOf(item);
  const neighbours = [item.previousElementSibling, item.nextElementSibling].flatMap(other => (other ? [boxOf(other)] : []));
  return neighbours.some(other => Math.abs(other.y - box.y) < box.height / 2 && Math.abs(other.x - box.x) > box.width / 2);
}

/** @param {Point} point @param {Element} element */
function isInSight({ x, y }, element) {
  const root = element.getRootNode();
  const stack = (root instanceof ShadowRoot ? root : document).elementsFromPoint(x, y);
  return stack.some(hit => itemOf(element).contains(hit));
}
