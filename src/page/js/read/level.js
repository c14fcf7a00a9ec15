// The state that the walk keeps for each open element, much of which its children inherit.

import { attributeOf, boxOf, isVisible, parentOf, tagOf } from '../dom.js';
import { escapesClip, isCollapsed } from './clipping.js';
import { Item } from './item.js';

/**
 * @typedef {object} Level
 * @property {Element} element
 * @property {string[]} attributes Their names.
 * @property {string} display
 * @property {string} overflowY
 * @property {Node[]} children
 * @property {number} next
 * @property {Item} item Its own item, or else the nearest one above.
 * @property {boolean} ownsItem
 * @property {string} gap The separator between its text and the text around it.
 * @property {string} after What a style sheet draws after its content.
 * @property {string[]} clues
 * @property {string} absence Why it cannot be seen at present, if it cannot.
 * @property {boolean} isShown
 * @property {boolean} isClipped Inside a box of no size that hides its overflow.
 * @property {boolean} isTextInName Its text is already part of a name or a value.
 * @property {boolean} inControl
 * @property {string} controlRole Of the nearest control around it.
 * @property {boolean} hasPrice That control's name contains a price.
 * @property {boolean} inClickable
 * @property {boolean} inRow
 * @property {boolean} inCode
 * @property {boolean} isDisabled
 * @property {boolean} isNotice
 * @property {boolean} hasPointer
 * @property {boolean} listensForEntries
 */

const TINY_PIXELS = 5;
/** @type {string[]} */
export const NO_CLUES = [];
/** @type {Node[]} */
const NO_NODES = [];

/** @type {(root: Element) => Level} */
export function outermost(root) {
  const item = new Item(root, 'generic', null);
  item.isDropped = true;
  const isRendered = isVisible(root) || getComputedStyle(root).visibility !== 'visible';
  return {
    element: root, attributes: [], display: 'block', overflowY: 'visible', children: isRendered ? [root] : [], next: 0, item, ownsItem: false,
    gap: '', after: '', clues: NO_CLUES, absence: '', controlRole: '', hasPrice: false, inClickable: false, inRow: false, inCode: false,
    isShown: true, isClipped: false, isTextInName: false, inControl: false, isDisabled: false, isNotice: false,
    hasPointer: false, listensForEntries: false,
  };
}

/** @type {(outer: Level, element: Element, style: CSSStyleDeclaration, display: string, attributes: string[]) => Level} */
export function within(outer, element, style, display, attributes) {
  const overflowY = display === 'inline' ? 'visible' : style.overflowY;
  const isClipped = outer.isClipped ? !escapesClip(element, style) && !isEditorsField(element) : isCollapsed(element, { overflowY, display });
  const isDisabled =
    outer.isDisabled ||
    attributes.includes('inert') ||
    (attributes.includes('aria-disabled') && attributeOf(element, 'aria-disabled') === 'true');
  return {
    element, attributes, display, overflowY, children: NO_NODES, next: 0, item: outer.item, ownsItem: false, gap: '', after: '', clues: NO_CLUES,
    absence: outer.absence, controlRole: outer.controlRole, hasPrice: outer.hasPrice,
    inClickable: outer.inClickable, inRow: outer.inRow, inCode: outer.inCode,
    isShown: !isClipped && style.visibility === 'visible', isClipped, isTextInName: outer.isTextInName, inControl: outer.inControl,
    isDisabled, isNotice: outer.isNotice, hasPointer: outer.hasPointer, listensForEntries: false,
  };
}

/** @type {(element: Element) => boolean} Some code editors take keys through a textarea in a tiny, flat box at the caret. */
function isEditorsField(element) {
  const holder = tagOf(element) === 'textarea' ? parentOf(element) : null;
  const editor = holder && parentOf(holder);
  if (!holder || !editor) return false;
  const { width } = boxOf(holder);
  return width > 0 && width <= TINY_PIXELS && boxOf(editor).height > 0;
}
