// Computed styles, which are most of what a reading costs.

import { rootOf, shadowRootOf } from '../dom.js';
import { tidy } from './words.js';

/** Asking an element for generated content is slow; past this many, searching the style sheets is faster. */
const ASKED_ONE_BY_ONE = 300;
/** Matching against more selectors than this is slower still. */
const MOST_SELECTORS = 150;
const PSEUDO = /::(before|after)\b/g;

/** @type {WeakMap<Element, CSSStyleDeclaration>} */
const styles = new WeakMap();
/** @type {WeakMap<CSSStyleSheet, { length: number, selectors: string[] }>} */
const searchedSheets = new WeakMap();
/** Both last until the running script ends: the page cannot change before then. */
let asked = 0;
/** @type {Set<Element> | null} */
let decorated = null;

/**
 * The object is live, and making one costs as much as reading three of its properties.
 * @param {Element} element
 * @returns {CSSStyleDeclaration}
 */
export function styleOf(element) {
  let style = styles.get(element);
  if (!style) styles.set(element, (style = getComputedStyle(element)));
  return style;
}

/** @type {(element: Element) => boolean} False only if no rule gives it a `::before` or an `::after` to read. */
export function mayHaveGeneratedContent(element) {
  if (asked++ === 0) {
    queueMicrotask(() => {
      asked = 0;
      decorated = null;
    });
  }
  if (asked === ASKED_ONE_BY_ONE) decorated = findDecorated();
  return !decorated || decorated.has(element) || rootOf(element) !== document || shadowRootOf(element) !== null;
}

/** @returns {Set<Element> | null} Null if they are not to be had, as when a sheet is another origin's. */
function findDecorated() {
  try {
    const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
    // Searching a rule costs about as much as asking an element.
    const unsearched = sheets.reduce((sum, sheet) => sum + (searchedSheets.has(sheet) ? 0 : sheet.cssRules.length), 0);
    if (unsearched > document.getElementsByTagName('*').length) return null;
    const selectors = sheets.flatMap(selectorsInSheet);
    return selectors.length <= MOST_SELECTORS ? new Set(document.querySelectorAll(`:is(${selectors.join()})`)) : null;
  } catch {
    return null;
  }
}

/** @type {(sheet: CSSStyleSheet) => string[]} */
function selectorsInSheet(sheet) {
  const { length } = sheet.cssRules;
  let searched = searchedSheets.get(sheet);
  if (searched?.length !== length) searchedSheets.set(sheet, (searched = { length, selectors: selectorsIn(sheet) }));
  return searched.selectors;
}

/** @type {(holder: CSSStyleSheet | CSSGroupingRule) => string[]} Of the elements that its rules give content to. */
function selectorsIn(holder) {
  return [...holder.cssRules].flatMap((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorsIn(rule.styleSheet) : [];
    const inner = 'cssRules' in rule && !(rule instanceof CSSKeyframesRule) ? selectorsIn(/** @type {CSSGroupingRule} */ (rule)) : [];
    if (!(rule instanceof CSSStyleRule) || !(isReadable(rule.style.content) || rule.cssRules.length)) return inner;
    const selector = rule.selectorText.replace(PSEUDO, ':is(*)');
    if (selector === rule.selectorText) return inner;
    // A nested or scoped selector means nothing by itself.
    return [/&|:scope/.test(selector) ? '*' : selector, ...inner];
  });
}

/** @type {(content: string) => boolean} Most rules draw an icon, or nothing. */
const isReadable = (content) => tidy(content.replaceAll('"', '')) !== '';
