// One pass over the composed tree that turns what a person can see into items. It keeps its own stack, so that no
// page is too deep for it.

import {
  attributeNamesOf, attributeOf, childrenOf, firstMatch, focusedElement, imageOf, isElement, isMatch, isText,
  isVisible, isWithin, onlyTextOf, propertyOf, referencedBy, shadowRootOf, tagOf,
} from '../dom.js';
import { watchActivity } from './activity.js';
import { shiftMark } from './breaks.js';
import { cluesOf, hasClickableParts, isDrawnAsLink, judgeClickable, listensForEntries } from './clickables.js';
import { Decorations } from './decorations.js';
import { addClassState, addStates, describeIcon, markAbsent, nameItem, strike } from './describe.js';
import { iconAt, mayBeIcon } from './icons.js';
import { Item } from './item.js';
import { labelsOf } from './labels.js';
import { NO_CLUES, outermost, within } from './level.js';
import { LONGEST_NAME, nameOf } from './names.js';
import { optionsOf } from './options.js';
import { inDrawnOrder } from './order.js';
import { absenceOf } from './presence.js';
import { settle } from './prune.js';
import { isListed } from './records.js';
import { isBarePhrase, roleOf } from './roles.js';
import { spansOf } from './states.js';
import { styleOf } from './styles.js';
import { canHost, listensForClicks, looksLikeHost } from './unseen.js';
import { isSecret } from './values.js';
import { setOf, tidy } from './words.js';

/** @typedef {import('./level.js').Level} Level */

/**
 * @typedef {object} Facts What is known of the element being entered.
 * @property {string} tag
 * @property {CSSStyleDeclaration} style
 * @property {string} display
 * @property {string[]} attributes
 * @property {string | null} text Null if more than text is drawn in it.
 * @property {boolean} isInline
 * @property {boolean} isPlain A word of highlighted code. Manuals are mostly these, and their looks say nothing.
 */

const UNREAD = setOf('head script style template noscript datalist defs symbol title desc metadata');
/** Elements whose children are not drawn as part of the page. */
const CLOSED = setOf('input textarea select iframe frame img video audio progress meter');
/** Roles that only colour a run of text. */
const PHRASES = setOf('generic code emphasis strong mark subscript superscript time insertion');
const ROW_ROLES = setOf('row listitem cell gridcell columnheader');
const CELL_ROLES = setOf('cell gridcell columnheader rowheader');
/** Controls that often hold an icon with a job of its own, such as the cross on a tab. */
const ENTRY_ROLES = setOf('tab treeitem option');
const PRICE = /\p{Sc}|\d[.,]\d\d\b/u;
const LONGEST_LIGATURE = 30;
const PROSE_TAGS = setOf('p li dl dt dd pre tr td th h1 h2 h3 h4 h5 h6');
const NOTICE_ROLES = setOf('alert status');
const NOTICE_CLASS = /(?:^|[\s_-])(?:errors?|invalid|danger|alert|flash|toast)(?:$|[\s_-])|[a-z]Error/;
const NO_PHRASE = ':not(span, code, em, strong, b, i), [role], [contenteditable]';
const SCROLLS = setOf('auto scroll');
const GRIPS = setOf('grab grabbing move');
/** Longer text is split over several lines, as a snapshot is cut between lines. */
const LONGEST_TEXT = 2000;

export class Walk {
  /** @type {Item[]} In document order. */
  items = [];
  /** @type {import('./unseen.js').Hosts} */
  hosts = { likely: [], possible: [] };
  /** How many items come before the landmark. */
  landmarkAt = 0;

  /** @type {Level[]} */
  #levels = [];
  #run = '';
  /** The end of the run, which is slow to take from it. */
  #lastText = '';
  /** @type {Set<string | null>} The classes that were found to be mere colours in one block of code, and that block. */
  #plainWords = new Set();
  /** @type {Level | null} */
  #wordsOf = null;
  #decorations = new Decorations();
  /** @type {Set<Element>} Elements with an id that were read, or are claimed by `aria-owns`. */
  #taken = new Set();
  #focused = focusedElement();
  #landmark;

