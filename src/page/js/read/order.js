// Sorts rows into the order in which they are drawn. Grids often sort and recycle rows with CSS, and keep the DOM
// order.

import { attributeOf, boxOf, isElement, isText, propertyOf, tagOf } from '../dom.js';
import { styleOf } from './styles.js';

const PLACING = /(?:^|[;\s])(?:top|left|transform|translate|order|grid-row|grid-row-start|grid-area)\s*:/;

/** @typedef {{ row: Element, box: DOMRect }} Drawn */

/**
 * Reorders similar siblings that CSS has rearranged. Other nodes keep their places.
 * @param {Node[]} children
 * @param {{ display: string }} container
 * @returns {Node[]}
 */
export function inDrawnOrder(children, container) {
  if (children.length < 2 || container.display === 'table-row') return children;
  const elements = children.filter(isElement);
  const hasLikes = elements.length > 1 && elements.some((element, index) => index > 0 && tagOf(element) === tagOf(elements[index - 1]));
  if (!hasLikes || !arePlaced(elements, container)) return children;
  if (children.some((child) => isText(child) && child.data.trim())) return children;
  const kind = kindOf(elements[elements.length >> 1]);
  const like = elements.filter((element) => kindOf(element) === kind);
  const drawn = like.map((row) => ({ row, box: boxOf(row) })).filter(({ box }) => box.width > 0 && box.height > 0);
  const order = drawn.length > 1 && comparisonFor(drawn);
  if (!order) return children;
  const sorted = drawn.toSorted(order);
  /** @type {Map<Node, Node>} */
  const successors = new Map(drawn.map(({ row }, index) => [row, sorted[index].row]));
  return children.map((child) => successors.get(child) ?? child);
}

/**
 * Whether CSS may have reordered them. That is rare, so only a sample is checked.
 * @type {(elements: Element[], container: { display: string }) => boolean}
 */
function arePlaced(elements, { display }) {
  const middle = elements[elements.length >> 1];
  const sample = [elements[0], middle, elements[elements.length - 1]];
  if (sample.some((element) => PLACING.test(attributeOf(element, 'style') ?? ''))) return true;
  if (styleOf(middle).position === 'absolute') return true;
  if (attributeOf(middle, 'role') === 'row' && sample.some((row) => styleOf(row).transform !== 'none')) return true;
  if (!display.endsWith('flex') && !display.endsWith('grid')) return false;
  const parent = propertyOf(middle, 'parentElement');
  return sample.some((element) => styleOf(element).order !== '0') || (parent !== null && styleOf(parent).flexDirection.endsWith('reverse'));
}

/** @type {(element: Element) => string} */
function kindOf(element) {
  const tag = tagOf(element);
  if (tag === 'li' || tag === 'tr') return tag;
  return `${tag} ${attributeOf(element, 'role') ?? attributeOf(element, 'class')?.split(' ', 1)[0] ?? ''}`;
}

/**
 * How to sort a column, a line, or tiles of equal width. Null for scattered things, such as the pins of a map.
 * @type {(drawn: Drawn[]) => ((one: Drawn, other: Drawn) => number) | null}
 */
function comparisonFor(drawn) {
  const [{ row: firstRow, box: first }] = drawn;
  /** @type {(each: Drawn) => number} */
  const indexOf = ({ row }) => Number(attributeOf(row, 'aria-rowindex'));
  // Rows that are still sliding into place already have their final `aria-rowindex`.
  if (drawn.every(indexOf) && drawn.some(({ row }) => propertyOf(row, 'getAnimations').call(row).length)) {
    return (one, other) => indexOf(one) - indexOf(other);
  }
  const across = styleOf(firstRow).direction === 'rtl' ? -1 : 1;
  /** @type {(one: Drawn, other: Drawn) => number} */
  const byLeft = (one, other) => across * Math.round(one.box.left - other.box.left);
  const isColumn = drawn.every(({ box }) => Math.abs(box.left - first.left) < 2);
  if (!isColumn && drawn.every(({ box }) => box.top < first.bottom - 1 && box.bottom > first.top + 1)) return byLeft;
  const areTiles = first.width > 64 && drawn.every(({ box }) => Math.abs(box.width - first.width) < 2);
  return isColumn || areTiles ? (one, other) => Math.round(one.box.top - other.box.top) || byLeft(one, other) : null;
}
