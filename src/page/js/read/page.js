// The functions that Rust calls to read a snapshot of the page.

import { deepQuery, isWithin, parentOf, selectAll } from '../dom.js';
import { Refusal, advice } from '../refusal.js';
import { adopt, assignKeys, resolve } from '../refs.js';
import { tickingElements, watchActivity } from './activity.js';
import { mediumOfDocument, nameOfFile, unreadableNote } from './documents.js';
import { markEmphasis } from './emphasis.js';
import { describeFormatting } from './formatting.js';
import { Item } from './item.js';
import { landmark } from './landmark.js';
import { describeLayout, isInView } from './layout.js';
import { markDrawnModal } from './modals.js';
import { contentName } from './names.js';
import { describeForNames, isGrouping } from './naming.js';
import { noteReading } from './novelty.js';
import { restyled } from './restyles.js';
import { roleOf } from './roles.js';
import { emptyGreyStars } from './stars.js';
import { markTicks } from './ticks.js';
import { addDistinguishingHints } from './twins.js';
import { chooseSuspects, setClickListeners } from './unseen.js';
import { isSecret } from './values.js';
import { Walk } from './walk.js';
import { abridged, clip, setOf, tidy } from './words.js';

/** These roles get no ref, because actions only ever target their content. */
const UNKEYED = setOf('list rowgroup definition');
const TEXTS = setOf('generic paragraph term listitem row cell gridcell columnheader rowheader');
const LONGEST_PART = 30;
const MOST_LINKS = 100;
const LONGEST_LINK_TEXT = 120;

/**
 * @typedef {object} Request `Request` in `page/read/mod.rs` describes each field.
 * @property {import('../refs.js').Purpose} purpose
 * @property {boolean} controlsOnly
 * @property {boolean} findsLandmark
 * @property {boolean} resolvesUrls
 * @property {boolean} isForNames
 * @property {boolean} isForView
 * @property {boolean} skipsTextRefs
 */

/**
 * Reads the document, or the part under the element with `rootKey`.
 * @param {Request} request
 * @param {number | null} rootKey
 * @param {number[]} listeners The CDP ids of the nodes that have click listeners.
 */
export function read(request, rootKey, listeners) {
  setClickListeners(listeners);
  watchActivity(document);
  if (rootKey === null) noteReading();
  const root = rootKey === null ? document.documentElement : resolve(rootKey);
  const walk = new Walk(request.findsLandmark ? landmark() : null, request);
  if (root && mediumOfDocument()) walk.items.push(mediumItem(root));
  else if (root) walk.read(root);
  addDistinguishingHints(walk.items.filter((item) => item.isControl && !item.isDropped));
  if (request.controlsOnly) hintAtStruckWords(walk.items);
  if (request.isForView) describeForView(walk.items);
  const isKept = filterFor(request);
  const items = walk.items.filter(isKept);
  setDepths(walk.items, isKept);
  assignKeys(items.filter((item) => isKeyed(item, request)), request.purpose);
  if (request.isForNames) describeForNames(items);
  else if (request.purpose === 'comparison') {
    markTickers(items);
    markRestyled(walk.items);
  }
  return {
    nodes: items.map((item) => encode(item, request)),
    landmark: walk.landmarkAt && walk.items.slice(0, walk.landmarkAt).filter(isKept).length,
    title: tidy(document.title),
    suspects: chooseSuspects(walk.hosts),
  };
}

/** @type {(request: Request) => (item: Item) => boolean} */
function filterFor({ controlsOnly, isForView, isForNames }) {
  if (controlsOnly) return isActionable;
  return isForView ? isInView : (item) => !item.isDropped || (isForNames && isGrouping(item));
}

/** @param {Item[]} items */
function describeForView(items) {
  markDrawnModal(items);
  describeLayout(items);
  emptyGreyStars(items);
  const shown = items.filter(({ isDropped, role }) => !isDropped && role !== 'text');
  markTicks(shown);
  markEmphasis(shown);
  describeFormatting(shown);
}

/**
 * @param {Item[]} items A controls-only snapshot has no line for struck-out text, such as an old price, so the control
 *   gets a hint.
 */
function hintAtStruckWords(items) {
  for (const { role, shownAs, text, parent } of items) {
    if ((shownAs || role) !== 'deletion' || !text) continue;
    let control = parent;
    while (control && !control.isControl) control = control.parent;
    if (control?.name && !control.details?.hint) control.describe({ hint: `${abridged(text, LONGEST_PART)} is struck out` });
  }
}

/** @type {(root: Element) => Item} The one line of a document that is a file, not a page. */
function mediumItem(root) {
  const medium = mediumOfDocument();
  const element = document.querySelector('img, video, audio') ?? root;
  const item = new Item(element, roleOf(element), null);
  item.shownAs = medium === 'image' ? 'img' : medium;
  item.name = nameOfFile();
  item.text = unreadableNote();
  return item;
}

