// What a screenshot must know of the page: the size of its view, and where elements are.

import { resolveOrNull } from './act/elements.js';
import { drawnBounds } from './act/points.js';
import { bounds } from './act/scroll.js';
import { selectAll } from './dom.js';
import { draw, eraseAfter } from './overlay.js';
import { adopt } from './refs.js';
import { Refusal } from './refusal.js';

const HIGHLIGHT_MS = 3000;

/** The view with its scroll bars, which the protocol's metrics leave out. */
export function view() {
  const magnified = visualViewport?.scale === 1 ? null : visualViewport;
  const { width, height } = magnified ?? { width: innerWidth, height: innerHeight };
  return { width, height, pixelRatio: devicePixelRatio };
}

/** @param {string} selector */
export function firstMatching(selector) {
  const [element] = selectAll(selector);
  if (!element) throw new Refusal(`no element matches ${JSON.stringify(selector)}; take a snapshot and use a ref`);
  return adopt(element);
}

/**
 * The bounds of each element that has any, and whether a pane or its frame cuts it off altogether.
 * @param {number[]} keys
 */
export async function places(keys) {
  const elements = keys.map(resolveOrNull);
  const uncut = await uncutAmong(elements.filter((element) => element !== null));
  return elements.map((element) => {
    const box = element && drawnBounds(element);
    return box && { bounds: box, isCutOff: !uncut.has(element) };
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
 * An observer follows the real rules of clipping. The page's own edge cuts nothing, since a capture can reach past it.
 * @type {(elements: Element[]) => Promise<Set<Element>>}
 */
function uncutAmong(elements) {
  return new Promise((done) => {
    if (!elements.length) return done(new Set());
    const observer = new IntersectionObserver(
      (entries) => {
        observer.disconnect();
        done(new Set(entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target)));
      },
      { root: document, rootMargin: window === top ? '10000000px' : '0px' },
    );
    for (const element of elements) observer.observe(element);
  });
}
