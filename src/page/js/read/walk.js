// Walks the composed tree once, and turns what a person can see into the items of a snapshot.

import {
  attributeNamesOf, attributeOf, childrenOf, firstElementOf, firstMatch, focusedElement, imageOf, isElement, isMatch,
  isText, isVisible, isWithin, nodesIn, referencedBy, shadowRootOf, tagOf, textContentOf,
} from '../dom.js';
import { watchActivity } from './activity.js';
import { shiftMark } from './breaks.js';
import { findClues, hasClickableParts, judgeClickable } from './clickables.js';
import { CodeWords } from './code.js';
import { Decorations } from './decorations.js';
import { addDragAndScrollStates, addClassState, addStates, describeIcon, markAbsent, nameItem, strike } from './describe.js';
import { isTooltip } from './hints.js';
import { iconAt, mayBeIcon } from './icons.js';
import { BELOW, INLINE, Item } from './item.js';
import { labelsAnother, labelsOf } from './labels.js';
import { NO_CLUES, outermost, within } from './level.js';
import { LONGEST_NAME, nameOf } from './names.js';
import { optionsOf } from './options.js';
import { inDrawnOrder } from './order.js';
import { absenceOf } from './presence.js';
import { settle } from './prune.js';
import { isPlainInline, isCosmetic, roleOf } from './roles.js';
import { Run } from './run.js';
import { mayBeStruck, maySkipContent } from './sheets.js';
import { spansOf } from './states.js';
import { styleOf } from './styles.js';
import { canHost, listensForClicks, looksLikeHost } from './unseen.js';
import { asDrawn, isSecret } from './values.js';
import { NO_KIND, kindFromClasses } from './vocabulary.js';
import { setOf, tidy } from './words.js';

/** @typedef {import('./level.js').Level} Level */

/**
 * @typedef {object} Facts What is known of the element being entered.
 * @property {string} tag
 * @property {CSSStyleDeclaration} style
 * @property {string} display
 * @property {string[]} attributes
 * @property {ShadowRoot | null} shadow
 * @property {string | null} text Null if more than text is drawn in it.
 * @property {boolean} isInline
 * @property {boolean} isPlain A span in highlighted code. Manuals have very many, so most style checks skip them.
 */

const UNREAD = setOf('head script style template noscript datalist defs symbol title desc metadata');
/** Elements whose children are not drawn as part of the page. */
const CLOSED = setOf('input textarea select iframe frame img video audio progress meter');
/** Roles that only format text within a line. */
const PHRASES = setOf('generic code emphasis strong mark subscript superscript time insertion');
const ROW_ROLES = setOf('row listitem cell gridcell columnheader');
/** Only an attribute can give these a name. */
const UNNAMED_ROLES = setOf('paragraph list listitem term definition row cell');
const CELL_ROLES = setOf('cell gridcell columnheader rowheader');
/** Controls that often contain a separately clickable icon, such as the close button of a tab. */
const ENTRY_ROLES = setOf('tab treeitem option');
const PRICE = /\p{Sc}|\d[.,]\d\d\b/u;
const LONGEST_LIGATURE = 30;
const PROSE_TAGS = setOf('p li dl dt dd pre tr td th h1 h2 h3 h4 h5 h6');
const NOTICE_ROLES = setOf('alert status');
const NO_PHRASE = ':not(span, code, em, strong, b, i), [role], [contenteditable]';
const GRIPS = setOf('grab grabbing move');

export class Walk {
  /** @type {Item[]} In document order. */
  items = [];
  /** @type {import('./unseen.js').Hosts} */
  hosts = { likely: [], possible: [] };
  /** How many items come before the landmark. */
  landmarkAt = 0;

  /** @type {Level[]} An explicit stack, so that a deep page cannot overflow the call stack. */
  #levels = [];
  #run;
  #words = new CodeWords((span, block) => styleOf(span).cursor !== 'pointer' || styleOf(block).cursor === 'pointer');
  #decorations = new Decorations();
  /** @type {Set<Element>} Elements with an id that were read, or are claimed by `aria-owns`. */
  #taken = new Set();
  #focused = focusedElement();
  #landmark;
  #isForView;

  /** @param {Element | null} landmark @param {{ isForNames: boolean, isForView: boolean }} request */
  constructor(landmark, { isForNames, isForView }) {
    this.#isForView = isForView;
    this.#run = new Run(this.items, isForNames);
    this.#landmark = landmark;
  }

