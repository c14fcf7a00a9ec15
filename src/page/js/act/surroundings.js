// Records what the page draws while we type, such as tags made from the text or a terminal's echo.

import { isConnected, isWithin, rootOf, textContentOf } from '../dom.js';
import { selfAndAncestors } from './elements.js';
import { lettersAndDigits } from './meaning.js';

const MOST_CHANGES = 1000;
const MOST_PIECES = 2000;
/** How many levels a field and its tags can be apart. */
const NEARBY = 5;
/** A trailing "x" that serves as a tag's remove button. */
const REMOVE_BUTTON = /\sx\s?$/i;

export class Surroundings {
  /** @param {HTMLElement} field @param {boolean} isDrawnByStyles Whether a change of an attribute counts. */
  constructor(field, isDrawnByStyles) {
    this.near = selfAndAncestors(field).slice(0, NEARBY).at(-1) ?? field;
    /** @type {Set<Node>} */
    this.drawn = new Set();
    this.hasChanged = false;
    this.observer = new MutationObserver(records => {
      for (const { target, addedNodes } of records.slice(0, MOST_CHANGES)) {
        if (target === field) continue;
        this.hasChanged = true;
        for (const node of target instanceof Text ? [target] : [...addedNodes].slice(-50)) this.drawn.add(node);
      }
      if (this.drawn.size > MOST_CHANGES) this.stop();
    });
    const changes = { subtree: true, childList: true, characterData: true, attributes: isDrawnByStyles };
    for (const root of new Set([document, rootOf(field)])) this.observer.observe(root, changes);
  }

  stop() {
    this.observer.disconnect();
  }

  /**
   * Whether `typed` appears in anything that the page has drawn since typing began.
   * @param {string} typed
   */
  shows(typed) {
    const wanted = lettersAndDigits(typed);
    return wanted !== '' && lettersAndDigits([...this.drawn].filter(isConnected).map(textContentOf).join('')).includes(wanted);
  }

  /**
   * Whether each word or phrase of `typed` became a tag beside the field. The last one may still be in `held`.
   * A message that only quotes the text does not count.
   * @param {string} typed @param {string} held
   */
  hasTagsFor(typed, held) {
    const tags = new Set(this.piecesNear().flatMap(piece => [piece, piece.replace(REMOVE_BUTTON, '')]).map(lettersAndDigits));
    return [/[,;\n\t]/, /[,;\s]/].some(separator => {
      const parts = typed.split(separator).map(lettersAndDigits).filter(Boolean);
      const isRestHeld = lettersAndDigits(held) === '' || lettersAndDigits(held) === parts.pop();
      return isRestHeld && parts.length > 0 && parts.every(part => tags.has(part));
    });
  }

  piecesNear() {
    const pieces = [];
    for (const node of [...this.drawn].filter(each => isWithin(each, this.near))) {
      const texts = document.createNodeIterator(node, NodeFilter.SHOW_TEXT);
      for (let text = texts.nextNode(); text && pieces.length < MOST_PIECES; text = texts.nextNode()) pieces.push(textContentOf(text));
    }
    return pieces;
  }
}
