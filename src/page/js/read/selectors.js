// Checks whether the page's style sheets use a class or an attribute.

import { rootOf, shadowRootOf } from '../dom.js';

/** @type {WeakMap<CSSStyleSheet, { length: number, text: string }>} */
const sheetSelectors = new WeakMap();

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
