// Stores what only CDP can see of a page: click listeners and closed shadow roots. The daemon reports them here.

import { attributeOf, boxOf, isElement, isMatch, isOpen, openShadowRoot, rootOf, shadowRootOf, tagOf } from '../dom.js';
import { setOf } from './words.js';

/**
 * @typedef {object} Hosts The elements that may host a closed shadow root.
 * @property {Element[]} likely
 * @property {Element[]} possible They could be hosts, but show no sign of it.
 */

/** With more possible hosts than this, each is checked only once, and only if the markup suggests a closed root. */
const MANY = 500;
const MOST_SUSPECTS = 50_000;
const POSSIBLE_HOSTS = setOf('article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span');

/** @type {WeakMap<Node, number>} The protocol's id of each node that was found to have a listener. */
const nodeIds = new WeakMap();
/** @type {Set<number>} */
let clickListeners = new Set();
/** @type {WeakMap<Element, number>} The height that each suspected host had when it was asked about. */
const asked = new WeakMap();
/** @type {Set<Element>} Kept until the daemon has checked them, because a read may be cancelled. */
const suspects = new Set();
/** @type {Element[]} The suspects that the daemon is checking now. */
let listed = [];

/**
 * Takes nodes from the protocol, with their ids. Any closed roots that they are, or are in, become readable.
 * @param {...(Node | number[])} nodesThenIds
 */
export function learnNodes(...nodesThenIds) {
  const ids = /** @type {number[]} */ (nodesThenIds.pop());
  nodesThenIds.forEach((node, index) => {
    if (!(node instanceof Node)) return;
    if (isElement(node)) nodeIds.set(node, ids[index]);
    for (let root = rootOf(node); root instanceof ShadowRoot; root = rootOf(root.host)) {
      if (!isOpen(root) && canHost(tagOf(root.host))) openShadowRoot(root);
    }
  });
}

/** @param {number[]} ids The nodes that now listen for presses. */
export function setClickListeners(ids) {
  clickListeners = new Set(ids);
}

/** @type {(element: Element) => boolean} */
export const listensForClicks = (element) => clickListeners.size > 0 && clickListeners.has(nodeIds.get(element) ?? 0);

/** @type {(tag: string) => boolean} */
export const canHost = (tag) => POSSIBLE_HOSTS.has(tag) || tag.includes('-');

/**
 * Whether an element looks like the host of a closed root: a custom element, or one with height but no content.
 * @type {(element: Element, tag: string, isEmpty: boolean) => boolean}
 */
export function looksLikeHost(element, tag, isEmpty) {
  if (tag.includes('-') && isMatch(element, ':defined')) return true;
  return isEmpty && !attributeOf(element, 'aria-hidden') && hasArea(boxOf(element));
}

/** @type {(box: DOMRect) => boolean} */
const hasArea = ({ width, height }) => width > 0 && height > 0;

/**
 * Picks the elements for the daemon to check: new ones, and those whose height changed since its last check.
 * @param {Hosts} hosts
 * @returns {'none' | 'few' | 'many'}
 */
export function chooseSuspects({ likely, possible }) {
  const measured = new Set(possible.length <= MANY ? [...likely, ...possible] : likely);
  for (const host of measured) suspect(host, boxOf(host).height);
  for (const host of possible) if (!asked.has(host)) suspect(host, -1);
  return suspects.size > MANY ? 'many' : suspects.size ? 'few' : 'none';
}

/** @type {(host: Element, height: number) => void} */
function suspect(host, height) {
  if (asked.get(host) !== height && !shadowRootOf(host)) suspects.add(host);
  asked.set(host, height);
}

/** @returns {Element[]} */
export function listSuspects() {
  listed = [...suspects];
  return listed.slice(0, MOST_SUSPECTS);
}

export function clearListedSuspects() {
  for (const host of listed.splice(0)) suspects.delete(host);
}

export function clearSuspects() {
  suspects.clear();
}

/** @returns {Document} The daemon searches its markup for closed roots. */
export function wholeDocument() {
  return document;
}
