// Covers secrets in the page itself, so that every picture of it has them covered, whoever takes it.

import { isConnected, parentOf, rootOf } from '../dom.js';

const [FIELD, ECHO, DRAWN, HIGHLIGHT] = ['data-tabhand-secret', 'data-tabhand-echo', 'data-tabhand-drawn', 'tabhand-secret'];
// A field's text becomes dots, which are not drawn, as they would show its length. An important rule in a layer beats
// the page's. Paper has no highlights, so there the whole text around a secret becomes dots. The filter makes one grey
// of all that an element draws, and has a PDF keep it as a picture.
const RULES = `@layer {
  [${FIELD}], [${FIELD}] * {
    -webkit-text-security: disc !important;
    -webkit-text-fill-color: transparent !important;
    -webkit-text-stroke-width: 0 !important;
    text-shadow: none !important;
    text-decoration: none !important;
    caret-color: transparent !important;
    background: #888 !important;
    transition: none !important;
  }
  [${FIELD}]::selection { color: transparent !important; background: transparent !important; }
  [${FIELD}]::-webkit-datetime-edit { visibility: hidden !important; }
  [${ECHO}] { user-select: none !important; text-shadow: none !important; }
  [${ECHO}]::highlight(${HIGHLIGHT}) { color: transparent; background-color: #888; }
  [${ECHO}]:is(text, tspan, textPath) { fill: transparent !important; stroke: none !important; }
  [${DRAWN}], [${DRAWN}]::before, [${DRAWN}]::after { background: #888 !important; filter: contrast(0) !important; transition: none !important; }
  @media print {
    [${FIELD}] { content-visibility: hidden !important; contain-intrinsic-size: 10em 1lh; }
    [${ECHO}] { -webkit-text-security: disc !important; }
  }
}`;

export class Cover {
  #sheet = new CSSStyleSheet();
  /** @type {Set<Document | ShadowRoot>} */
  #roots = new Set();

  constructor() {
    this.#sheet.replaceSync(RULES);
  }

  /** @param {MutationRecord} record Whether it only tells that we have covered something. */
  static isOwn({ target, attributeName: name }) {
    return (name === FIELD || name === ECHO || name === DRAWN) && Element.prototype.hasAttribute.call(target, name);
  }

  /** @param {Element[]} fields */
  setFields(fields) {
    this.#mark(FIELD, fields);
  }

  /** @param {Element[]} elements They draw a secret that no highlight reaches, as a placeholder does. */
  setDrawn(elements) {
    this.#mark(DRAWN, elements);
  }

  /** @param {Range[]} ranges */
  setEchoes(ranges) {
    this.#mark(ECHO, ranges.flatMap(range => parentOf(range.startContainer) ?? []));
    if (ranges.length) CSS.highlights.set(HIGHLIGHT, new Highlight(...ranges));
    else CSS.highlights.delete(HIGHLIGHT);
  }

  /** @param {string} name @param {Element[]} elements No others keep this attribute, not even the page's copies. */
  #mark(name, elements) {
    const { toggleAttribute } = Element.prototype;
    for (const element of elements.filter(isConnected)) {
      toggleAttribute.call(element, name, true);
      this.#roots.add(rootOf(element));
    }
    for (const root of this.#roots) {
      if (!root.adoptedStyleSheets.includes(this.#sheet)) root.adoptedStyleSheets = [...root.adoptedStyleSheets, this.#sheet];
      for (const marked of root.querySelectorAll(`[${name}]`)) toggleAttribute.call(marked, name, elements.includes(marked));
    }
  }
}
