// Reads what stands around a table: whether a pager says that there is more, and which page it is on.

import { isDisabled, selfAndAncestors } from '../act/elements.js';
import { attributeOf, boxOf, childrenOf, deepQuery, isElement, isMatch, isText, isVisible, isWithin, textContentOf } from '../dom.js';
import { flowText } from '../read/flow.js';
import { nameOf } from '../read/names.js';
import { roleOf } from '../read/roles.js';
import { styleOf } from '../read/styles.js';
import { Refusal } from '../refusal.js';
import { TABLES } from './grids.js';

/**
 * @typedef {object} Pager
 * @property {string} mark The numbers that it shows. They tell two pages with equal rows apart.
 * @property {boolean} hasEarlier Its numbers say so.
 * @property {boolean} hasLater Its numbers say so.
 * @property {boolean} isLast Its numbers say so.
 * @property {string} numberRole The role of `next`, if that is a page number.
 * @property {string} next The name of a control that seems to bring more rows, if there is one.
 */

const CONTROLS = 'a, button, input[type=button], input[type=submit], [role=button], [role=link]';
const NEXT = /^\W*(?:(?:go to )?(?:the )?next(?: page| \d+)?|older(?: \w+)?)\W*$|^[›»>→]$/i;
const MORE = /^\W*(?:(?:load|show|view|see) (?:\d+ )?more\b.{0,20}|more results\W*)$/i;
const CURRENT = '[aria-current]:not([aria-current=false]), .active, .current, .selected';
const PAGE_OF = /\bpage:? (\d+) ?(?:of|\/) ?(\d+)/i;
const ROWS_OF = /(\d[\d,]*) ?(?:-|–|to) ?(\d[\d,]*)(?: of | ?\/ ?)(\d[\d,]*)(?![\d/])/i;
const OPEN_TOTAL = /(?:of|\/) ?\d[\d,]*(?: ?\+| or more)/i;
const CLOCKS = /\d+:\d\d(?::\d\d)?/g;
const OFF_CLASS = /(?:^|[\s_-])disabled(?:$|\s)/i;
const NEAR = 200;
const MOST_LEVELS = 6;
const MOST_TEXT = 20_000;

/** @type {(control: Element) => boolean} Many pagers disable a link only by a class, on it or on its list item. */
export function isOff(control) {
  const isMarked = selfAndAncestors(control).slice(0, 3).some((each) => OFF_CLASS.test(attributeOf(each, 'class') ?? ''));
  const { pointerEvents, cursor } = styleOf(control);
  return isMarked || isDisabled(control) || !isVisible(control) || pointerEvents === 'none' || cursor === 'not-allowed';
}

/** @type {(control: Element) => boolean} */
const isLive = (control) => !isOff(control) && !isMatch(control, 'a:not([href], [role], [tabindex], [onclick])');

/**
 * The control for a page, which stands right after the number of the page before it. Null if the numbers end there.
 * @type {(source: import('./shapes.js').Source, lines: import('./shapes.js').Line[], page: number) => Element | null}
 */
export function controlForPage(source, lines, page) {
  const rows = new Set(lines.flatMap(({ elements, isFooter }) => (isFooter ? [] : elements)));
  /** @type {(element: Element, around?: Element) => { word: string, control?: Element, isCurrent: boolean }[]} */
  const wordsIn = (element, around) => {
    const control = isMatch(element, CONTROLS) ? element : around;
    return childrenOf(element).flatMap((child) => {
      if (isElement(child)) return rows.has(child) || styleOf(child).display === 'none' ? [] : wordsIn(child, control);
      const words = (isText(child) && child.data.match(/\d+|…|\.\.\./g)) || [];
      return words.map((word) => ({ word, control, isCurrent: selfAndAncestors(element).slice(0, 3).some((each) => isMatch(each, CURRENT)) }));
    });
  };
  const words = wordsIn(surroundingsOf(source));
  const after = words.filter((_, at) => words[at - 1]?.word === String(page - 1));
  const own = after.find(({ word, control }) => word === String(page) && control && isLive(control));
  if (own) {
    const before = words.slice(0, words.indexOf(own)).reverse();
    const behind = before.findIndex(({ isCurrent }) => isCurrent);
    if (behind > 0 && before[behind].word === String(page - 1 - behind)) throw new Refusal(`page ${page} is not the next one`);
  } else if (after.some(({ word }) => word === String(page) || Number.isNaN(Number(word)))) {
    throw new Refusal(`the pager shows that more pages follow, but has no control for page ${page}`);
  }
  return own?.control ?? null;
}

