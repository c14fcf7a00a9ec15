// Reads syntax-highlighted code quickly, by checking the style of each class only once per block.

import { attributeNamesOf, attributeOf, onlyTextOf } from '../dom.js';
import { styleOf } from './styles.js';

export class CodeWords {
  /** @type {Set<string | null>} The classes that only set a colour in `#block`. */
  #plain = new Set();
  /** @type {Element | null} */
  #block = null;
  #isPlain;

  /**
   * @param {(span: Element, block: Element) => boolean} isPlain A further check, called only for spans that are inline
   *   and visible.
   */
  constructor(isPlain) {
    this.#isPlain = isPlain;
  }

  /** @type {(span: Element, block: Element) => string} The span's text if the span only colours it; else empty. */
  textOf(span, block) {
    const text = onlyTextOf(span);
    if (!text) return '';
    const attributes = attributeNamesOf(span);
    if (attributes.length !== 1 || attributes[0] !== 'class') return '';
    if (this.#block !== block) this.#plain.clear();
    this.#block = block;
    const kind = attributeOf(span, 'class');
    if (this.#plain.has(kind)) return text;
    const style = styleOf(span);
    if (style.display !== 'inline' || style.visibility !== 'visible' || !this.#isPlain(span, block)) return '';
    this.#plain.add(kind);
    return text;
  }
}
