// The words of highlighted code. Manuals are mostly these, so the looks of each kind are asked for once in a block.

import { attributeNamesOf, attributeOf, onlyTextOf } from '../dom.js';
import { styleOf } from './styles.js';

export class CodeWords {
  /** @type {Set<string | null>} The classes that were found to be mere colours in `#block`. */
  #plain = new Set();
  /** @type {Element | null} */
  #block = null;
  #isPlain;

  /** @param {(span: Element, block: Element) => boolean} isPlain Of a word that is inline and visible. */
  constructor(isPlain) {
    this.#isPlain = isPlain;
  }

  /** @type {(span: Element, block: Element) => string} Empty unless it is a word with no job but its colour. */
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