  /** @param {Element | null} landmark */
  constructor(landmark) {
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
      else if (isElement(node)) this.#enter(node, level);
      else if (level.isShown && !level.isSaid && isText(node)) this.#add(node.data);
    }
    this.#endRun(top);
  }

  /** @type {(element: Element, outer: Level) => void} */
  #enter(element, outer) {
    const tag = tagOf(element);
    if (tag === 'br') this.#add(' ');
    if (tag === 'br' || UNREAD.has(tag)) return;
    const isPlain = outer.inCode && tag === 'span';
    if (isPlain && this.#readWord(element, outer)) return;
    const style = styleOf(element);
    const { display } = style;
    // Only an element that no slot takes has no style at all.
    if (display === '') this.hosts.likely.push(outer.element);
    if (display === '' || (display === 'none' && !(element instanceof HTMLAreaElement && imageOf(element)))) return;
    const attributes = attributeNamesOf(element);
    if (attributes.includes('id') && !this.#take(element, outer)) return;
    if (element === this.#landmark) this.landmarkAt = this.items.length;

    const text = onlyTextOf(element);
    const level = within(outer, element, style, display, attributes);
    const isInline = display === 'inline' || display === 'contents' || (tag === 'span' && display.startsWith('inline'));
    level.inCode ||= tag === 'pre' || tag === 'code';
    const mayBeAbsent = (attributes.length > 0 || tag === 'dialog') && !(isInline && (outer.inControl || isPlain));
    const absence = mayBeAbsent && level.isShown && !outer.absence ? absenceOf(element, style, !isInline && !PROSE_TAGS.has(tag)) : '';
    if (absence === 'closed') return;
    if (absence) this.#endRun(outer);
    level.absence ||= absence;
    const facts = { tag, style, display, attributes, text, isInline, isPlain };
    if (level.isShown) this.#show(level, outer, facts);
    const { item } = level;
    const isPicture = level.ownsItem && item.role === 'img' && (level.inControl || !hasClickableParts(element, level.hasPointer));
    const isEmpty = CLOSED.has(tag) || isPicture || item.isIcon || !this.#findContent(level, outer, facts);
    if (attributes.includes('aria-owns')) level.children = [...level.children, ...this.#claimOwned(element)];
    if (level.isShown && canHost(tag)) this.hosts[looksLikeHost(element, tag, isEmpty && attributes.length > 0) ? 'likely' : 'possible'].push(element);
    if (tag.includes('-')) watchActivity(shadowRootOf(element));
    this.#levels.push(level);
  }

  /** @type {(level: Level, outer: Level, facts: Facts) => boolean} False if it has none. */
  #findContent(level, outer, { tag, style, display, attributes, text, isInline, isPlain }) {
    const { element } = level;
    if (display !== 'inline' && (attributes.length > 0 || !PROSE_TAGS.has(tag)) && style.contentVisibility === 'hidden') return false;
    if (tag === 'details' && attributeOf(element, 'open') === null) {
      level.children = childrenOf(element).filter((child) => isElement(child) && isVisible(child));
      return true;
    }
    if (level.isShown && !level.isSaid) {
      const decoration = isPlain ? null : this.#decorations.of(element, tag, outer.element);
      if (decoration) this.#add(decoration[0]);
      if (decoration) level.after = decoration[1];
      if (text !== null) this.#add(text);
    }
    if (text !== null || isAllSaid(level)) return text !== '';
    level.children = childrenOf(element);
    if (!isInline && !level.inCode && !PROSE_TAGS.has(tag)) level.children = inDrawnOrder(level.children, { display });
    return true;
  }

  /** @type {(span: Element, outer: Level) => boolean} False unless it is a word of code with no job but its colour. */
  #readWord(span, outer) {
    const text = onlyTextOf(span);
    const attributes = text ? attributeNamesOf(span) : [];
    if (!text || attributes.length !== 1 || attributes[0] !== 'class' || outer.listensForEntries || listensForClicks(span)) return false;
    if (this.#wordsOf !== outer) this.#plainWords.clear();
    this.#wordsOf = outer;
    const kind = attributeOf(span, 'class');
    if (!this.#plainWords.has(kind)) {
      const { display, visibility, cursor } = styleOf(span);
      if (display !== 'inline' || visibility !== 'visible' || (cursor === 'pointer' && !outer.hasPointer)) return false;
      this.#plainWords.add(kind);
    }
    if (!outer.isClipped && !outer.isSaid) this.#add(text);
    return true;
  }

  #endsInDigit() {
    const code = this.#lastText.charCodeAt(this.#lastText.length - 1);
    return code >= 0x30 && code <= 0x39;
  }

  /** @param {string} text */
  #add(text) {
    if (text) this.#run += this.#lastText = text;
  }

  /** @type {(element: Element, outer: Level) => boolean} False if it is read under its owner instead. */
  #take(element, outer) {
    if (!this.#taken.has(element)) return Boolean(this.#taken.add(element));
    return referencedBy(outer.element, 'aria-owns').includes(element);
  }

  /** @type {(owner: Element) => Element[]} Those that were read already stay where they are. */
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
    const role = isBarePhrase(tag, attributes) ? 'generic' : roleOf(element);
    const { cursor } = style;
    const isRoot = tag === 'html' || tag === 'body';
    const line = isPlain || isRoot || (outer.inControl && !outer.hasPrice) ? 'none' : style.textDecorationLine;
    const isStruck = line !== 'none' && role !== 'deletion' && line.includes('line-through');
    level.hasPointer = cursor === 'pointer';
    if (!isRoot && !outer.inControl) findClues(level, outer, attributes, role === 'generic' && !isPlain ? line : '');
    const opensNotice = !isRoot && !outer.isNotice && (NOTICE_ROLES.has(role) || isStyledAsNotice(element, attributes));
    const hasAria = attributes.some(isAria);
    const isGrip = attributes.includes('draggable') ? attributeOf(element, 'draggable') === 'true' : GRIPS.has(cursor);
    const isNamed = hasAria && isMatch(element, '[aria-label], [aria-labelledby]');
    if (!isPlain && !isNamed && !level.clues.length && this.#showIcon(level, outer, role, facts)) return;
    const isMarked = isStruck || (hasAria && attributes.includes('aria-current'));
    if (isInline && PHRASES.has(role) && !level.clues.length && !opensNotice && !isNamed && !isGrip && !isMarked) {
      level.gap = facts.display === 'inline' || facts.display === 'contents' ? '' : ' ';
      this.#add(level.gap || (isPlain || level.isSaid || !this.#endsInDigit() ? '' : shiftMark(element, this.#lastText)));
      return;
    }
    if (role === 'img' && !level.clues.length && (outer.isSaid || attributeOf(element, 'aria-hidden') === 'true')) {
      level.isShown = false;
      level.isSaid = true;
      return;
    }
    const item = this.#open(level, outer, element, role);
    level.isNotice ||= opensNotice;
    level.inRow ||= ROW_ROLES.has(role);
    if (!PHRASES.has(role) || isNamed || isMarked) this.#describe(level, hasAria);
    if (outer.isSaid && !item.isControl && role !== 'iframe') item.name = '';
    if (isStruck) strike(item, isInline);
    // A name cannot say which of its prices is the old one.
    if ((item.shownAs || role) === 'deletion' && outer.controlRole !== 'textbox') level.isSaid = false;
    if (CELL_ROLES.has(role) && attributes.length) item.addStates(spansOf(element));
    if (!item.isControl && !outer.inControl && !isRoot) addAffordances(item, style, isGrip && cursor !== parentCursor(outer, cursor));
    if (element instanceof HTMLSelectElement) for (const option of optionsOf(element, item)) this.items.push(option);
  }

  /** @type {(level: Level, outer: Level, role: string, facts: Facts) => boolean} False if it is none that tells something. */
  #showIcon(level, outer, role, { tag, attributes, text }) {
    if (outer.inControl ? !ENTRY_ROLES.has(outer.controlRole) : outer.isSaid) return false;
    const { element } = level;
    const isPicture = tag === 'svg' ? role === 'img' : tag === 'img' || tag.endsWith('-icon');
    const isBlank = text !== null && text.length <= LONGEST_LIGATURE && role === 'generic' && attributes.some(isTellingOfIcon);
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
    const saysItsText = nameItem(item) && item.name.length <= LONGEST_NAME;
    // A submenu or subtree is no part of the name of the entry that holds it.
    const isApart = item.role === 'group' || item.role === 'menu';
    level.isSaid = saysItsText || (level.isSaid && !isApart) || (item.role === 'textbox' && isSecret(item.element));
    level.inControl = (item.isControl && item.role !== 'listbox' && item.role !== 'combobox') || (level.inControl && !isApart);
    if (item.isControl) {
      level.clues = NO_CLUES;
      level.controlRole = item.role;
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
      this.#add((level.gap = ' '));
      if (!isVisible(field)) return;
    }
    const name = nameOf(field, role);
    const isTheName = !isMatch(field, '[aria-label], [aria-labelledby]') || name === tidy(/** @type {HTMLElement} */ (level.element).innerText);
    level.isSaid ||= isTheName && name.length <= LONGEST_NAME;
  }

  /** @type {(level: Level, outer: Level, element: Element, role: string) => Item} */
  #open(level, outer, element, role) {
    this.#endRun(outer);
    level.item = new Item(element, role, outer.item);
    level.ownsItem = true;
    this.items.push(level.item);
    return level.item;
  }

  /** @param {Level} level */
  #leave(level) {
    this.#levels.pop();
    this.#add(level.after);
    const { item, clues } = level;
    if (level.absence && !this.#levels.at(-1)?.absence) this.#endRun(level);
    this.#add(level.gap);
    if (!level.ownsItem || !item.parent) return;
    this.#endRun(level);
    if (clues.length) judgeClickable(item, clues);
    if (clues.length && level.absence) markAbsent(item, level.absence);
    if (item.isControl || ROW_ROLES.has(item.role) || (item.name && item.role === 'generic')) addClassState(item);
    settle(item, item.parent);
  }

  /** @param {Level} level Makes lines of the text gathered since the last item began or ended. */
  #endRun({ item: parent, isNotice, absence }) {
    let rest = tidy(this.#run);
    this.#run = this.#lastText = '';
    while (rest) {
      const end = rest.length > LONGEST_TEXT ? Math.max(rest.lastIndexOf(' ', LONGEST_TEXT), 0) || LONGEST_TEXT : rest.length;
      const item = new Item(parent.element, 'text', parent);
      item.text = end < rest.length ? rest.slice(0, end).toWellFormed() : rest;
      if (absence) item.absence = absence;
      else if (isNotice) item.describe({ notice: true });
      rest = end < rest.length ? rest.slice(end).trimStart().toWellFormed() : '';
      this.items.push(item);
      parent.prose += end;
      parent.lines++;
      parent.texts++;
      parent.last = item;
    }
  }
}

