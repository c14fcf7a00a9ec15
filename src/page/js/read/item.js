// One line of a snapshot, while the page is being read.

/** Where an item is drawn, after the one before it. `Gap` in `snapshot/outline.rs` describes each. */
export const BELOW = 0;
export const BESIDE = 1;
export const INLINE = 2;

export class Item {
  name = '';
  /** Its only text, or a field's value. */
  text = '';
  url = '';
  key = 0;
  depth = 0;
  /** A control, or something else that takes clicks. */
  isControl = false;
  /** A picture without a name, shown for its hint. */
  isIcon = false;
  hasTooltip = false;
  /** The role to print, if its appearance says more than its markup. Ref checks still use `role`. */
  shownAs = '';
  /** Why it cannot be seen at present. It is printed as a state. */
  absence = '';
  /** Left out; its children take its place. */
  isDropped = false;
  /** A view keeps it though it is dropped, to hold a column. */
  keepsPlace = false;
  gap = BELOW;
  display = '';
  /** The number of lines directly under it, how many of those are plain text, and the last line. */
  lines = 0;
  texts = 0;
  /** @type {Item | null} */
  last = null;
  /** Controls, icons, and characters of text outside controls, at any depth. */
  controls = 0;
  icons = 0;
  prose = 0;
  /** @type {Details | null} */
  details = null;
  /** @type {[text: string, isSpan: boolean][] | null} What its text was joined from. Only a reading for names has it. */
  pieces = null;

  /**
   * @param {Element} element For bare text, the element that it is in.
   * @param {string} role
   * @param {Item | null} parent
   */
  constructor(element, role, parent) {
    this.element = element;
    this.role = role;
    this.parent = parent;
  }

  /** @param {Details} more */
  describe(more) {
    this.details = Object.assign(this.details ?? {}, more);
  }

  /** @param {string} state One that only its looks or its classes suggest. */
  infer(state) {
    if (this.details?.states?.includes(state)) return;
    this.addStates([state]);
    this.describe({ inferred: [...(this.details?.inferred ?? []), state] });
  }

  /** @param {string[]} added */
  addStates(added) {
    if (added.length) this.describe({ states: [...(this.details?.states ?? []), ...added] });
  }
}

/**
 * @typedef {object} Details Fields that few lines have. `Details` in `snapshot/outline.rs` describes each.
 * @property {string[]} [states]
 * @property {string[]} [clues]
 * @property {string} [label]
 * @property {string} [hint]
 * @property {string} [placeholder]
 * @property {string} [suggestions]
 * @property {string} [restyled]
 * @property {string} [error]
 * @property {number} [owner]
 * @property {boolean} [notice]
 * @property {boolean} [modal]
 * @property {boolean} [folded]
 * @property {string} [ticking]
 * @property {string[]} [inferred]
 * @property {boolean} [isUndrawn]
 * @property {boolean} [isBoxed]
 * @property {boolean} [isEmptyCell]
 * @property {number} [rowCount]
 * @property {boolean} [hasCells]
 * @property {string} [formatted]
 * @property {string} [kind]
 * @property {string} [wording]
 * @property {boolean} [hasBadge]
 * @property {boolean} [isLabelled]
 * @property {boolean} [isInList]
 * @property {boolean} [isReplaced]
 * @property {string} [placedLabel]
 * @property {string} [firstLine]
 * @property {string} [ownLine]
 * @property {[string, boolean][]} [pieces]
 */
