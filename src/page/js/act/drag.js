// Finds where to drop a dragged item, and checks the result.

import { boxOf, isMatch, parentOf } from '../dom.js';
import { refreshRef, resolve } from '../refs.js';
import { align, reach } from './aim.js';
import { selfAndAncestors, resolveOrNull } from './elements.js';
import { stopWatching, watch } from './guard.js';
import { elementAt } from './hit.js';
import { waitUntil, nextFrame } from './motion.js';
import { HIDDEN, drawnParts, intersection, onScreen, pointIn, viewport } from './points.js';

/** @typedef {import('./hit.js').Point} Point */
/** @typedef {'before' | 'after'} Side */

const ITEMS = 'li, tr, [role=listitem], [role=row], [role=option], [role=tab], [role=treeitem], [draggable=true]';
const TALLEST_UNMARKED_ITEM = 160;
const OPPOSITE = /** @type {const} */ ({ before: 'after', after: 'before' });
const DEPTH = { before: 0.2, after: 0.8 };
/** Lists commit a drop when their animation of it ends. */
const DROP_WAIT_MS = 700;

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
    return hit !== null && selfAndAncestors(hit).includes(element);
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
 * Where to drop. This skips the check for a cover, because by now the dragged item itself may cover the target.
 * @param {number} key @param {Side | null} side
 * @returns {Promise<import('./elements.js').Attempt<Point[]>>}
 */
export async function dropPoint(key, side) {
  // Skip the ref check: drop zones change their text during a drag.
  const element = target?.isConnected ? target : resolve(key);
  if (!drawnParts(element).length) return { blocked: HIDDEN };
  const place = side ? edgeToPass(itemOf(element), side) : { element, side };
  const locate = () => pointOn(place.element, place.side);
  if (!isPointOnItem(locate(), place.element) && align(place.element, 'center')) await nextFrame();
  return { ready: [onScreen(locate())] };
}

/**
 * The item and side to drag past, to land on `side` of `item`. Many lists swap the dragged item with any item it
 * touches, so we aim at the last one to pass. That also works for lists that swap at an item's midpoint.
 * @param {Element} item @param {Side} side
 * @returns {{ element: Element, side: Side }}
 */
function edgeToPass(item, side) {
  const dragged = origin?.element;
  if (!dragged || parentOf(dragged) !== parentOf(item)) return { element: item, side };
  const peers = similarSiblingsOf(item, dragged);
  const step = side === 'before' ? -1 : 1;
  const isFacing = Math.sign(peers.indexOf(dragged) - peers.indexOf(item)) === step;
  return isFacing ? { element: peers[peers.indexOf(item) + step], side: OPPOSITE[side] } : { element: item, side };
}

export function watchDrop() {
  drops = [];
  watch(['drop'], event => drops.push(event));
}

/** Whether the page took an HTML drop. */
export async function tookDrop() {
  const took = await waitUntil(() => drops.length > 0, DROP_WAIT_MS);
  stopWatching();
  return took;
}

/**
 * Whether the item is now elsewhere in the document. Some lists reorder during the drag, and accept no drop.
 * @param {number} key
 */
export function hasMoved(key) {
  refreshRef(key);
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
    const peers = similarSiblingsOf(end, start);
    return peers.indexOf(start) - peers.indexOf(end) === (side === 'before' ? -1 : 1);
  };
  return !(await waitUntil(isPlaced, DROP_WAIT_MS));
}

/** @param {Element} item @param {Element} dragged */
function similarSiblingsOf(item, dragged) {
  return [...(item.parentNode?.children ?? [])].filter(peer => peer === dragged || isLike(peer, item));
}

/** @param {Element} peer @param {Element} item */
function isLike(peer, item) {
  return peer.localName === item.localName && peer.role === item.role && peer.checkVisibility();
}

/**
 * The list item that a drag handle or caption belongs to.
 * @param {Element} element
 */
function itemOf(element) {
  const around = selfAndAncestors(element).slice(0, 4);
  return around.find(ancestor => isMatch(ancestor, ITEMS)) ?? around.find(isOneOfSeveral) ?? element;
}

/** @param {Element} element */
function isOneOfSeveral(element) {
  const isTwin = (/** @type {Element | null} */ other) =>
    other && isLike(other, element) && other.classList[0] === element.classList[0];
  const hasTwin = [element.previousElementSibling, element.nextElementSibling].some(isTwin);
  return hasTwin && boxOf(element).height <= TALLEST_UNMARKED_ITEM;
}

/** @param {Element} element @param {Side | null} side */
function pointOn(element, side) {
  if (!side) {
    const box = boxOf(element);
    const shown = intersection(box, viewport());
    const isLarge = box.height > innerHeight / 2 || box.width > innerWidth / 2;
    return pointIn(isLarge && shown.right > shown.left && shown.bottom > shown.top ? shown : box, 0.5, 0.5);
  }
  if (!isInHorizontalList(element)) return pointIn(boxOf(element), 0.5, DEPTH[side]);
  return pointIn(boxOf(element), getComputedStyle(element).direction === 'rtl' ? 1 - DEPTH[side] : DEPTH[side], 0.5);
}

/** @param {Element} item */
function isInHorizontalList(item) {
  const box = boxOf(item);
  const neighbours = [item.previousElementSibling, item.nextElementSibling].flatMap(other => (other ? [boxOf(other)] : []));
  return neighbours.some(other => Math.abs(other.y - box.y) < box.height / 2 && Math.abs(other.x - box.x) > box.width / 2);
}

/** @param {Point} point @param {Element} element */
function isPointOnItem({ x, y }, element) {
  const root = element.getRootNode();
  const stack = (root instanceof ShadowRoot ? root : document).elementsFromPoint(x, y);
  return stack.some(hit => itemOf(element).contains(hit));
}
