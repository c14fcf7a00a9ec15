// Picks the separator for two texts that touch in the markup, but not on the screen.

import { onlyTextOf, rootOf } from '../dom.js';

const ENDS_WORD = /[\p{L}\p{N}%.,:)]$/u;
const STARTS_WORD = /^[\p{L}\p{N}\p{Sc}(]/u;
const ENDS_NUMBER = /\d$/;
const STARTS_NUMBER = /^[-+−]?\d/;
/** Shares of the line's height. The gap is a little narrower than a space. */
const [LEAST_GAP, LEAST_SHIFT] = [0.2, 0.08];
/** Reused, because the document has to update every Range until it is garbage collected. */
const range = new Range();

/**
 * The separator between two texts: `^` or `_` for a raised or lowered number after a number, a space if they are drawn
 * apart, or else nothing. It measures their boxes, because CSS has many ways to place them.
 * @param {Text} first
 * @param {Text} second
 * @param {boolean} [isBoxed] One of them has its own box, so a new line is a real break and not a wrap.
 * @returns {string}
 */
export function separatorBetween(first, second, isBoxed = false) {
  const [end, start] = [first.data.slice(-2), second.data.slice(0, 2)];
  if (!isBoxed && !(ENDS_WORD.test(end) && STARTS_WORD.test(start)) && !areNumbers(end, start)) return '';
  const [left, right] = [boxesOf(first).at(-1), boxesOf(second).at(0)];
  if (!left || !right) return '';
  if (right.top >= left.bottom || right.bottom <= left.top) return isBoxed || areNumbers(end, start) ? ' ' : '';
  const height = Math.max(left.height, right.height);
  const mark = areNumbers(end, start) ? shiftOf(left, right, height * LEAST_SHIFT) : '';
  const gap = Math.max(right.left - left.right, left.left - right.right);
  if (gap > height) return ' ';
  return mark || (gap > height * LEAST_GAP ? ' ' : '');
}

/**
 * The separator between a text that ends with a number and an inline element that starts with one.
 * @param {Element} element
 * @param {string} before
 */
export function shiftMark(element, before) {
  if (!ENDS_NUMBER.test(before.slice(-1)) || !STARTS_NUMBER.test(onlyTextOf(element) ?? '0')) return '';
  const texts = document.createTreeWalker(rootOf(element), NodeFilter.SHOW_TEXT);
  texts.currentNode = element;
  const second = texts.nextNode();
  texts.currentNode = element;
  const first = texts.previousNode();
  return first instanceof Text && second instanceof Text && areNumbers(first.data.slice(-1), second.data) ? separatorBetween(first, second) : '';
}

/** @type {(end: string, start: string) => boolean} */
const areNumbers = (end, start) => ENDS_NUMBER.test(end) && STARTS_NUMBER.test(start);

/** @type {(left: DOMRect, right: DOMRect, least: number) => string} */
function shiftOf(left, right, least) {
  const rise = (left.top + left.bottom - right.top - right.bottom) / 2;
  // The left text was the small number, and normal text resumes here.
  if (right.height > left.height * 1.15) return ' ';
  const isSmaller = right.height < left.height * 0.92;
  if (rise > least || (isSmaller && right.top <= left.top)) return '^';
  if (right.bottom - left.bottom > least) return '_';
  return isSmaller ? ' ' : '';
}

/** @type {(text: Text) => DOMRect[]} One for each of its lines. */
export function boxesOf(text) {
  range.selectNodeContents(text);
  const list = range.getClientRects();
  return list.length === 1 ? [list[0]] : [...list];
}
