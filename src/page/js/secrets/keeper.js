// Knows which fields and texts of a document hold a stored secret. It learns only what the document has been given.
//
// Other scripts ask it through `tabhandSecrets`, so a document without secrets never loads this one.

import { attributeNamesOf, attributeOf, deepQuery, isConnected, parentOf, rootOf } from '../dom.js';
import { Refusal, advice } from '../refusal.js';
import { Cover } from './cover.js';
import { ALL_CHANGES, FIELDS, contentOf, rootsNow, textNodesIn, unlessBlank } from './places.js';
import { clear, seal } from './seal.js';

const MASK = 'REDACTED';
/** As in `mask/stored.rs`. */
const SHORTEST_INSIDE_WORD = 4;
/** A shorter text is too often spelled by its neighbours by chance, as 1234 is by a pager. */
const SHORTEST_SPLIT = 6;
/** The attributes whose text the browser draws. */
const LABELS = ['placeholder', 'alt', 'label'];
/** A script can set a field's value with no event and no mutation. */
const RECHECK_MS = 100;

export class Keeper {
  /** @type {Set<string>} */
  #known = new Set();
  #pattern = /(?!)/g;
  /** @type {Set<HTMLElement>} A field stays here until it is empty, whatever the page makes of its text. */
  #holders = new Set();
  /** @type {WeakMap<Element, string>} What the caller or a person wrote, which is no secret to them. */
  #written = new WeakMap();
  /** @type {Set<Element | null>} The elements over which a secret is split, as a code is over its slots. */
  #splitOver = new Set();
  /** @type {Range[]} Where the page's text shows a secret. */
  echoes = [];
  /** @type {Element[]} Those whose style sheet draws an attribute that has a secret. */
  #generators = [];
  /** @type {Set<Document | ShadowRoot>} */
  #roots = new Set();
  /** Whether a secret has been selected, and so may be in the system's selection. */
  #wasSelected = false;
  #cover = new Cover();
  #observer = new MutationObserver(records => {
    if (records.some(record => !Cover.isOwn(record))) this.refresh(records.some(record => record.addedNodes.length));
  });

  constructor() {
    seal(this);
    setInterval(() => this.#refreshFields(), RECHECK_MS);
  }

  /** @param {string[]} texts @returns {boolean} Whether any was new. */
  learn(texts) {
    if (texts.every(text => this.#known.has(text))) return false;
    for (const text of texts) this.#known.add(text);
    const source = (/** @type {string} */ text) => {
      const escaped = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
      return text.length < SHORTEST_INSIDE_WORD ? `(?<![a-zA-Z\\d])${escaped}(?![a-zA-Z\\d])` : escaped;
    };
    this.#pattern = new RegExp([...this.#known].sort((a, b) => b.length - a.length).map(source).join('|'), 'g');
    this.refreshAll();
    return true;
  }

  /** @param {HTMLElement} field It has just been given a secret, or a part of one. */
  hold(field) {
    if (contentOf(field)) this.#holders.add(field);
    this.#refreshFields();
  }

  /** @param {Element} element */
  holds(element) {
    if (!(element instanceof HTMLElement) || !Element.prototype.matches.call(element, FIELDS)) return false;
    const text = contentOf(element);
    if (!text) this.#holders.delete(element);
    else if (this.#written.get(element) !== text && this.hide(text) !== text) this.#holders.add(element);
    return this.#holders.has(element);
  }

  /** The fields that hold a secret now. */
  holders() {
    this.#refreshFields();
    return [...this.#holders].filter(isConnected);
  }

  /** @param {Element} field Whether it has other text beside the secret, which clearing it would lose. */
  holdsMore(field) {
    const text = contentOf(field);
    return this.hide(text) !== text && this.hide(text).trim() !== MASK;
  }

  /** @param {HTMLElement} field @returns {boolean} Whether it held a secret. It is then empty, and ordinary again. */
  release(field) {
    if (!this.holds(field)) return false;
    clear(field);
    this.#refreshFields();
    return true;
  }

  /** @param {Element} field */
  noteWritten(field) {
    this.#written.set(field, contentOf(field));
  }

  /** @param {boolean} isSelected Without it, this tells a new daemon what the last one was told. */
  reportSelection(isSelected) {
    this.#wasSelected ||= isSelected;
    if (this.#wasSelected) globalThis.tabhandTell?.('selectedSecret');
  }

  /** @param {string} text */
  hide(text) {
    return text.replace(this.#pattern, MASK);
  }

  /** @param {Element} parent @param {string} text One of its texts. */
  hideIn(parent, text) {
    return this.#splitOver.has(parent) && text.trim() ? MASK : this.hide(text);
  }

  /** The elements whose text shows a secret, or a part of one. */
  echoHolders() {
    return this.echoes.flatMap(range => parentOf(range.startContainer) ?? []);
  }

  /** Whether a PDF would have a secret where nothing can cover it. */
  isInTitleOrLink() {
    const links = deepQuery(document, 'a[href]').map(link => (link instanceof HTMLAnchorElement ? link.href : ''));
    return [document.title || location.href, ...links].some(text => this.hide(text) !== text);
  }

  /**
   * Refuses a selector that could compare an attribute that has a secret. What it compares it with plays no part.
   * @param {string} selector
   */
  checkSelector(selector) {
    if (!selector.includes('=')) return;
    const words = selector.toLowerCase();
    for (const element of deepQuery(document, '*')) {
      for (const name of attributeNamesOf(element)) {
        const isNamed = words.includes('\\') || words.includes(name.toLowerCase().replace(/.*:/, ''));
        const text = (isNamed && attributeOf(element, name)) || '';
        if (this.hide(text) === text && !(text && name.includes('value') && this.holds(element))) continue;
        throw new Refusal(`this page has a secret in a ${name} attribute, so a selector may not compare those`, advice('use a ref or a name'));
      }
    }
  }

  /** As `refresh`, and also what takes too long to do at every change. */
  refreshAll() {
    const shows = (/** @type {string | null} */ text) => text !== null && this.hide(text) !== text;
    const isGenerated = (/** @type {Element} */ element) => ['::before', '::after'].some(part => getComputedStyle(element, part).content !== 'none');
    const hasSecret = (/** @type {Element} */ element) => attributeNamesOf(element).some(name => shows(attributeOf(element, name)));
    this.#generators = deepQuery(document, '*').filter(element => hasSecret(element) && isGenerated(element));
    this.refresh(true);
  }

  /** @param {boolean} mayHaveNewRoots */
  refresh(mayHaveNewRoots) {
    if (mayHaveNewRoots) this.#roots = new Set([...rootsNow(), ...[...this.#holders].filter(isConnected).map(field => rootOf(field))]);
    for (const root of this.#roots) this.#observer.observe(root, ALL_CHANGES);
    this.#refreshEchoes();
    this.#refreshFields();
  }

  #refreshFields() {
    const fields = [...this.#roots].flatMap(root => [.../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(FIELDS))]);
    const boxes = fields.filter(field => field instanceof HTMLInputElement);
    const isWritten = (/** @type {HTMLInputElement} */ box) => this.#written.get(box) === box.value;
    for (const parts of this.#matchesAcross(boxes.map(box => (isWritten(box) ? '' : box.value)))) {
      for (const { index } of parts) this.#holders.add(boxes[index]);
    }
    const holders = [...new Set([...fields, ...this.#holders])].filter(field => this.holds(field));
    this.#cover.setFields(holders);
    // The browser would save the text of such a field, to suggest it later and to put it back after Back.
    const isSaved = (/** @type {HTMLElement} */ field) => field.matches('input:not([type=password i]), textarea') && attributeOf(field, 'autocomplete') !== 'off';
    for (const field of holders.filter(isSaved)) field.setAttribute('autocomplete', 'off');
  }

  #refreshEchoes() {
    const nodes = [...this.#roots].flatMap(textNodesIn);
    this.#splitOver.clear();
    const texts = nodes.map(node => node.data);
    const matches = [...this.#matchesWithin(texts), ...this.#matchesAcross(texts), ...this.#matchesAcross(texts.map(unlessBlank))];
    this.echoes = matches.flatMap(parts =>
      parts.map(({ index, start, end }) => {
        if (parts.length > 1) this.#splitOver.add(parentOf(nodes[index]));
        const range = new Range();
        range.setStart(nodes[index], start);
        range.setEnd(nodes[index], end);
        return range;
      }),
    );
    this.#cover.setEchoes(this.echoes);
    const labelled = [...this.#roots].flatMap(root => [...root.querySelectorAll(LABELS.map(name => `[${name}]`).join())]);
    const showing = labelled.filter(element => LABELS.some(name => (attributeOf(element, name) ?? '').search(this.#pattern) >= 0));
    const listOf = (/** @type {Element} */ element) => Element.prototype.closest.call(element, 'select') ?? [];
    this.#cover.setDrawn([...showing, ...this.#generators, ...[...showing, ...this.echoHolders()].flatMap(listOf)]);
  }

  /** @param {string[]} texts The result has each secret that is whole in one of them. */
  #matchesWithin(texts) {
    return texts.flatMap((text, index) =>
      text.search(this.#pattern) < 0 ? [] : [...text.matchAll(this.#pattern)].map(match => [{ index, start: match.index, end: match.index + match[0].length }]),
    );
  }

  /** @param {string[]} texts The result has each secret that runs across several, with the part that each has of it. */
  #matchesAcross(texts) {
    const across = [];
    let [index, offset] = [0, 0];
    for (const { index: start, 0: found } of texts.join('').matchAll(this.#pattern)) {
      while (offset + texts[index].length <= start) offset += texts[index++].length;
      const parts = [];
      for (let [next, from] = [index, offset]; from < start + found.length; from += texts[next++].length) {
        if (texts[next]) parts.push({ index: next, start: Math.max(start - from, 0), end: Math.min(start + found.length - from, texts[next].length) });
      }
      if (parts.length > 1 && found.length >= SHORTEST_SPLIT) across.push(parts);
    }
    return across;
  }
}

/** It outlives the daemon, as the secret in the page does. */
export function keeper() {
  return (globalThis.tabhandSecrets ??= new Keeper());
}

/** @param {string[]} texts */
export function learn(texts) {
  return keeper().learn(texts);
}