  /** @param {Element} root */
  read(root) {
    const top = outermost(root);
    const levels = (this.#levels = [top]);
    while (levels.length) {
      const level = levels[levels.length - 1];
      const node = level.children[level.next++];
      if (!node) this.#leave(level);
      else if (isText(node)) this.#run.add(level.isShown && !level.isTextInName ? asDrawn(level.element, node.data) : '');
      else if (isElement(node)) this.#enter(node, level);
    }
    this.#run.end(top);
  }

  /** @type {(element: Element, outer: Level) => void} */
  #enter(element, outer) {
    const tag = tagOf(element);
    if (tag === 'br') {
      this.#run.add(' ');
      this.#run.isBroken = true;
    }
    if (tag === 'br' || UNREAD.has(tag)) return;
    const isPlain = outer.inCode && tag === 'span';
    if (isPlain && this.#readWord(element, outer)) return;
    const style = styleOf(element);
    const { display } = style;
    // Only an element that no slot takes has no style, so its parent may have a closed shadow root.
    if (display === '') this.hosts.likely.push(outer.element);
    if (display === '' || (display === 'none' && !(element instanceof HTMLAreaElement && imageOf(element)))) return;
    const attributes = attributeNamesOf(element);
    if (attributes.includes('id') && !this.#take(element, outer)) return;
    if (element === this.#landmark) this.landmarkAt = this.items.length;

    const mayHost = canHost(tag);
    const shadow = mayHost ? shadowRootOf(element) : null;
    if (shadow) watchActivity(shadow);
    const text = shadow || tag === 'slot' || firstElementOf(element) ? null : textContentOf(element);
    const level = within(outer, element, style, display, attributes);
    const isInline = display === 'inline' || display === 'contents' || (tag === 'span' && display.startsWith('inline'));
    level.inCode ||= tag === 'pre' || tag === 'code';
    const mayBeAbsent = (attributes.length > 0 || tag === 'dialog') && !(isInline && (outer.inControl || isPlain));
    const absence = mayBeAbsent && level.isShown && !outer.absence ? absenceOf(element, style, !isInline && !PROSE_TAGS.has(tag)) : '';
    if (absence === 'closed') return;
    if (absence) this.#run.end(outer);
    level.absence ||= absence;
    this.#run.isBroken ||= isBlock(display);
    const facts = { tag, style, display, attributes, shadow, text, isInline, isPlain };
    if (level.isShown) this.#show(level, outer, facts);
    const { item } = level;
    const isPicture = level.ownsItem && item.role === 'img' && (level.inControl || !hasClickableParts(element, level.hasPointer));
    const isEmpty = CLOSED.has(tag) || isPicture || item.isIcon || !this.#findContent(level, outer, facts);
    if (attributes.includes('aria-owns')) level.children = [...level.children, ...this.#claimOwned(element)];
    if (level.isShown && mayHost) this.hosts[looksLikeHost(element, tag, isEmpty && attributes.length > 0) ? 'likely' : 'possible'].push(element);
    this.#levels.push(level);
  }

  /**
   * Finds the element's children or text. False if it has none.
   * @type {(level: Level, outer: Level, facts: Facts) => boolean}
   */
  #findContent(level, outer, { tag, style, display, attributes, shadow, text, isInline, isPlain }) {
    const { element } = level;
    if (display !== 'inline' && (attributes.length > 0 || !PROSE_TAGS.has(tag)) && maySkipContent() && style.contentVisibility === 'hidden') return false;
    if (tag === 'details' && attributeOf(element, 'open') === null) {
      level.children = childrenOf(element).filter((child) => isElement(child) && isVisible(child));
      return true;
    }
    if (level.isShown && !level.isTextInName) {
      const decoration = isPlain ? null : this.#decorations.of(element, tag, outer.element);
      if (decoration) this.#run.add(decoration[0]);
      if (decoration) level.after = decoration[1];
      if (text !== null) this.#run.add(asDrawn(element, text), true);
    }
    if (text !== null || addsNothingToName(level)) return text !== '';
    level.children = tag === 'slot' ? childrenOf(element) : nodesIn(shadow ?? element);
    if (!isInline && !level.inCode && !PROSE_TAGS.has(tag)) level.children = inDrawnOrder(level.children, { display });
    return true;
  }

  /**
   * The fast path for a span of code that only sets a colour. False for any other span.
   * @type {(span: Element, outer: Level) => boolean}
   */
  #readWord(span, outer) {
    const text = outer.listensForEntries || listensForClicks(span) ? '' : this.#words.textOf(span, outer.element);
    if (!outer.isClipped && !outer.isTextInName) this.#run.add(asDrawn(span, text));
    return text !== '';
  }

  /** @type {(element: Element, outer: Level) => boolean} False if it is read under its `aria-owns` owner instead. */
  #take(element, outer) {
    if (!this.#taken.has(element)) return Boolean(this.#taken.add(element));
    return referencedBy(outer.element, 'aria-owns').includes(element);
  }

  /** @type {(owner: Element) => Element[]} The elements that it owns by `aria-owns`, except those already read. */
  #claimOwned(owner) {
    const owned = referencedBy(owner, 'aria-owns').filter(
      (each) => !this.#taken.has(each) && isVisible(each) && !isWithin(owner, each) && !isWithin(each, owner),
    );
    for (const each of owned) this.#taken.add(each);
    return [...new Set(owned)];
  }

  /**
   * Gives a visible element an item, unless it is just part of a run of text.
   * @type {(level: Level, outer: Level, facts: Facts) => void}
   */
  #show(level, outer, facts) {
    const { tag, style, attributes, isInline, isPlain } = facts;
    const field = tag === 'label' ? /** @type {HTMLLabelElement} */ (level.element).control : null;
    if (field) return this.#showLabel(level, outer, field);
    const { element } = level;
    const role = isPlainInline(tag, attributes) ? 'generic' : roleOf(element, tag, attributes);
    const { cursor } = style;
    const isRoot = tag === 'html' || tag === 'body';
    const mayHaveLine = !isPlain && !isRoot && (!outer.inControl || outer.hasPrice) && (role === 'generic' || mayBeStruck());
    const line = mayHaveLine ? style.textDecorationLine : 'none';
    const isStruck = line !== 'none' && role !== 'deletion' && line.includes('line-through');
    level.hasPointer = cursor === 'pointer';
    const classes = attributes.includes('class') ? kindFromClasses(element) : NO_KIND;
    const mayBeLink = role === 'generic' && !isPlain && (line === 'underline' || classes.isLink || (tag === 'a' && classes !== NO_KIND));
    if (!isRoot && !outer.inControl) findClues(level, outer, mayBeLink ? line : '');
    const hasAria = attributes.some(isAria);
    const opensNotice = !isRoot && !outer.isNotice && (NOTICE_ROLES.has(role) || classes.isNotice || (hasAria && isUrgent(element)));
    const isGrip = attributes.includes('draggable') ? attributeOf(element, 'draggable') === 'true' : GRIPS.has(cursor);
    const isNamed = hasAria && isMatch(element, '[aria-label], [aria-labelledby]');
    if (!isPlain && !isNamed && !level.clues.length && this.#showIcon(level, outer, role, facts)) return;
    const isMarked = isStruck || (hasAria && attributes.includes('aria-current'));
    if (isInline && PHRASES.has(role) && !level.clues.length && !opensNotice && !isNamed && !isGrip && !isMarked) {
      level.gap = facts.display === 'inline' || facts.display === 'contents' ? '' : ' ';
      this.#run.add(level.gap || (isPlain || level.isTextInName || !this.#run.endsInDigit() ? '' : shiftMark(element, this.#run.last)));
      return;
    }
    if (role === 'img' && !level.clues.length && (outer.isTextInName || attributeOf(element, 'aria-hidden') === 'true')) {
      level.isShown = false;
      level.isTextInName = true;
      return;
    }
    const item = this.#open(level, outer, element, role);
    level.isNotice ||= opensNotice;
    level.inRow ||= ROW_ROLES.has(role);
    if (!PHRASES.has(role) || isNamed || isMarked) this.#describe(level, hasAria);
    if (outer.isTextInName && !item.isControl && role !== 'iframe') item.name = '';
    if (isStruck) strike(item, isInline);
    // A name does not show which price is struck out, so the struck text gets its own line.
    if ((item.shownAs || role) === 'deletion' && outer.controlRole !== 'textbox') level.isTextInName = false;
    if (CELL_ROLES.has(role) && !attributes.every(isCosmetic)) item.addStates(spansOf(element));
    if (!item.isControl && !outer.inControl && !isRoot) addDragAndScrollStates(item, level.overflowY, isGrip && cursor !== parentCursor(outer, cursor));
    if (tag === 'select' && element instanceof HTMLSelectElement) for (const option of optionsOf(element, item)) this.items.push(option);
  }

  /**
   * Adds an item for a meaningful icon. False if the element is not one.
   * @type {(level: Level, outer: Level, role: string, facts: Facts) => boolean}
   */
  #showIcon(level, outer, role, { tag, attributes, text }) {
    if (outer.inControl ? !ENTRY_ROLES.has(outer.controlRole) : outer.isTextInName) return false;
    const { element } = level;
    const isPicture = tag === 'svg' ? role === 'img' : tag === 'img' || tag.endsWith('-icon');
    const isBlank = text !== null && text.length <= LONGEST_LIGATURE && role === 'generic' && attributes.some(mayNameIcon);
    if (!isPicture && !(isBlank && mayBeIcon(element, text))) return false;
    if (role === 'img' && attributeOf(element, 'aria-hidden') !== 'true' && nameOf(element, role)) return false;
    const icon = iconAt(element, isPicture ? null : text, outer);
    if (!icon) return false;
    describeIcon(this.#open(level, outer, element, role), icon);
    return true;
  }

  /** @type {(level: Level, hasAria: boolean) => void} */
  #describe(level, hasAria) {
    const { item } = level;
    const isNameless = UNNAMED_ROLES.has(item.role) && level.attributes.every(isCosmetic);
    const nameHasAllText = !isNameless && nameItem(item) && item.name.length <= LONGEST_NAME;
    // A submenu or subtree is no part of the name of the entry that holds it.
    const isApart = item.role === 'group' || item.role === 'menu';
    level.isTextInName = nameHasAllText || (level.isTextInName && !isApart) || (item.role === 'textbox' && isSecret(item.element));
    level.inControl = (item.isControl && item.role !== 'listbox' && item.role !== 'combobox') || (level.inControl && !isApart);
    if (item.isControl) {
      level.clues = NO_CLUES;
      level.controlRole = item.role;
      item.hasTooltip = level.attributes.some(isTooltip);
      level.hasPrice = PRICE.test(item.name);
    }
    if (item.isControl || hasAria || item.role === 'heading' || item.role === 'dialog' || item.role === 'alertdialog') {
      addStates(item, { isDisabled: level.isDisabled && item.isControl, focused: this.#focused });
    }
    if (level.absence) markAbsent(item, level.absence);
  }

  /**
   * A label's text is its field's name. A field that is hidden behind its label is shown in the label's place.
   * @type {(level: Level, outer: Level, field: HTMLElement) => void}
   */
  #showLabel(level, outer, field) {
    level.hasPointer = true;
    const role = roleOf(field);
    const standsIn = isMatch(field, '[type=checkbox], [type=radio], [type=file]') && !isVisible(field);
    if (standsIn && labelsOf(field).find(isVisible) === level.element) {
      this.#open(level, outer, field, role);
      this.#describe(level, true);
      if (role !== 'button') level.item.describe({ clues: [`hidden-${attributeOf(field, 'type')?.toLowerCase()}`] });
    } else {
      this.#run.add((level.gap = ' '));
      if (!isVisible(field) || (this.#isForView && labelsAnother(level.element, field))) return;
    }
    const name = nameOf(field, role);
    const isTheName = !isMatch(field, '[aria-label], [aria-labelledby]') || name === tidy(/** @type {HTMLElement} */ (level.element).innerText);
    level.isTextInName ||= isTheName && name.length <= LONGEST_NAME;
  }

  /** @type {(level: Level, outer: Level, element: Element, role: string) => Item} */
  #open(level, outer, element, role) {
    this.#run.end(outer);
    level.item = new Item(element, role, outer.item);
    level.item.display = level.display;
    level.item.gap = this.#run.isBroken ? BELOW : INLINE;
    this.#run.isBroken = false;
    level.ownsItem = true;
    this.items.push(level.item);
    return level.item;
  }

  /** @param {Level} level */
  #leave(level) {
    this.#levels.pop();
    this.#run.add(level.after);
    const { item, clues } = level;
    if (level.absence && !this.#levels.at(-1)?.absence) this.#run.end(level);
    this.#run.add(level.gap);
    // The blocks inside an inline box break no line outside it.
    if (level.display !== 'inline' && level.display !== 'contents') this.#run.isBroken = isBlock(level.display);
    if (!level.ownsItem || !item.parent) return;
    this.#run.end(level);
    if (clues.length) judgeClickable(item, clues);
    if (clues.length && level.absence) markAbsent(item, level.absence);
    if (item.isControl || ROW_ROLES.has(item.role) || (item.name && item.role === 'generic')) addClassState(item, level.attributes);
    settle(item, item.parent);
  }
}

/** @type {(display: string) => boolean} */
const isBlock = (display) => display !== 'contents' && !display.startsWith('inline');

/** @type {(name: string) => boolean} */
const isAria = (name) => name.startsWith('aria-');

/** @type {(name: string) => boolean} */
const mayNameIcon = (name) => name === 'class' || name.endsWith('icon');

/** @type {(element: Element) => boolean} */
const holdsOnlyPhrases = (element) => !shadowRootOf(element) && tagOf(element) !== 'slot' && !firstMatch(element, NO_PHRASE);

/** @type {(level: Level) => boolean} Whether its content adds nothing to the name of the control that it is in. */
function addsNothingToName({ element, isTextInName, inControl, controlRole, hasPrice }) {
  return isTextInName && inControl && !ENTRY_ROLES.has(controlRole) && !hasPrice && holdsOnlyPhrases(element);
}

/** @type {(element: Element) => boolean} */
const isUrgent = (element) => attributeOf(element, 'aria-live') === 'assertive';

/** @type {(outer: Level, cursor: string) => string} */
const parentCursor = (outer, cursor) => (GRIPS.has(cursor) ? getComputedStyle(outer.element).cursor : '');
