// Finds `::before` and `::after` text cheaply on a long page.

import { attributeOf } from '../dom.js';
import { drawnText } from './generated.js';
import { mayHaveGeneratedContent } from './sheets.js';

/**
 * If the style sheets cannot be searched, every element is checked. After this many, we skip elements whose tag and
 * classes have had no such text so far.
 */
const MOST_ASKED = 1500;
const PROOF_OF_PLAIN = 8;

export class Decorations {
  #asked = 0;
  /** @type {Map<string, number>} How many elements of each kind had none. */
  #plain = new Map();

  /** @type {(element: Element, tag: string, parent: Element) => [before: string, after: string] | null} */
  of(element, tag, parent) {
    if (!mayHaveGeneratedContent(element)) return null;
    const kind = this.#asked++ < MOST_ASKED ? '' : `${attributeOf(parent, 'class')}>${tag}.${attributeOf(element, 'class')}`;
    const plain = this.#plain.get(kind) ?? 0;
    if (kind && plain >= PROOF_OF_PLAIN) return null;
    const [before, after] = [drawnText(element, '::before'), drawnText(element, '::after')];
    this.#plain.set(kind, before || after ? -Infinity : plain + 1);
    return before || after ? [before, after] : null;
  }
}
