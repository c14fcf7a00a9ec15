// Extracts an element's visible text, with the line breaks that its layout makes.
//
// `innerText` would omit shadow trees, generated text and sections that are drawn on demand, and would join texts that
// are side by side. This uses its own stack, so a deep page cannot overflow the call stack.

import { attributeOf, childrenOf, firstChildOf, isElement, isText, isVisible, tagOf } from '../dom.js';
import { separatorBetween } from './breaks.js';
import { cased } from './casing.js';
import { escapesClip, isCollapsed } from './clipping.js';
import { CodeWords } from './code.js';
import { Decorations } from './decorations.js';
import { inDrawnOrder } from './order.js';
import { mayBeStruck, maySkipContent } from './sheets.js';
import { signIn } from './signs.js';
import { styleOf } from './styles.js';
import { isSecret, masked, withoutSecrets } from './values.js';
import { setOf } from './words.js';

/**
 * @typedef {object} Rules
 * @property {(element: Element, style: CSSStyleDeclaration, isPhrase: boolean) => boolean} [leavesOut] True skips the
 *   element and its content.
 * @property {number} [most] Reading stops soon after this many characters.
 * @property {boolean} [joins] Skips measuring the gaps between texts and the order of rows, which is faster.
 * @property {boolean} [clipsRoot] Returns nothing if the root itself is collapsed.
 * @property {boolean} [addsMarks] Puts `~~` around what is struck out, and a sign for the tick or cross in a cell.
 *
 * @typedef {object} Piece
 * @property {string} text With the white space that comes before it.
 * @property {Element} element
 * @property {Text | null} node Null for a caption or generated text.
 *
 * @typedef {object} Level An element that is being read.
 * @property {Element} element
 * @property {CSSStyleDeclaration} style
 * @property {string} display
 * @property {Node[]} children
 * @property {number} next
 * @property {number} breaks How many line breaks go before and after it.
 * @property {number} start How many pieces came before it.
 * @property {number} cells How many of its children were cells.
 * @property {boolean} isCell
 * @property {boolean} isCode
 * @property {boolean} drawsAll Whether it draws every child that is not `display: none`, so they need no further check.
 * @property {boolean} isStruck
 * @property {string} after What a style sheet draws after its content.
 * @property {boolean} isClipped Inside a box of no size that hides its overflow.
 * @property {{ isShown: boolean, spaces: string, transform: string, isMasked: boolean } | null} look The style of its
 *   own text.
 */

const UNREAD = setOf('head script style template noscript datalist defs symbol title desc metadata');
/** Elements whose children are not drawn as part of the page. */
const CLOSED = setOf('input textarea select iframe frame img video audio canvas progress meter');
const ORDINARY = setOf('div span p a li ul ol dl dt dd em strong b i code pre section table tbody tr td th h1 h2 h3 h4');
const CELL_ROLES = setOf('cell gridcell columnheader rowheader');
const IN_LINE = /^(inline|contents|ruby|math)/;
const DROPS_BLANKS = /flex|grid|table(?!-c)/;
const BLANKS = /[ \t\n\r\f]+/g;
const STRUCK = '~~';
const { checkVisibility } = Element.prototype;

/** @type {(root: Element, rules?: Rules) => string} */
export const flowText = (root, rules) => flowOf(root, rules).map((piece) => piece.text).join('');

/** @type {(root: Element, rules?: Rules) => Piece[]} */
export const flowOf = (root, rules = {}) => new Flow(rules).read(root);

class Flow {
  /** @type {Piece[]} */
  #pieces = [];
  #length = 0;
  /** @type {Level[]} */
  #levels = [];
  #rules;
  #words = new CodeWords((span, block) => this.#looksLike(span, block));
  #decorations = new Decorations();
  /** The separator due before the next text: line breaks, or else a tab for each cell, or else a space. */
  #breaks = 0;
  #tabs = 0;
  #space = false;
  #isBoxed = false;
  #isStruck = false;

  /** @param {Rules} rules */
  constructor(rules) {
    this.#rules = rules;
  }

