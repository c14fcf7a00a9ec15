// Searches a long page's style sheets once, to avoid checking some styles on every element.

import { hasShadowTrees, isMatch, touchesShadowTree } from '../dom.js';
import { tidy } from './words.js';

/**
 * @typedef {object} Findings
 * @property {string[]} selectors The selectors of elements that have generated content.
 * @property {boolean} strikes Whether any rule could draw a line through text.
 * @property {boolean} skips Whether any sets `content-visibility`.
 * @property {boolean} masks Whether any could draw dots in place of letters.
 */

/** Asking an element for generated content is slow; past this many, searching the style sheets is faster. */
const ASKED_ONE_BY_ONE = 300;
/** Matching against more selectors than this is slower still. */
const MOST_SELECTORS = 150;
const PSEUDO = /::(before|after)\b/g;
const STRIKING_MARKUP = 's, del, strike, [style*=decoration i]';
const SKIPPING_MARKUP = '[hidden=until-found i], [style*=content-visibility i]';
const MASKING_MARKUP = '[style*=text-security i]';
/** Matches everything that the three above do, and is faster to query. */
const RARE_MARKUP = 's, del, strike, [style], [hidden]';

/** @type {WeakMap<CSSStyleSheet, { length: number, findings: Findings }>} */
const searchedSheets = new WeakMap();
/** Both are reset when the running script ends. The page cannot change before then. */
let asked = 0;
/** @type {{ decorated: Set<Element> | null, strikes: boolean, skips: boolean, masks: boolean } | null} */
let known = null;

/** @type {(element: Element) => boolean} False only if no rule gives it a `::before` or an `::after` to read. */
export function mayHaveGeneratedContent(element) {
  if (asked++ === 0) {
    queueMicrotask(() => {
      asked = 0;
      known = null;
    });
  }
  if (asked === ASKED_ONE_BY_ONE) known = survey();
  return known?.decorated ? known.decorated.has(element) || touchesShadowTree(element) : element instanceof HTMLElement;
}

/** @type {() => boolean} False only if nothing in the page is struck out. */
export const mayBeStruck = () => !known || known.strikes || hasShadowTrees();

/** @type {() => boolean} False only if nothing in the page has `content-visibility: hidden`. */
export const maySkipContent = () => !known || known.skips || hasShadowTrees();

/** @type {() => boolean} False only if nothing in the page has `-webkit-text-security`. */
export const mayBeMasked = () => !known || known.masks || hasShadowTrees();

/** @returns {typeof known} Null if the rules cannot be read, as with a cross-origin sheet, or are too many. */
function survey() {
  try {
    const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
    // Searching a rule costs about as much as asking an element.
    const unsearched = sheets.reduce((sum, sheet) => sum + (searchedSheets.has(sheet) ? 0 : sheet.cssRules.length), 0);
    if (unsearched > document.getElementsByTagName('*').length) return null;
    const found = sheets.map(findingsOf);
    const selectors = found.flatMap((each) => each.selectors);
    const marked = [...document.querySelectorAll(RARE_MARKUP)];
    return {
      decorated: selectors.length <= MOST_SELECTORS ? new Set(document.querySelectorAll(`:is(${selectors.join()})`)) : null,
      strikes: found.some(({ strikes }) => strikes) || marked.some((element) => isMatch(element, STRIKING_MARKUP)),
      skips: found.some(({ skips }) => skips) || marked.some((element) => isMatch(element, SKIPPING_MARKUP)),
      masks: found.some(({ masks }) => masks) || marked.some((element) => isMatch(element, MASKING_MARKUP)),
    };
  } catch {
    return null;
  }
}

/** @type {(sheet: CSSStyleSheet) => Findings} */
function findingsOf(sheet) {
  const { length } = sheet.cssRules;
  let searched = searchedSheets.get(sheet);
  if (searched?.length !== length) {
    searched = { length, findings: { selectors: [], strikes: false, skips: false, masks: false } };
    search(sheet, searched.findings);
    searchedSheets.set(sheet, searched);
  }
  return searched.findings;
}

/** @type {(holder: { cssRules: CSSRuleList }, findings: Findings) => void} */
function search(holder, findings) {
  for (const rule of holder.cssRules) {
    if (rule instanceof CSSImportRule && rule.styleSheet) search(rule.styleSheet, findings);
    if ('cssRules' in rule) search(/** @type {CSSGroupingRule} */ (rule), findings);
    if (!('style' in rule)) continue;
    const { content, contentVisibility, textDecoration, textDecorationLine } = /** @type {CSSStyleRule} */ (rule).style;
    findings.strikes ||= /line-through|var\(/.test(textDecorationLine || textDecoration || '');
    findings.skips ||= Boolean(contentVisibility);
    findings.masks ||= /** @type {CSSStyleRule} */ (rule).style.getPropertyValue('-webkit-text-security') !== '';
    if (!(rule instanceof CSSStyleRule) || !(isReadable(content) || rule.cssRules.length)) continue;
    const selector = rule.selectorText.replace(PSEUDO, ':is(*)');
    // A nested or scoped selector means nothing by itself.
    if (selector !== rule.selectorText) findings.selectors.push(/&|:scope/.test(selector) ? '*' : selector);
  }
}

/** @type {(content: string) => boolean} Most rules draw an icon, or nothing. */
const isReadable = (content) => tidy(content.replaceAll('"', '')) !== '';
