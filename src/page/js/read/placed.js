// Finds the words that belong to a control, where the order of the text would give it another's.

import { selfAndAncestors } from '../act/elements.js';
import { allMatches, boxOf, firstMatch, isElement, isMatch, isText, isVisible, nextElementOf, previousElementOf, propertyOf, textContentOf } from '../dom.js';
import { styleOf } from './styles.js';
import { tidy } from './words.js';

const FIELDS = 'input:not([type=hidden], [type=submit], [type=button]), select, textarea';
const LONGEST_LABEL = 100;
const LONGEST_LINE = 300;
const MOST_LEVELS = 3;
const MOST_SIBLINGS = 12;
const WIDEST_GAP_PIXELS = 24;

/** @type {(field: Element) => string} */
export function placedLabelOf(field) {
  const line = selfAndAncestors(field).slice(0, MOST_LEVELS);
  const label = looseLabel(line) ?? line.map((holder) => labelAbove(holder, field)).find(Boolean);
  const text = label instanceof HTMLElement ? tidy(propertyOf(label, 'innerText')) : '';
  return text.length <= LONGEST_LABEL ? text : '';
}

/**
 * The words before a control on its line, if its parent has an earlier line: after a `br`, an `hr` or a row of a grid.
 * @type {(control: Element) => string}
 */
export function ownLineOf(control) {
  /** @type {(node: Node) => Node | null} */
  const before = (node) => Reflect.get(Node.prototype, 'previousSibling', node);
  const parent = /** @type {Element | null} */ (propertyOf(control, 'parentElement'));
  const isInGrid = () => parent !== null && styleOf(parent).display.endsWith('grid');
  let words = '';
  for (let at = before(control), count = 0; at && count < 2 * MOST_SIBLINGS; at = before(at), count++) {
    if (isText(at)) words = `${at.data} ${words}`;
    if (!isElement(at)) continue;
    if (isMatch(at, 'br, hr') || (isInGrid() && isVisible(at) && boxOf(at).bottom <= boxOf(control).top)) return tidy(words);
    if (isMatch(at, 'a, button, input, select, textarea') || (words = `${textContentOf(at)} ${words}`).length > LONGEST_LINE) break;
  }
  return '';
}

/**
 * The only `label` of a wrapper that has this one field, on whichever side it stands.
 * @type {(line: Element[]) => Element | undefined}
 */
function looseLabel([field, wrapper]) {
  if (!wrapper || propertyOf(wrapper, 'childElementCount') > MOST_SIBLINGS) return undefined;
  const [label, other] = allMatches(wrapper, 'label').filter(isVisible);
  const isAlone = allMatches(wrapper, FIELDS).every((each) => each === field || !isVisible(each));
  return isAlone && !other && label instanceof HTMLLabelElement && !label.control ? label : undefined;
}

/**
 * In a grid or a table, a row of labels may come before a row of fields.
 * @type {(holder: Element, field: Element) => Element | undefined}
 */
function labelAbove(holder, field) {
  const hasField = (/** @type {Element | null} */ each) => each !== null && (isMatch(each, FIELDS) || firstMatch(each, FIELDS) !== null);
  if (!hasField(previousElementOf(holder)) && !hasField(nextElementOf(holder))) return undefined;
  const row = holder instanceof HTMLTableCellElement ? holder.parentElement?.previousElementSibling : null;
  const candidates = row && !hasField(row) ? [...row.children].slice(0, MOST_SIBLINGS) : [];
  for (let at = previousElementOf(holder); at && candidates.length < MOST_SIBLINGS; at = previousElementOf(at)) candidates.push(at);
  const { left, right, top } = boxOf(field);
  return candidates.find((each) => {
    const box = boxOf(each);
    const isInColumn = Math.abs(box.left - left) <= WIDEST_GAP_PIXELS && box.right <= Math.max(right, boxOf(holder).right) + WIDEST_GAP_PIXELS;
    return box.height > 0 && isInColumn && Math.abs(top - box.bottom) <= WIDEST_GAP_PIXELS && box.bottom <= top + 1 && !hasField(each);
  });
}
