// What stands between two texts that touch in the markup, but not on the screen.

import { onlyTextOf, rootOf } from '../dom.js';

const ENDS_WORD = /[\p{L}\p{N}%.,:)]$/u;
const STARTS_WORD = /^[\p{L}\p{N}\p{Sc}(]/u;
const ENDS_NUMBER = /\d$/;
const STARTS_NUMBER = /^[-+−]?\d/;
/** These are shares of a line's height. A space is a little wider than the gap. */
const [LEAST_GAP, LEAST_SHIFT] = [0.2, 0.08];
/** One serves all, as the document keeps each range up to date until it is collected. */
const range = new Range();

/**
 * `^` before a raised number and `_` before a lowered one, if it follows a number; a space where the two are drawn
 * apart; else nothing. It goes by where they are drawn, as there are many ways to put them there.
 * @param {Text} first
 * @param {Text} second
 * @param {boolean} [isBoxed] One of them is in a box of its own, so a new line is no mere wrap.
 * @returns {string}
 */
export function seam(first, second, isBoxed = false) {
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
 * The seam before an inline element that starts with a number, after a text that ends with one.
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
  return first instanceof Text && second instanceof Text && areNumbers(first.data.slice(-1), second.data) ? seam(first, second) : '';
}

/** @type {(end: string, start: string) => boolean} */
const areNumbers = (end, start) => ENDS_NUMBER.test(end) && STARTS_NUMBER.test(start);

/** @type {(left: DOMRect, right: DOMRect, least: number) => string} */
function shiftOf(left, right, least) {
  const rise = (left.top + left.bottom - right.top - right.bottom) / 2;
  // The line goes on after a small number.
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
