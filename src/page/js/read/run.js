// Collects the loose text between two lines of a snapshot.

import { Item } from './item.js';
import { tidy } from './words.js';

/** Longer text is split over several lines, as a snapshot is cut between lines. */
const LONGEST_TEXT = 2000;

export class Run {
  #text = '';
  /** The last piece added. It is kept because reading the end of the joined string is slow. */
  last = '';
  #items;

  /** @param {Item[]} items Where its lines go. */
  constructor(items) {
    this.#items = items;
  }

  /** @param {string} text */
  add(text) {
    if (text) this.#text += this.last = text;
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
    while (rest) {
      const end = rest.length > LONGEST_TEXT ? Math.max(rest.lastIndexOf(' ', LONGEST_TEXT), 0) || LONGEST_TEXT : rest.length;
      const item = new Item(parent.element, 'text', parent);
      item.text = end < rest.length ? rest.slice(0, end).toWellFormed() : rest;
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
