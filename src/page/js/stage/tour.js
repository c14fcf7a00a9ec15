// Scrolls through the area of a screenshot first, so that the page draws its lazy content.

import { selfAndAncestors } from '../act/elements.js';
import { nextFrame } from '../act/motion.js';
import {
  boxOf, childrenOf, isElement, isMatch, isVisible, isWithin, nextElementOf, onlyTextOf, previousElementOf, tagOf,
} from '../dom.js';
import { styleOf } from '../read/styles.js';
import { hold, jump, keepScroll, holdOverAnimation, pageScroller, scrollOf } from './holds.js';

/** On a longer page, only the screens with known lazy content are visited. */
const MOST_SCREENS = 10;
const LONGEST_TOUR_MS = 4000;
/** Scroll handlers are often throttled. */
const LONGEST_STAY_MS = 160;
/** In square pixels. Smaller hidden elements mostly appear on hover, not on scroll. */
const LEAST_AREA = 3000;
/** A share of the view's area. */
const NOTICED_SHARE = 0.05;
/** In pixels of height. */
const LEAST_PLACEHOLDER = 60;
const SHOWN = { opacity: '1', visibility: 'visible', transform: 'none' };
const LOADING = '[aria-busy=true], [class*=lazy i], [class*=skeleton i], [class*=placeholder i], [class*=loading i], :has(> [class*=spinner i])';
const LAZY = 'img[data-src]:not([src]), img[data-src][src^="data:"], img[data-srcset]:not([srcset])';

/** With scripts disabled, nothing is drawn lazily and no timer fires. */
const runsScripts = () => !matchMedia('(scripting: none)').matches;

export async function letPageReact() {
  if (!runsScripts()) return;
  await nextFrame();
  // Observer callbacks run in a task after the frame.
  await new Promise((done) => setTimeout(done));
}

export class Tour {
  /** @type {Set<Element>} They take up room and show nothing. */
  #blank = new Set();
  /** @type {Element[]} Those that began to show when they came into view. */
  #revealed = [];
  /** @type {Element[]} */
  #images = [];
  /** @type {Element[]} Large boxes with next to nothing in them, which a script may fill. */
  #placeholders = [];
  #root;
  #hasScrolled = false;
  #isCut = false;

  /** @param {Element} root */
  constructor(root) {
    this.#root = root;
  }

