// Computed styles, which are most of what a reading costs.

import { isMatch, rootOf, shadowRootOf } from '../dom.js';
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
/** @type {WeakMap<CSSStyleSheet, { length: number, text: string }>} */
const sheetSelectors = new WeakMap();
/** Both last until the running script ends: the page cannot change before then. */
let asked = 0;
/** @type {string | null} */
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
  if (asked === ASKED_ONE_BY_ONE) decorated = selectorOfDecorated();
  return !decorated || isMatch(element, decorated) || rootOf(element) !== document || shadowRootOf(element) !== null;
}

/** @returns {string | null} Null if it is not to be had, as when a sheet is another origin's. */
function selectorOfDecorated() {
  try {
    const selectors = [...document.styleSheets, ...document.adoptedStyleSheets].flatMap(selectorsInSheet);
    return selectors.length <= MOST_SELECTORS ? `:is(${selectors.join()})` : null;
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

/**
 * Whether a selector that could apply to `element` or to what is around it has `token`, such as `.open` or `[data-on`.
 * @param {Element} element
 * @param {string} token
 * @param {boolean} [ifUnknown] The answer if a sheet cannot be read.
 */
export function isInSelectors(element, token, ifUnknown = true) {
  const roots = [...new Set([rootOf(element), shadowRootOf(element) ?? document, document])];
  const sheets = roots.flatMap((root) => [...(root.styleSheets ?? []), ...(root.adoptedStyleSheets ?? [])]);
  return sheets.some((sheet) => {
    try {
      const { length } = sheet.cssRules;
      let known = sheetSelectors.get(sheet);
      if (known?.length !== length) sheetSelectors.set(sheet, (known = { length, text: selectorText(sheet) }));
      return hasToken(known.text, token);
    } catch {
      return ifUnknown;
    }
  });
}

/** @type {(text: string, token: string) => boolean} */
function hasToken(text, token) {
  let at = text.indexOf(token);
  while (at >= 0 && /[\w-]/.test(text.charAt(at + token.length))) at = text.indexOf(token, at + 1);
  return at >= 0;
}

/** @type {(holder: CSSStyleSheet | CSSGroupingRule) => string} */
function selectorText(holder) {
  const texts = [...holder.cssRules].map((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorText(rule.styleSheet) : '';
    const inner = rule instanceof CSSGroupingRule || rule instanceof CSSStyleRule ? selectorText(rule) : '';
    return rule instanceof CSSStyleRule ? `${rule.selectorText} ${inner}` : inner;
  });
  return texts.join(' ');
}

/** @type {(content: string) => boolean} Most rules draw an icon, or nothing. */
const isReadable = (content) => tidy(content.replaceAll('"', '')) !== '';
