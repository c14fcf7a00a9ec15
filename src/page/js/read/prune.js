// Leaves out the lines that cost tokens and say nothing.

import { isRow } from './records.js';
import { setOf } from './words.js';

/** @typedef {import('./item.js').Item} Item */

/** Roles that only mark a block of text. */
const PLAIN = setOf('generic paragraph');
/** Roles that add nothing to the one line inside them. */
const WRAPPERS = setOf('generic paragraph listitem definition term figure group blockquote');
/** Roles that are worth a line with nothing in them. */
const SELF_EVIDENT = setOf('audio canvas cell columnheader gridcell iframe meter progressbar rowheader video');

/** @type {(item: Item) => boolean} */
const isBare = (item) => !item.name && !item.isControl && !item.isIcon && !item.details?.states && !item.details?.modal;

/**
 * Decides whether to keep an item whose content is complete, and adds its counts to its parent.
 * @param {Item} item
 * @param {Item} parent
 */
export function settle(item, parent) {
  absorbOnlyText(item);
  if (item.text === item.name && !item.isControl) item.text = '';
  item.isDropped = saysNothing(item, parent);
  parent.controls += item.controls + Number(item.isControl && !item.isIcon);
  parent.icons += item.icons + Number(item.isIcon);
  if (!item.isControl) parent.prose += item.prose;
  if (item.isDropped) {
    parent.lines += item.lines;
    parent.last = item.last ?? parent.last;
  } else {
    parent.lines++;
    parent.last = item;
  }
}

/** @param {Item} item A lone text moves onto its parent's line. A lone paragraph is replaced by its content. */
function absorbOnlyText(item) {
  const only = item.lines === 1 ? item.last : null;
  if (!only || item.text || !isBare(only)) return;
  const isBlock = PLAIN.has(only.role) && !only.shownAs && (item.role !== 'generic' || !isBare(item) || item.shownAs !== '');
  if (only.role !== 'text' && !isBlock) return;
  only.isDropped = true;
  item.text = only.text === item.name ? '' : only.text;
  item.pieces = only.pieces;
  item.lines = only.lines;
  item.texts = only.texts;
  item.last = only.last;
  if (item.text && !item.isControl) item.absence ||= only.absence;
  if (only.details?.notice) item.describe({ notice: true });
}

/** @type {(item: Item, parent: Item) => boolean} */
function saysNothing(item, parent) {
  if (!isBare(item)) return false;
  if (item.text) return item.text === parent.name && (item.role === 'generic' || item.role === 'caption');
  if (!item.lines) return !SELF_EVIDENT.has(item.role);
  if (item.shownAs) return false;
  if (item.role === 'generic') return item.texts === 0 && !isRecord(item);
  return item.role === 'rowgroup' || (item.lines === 1 && WRAPPERS.has(item.role));
}

/** @type {(item: Item) => boolean} A row or a card. Its line is kept to show which text its controls belong to. */
function isRecord({ lines, controls, icons, prose, element }) {
  return lines > 1 && controls + icons > 0 && prose > 0 && prose < 300 && isRow(element);
}