/** @type {(name: string) => boolean} */
const isAria = (name) => name.startsWith('aria-');

/** @type {(name: string) => boolean} */
const isTellingOfIcon = (name) => name === 'class' || name.endsWith('icon');

/** @type {(element: Element) => boolean} */
const holdsOnlyPhrases = (element) => !shadowRootOf(element) && tagOf(element) !== 'slot' && !firstMatch(element, NO_PHRASE);

/** @type {(level: Level) => boolean} Nothing in it could add to the name of the control that it is part of. */
function isAllSaid({ element, isSaid, inControl, controlRole, hasPrice }) {
  return isSaid && inControl && !ENTRY_ROLES.has(controlRole) && !hasPrice && holdsOnlyPhrases(element);
}

/** @type {(level: Level, outer: Level, attributes: string[], line: string) => void} `line` is empty if it cannot be a link. */
function findClues(level, outer, attributes, line) {
  const clues = cluesOf(level.element, attributes, level.hasPointer && !outer.hasPointer);
  const mayBeLink = line !== '' && !clues.length && !outer.hasPointer && (line === 'underline' || attributes.includes('class'));
  if (mayBeLink && isDrawnAsLink(level.element, outer.element, line === 'underline')) clues.push('link-like');
  if (outer.listensForEntries && !clues.includes('onclick')) clues.push('onclick');
  level.listensForEntries = clues.length === 1 && clues[0] === 'onclick' && !outer.listensForEntries && listensForEntries(level.element);
  if (clues.length && !level.listensForEntries) level.clues = clues;
  // A listener on a large part of the page serves the things inside, and says nothing of its icons.
  level.inClickable ||= clues.includes('cursor:pointer') || (level.clues.length > 0 && isListed(level.element));
}

/** @type {(element: Element, attributes: string[]) => boolean} */
function isStyledAsNotice(element, attributes) {
  if (attributes.includes('aria-live') && attributeOf(element, 'aria-live') === 'assertive') return true;
  return attributes.includes('class') && NOTICE_CLASS.test(attributeOf(element, 'class') ?? '');
}

/** @type {(outer: Level, cursor: string) => string} */
const parentCursor = (outer, cursor) => (GRIPS.has(cursor) ? getComputedStyle(outer.element).cursor : '');

/** @type {(item: Item, style: CSSStyleDeclaration, isDraggable: boolean) => void} */
function addAffordances(item, style, isDraggable) {
  const { element } = item;
  const mayScroll = item.role !== 'paragraph' && SCROLLS.has(style.overflowY);
  const isScrollable = mayScroll && propertyOf(element, 'scrollHeight') > propertyOf(element, 'clientHeight') + 8;
  if (!isDraggable && !isScrollable) return;
  item.addStates([isDraggable ? 'draggable' : [], isScrollable ? 'scrollable' : []].flat());
}