  /** @param {Element} root */
  read(root) {
    const [levels, most] = [this.#levels, this.#rules.most ?? Infinity];
    this.#enter(root, undefined);
    while (levels.length && this.#length <= most) {
      const level = levels[levels.length - 1];
      const node = level.children[level.next++];
      if (!node) this.#leave(level);
      else if (isText(node)) this.#addText(node.data, level, node);
      else if (isElement(node)) this.#enter(node, level);
    }
    if (!levels.length) this.#endStruck();
    return this.#pieces;
  }

  /** @type {(element: Element, outer: Level | undefined) => void} */
  #enter(element, outer) {
    const tag = tagOf(element);
    if (UNREAD.has(tag)) return;
    if (outer?.isCode && tag === 'span' && this.#readWord(element, outer)) return;
    const style = styleOf(element);
    const { display } = style;
    if (display === 'none' || display === '') return;
    if (!outer?.drawsAll && display !== 'contents' && !checkVisibility.call(element)) return;
    const isPhrase = display === 'inline' || display === 'contents';
    if (outer && this.#rules.leavesOut?.(element, style, isPhrase)) return;
    const isCell = display === 'table-cell' || CELL_ROLES.has(attributeOf(element, 'role') ?? '');
    /** @type {Level} */
    const level = {
      element, style, display, children: [], next: 0, start: this.#pieces.length, cells: 0, look: null, after: '',
      isCell, isCode: tag === 'pre' || tag === 'code', drawsAll: ORDINARY.has(tag) && display !== 'contents',
      breaks: isCell || IN_LINE.test(display) || isSmallMath(element) ? 0 : tag === 'p' ? 2 : 1,
      isStruck: Boolean(outer?.isStruck || (this.#rules.addsMarks && mayBeStruck() && style.textDecorationLine.includes('line-through'))),
      isClipped: outer?.isClipped ? !escapesClip(element, style) : !isPhrase && Boolean(outer ?? this.#rules.clipsRoot) && isCollapsed(element, style),
    };
    if (tag === 'br') return level.isClipped ? undefined : this.#write('\n', level, null);
    if (!isPhrase) this.#setApart(level);
    if (isCell && outer && !level.isClipped) this.#startCell(outer);
    this.#levels.push(level);
    if (CLOSED.has(tag)) return this.#addCaptions(level);
    if (!isPhrase && maySkipContent() && style.contentVisibility === 'hidden') return;
    if ((!outer || attributeOf(element, 'contenteditable') !== null) && isSecret(element)) {
      return this.#write(masked(element, childrenOf(element).length ? '?' : ''), level, null);
    }
    const isFolded = tag === 'details' && attributeOf(element, 'open') === null;
    const children = isPhrase || this.#rules.joins || tag === 'p' || level.isCode ? childrenOf(element) : inDrawnOrder(childrenOf(element), level);
    level.children = isFolded ? children.filter((child) => isElement(child) && isVisible(child)) : children;
    const around = this.#decorations.of(element, tag, outer?.element ?? element);
    if (around) this.#addText(around[0], level, null);
    if (around) level.after = around[1];
  }

  /**
   * The fast path for a span of code that only sets a colour. False for any other span.
   * @type {(span: Element, block: Level) => boolean}
   */
  #readWord(span, block) {
    const text = (block.look ??= lookOf(block.style)).isShown ? this.#words.textOf(span, block.element) : '';
    const node = text ? firstChildOf(span) : null;
    if (!node || !isText(node) || node.length !== text.length) return false;
    this.#addText(withoutSecrets(span, text), block, node);
    return true;
  }

  /** @type {(span: Element, block: Element) => boolean} */
  #looksLike(span, block) {
    const style = styleOf(span);
    const look = this.#levels.at(-1)?.look;
    if (style.whiteSpaceCollapse !== look?.spaces || style.textTransform !== look.transform || hidesLetters(style)) return false;
    return style.opacity !== '0' && style.textDecorationLine === 'none' && !this.#decorations.of(span, 'span', block);
  }

  /** @param {Level} level */
  #leave(level) {
    this.#addText(level.after, level, null);
    if (level.isCell && this.#rules.addsMarks && this.#pieces.length === level.start) this.#addText(signIn(level.element), level, null);
    if (level.cells || (level.display !== 'inline' && level.display !== 'contents')) this.#setApart(level);
    this.#levels.pop();
  }

  /** @param {Level} level */
  #setApart({ breaks, cells }) {
    this.#isBoxed = true;
    if (cells) this.#tabs = 0;
    // A block at the start of a cell stays in the row.
    if (!this.#tabs) this.#breaks = Math.max(this.#breaks, breaks);
  }

  /** @param {Level} row */
  #startCell(row) {
    if (row.cells++) this.#tabs++;
    if (this.#tabs && this.#pieces.length > row.start) this.#breaks = 0;
  }

  /** @param {Level} level */
  #addCaptions(level) {
    const { element } = level;
    if (element instanceof HTMLInputElement && /^(button|submit|reset)$/.test(element.type)) {
      this.#addText(` ${element.value} `, level, null);
    } else if (element instanceof HTMLSelectElement) {
      const shown = element.size > 1 || element.multiple ? element.options : element.selectedOptions;
      for (const { label, hidden, selected } of shown) if (selected || !hidden) this.#addText(` ${label} `, level, null);
    }
  }

  /** @type {(written: string, level: Level, node: Text | null) => void} */
  #addText(written, level, node) {
    if (!written || level.isClipped) return;
    const data = withoutSecrets(level.element, written);
    const collapsed = data.replace(BLANKS, ' ');
    // Most texts are the white space between tags, and styles are slow to read.
    if (collapsed === ' ' && !level.look && level.style.whiteSpaceCollapse === 'collapse') {
      this.#space = true;
      return;
    }
    const { isShown, spaces, transform, isMasked } = (level.look ??= lookOf(level.style));
    if (!isShown) return;
    if (spaces === 'collapse' || !node || (collapsed === ' ' && DROPS_BLANKS.test(level.display))) {
      const words = collapsed.slice(Number(collapsed.startsWith(' ')), collapsed.endsWith(' ') ? -1 : undefined);
      this.#space ||= collapsed.startsWith(' ');
      if (words) this.#write(isMasked ? masked(level.element, words) : this.#cased(words, transform), level, node);
      this.#space ||= collapsed.endsWith(' ');
    } else {
      const kept = spaces === 'preserve-breaks' ? data.replace(/[ \t]+/g, ' ').replace(/ ?\n ?/g, '\n') : data;
      this.#write(isMasked ? masked(level.element, kept) : this.#cased(kept, transform), level, node);
    }
  }

  /** @type {(text: string, transform: string) => string} */
  #cased(text, transform) {
    if (transform === 'none') return text;
    return cased(text, transform, this.#space || this.#breaks || this.#tabs ? '' : (this.#pieces.at(-1)?.text ?? ''));
  }

  /** @type {(words: string, level: Level, node: Text | null) => void} */
  #write(words, { element, isStruck }, node) {
    if (!words) return;
    const lead = this.#leadFor(words, node);
    if (!isStruck || this.#breaks || this.#tabs) this.#endStruck();
    const opensStruck = isStruck && !this.#isStruck && words.trim() !== '';
    const text = lead + (opensStruck ? STRUCK : '') + words;
    this.#pieces.push({ text, element, node });
    this.#length += text.length;
    this.#isStruck ||= opensStruck;
    this.#breaks = this.#tabs = 0;
    this.#space = this.#isBoxed = false;
  }

  /** @type {(words: string, node: Text | null) => string} */
  #leadFor(words, node) {
    const last = this.#pieces.at(-1);
    if (!last || this.#breaks || this.#tabs) return '\n'.repeat(last ? this.#breaks : 0) + '\t'.repeat(this.#tabs);
    if (/[ \t\n]/.test(last.text.slice(-1)) || /[ \t\n]/.test(words[0])) return '';
    if (this.#space) return ' ';
    return last.node && node && !this.#rules.joins ? separatorBetween(last.node, node, this.#isBoxed) : '';
  }

  #endStruck() {
    if (this.#isStruck) this.#pieces[this.#pieces.length - 1].text += STRUCK;
    this.#isStruck = false;
  }
}

/** @type {(style: CSSStyleDeclaration) => NonNullable<Level['look']>} */
const lookOf = (style) => ({
  isShown: style.visibility === 'visible',
  spaces: style.whiteSpaceCollapse,
  transform: style.textTransform,
  isMasked: hidesLetters(style),
});

/** @type {(style: CSSStyleDeclaration) => boolean} */
const hidesLetters = (style) => style.getPropertyValue('-webkit-text-security') !== 'none';

/** @type {(element: Element) => boolean} The parts of a formula count as blocks, though they share a line. */
const isSmallMath = (element) => element instanceof MathMLElement && tagOf(element) !== 'math';
