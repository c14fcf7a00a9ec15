// Tells whether rows are still on their way, and waits for a table to change.

import { nextFrame } from '../act/motion.js';
import { allMatches, boxOf, firstMatch, isMatch, isVisible, rootOf, textContentOf } from '../dom.js';
import { isSeen } from '../read/sight.js';

export const SKELETONS = '[aria-busy=true], [class*=skeleton i], [class*=shimmer i]';
const SPINNERS = `${SKELETONS}, [role=progressbar]:not([aria-valuenow]), progress:not([value]), [class*=spinner i]`;
const LOADING = /^(?:(?:loading|fetching|please wait)\b.{0,30}(?:…|\.\.\.)|loading(?: more)?|please wait)$/i;
const ELLIPSIS = /^(?:…|\.\.\.)$/;
const SURELY_LOADING = /^loading(?:…|\.\.\.)$/i;
const MOST_SEARCHED = 5000;

/** @type {(text: string) => boolean} */
export const saysLoading = (text) => LOADING.test(text.trim());

/**
 * In a table that is not virtual, a row of dots is only a row, and so is one with other texts beside "Loading…".
 * @type {(line: import('./shapes.js').Line, entry: import('./shapes.js').Entry, isVirtual: boolean) => boolean}
 */
export function isPlaceholder({ elements }, { cells }, isVirtual) {
  const texts = cells.filter(Boolean);
  if (elements.some((element) => isMatch(element, '[aria-busy=true]'))) return true;
  if (isVirtual && texts.some((text) => SURELY_LOADING.test(text))) return true;
  if (texts.length) return texts.every((text) => saysLoading(text) || (isVirtual && ELLIPSIS.test(text)));
  return elements.some((element) => isMatch(element, SKELETONS) || firstMatch(element, SPINNERS) !== null);
}

/**
 * Whether a spinner or a word such as "Loading" shows in `scope`, outside the rows.
 * @type {(scope: Element, lines: import('./shapes.js').Line[]) => boolean}
 */
export function showsLoading(scope, lines) {
  const rows = new Set(lines.flatMap(({ elements }) => elements));
  const pending = [scope];
  for (let searched = 0, element; searched < MOST_SEARCHED && (element = pending.pop()); searched++) {
    const children = allMatches(element, ':scope > *');
    const isSign = isMatch(element, SPINNERS) || (!children.length && /^\s*(?:load|fetch|please)/i.test(textContentOf(element)) && saysLoading(textContentOf(element)));
    if (isSign && isVisible(element) && boxOf(element).width > 2 && boxOf(element).height > 2 && isSeen(element)) return true;
    for (const child of children) if (!rows.has(child)) pending.push(child);
  }
  return false;
}

/** Counts the changes to an element and to all that is in it. */
export class Changes {
  count = 0;
  #wake = () => {};
  #observer = new MutationObserver(() => {
    this.count++;
    this.#wake();
  });

  /** @param {Element} element The whole of its tree is watched, as it may be replaced. */
  constructor(element) {
    this.#observer.observe(rootOf(element), { subtree: true, childList: true, characterData: true, attributes: true });
  }

  /** @type {(milliseconds: number) => Promise<void>} Waits for the next change, but no longer than that. */
  next(milliseconds) {
    return new Promise((resume) => {
      const timer = setTimeout(resume, milliseconds);
      this.#wake = () => resume(clearTimeout(timer));
    });
  }

  /** Waits for a frame in which nothing changes, or for a few in which something does. */
  async lull() {
    for (let frames = 0, before = -1; frames < 4 && before !== this.count; frames++) {
      before = this.count;
      await nextFrame();
    }
  }

  stop() {
    this.#observer.disconnect();
  }
}