/** @type {(source: import('./shapes.js').Source, one: Element, other: Element) => boolean} As in a pager above the table and one below it. */
export function areTwins(source, one, other) {
  const scope = surroundingsOf(source);
  return isWithin(one, scope) && isWithin(other, scope) && one.localName === other.localName && attributeOf(one, 'href') === attributeOf(other, 'href') && isOff(one) === isOff(other);
}

/** @type {(source: import('./shapes.js').Source) => Element} The most that is around it and has no other table. */
export function surroundingsOf({ root, head }) {
  const line = selfAndAncestors(root).slice(0, MOST_LEVELS);
  const isOther = (/** @type {Element} */ table) => ![root, head].some((own) => own && (isWithin(table, own) || isWithin(own, table))) && isVisible(table);
  const shared = line.findIndex((around, at) => at > 0 && (isMatch(around, 'html') || deepQuery(around, TABLES).some(isOther)));
  return line[(shared < 0 ? line.length : shared) - 1];
}

/** @type {(source: import('./shapes.js').Source, lines: import('./shapes.js').Line[]) => Pager} */
export function pagerOf(source, lines) {
  const scope = surroundingsOf(source);
  const rows = new Set(lines.flatMap(({ elements, isFooter }) => (isFooter ? [] : elements)));
  const outside = (/** @type {string} */ selector) =>
    deepQuery(scope, selector).filter((element) => !selfAndAncestors(element).some((around) => rows.has(around)) && isVisible(element));
  const text = flowText(scope, { leavesOut: (element) => rows.has(element), most: MOST_TEXT }).replace(/\s+/g, ' ');
  const current = outside(CURRENT).map((element) => textContentOf(element).trim()).find((words) => /^\d+$/.test(words));
  const numbers = (/** @type {RegExp} */ pattern) => pattern.exec(text)?.slice(1).map((digits) => Number(digits.replaceAll(',', ''))) ?? [];
  const [[page, pages], [from, to, total]] = [numbers(PAGE_OF), numbers(ROWS_OF)];
  const controls = outside(CONTROLS).filter((control) => textContentOf(control).length < 80).map((control) => ({ control, name: nameOf(control) }));
  const isUnder = (/** @type {Element} */ control) => {
    const [box, own] = [boxOf(control), boxOf(source.root)];
    return box.top >= Math.min(own.bottom, lines.at(-1)?.box.top ?? 0) - 1 && box.top < own.bottom + NEAR && box.right > own.left && box.left < own.right;
  };
  const next = controls.find(({ control, name }) => (NEXT.test(name) || isMatch(control, '[rel~=next]') || (MORE.test(name) && isUnder(control))) && isLive(control));
  const following = controls.find(({ control, name }) => current && name === String(Number(current) + 1) && isLive(control));
  // A range that does not count these rows is about something else.
  const isOwnRange = to - from + 1 >= lines.filter(({ isFooter }) => !isFooter).length && (controls.length > 0 || / of /i.test(ROWS_OF.exec(text)?.[0] ?? ''));
  const typed = outside('input:not([type=password])').map((field) => /** @type {HTMLInputElement} */ (field).value).filter((value) => /^\d{1,5}$/.test(value));
  return {
    mark: [current, typed, text.replace(CLOCKS, '').match(/\d+/g)].join(' '),
    hasEarlier: page > 1 || (isOwnRange && from > 1) || Number(current) > 1,
    hasLater: page < pages || (isOwnRange && to < total),
    isLast: !OPEN_TOTAL.test(text) && (page === undefined ? isOwnRange && to === total : page === pages),
    numberRole: !next && following ? roleOf(following.control) : '',
    next: (next ?? following)?.name ?? '',
  };
}
