// Finds points on the screen at which a press reaches an element.

import { boxOf, childrenOf } from '../dom.js';
import { newSnapshot } from '../refusal.js';
import { ownBoxes } from './boxes.js';
import { selfAndAncestors } from './elements.js';
import { elementAt, explain, obstacleAt, mayHitInnerHandler, pressTargetsOf } from './hit.js';

/** @typedef {import('./hit.js').Point} Point */
/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

const MOST_BOXES = 24;
const MOST_PARTS = 200;
/** Fractions of a side, from the middle outwards. */
const STOPS = [0.5, 0.3, 0.7, 0.12, 0.88, 0.03, 0.97];
const CROSS_STOPS = 40;

export const HIDDEN = { cause: 'is hidden', remedy: newSnapshot('open whatever holds it') };
export const OUT_OF_VIEW = 'lies outside the viewport, and scrolling does not bring it in';

/**
 * Up to `count` points that reach `element`, the best first; or the reason why there is none.
 * @param {Element} element @param {number} count
 * @returns {import('./elements.js').Attempt<Point[]>}
 */
export function reachablePoints(element, count) {
  const [sure, doubtful] = /** @type {Point[][]} */ ([[], []]);
  const verdicts = new Map();
  let obstacle = null;
  for (const point of candidates(element)) {
    const hit = elementAt(point, element);
    if (!hit) continue;
    if (!verdicts.has(hit)) verdicts.set(hit, obstacleAt(hit, element));
    if (verdicts.get(hit)) obstacle ??= verdicts.get(hit);
    else (mayHitInnerHandler(hit, element) ? doubtful : sure).push(point);
    if (sure.length === count) break;
  }
  const points = sure.length ? sure : doubtful.slice(0, count);
  if (points.length) return { ready: points };
  return { blocked: obstacle ? explain(obstacle, element) : OUT_OF_VIEW };
}

/**
 * The elements of `pressTargetsOf`. One with no box of its own is replaced by its drawn descendants.
 * @param {Element} element
 */
export function drawnParts(element) {
  return pressTargetsOf(element).flatMap(surface => (ownBoxes(surface).length ? [surface] : partsOf(surface)));
}

/**
 * The part of the page that is on the screen, in client coordinates.
 * @returns {Box}
 */
export function viewport() {
  const view = visualViewport ?? { offsetLeft: 0, offsetTop: 0, width: innerWidth, height: innerHeight };
  const { offsetLeft: left, offsetTop: top } = view;
  return { left, top, right: left + view.width, bottom: top + view.height };
}

/**
 * CDP input is relative to the visual viewport, which on a phone can be offset from the layout viewport.
 * @param {Point} point
 */
export function onScreen({ x, y }) {
  const { left, top } = viewport();
  return { x: x - left, y: y - top };
}

/** @param {Box} box @returns {Point[]} */
export function cornersOf({ left, top, right, bottom }) {
  return [left, right].flatMap(x => [top, bottom].map(y => ({ x, y })));
}

/** @param {Point[]} points */
export function boundsOf(points) {
  const [xs, ys] = [points.map(point => point.x), points.map(point => point.y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/**
 * The bounds of what is drawn for the element itself; null if nothing is.
 * @param {Element} element
 */
export function drawnBounds(element) {
  const boxes = [[element], partsOf(element), drawnParts(element)].map(nodes => nodes.flatMap(ownBoxes));
  const drawn = boxes.find(some => some.length);
  return drawn ? boundsOf(drawn.flatMap(cornersOf)) : null;
}

/**
 * The points to try. They are generated lazily, because the first one nearly always works.
 * @param {Element} element
 * @returns {Generator<Point>}
 */
function* candidates(element) {
  const view = viewport();
  for (const surface of pressTargetsOf(element)) {
    const own = clip(ownBoxes(surface), view);
    yield* own.map(box => pointIn(box, 0.5, 0.5));
    const inPanes = clip(own, paneAround(surface));
    yield* inPanes.map(box => pointIn(box, 0.5, 0.5));
    const parts = clip(partsOf(surface).flatMap(ownBoxes), view);
    yield* parts.map(box => pointIn(box, 0.5, 0.5));
    for (const box of [inPanes, own, parts].find(boxes => boxes.length)?.slice(0, 3) ?? []) yield* [...grid(box), ...cross(box)];
    if (surface instanceof SVGGeometryElement) yield* outline(surface);
  }
}

/**
 * The descendants that are drawn, nearest first.
 * @param {Element} element
 */
function partsOf(element) {
  /** @type {(Element | Text)[]} */
  const nodes = [element];
  for (const node of nodes) {
    if (nodes.length > MOST_PARTS) break;
    if (node instanceof Text) continue;
    const showsText = getComputedStyle(node).visibility === 'visible';
    for (const child of childrenOf(node)) {
      if (child instanceof Element || (child instanceof Text && showsText)) nodes.push(child);
    }
  }
  return nodes.slice(1, MOST_PARTS).filter(node => ownBoxes(node).length);
}

/**
 * The area that scrolling and clipping ancestors leave visible. Only a hint: positioned elements can escape it.
 * @param {Element} element
 */
function paneAround(element) {
  const panes = selfAndAncestors(element).slice(1, -2).filter(ancestor => getComputedStyle(ancestor).overflow !== 'visible');
  return panes.map(boxOf).reduce(intersection, viewport());
}

/** @param {Box[]} boxes @param {Box} within */
function clip(boxes, within) {
  const clipped = boxes.map(box => intersection(box, within));
  return clipped.filter(box => box.right - box.left >= 1 && box.bottom - box.top >= 1).slice(0, MOST_BOXES);
}

/** @param {Box} a @param {Box} b @returns {Box} */
export function intersection(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/**
 * Rounded to a whole pixel, because hit tests and mouse events round fractions differently.
 * @param {Box} box @param {number} across @param {number} down
 */
export function pointIn({ left, top, right, bottom }, across, down) {
  return { x: Math.floor(left + (right - left) * across), y: Math.floor(top + (bottom - top) * down) };
}

/** @param {Box} box */
function grid(box) {
  const cells = STOPS.flatMap((across, column) => STOPS.map((down, row) => ({ across, down, ring: Math.max(column, row) })));
  return cells.sort((a, b) => a.ring - b.ring).map(({ across, down }) => pointIn(box, across, down));
}

/**
 * Points along both centre lines, to find a narrow gap between covering elements.
 * @param {Box} box
 */
function cross(box) {
  const shares = Array.from({ length: CROSS_STOPS }, (_, index) => (index + 0.5) / CROSS_STOPS);
  return shares.flatMap(share => [pointIn(box, share, 0.5), pointIn(box, 0.5, share)]);
}

/** @param {SVGGeometryElement} shape */
function outline(shape) {
  const toClient = shape.getScreenCTM() ?? undefined;
  return STOPS.map(stop => {
    const { x, y } = shape.getPointAtLength(shape.getTotalLength() * stop).matrixTransform(toClient);
    return { x: Math.round(x), y: Math.round(y) };
  });
}
