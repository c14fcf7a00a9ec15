// What only the protocol can see of a page: listeners and closed shadow roots. The daemon reports them here.

import { attributeOf, boxOf, firstChildOf, isElement, isMatch, openShadowRoot, rootOf, shadowRootOf } from '../dom.js';
import { setOf } from './words.js';

const POSSIBLE_HOSTS = setOf('article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span');

/** @type {WeakMap<Node, number>} The protocol's id of each node that was found to have a listener. */
const nodeIds = new WeakMap();
/** @type {Set<number>} */
let clickListeners = new Set();
/** @type {WeakMap<Element, number>} The height that each suspected host had when it was asked about. */
const asked = new WeakMap();

/**
 * Takes nodes from the protocol, with their ids. Any closed roots that they are, or are in, become readable.
 * @param {number[]} ids
 * @param {Node[]} nodes
 */
export function learnNodes(ids, nodes) {
  nodes.forEach((node, index) => {
    if (!(node instanceof Node)) return;
    if (isElement(node)) nodeIds.set(node, ids[index]);
    for (let root = rootOf(node); root instanceof ShadowRoot; root = rootOf(root.host)) {
      if (root.mode === 'closed') openShadowRoot(root);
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
 * @type {(element: Element, tag: string) => boolean}
 */
export function looksLikeHost(element, tag) {
  if (tag.includes('-') && isMatch(element, ':defined')) return true;
  return !firstChildOf(element) && !attributeOf(element, 'aria-hidden') && hasArea(boxOf(element));
}

/** @type {(box: DOMRect) => boolean} */
const hasArea = ({ width, height }) => width > 0 && height > 0;

/**
 * Notes that the daemon is asked about `element`; false if that was done, and it has not changed since.
 * @type {(element: Element) => boolean}
 */
export function beginAsking(element) {
  if (shadowRootOf(element)) return false;
  const { height } = boxOf(element);
  if (asked.get(element) === height) return false;
  asked.set(element, height);
  return true;
}
