// Collects the loose text between two lines of a snapshot.

import { BELOW, INLINE, Item } from './item.js';
import { tidy } from './words.js';

/** Longer text is split over several lines, as a snapshot is cut between lines. */
const LONGEST_TEXT = 2000;
/** A run of more pieces is prose or code, and not the facts of a record. */
const MOST_PIECES = 12;

export class Run {
  #text = '';
  /** The last piece added. It is kept because reading the end of the joined string is slow. */
  last = '';
  /** A block or a `br` has come since the last word or item. */
  isBroken = false;
  #startsLine = false;
  #items;
  /** @type {[string, boolean][] | null} */
  #pieces;

  /** @param {Item[]} items Where its lines go. @param {boolean} keepsPieces */
  constructor(items, keepsPieces) {
    this.#items = items;
    this.#pieces = keepsPieces ? [] : null;
  }

  /** @param {string} text @param {boolean} isSpan Whether it is the whole text of an element. */
  add(text, isSpan = false) {
    if (this.isBroken && text.trim()) {
      this.#startsLine ||= !this.#text.trim();
      this.isBroken = false;
    }
    if (text) this.#text += this.last = text;
    if (this.#pieces && this.#pieces.length <= MOST_PIECES && text.trim()) this.#pieces.push([tidy(text), isSpan]);
  }

  endsInDigit() {
    const code = this.last.charCodeAt(this.last.length - 1);
    return code >= 0x30 && code <= 0x39;
  }

  /** @param {import('./level.js').Level} level The level that gets the collected text as lines. The run is then empty. */
  end({ item: parent, isNotice, absence }) {
    if (!this.#text) return;
    let rest = tidy(this.#text);
    this.#text = this.last = '';
    const pieces = this.#pieces?.splice(0);
    while (rest) {
      const end = rest.length > LONGEST_TEXT ? Math.max(rest.lastIndexOf(' ', LONGEST_TEXT), 0) || LONGEST_TEXT : rest.length;
      const item = new Item(parent.element, 'text', parent);
      item.text = end < rest.length ? rest.slice(0, end).toWellFormed() : rest;
      if (pieces && pieces.length > 1 && pieces.length <= MOST_PIECES && end === rest.length) item.pieces = pieces;
      item.gap = this.#startsLine ? BELOW : INLINE;
      this.#startsLine = false;
      if (absence) item.absence = absence;
      else if (isNotice) item.describe({ notice: true });
      rest = end < rest.length ? rest.slice(end).trimStart().toWellFormed() : '';
      this.#items.push(item);
      parent.prose += end;
      parent.lines++;
      parent.texts++;
      parent.last = item;
    }
  }
}
