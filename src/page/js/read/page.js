// The reader's entry points.

import { selectAll, shadowRootOf } from '../dom.js';
import { Refusal } from '../refusal.js';
import { adopt, assignKeys, nextNumber, resolve } from '../refs.js';
import { landmark } from './landmark.js';
import { beginAsking, setClickListeners } from './unseen.js';
import { Walk } from './walk.js';
import { clip, setOf, tidy } from './words.js';

/** @typedef {import('./item.js').Item} Item */

/** Roles that are only ever acted on through what is inside them. */
const UNKEYED = setOf('text list rowgroup definition');
const MOST_SUSPECTS = 500;
const MOST_LINKS = 100;
const LONGEST_LINK_TEXT = 120;

/**
 * @typedef {object} Request `page::read::Request` describes each field.
 * @property {number | null} root
 * @property {boolean} controlsOnly
 * @property {boolean} mayRebind
 * @property {boolean} findsLandmark
 * @property {boolean} resolvesUrls
 * @property {boolean} suspectsAll
 * @property {boolean} mayAsk
 * @property {number[]} listeners
 */

/**
 * Reads the document, or the part under `root`.
 * @param {Request} request
 */
export function read(request) {
  setClickListeners(request.listeners);
  const root = request.root === null ? document.documentElement : resolve(request.root);
  const walk = new Walk({ landmark: request.findsLandmark ? landmark() : null, suspectsAll: request.suspectsAll });
  if (root) walk.read(root);
  const suspects = request.mayAsk ? walk.suspects.values().filter(beginAsking).take(MOST_SUSPECTS).map(adopt).toArray() : [];
  const isKept = request.controlsOnly ? isActionable : (/** @type {Item} */ item) => !item.isDropped;
  const items = walk.items.filter(isKept);
  setDepths(walk.items, isKept);
  assignKeys(items.filter(isKeyed), request);
  return {
    nodes: items.map((item) => encode(item, request.resolvesUrls)),
    landmark: walk.landmarkAt && walk.items.slice(0, walk.landmarkAt).filter(isKept).length,
    suspects,
    elements: walk.elements,
    next: nextNumber(),
  };
}

/** @type {(item: Item) => boolean} */
const isActionable = (item) => !item.isDropped && (item.isControl || item.role === 'iframe');

/** @type {(item: Item) => boolean} */
const isKeyed = (item) => !UNKEYED.has(item.role) || item.isControl || item.name !== '' || Boolean(item.details?.states);

/** @type {(items: Item[], isKept: (item: Item) => boolean) => void} */
function setDepths(items, isKept) {
  for (const item of items) item.depth = item.parent ? item.parent.depth + Number(isKept(item.parent)) : 0;
}

/** @type {(item: Item, resolvesUrls: boolean) => unknown[]} The fields of `snapshot::Node`, without empty last ones. */
function encode({ depth, role, text, key, name, url, details, element }, resolvesUrls) {
  const address = resolvesUrls && url ? (URL.parse(url, element.baseURI)?.href ?? url) : url;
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
  const found = select(selector);
  if (found.length > 1) {
    throw new Refusal(`the selector matches ${found.length} elements; narrow it to one, or pass a ref instead`);
  }
  return found.length ? adopt(found[0]) : null;
}

/** @type {(selector: string) => Element[]} */
export function select(selector) {
  try {
    return selectAll(selector);
  } catch {
    throw new Refusal(`${JSON.stringify(selector)} is not a valid CSS selector`);
  }
}

/** @returns {[text: string, url: string][]} The document's links, one for each address. */
export function links() {
  const texts = new Map();
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      const inner = shadowRootOf(element);
      if (inner) roots.push(inner);
      if (!(element instanceof HTMLAnchorElement) || !element.href || texts.has(element.href)) continue;
      if (texts.size < MOST_LINKS) texts.set(element.href, clip(tidy(element.innerText), LONGEST_LINK_TEXT));
    }
  }
  return [...texts].map(([url, text]) => [text || url, url]);
}