  /**
   * @param {() => boolean} isCancelled
   * @returns {Promise<boolean>} Whether there was anything to do.
   */
  async walk(isCancelled) {
    this.#holdScrollLinked();
    const drawsOnDemand = this.#survey();
    const [page, stops] = [pageScroller(), runsScripts() ? this.#stops() : []];
    if (!stops.length) return drawsOnDemand;
    const [start, end] = [scrollOf(page), performance.now() + LONGEST_TOUR_MS];
    keepScroll(page);
    this.#hasScrolled = stops[0] !== null;
    for (const top of stops) {
      this.#isCut = performance.now() > end;
      if (this.#isCut || isCancelled()) break;
      if (top !== null) jump(page, { top });
      await this.#stay(isCancelled);
    }
    if (!isCancelled()) jump(page, start);
    return true;
  }

  /** Shows in full what is still fading in, or has hidden again since it left the view. */
  holdRevealed() {
    for (const animation of this.#hasScrolled ? document.getAnimations() : []) if (animation instanceof CSSTransition && willEnd(animation)) animation.finish();
    for (const element of this.#revealed) {
      for (const animation of Element.prototype.getAnimations.call(element, { subtree: true })) if (willEnd(animation)) animation.finish();
      const { opacity, visibility } = styleOf(element);
      if (opacity === '1' && visibility === 'visible') continue;
      hold(element, SHOWN);
    }
  }

  /** Forces scroll-driven fade-ins to show. They would fade out again when we scroll back. */
  #holdScrollLinked() {
    for (const { timeline, effect } of document.getAnimations()) {
      const element = effect instanceof KeyframeEffect && !effect.pseudoElement && !(timeline instanceof DocumentTimeline) ? effect.target : null;
      if (!element || !isWithin(element, this.#root)) continue;
      const { opacity, position } = styleOf(element);
      if (opacity !== '1' && (position === 'static' || position === 'relative')) holdOverAnimation(element, SHOWN);
    }
  }

  /** @returns {string[]} */
  warnings() {
    const isLarge = (/** @type {Element} */ element) => areaOf(element) > innerWidth * innerHeight * NOTICED_SHARE;
    const blank = [...this.#blank].filter((element) => isBlank(element) && isLarge(element) && !isMatch(element, ':empty')).length;
    const images = this.#images.filter((image) => isUnloaded(image) && isVisible(image)).length;
    return [
      this.#isCut ? 'the page is too long to scroll through, so what it draws on scrolling may be missing near its end' : '',
      blank ? `${blank === 1 ? 'a part' : `${blank} parts`} of the page stayed blank when scrolled to` : '',
      images ? `${images === 1 ? 'an image has' : `${images} images have`} not loaded` : '',
    ].filter(Boolean);
  }

  /** @returns {boolean} Whether any part has `content-visibility: auto`. */
  #survey() {
    const onDemand = [];
    const { left, right } = boxOf(this.#root);
    for (const outer of selfAndAncestors(this.#root).slice(1)) if (isBlank(outer)) this.#blank.add(outer);
    const pending = [this.#root];
    for (let element = pending.pop(); element; element = pending.pop()) {
      const box = boxOf(element);
      const style = styleOf(element);
      // The other slides of a carousel never come into view.
      if (style.display === 'none' || (box.width > 0 && (box.left >= right || box.right <= left))) continue;
      if (tagOf(element) === 'img' && isUnloaded(element)) this.#images.push(element);
      if (style.display !== 'inline' && style.contentVisibility === 'auto') onDemand.push(element);
      if (box.width * box.height >= LEAST_AREA && isBlank(element)) {
        if (style.position !== 'fixed' && style.position !== 'absolute' && !isStacked(element)) this.#blank.add(element);
        if (!this.#blank.has(element) || style.visibility !== 'visible') continue;
      }
      if (box.height >= LEAST_PLACEHOLDER && isPlaceholder(element)) this.#placeholders.push(element);
      for (const child of childrenOf(element)) if (isElement(child)) pending.push(child);
    }
    for (const element of onDemand) hold(element, { contentVisibility: 'visible' });
    return onDemand.length > 0;
  }

  /** @returns {(number | null)[]} The positions to scroll the page to. Null means to stay in place. */
  #stops() {
    const isPage = this.#root === document.documentElement;
    const { top, height } = isPage ? { top: -scrollY, height: pageScroller().scrollHeight } : boxOf(this.#root);
    const waiting = [...this.#blank, ...this.#images];
    if (height <= innerHeight + 1 || window !== window.top) return waiting.length ? [null] : [];
    // Screens overlap, as pages wait until a good part of a section is in view.
    const step = innerHeight * 0.75;
    const count = Math.ceil((height - innerHeight) / step) + 1;
    const screenOf = (/** @type {Element} */ element) => Math.max(0, Math.floor((boxOf(element).top - top) / step));
    const visitsAll = count <= MOST_SCREENS && document.scripts.length > 0;
    const screens = visitsAll ? Array.from({ length: count }, (_, screen) => screen) : [...waiting, ...this.#placeholders].map(screenOf).flatMap((screen) => [screen, screen + 0.5]);
    return [...new Set(screens)].sort((a, b) => a - b).map((screen) => scrollY + top + screen * step);
  }

  /** @param {() => boolean} isCancelled */
  async #stay(isCancelled) {
    const end = performance.now() + LONGEST_STAY_MS;
    const due = [...this.#blank, ...this.#images.filter((image) => isMatch(image, LAZY))].filter(isInView);
    const isWaiting = (/** @type {Element} */ element) => (this.#blank.has(element) ? !hasBegunToShow(element) : isMatch(element, LAZY));
    do {
      await letPageReact();
    } while (due.some(isWaiting) && performance.now() < end && !isCancelled());
    for (const element of this.#blank) {
      if (hasBegunToShow(element) && this.#blank.delete(element)) this.#revealed.push(element);
    }
  }
}

/** @type {(element: Element) => boolean} */
function isBlank(element) {
  const { opacity, visibility } = styleOf(element);
  return opacity === '0' || visibility === 'hidden';
}

/**
 * Whether it lies on top of a sibling. Such slides and tab panels are hidden on purpose.
 * @type {(element: Element) => boolean}
 */
function isStacked(element) {
  const own = boxOf(element);
  const neighbours = [previousElementOf(element), nextElementOf(element)].flatMap((neighbour) => (neighbour ? boxOf(neighbour) : []));
  return neighbours.some(({ x, y, height }) => height > 0 && Math.abs(x - own.x) < 2 && Math.abs(y - own.y) < 2);
}

/** @type {(element: Element) => boolean} */
function isPlaceholder(element) {
  if (!document.scripts.length || isMatch(element, 'img, svg *, td, th')) return false;
  return (onlyTextOf(element)?.trim().length ?? Infinity) < 20 || isMatch(element, LOADING);
}

/** @type {(element: Element) => boolean} */
const hasBegunToShow = (element) => !isBlank(element) || Element.prototype.getAnimations.call(element).some(willEnd);

/** @type {(animation: Animation) => boolean} */
const willEnd = ({ playState, playbackRate, timeline, effect }) =>
  playState === 'running' && playbackRate !== 0 && timeline instanceof DocumentTimeline && Number.isFinite(effect?.getComputedTiming().endTime);

/** @type {(image: Element) => boolean} */
const isUnloaded = (image) => isMatch(image, LAZY) || (image instanceof HTMLImageElement && !image.complete);

/** @type {(element: Element) => number} */
function areaOf(element) {
  const { width, height } = boxOf(element);
  return width * height;
}

/** @type {(element: Element) => boolean} */
function isInView(element) {
  const { top, bottom } = boxOf(element);
  return bottom >= 0 && top < innerHeight * 0.8;
}
