// Measures the view and its elements for screenshots.

import { selfAndAncestors, resolveOrNull } from './act/elements.js';
import { drawnBounds } from './act/points.js';
import { bounds } from './act/scroll.js';
import { boxOf, selectAll } from './dom.js';
import { draw, eraseAfter } from './overlay.js';
import { styleOf } from './read/styles.js';
import { adopt, resolve } from './refs.js';
import { Refusal, advice } from './refusal.js';

const HIGHLIGHT_MS = 3000;

/** The size of the view with its scroll bars, which CDP's metrics leave out. */
export function view() {
  const magnified = visualViewport?.scale === 1 ? null : visualViewport;
  const { width, height } = magnified ?? { width: innerWidth, height: innerHeight };
  return { width, height, pixelRatio: devicePixelRatio };
}

/** The browser shows or hides a scroll bar only when its style changes. This changes it, and leaves no trace. */
export function redrawScrollBars() {
  const root = document.documentElement;
  if (!root) return;
  const change = root.animate({ scrollbarColor: ['red red', 'red red'] }, 1000);
  boxOf(root);
  change.cancel();
  boxOf(root);
}

/** @param {string} selector */
export function firstMatching(selector) {
  const [element] = selectAll(selector);
  if (!element) throw new Refusal(`no element matches ${JSON.stringify(selector)}`, advice('take a snapshot and use a ref'));
  return adopt(element);
}

/**
 * The bounds of each element that has any, and whether a pane or frame clips it completely.
 * @param {number[]} keys
 */
export async function places(keys) {
  const elements = keys.map(resolveOrNull);
  const entries = await observed(elements.filter((element) => element !== null));
  const uncut = new Set(entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target));
  return elements.map((element) => {
    const box = element && drawnBounds(element);
    return box && { bounds: box, isCutOff: !uncut.has(element) };
  });
}

/**
 * The part of an element that its panes and frame do not clip. Null unless it is known to be partly clipped.
 * @param {number} key
 * @returns {Promise<DOMRectInit | null>}
 */
export async function unclippedPart(key) {
  const element = resolve(key);
  if (!mayBeCut(element)) return null;
  const [entry] = await observed([element]);
  const { intersectionRect: part, boundingClientRect: whole } = entry;
  const isCut = part.width < whole.width - 1 || part.height < whole.height - 1;
  // An IntersectionObserver also counts the element's own `clip-path` as clipping.
  return isCut && part.width > 0 && part.height > 0 && styleOf(element).clipPath === 'none' ? part.toJSON() : null;
}

/** @type {(element: Element) => boolean} A quick test that saves most screenshots the observer's one-frame wait. */
function mayBeCut(element) {
  const box = boxOf(element);
  if (window !== window.top && (box.width > innerWidth || box.height > innerHeight)) return true;
  return selfAndAncestors(element).slice(1, -1).some((outer) => {
    const { left, top, right, bottom } = boxOf(outer);
    return styleOf(outer).overflow !== 'visible' && (box.left < left || box.top < top || box.right > right || box.bottom > bottom);
  });
}

/** @param {number} key @param {string} tag */
export function highlight(key, tag) {
  const { x, y, width, height } = bounds(key);
  const { pageLeft, pageTop, width: viewWidth, height: viewHeight } = /** @type {VisualViewport} */ (visualViewport);
  const rect = { x: pageLeft + x, y: pageTop + y, width, height };
  draw({ x: pageLeft, y: pageTop, width: viewWidth, height: viewHeight }, [{ rect, tag }]);
  eraseAfter(HIGHLIGHT_MS);
}

/**
 * Uses an IntersectionObserver, which knows the real clipping rules. The page's edge is ignored, because a screenshot
 * can reach past it.
 * @type {(elements: Element[]) => Promise<IntersectionObserverEntry[]>}
 */
function observed(elements) {
  return new Promise((done) => {
    if (!elements.length) return done([]);
    const observer = new IntersectionObserver(
      (entries) => {
        observer.disconnect();
        done(entries);
      },
      { root: document, rootMargin: window === top ? '10000000px' : '0px' },
    );
    for (const element of elements) observer.observe(element);
  });
}