/**
 * @param {Item[]} items A restyle is reported on the element's own line, or else the first line inside it, or else the
 *   one around it.
 */
function markRestyled(items) {
  const descriptions = restyled(new Set(tickingElements()));
  if (!descriptions.size) return;
  /** @type {Map<Element, Item>} */
  const lines = new Map();
  for (const item of items.filter(({ isDropped }) => !isDropped)) {
    if (item.role !== 'text') lines.set(item.element, item);
    for (let above = item.parent; above?.isDropped && !lines.has(above.element); above = above.parent) lines.set(above.element, item);
  }
  for (const [element, description] of descriptions) {
    /** @type {Element | null} */
    let at = element;
    while (at && !lines.has(at)) at = parentOf(at);
    const line = at && lines.get(at);
    if (!line || (line.details?.restyled && line.element !== element)) continue;
    line.describe({ restyled: placeIn(line, element) + description });
  }
}

/**
 * A prefix that says which element changed, if it is not the line's own.
 * @type {(line: Item, element: Element) => string}
 */
function placeIn(line, element) {
  // An editor's content may be a secret, so it is not quoted.
  if (line.element === element || line.role === 'textbox') return '';
  if (!isWithin(element, line.element)) return 'around it: ';
  const words = abridged(contentName(element), LONGEST_PART);
  return words && words !== (line.name || line.text) ? `${words}: ` : '';
}

/** @param {Item[]} items */
function markTickers(items) {
  for (const ticker of tickingElements()) {
    const ticking = contentName(ticker);
    for (const item of ticking ? items : []) {
      const text = item.name || item.text;
      if (text.includes(ticking) && isWithin(ticker, item.element)) item.describe({ ticking });
      else if (text && ticking.includes(text) && isWithin(item.element, ticker)) item.describe({ ticking: text });
    }
  }
}

/** @type {(item: Item) => boolean} */
const isActionable = (item) => !item.isDropped && (item.isControl || item.role === 'iframe' || item.shownAs === 'pdf');

/** @type {(item: Item, request: Request) => boolean} */
function isKeyed({ role, name, text, texts, details, isControl, isDropped, shownAs }, { isForNames, skipsTextRefs }) {
  if (role === 'text' || isDropped) return false;
  if (isControl || details?.states) return true;
  if (skipsTextRefs && TEXTS.has(shownAs || role)) return false;
  // Any text can be named, and then needs a ref on or around it.
  return !UNKEYED.has(role) || name !== '' || (isForNames && (text !== '' || texts > 0));
}

/** @type {(items: Item[], isKept: (item: Item) => boolean) => void} */
function setDepths(items, isKept) {
  for (const item of items) item.depth = item.parent ? item.parent.depth + Number(isKept(item.parent)) : 0;
}

/** @type {(item: Item, request: Request) => unknown[]} The fields of `snapshot::Node`, without empty last ones. */
function encode(item, { resolvesUrls, isForView }) {
  if (item.absence) item.addStates([item.absence]);
  const { depth, text, key, name, url, details, element } = item;
  const role = item.shownAs || item.role;
  const address = resolvesUrls && url ? (URL.parse(url, element.baseURI)?.href ?? url) : url;
  if (isForView && item.gap) return [depth, role, text, key, name, address, details, item.gap];
  if (details) return [depth, role, text, key, name, address, details];
  if (name || url) return [depth, role, text, key, name, address];
  return key ? [depth, role, text, key] : [depth, role, text];
}

/**
 * The key of the one element that a selector matches; null if there is none.
 * @param {string} selector
 * @returns {number | null}
 */
export function only(selector) {
  const found = selectAll(selector);
  if (found.length > 1) {
    throw new Refusal(`the selector matches ${found.length} elements`, advice('narrow it to one, or pass a ref instead'));
  }
  return found.length ? adopt(found[0]) : null;
}

/** @returns {[text: string, url: string][]} The document's links, one for each address. */
export function links() {
  const texts = new Map();
  for (const element of deepQuery(document, 'a[href]')) {
    if (!(element instanceof HTMLAnchorElement) || !element.href || texts.has(element.href)) continue;
    if (texts.set(element.href, clip(tidy(element.innerText), LONGEST_LINK_TEXT)).size === MOST_LINKS) break;
  }
  return [...texts].map(([url, text]) => [text || url, url]);
}

/** @returns {Element[]} The fields whose values must not be shown, and the elements whose text has a stored secret. */
export function secretFields() {
  const fields = deepQuery(document, 'input, textarea, [contenteditable]').filter(isSecret);
  return [...new Set([...fields, ...(globalThis.tabhandSecrets?.echoHolders() ?? [])])];
}
