// Measures a table against the pane that scrolls it, to tell whether rows or columns are left undrawn.

import { selfAndAncestors } from '../act/elements.js';
import { isPane, pageScroller, range } from '../act/panes.js';
import { boxOf, deepQuery, isWithin, parentOf, textContentOf } from '../dom.js';
import { styleOf } from '../read/styles.js';
import { elementsIn, numberIn } from './shapes.js';

/** @typedef {import('./shapes.js').Line} Line */
/** @typedef {import('./shapes.js').Source} Source */

/** Rounding and borders let many boxes scroll by a few pixels. */
const LEAST_RANGE = 8;
const MOST_WRAPPERS = 5;

/** @type {(source: Source, lines: Line[], axis: 'x' | 'y') => Element | undefined} */
export function paneFor({ root }, lines, axis) {
  const scrolls = (/** @type {Element} */ box) => range(box, axis) > LEAST_RANGE && isPane(box, axis);
  // A list with a scroll bar of its own making hides its overflow.
  const isScripted = (/** @type {Element} */ box) =>
    axis === 'y' && box !== document.body && box !== document.documentElement && styleOf(box).overflowY === 'hidden' && range(box, axis) > box.clientHeight / 2;
  const around = (lines[lines.length >> 1]?.elements.map((row) => parentOf(row) ?? row) ?? [root]).flatMap(selfAndAncestors);
  const own = around.filter((box) => isWithin(box, root));
  const isBar = (/** @type {Element} */ box) => scrolls(box) && !textContentOf(box).trim();
  return own.find(scrolls) ?? (lines[0]?.cells.length && root.localName !== 'table' ? deepQuery(root, 'div').find(isBar) : undefined) ?? around.find((box) => scrolls(box) || isScripted(box));
}

/** @type {(pane: Element) => DOMRect} The part of the window through which it shows its content. */
export function viewOf(pane) {
  if (pane === pageScroller()) return new DOMRect(0, 0, innerWidth, innerHeight);
  const { left, top } = boxOf(pane);
  return new DOMRect(left + pane.clientLeft, top + pane.clientTop, pane.clientWidth, pane.clientHeight);
}

/**
 * The empty room above and below the rows, which a virtual list keeps for those that it has not drawn.
 * @type {(lines: Line[], pane: Element) => { above: number, below: number }}
 */
export function roomAround(lines, pane) {
  const room = { above: 0, below: 0 };
  const view = viewOf(pane);
  const [top, bottom] = [lines[0]?.box.top, lines.at(-1)?.box.bottom];
  if (top === undefined || bottom === undefined) return room;
  const rows = new Set(lines.flatMap(({ elements }) => elements));
  /** @type {Element | null} */
  let inner = lines[lines.length >> 1].elements[0];
  for (let level = 0; level < MOST_WRAPPERS && inner !== pane && (inner = inner && parentOf(inner)); level++) {
    if (inner === document.body) break;
    const box = inner === pane ? new DOMRect(0, view.top - pane.scrollTop, 0, pane.scrollHeight) : boxOf(inner);
    const others = elementsIn(inner).filter((child) => !rows.has(child) && !isWithin(lines[lines.length >> 1].elements[0], child) && textContentOf(child).trim());
    const boxes = others.map(boxOf);
    const [hasAbove, hasBelow] = [boxes.some((other) => other.top < top), boxes.some((other) => other.bottom > bottom)];
    if (box.height > view.height + LEAST_RANGE) {
      const headers = hasAbove ? Math.max(...boxes.map(({ height }) => height)) : 0;
      if (level === 0 || !hasAbove) room.above = Math.max(room.above, top - box.top - headers);
      if (!hasBelow) room.below = Math.max(room.below, box.bottom - bottom);
    }
    if (others.length && pane === pageScroller()) break;
  }
  return room;
}

/** @type {(lines: Line[], pane: Element) => boolean} A virtual list draws enough rows to fill its pane, and little more. */
export function hasUndrawnRows(lines, pane) {
  if (!lines.length) return false;
  const { above, below } = roomAround(lines, pane);
  const drawn = lines[lines.length - 1].box.bottom - lines[0].box.top;
  const least = pane === pageScroller() ? innerHeight / 2 : Math.max(2.5 * lines[0].box.height, 60);
  return Math.max(above, below) > least && drawn > viewOf(pane).height / (pane === pageScroller() ? 4 : 2);
}

/** @type {(source: Source, drawing: import('./shapes.js').Drawing) => Element | undefined} The pane, if only some columns are drawn. */
export function paneOfUndrawnColumns(source, { lines, names }) {
  const pane = source.likeness || !lines.length ? undefined : paneFor(source, lines, 'x');
  if (!pane || !isWithin(pane, source.root)) return undefined;
  const { cells } = lines.slice(0, 50).reduce((most, line) => (line.cells.length > most.cells.length ? line : most));
  const isShort = cells.reduce((sum, cell) => sum + boxOf(cell).width, 0) < pane.scrollWidth * 0.8;
  return isShort || cells.length < Math.max(names.length, numberIn(source.root, 'aria-colcount') ?? 0) ? pane : undefined;
}

/** @type {(line: Line, pane: Element) => boolean} Whether its cells reach from one side of the pane to the other. */
export function fillsWidth({ cells }, pane) {
  const { left, right } = viewOf(pane);
  const boxes = cells.map(boxOf).sort((one, other) => one.left - other.left);
  return boxes.reduce((reached, box) => (box.left <= reached + 20 ? Math.max(reached, box.right) : reached), left) >= right - 20;
}

/** @type {(line: Line, pane: Element) => boolean} Whether it keeps its place while the others scroll, as totals may. */
export function isPinned({ elements, isFooter }, pane) {
  /** @type {(row: Element) => boolean} */
  const stays = (row) => {
    const line = selfAndAncestors(row);
    const isStuck = (/** @type {Element} */ box) => {
      const { position, top, bottom } = styleOf(box);
      return position === 'sticky' && (top !== 'auto' || bottom !== 'auto') && boxOf(box).height < pane.clientHeight / 2;
    };
    return pane !== pageScroller() && !line.includes(pane) || line.slice(0, Math.min(line.indexOf(pane), 4)).some(isStuck);
  };
  return isFooter || elements.every(stays);
}
