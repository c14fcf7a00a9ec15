// Prepares the page for a PDF, a full-page screenshot or an element's screenshot, and restores it afterwards.

import { align } from '../act/aim.js';
import { selfAndAncestors } from '../act/elements.js';
import { boxOf, isWithin } from '../dom.js';
import { styleOf } from '../read/styles.js';
import { resolve } from '../refs.js';
import { hasTemporaryChanges, jump, keepScroll, pageScroller, release } from './holds.js';
import { hiddenBeside, hiddenIn, isForeignFrame, ancestorsAt, mainPanes, makeRoomFor, letOverflow, expandPane } from './panes.js';
import { letPageReact, Tour } from './tour.js';

/** @type {{ tour: Tour, panes: Element[], element: Element | null } | null} */
let staged = null;

/**
 * @param {number | null} key The element, or else the page.
 * @param {boolean} isForPaper
 * @returns {Promise<boolean>} Whether the page was moved, and may have more to load.
 */
export async function prepare(key, isForPaper) {
  const root = key === null ? document.documentElement : resolve(key);
  if (!root) return false;
  const own = (staged = { tour: new Tour(root), panes: key === null ? mainPanes() : [], element: key === null ? null : root });
  own.panes.forEach(isForPaper ? letOverflow : expandPane);
  if (key === null && hasTemporaryChanges()) jump(pageScroller(), { top: 0 });
  if (key !== null && makeRoomFor(root)) {
    selfAndAncestors(root).forEach(keepScroll);
    align(root, 'nearest');
  }
  if (hasTemporaryChanges()) {
    // A virtual list needs one frame to notice its new size, and another to fill it.
    await letPageReact();
    await letPageReact();
  }
  return staged === own && ((await own.tour.walk(() => staged !== own)) || hasTemporaryChanges());
}

/** @returns {Promise<string[]>} Warnings about what will be missing from the picture. */
export async function finish() {
  const own = staged;
  if (!own) return [];
  if (hasTemporaryChanges()) await letPageReact();
  if (staged !== own) return [];
  own.tour.holdRevealed();
  const covered = own.element && isUnderBar(own.element) ? ['something that is fixed to the view covers a part of the element'] : [];
  return [...paneWarnings(own.panes), ...own.tour.warnings(), ...covered];
}

export function restore() {
  staged = null;
  release();
}

/** @type {(panes: Element[]) => string[]} */
function paneWarnings(panes) {
  const hidden = Math.max(0, ...panes.map(hiddenIn), ...panes.map(hiddenBeside));
  return [
    hidden > 20 ? `a pane has ${hidden} px more than is shown; scroll it for the rest` : '',
    panes.some(isForeignFrame) ? 'a frame fills the page, and only what it has in view is shown; scroll it for any more' : '',
  ].filter(Boolean);
}

/** @type {(element: Element) => boolean} Whether a header, a footer or a banner lies over either end of what is in view. */
function isUnderBar(element) {
  const { left, top, right, bottom } = boxOf(element);
  const x = (Math.max(left, 0) + Math.min(right, innerWidth)) / 2;
  const over = [Math.max(top, 0) + 2, Math.min(bottom, innerHeight) - 2].flatMap((y) => (y > top && y < bottom ? ancestorsAt(x, y) : []));
  return over.some((box) => {
    const { position, backgroundColor } = styleOf(box);
    const isBar = (position === 'fixed' || position === 'sticky') && backgroundColor !== 'rgba(0, 0, 0, 0)';
    return isBar && !isWithin(element, box) && !isWithin(box, element);
  });
}
