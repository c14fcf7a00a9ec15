// Finds a modal that has no role: a box with controls, above a veil over the page.

import { boxOf, isWithin, parentOf } from '../dom.js';
import { alphaOf } from './colours.js';
import { styleOf } from './styles.js';

/** @typedef {import('./item.js').Item} Item */

const LEAST_SHARE = 0.9;
/** As shares of the viewport: where a dialog is, and where a drawer is. */
const PLACES = [[0.5, 0.5], [0.5, 0.2], [0.95, 0.5], [0.05, 0.5]];

/** @param {Item[]} items */
export function markDrawnModal(items) {
  const box = items.some(({ details }) => details?.modal) ? null : boxAboveVeil();
  const item = box && items.find(({ element, role }) => element === box && role !== 'text');
  if (!item?.controls) return;
  item.keepsPlace = true;
  item.infer('modal');
}

/** @returns {Element | null} */
function boxAboveVeil() {
  let veil;
  for (const [across, down] of PLACES) {
    const stack = document.elementsFromPoint(innerWidth * across, innerHeight * down);
    veil = stack.find(isVeil);
    if (!veil) return null;
    if (stack[0] === veil) continue;
    /** @type {Element | null} */
    let box = stack[0];
    while (box && !isWithin(veil, parentOf(box) ?? veil)) box = parentOf(box);
    return box;
  }
  return veil ?? null;
}

/** @type {(element: Element) => boolean} */
function isVeil(element) {
  const { position, backgroundColor, opacity, backdropFilter } = styleOf(element);
  if (position !== 'fixed') return false;
  const { width, height } = boxOf(element);
  const cover = alphaOf(backgroundColor) * Number(opacity);
  return width * height >= innerWidth * innerHeight * LEAST_SHARE && ((cover > 0.05 && cover < 1) || backdropFilter !== 'none');
}
