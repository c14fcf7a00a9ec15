// Helpers for walking the composed tree, through shadow roots and slots.
//
// A form's fields shadow its properties in every script world (`form.children` may be an input), so an element of
// unknown kind is read through the accessors here, which come straight from the prototypes.

import { Refusal } from './refusal.js';

/**
 * @param {object} prototype
 * @param {string} name
 * @returns {(target: Node) => any}
 */
function accessor(prototype, name) {
  const property = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(prototype, name));
  return Function.prototype.call.bind(property.get ?? property.value);
}

/** @type {(node: Node) => number} */
export const typeOf = accessor(Node.prototype, 'nodeType');
/** @type {(node: Node) => boolean} */
export const isConnected = accessor(Node.prototype, 'isConnected');
/** @type {(node: Node) => Node | null} */
export const firstChildOf = accessor(Node.prototype, 'firstChild');
/** @type {(node: Node) => Node | null} */
export const nextSiblingOf = accessor(Node.prototype, 'nextSibling');
/** @type {(node: Node) => string} */
export const textContentOf = accessor(Node.prototype, 'textContent');
/** @type {(node: Node) => Document | ShadowRoot} For a connected node. */
export const rootOf = accessor(Node.prototype, 'getRootNode');
/** @type {(element: Element) => string} */
const localNameOf = accessor(Element.prototype, 'localName');
/**
 * In XML, other namespaces get a prefix, so that their `title` is not taken for HTML's.
 * @type {(element: Element) => string}
 */
export const tagOf = document instanceof XMLDocument ? tagInXml : localNameOf;
/** @type {(element: Element) => Element | null} */
export const nextElementOf = accessor(Element.prototype, 'nextElementSibling');
/** @type {(element: Element) => Element | null} */
export const previousElementOf = accessor(Element.prototype, 'previousElementSibling');
/** @type {(element: Element) => string[]} */
export const attributeNamesOf = accessor(Element.prototype, 'getAttributeNames');
/** @type {(element: Element) => DOMRect} */
export const boxOf = accessor(Element.prototype, 'getBoundingClientRect');

/** @type {(node: Node) => Node | null} */
const parentNodeOf = accessor(Node.prototype, 'parentNode');
/** @type {(element: Element) => ShadowRoot | null} */
const openRootOf = accessor(Element.prototype, 'shadowRoot');
/** @type {(element: Element) => Element | null} */
export const firstElementOf = accessor(Element.prototype, 'firstElementChild');
const { CDATA_SECTION_NODE, ELEMENT_NODE, TEXT_NODE } = Node;
const Slot = HTMLSlotElement;
const { checkVisibility, closest, getAttribute, matches, querySelector, querySelectorAll } = Element.prototype;

/** @type {WeakMap<Node, ShadowRoot>} */
const closedRoots = new WeakMap();
let hasClosedRoots = false;
let hasMetRoot = false;

/** @param {Element} element */
function tagInXml(element) {
  const isKnown = element instanceof HTMLElement || element instanceof SVGElement || element instanceof MathMLElement;
  return isKnown ? localNameOf(element) : `xml:${localNameOf(element)}`;
}

/**
 * Safely reads any other property of an element that may be a form.
 * @template {Element} E
 * @template {keyof E} K
 * @param {E} element
 * @param {K} name
 * @returns {E[K]}
 */
export function propertyOf(element, name) {
  return Reflect.get(Object.getPrototypeOf(element), name, element);
}

/** @type {(element: Element, name: string) => string | null} */
export const attributeOf = (element, name) => getAttribute.call(element, name);

/** @type {(element: Element, selector: string) => boolean} */
export const isMatch = (element, selector) => matches.call(element, selector);

/** @type {(element: Element, selector: string) => Element | null} Stays within one shadow tree. */
export const closestMatch = (element, selector) => closest.call(element, selector);

/** @type {(element: Element, selector: string) => Element | null} Stays within one shadow tree. */
export const firstMatch = (element, selector) => querySelector.call(element, selector);

/** @type {(element: Element, selector: string) => Element[]} Stays within one shadow tree. */
export const allMatches = (element, selector) => [...querySelectorAll.call(element, selector)];

/**
 * @param {Node} node
 * @returns {node is Element}
 */
export function isElement(node) {
  return typeOf(node) === ELEMENT_NODE;
}

/**
 * @param {Node} node
 * @returns {node is Text}
 */
export function isText(node) {
  const type = typeOf(node);
  return type === TEXT_NODE || type === CDATA_SECTION_NODE;
}

/**
 * Registers a closed root, which only CDP can reach, so that the helpers here can enter it.
 * @param {ShadowRoot} root
 */
export function openShadowRoot(root) {
  closedRoots.set(root.host, root);
  hasClosedRoots = hasMetRoot = true;
}

/**
 * Never read a root's `mode`. CDP also returns the browser's internal roots, as in a JSON document, an image or a date
 * field, and reading `mode` on one of those crashes the tab.
 * @type {(root: ShadowRoot) => boolean}
 */
export const isOpen = (root) => openRootOf(root.host) === root;

/** @type {(element: Element) => ShadowRoot | null} */
export function shadowRootOf(element) {
  const root = openRootOf(element) ?? (hasClosedRoots ? closedRoots.get(element) : null) ?? null;
  if (root) hasMetRoot = true;
  return root;
}

/** @type {() => boolean} Whether any shadow root has been seen so far. */
export const hasShadowTrees = () => hasMetRoot;

/**
 * Whether it is in a shadow tree or hosts one. Valid only after a walk from the root has entered it.
 * @type {(element: Element) => boolean}
 */
export const touchesShadowTree = (element) => hasMetRoot && (rootOf(element) !== document || shadowRootOf(element) !== null);

/**
 * The element that `node` is drawn in: its slot, its shadow host or its parent.
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  const parent = parentNodeOf(node);
  if (!parent) return null;
  if (!isElement(parent)) return parent instanceof ShadowRoot ? parent.host : null;
  const root = shadowRootOf(parent);
  return (root && slotFor(node, root)) ?? parent;
}

/** @type {(node: Node, root: ShadowRoot) => HTMLSlotElement | null | undefined} */
function slotFor(node, root) {
  // `assignedSlot` hides the slots of a closed root.
  if (isOpen(root)) return propertyOf(/** @type {Element} */ (node), 'assignedSlot');
  return [...root.querySelectorAll('slot')].find((slot) => slot.assignedNodes().includes(node));
}

/**
 * The nodes that are drawn in `node`, text included.
 * @param {Node} node
 * @returns {Node[]}
 */
export function childrenOf(node) {
  const assigned = node instanceof Slot ? node.assignedNodes() : null;
  return assigned?.length ? assigned : nodesIn((isElement(node) && shadowRootOf(node)) || node);
}

/** @type {(parent: Node) => Node[]} The direct children. Use it only if `parent` is neither a host nor a slot. */
export function nodesIn(parent) {
  const children = [];
  for (let child = firstChildOf(parent); child; child = nextSiblingOf(child)) children.push(child);
  return children;
}

/**
 * Visits the same nodes as `childrenOf`, until `continues` returns false.
 * @type {(node: Node, continues: (child: Node) => boolean) => void}
 */
export function everyChild(node, continues) {
  const assigned = node instanceof Slot ? node.assignedNodes() : null;
  if (assigned?.length) return void assigned.every(continues);
  let child = firstChildOf((isElement(node) && shadowRootOf(node)) || node);
  while (child && continues(child)) child = nextSiblingOf(child);
}

/**
 * The text of an element that contains only text; null for any other. It is much faster than `childrenOf`.
 * @type {(element: Element) => string | null}
 */
export function onlyTextOf(element) {
  return firstElementOf(element) || shadowRootOf(element) || element instanceof Slot ? null : textContentOf(element);
}

/**
 * Whether `node` is `ancestor` or is drawn inside it.
 * @type {(node: Node, ancestor: Node) => boolean}
 */
export function isWithin(node, ancestor) {
  /** @type {Node | null} */
  let at = node;
  while (at && at !== ancestor) at = parentOf(at);
  return at !== null;
}

/**
 * Whether styles let the element be drawn. It may still be empty, transparent, covered or scrolled away.
 * @param {Element} element
 * @returns {boolean}
 */
export function isVisible(element) {
  if (checkVisibility.call(element, { visibilityProperty: true })) return true;
  const style = getComputedStyle(element);
  if (style.display !== 'contents' || style.visibility !== 'visible') return false;
  let boxed = parentOf(element);
  while (boxed && getComputedStyle(boxed).display === 'contents') boxed = parentOf(boxed);
  return boxed !== null && checkVisibility.call(boxed);
}

/** @param {HTMLAreaElement} area The result is the visible image that uses this area's map. */
export function imageOf(area) {
  const map = area.closest('map');
  return [...document.images].find((image) => map && image.useMap === `#${map.name || map.id}` && isVisible(image));
}

/** @returns {Element | null} The focused element, inside shadow roots too. */
export function focusedElement() {
  let focused = document.activeElement;
  for (let inner = focused; inner; inner = shadowRootOf(inner)?.activeElement ?? null) focused = inner;
  return focused;
}

/**
 * The elements that an attribute such as `aria-labelledby` lists by id.
 * @type {(element: Element, name: string) => Element[]}
 */
export function referencedBy(element, name) {
  const ids = attributeOf(element, name);
  if (!ids || !isConnected(element)) return [];
  const root = rootOf(element);
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}

/**
 * Every match of a CSS selector, in shadow roots too if the document itself has none.
 * @param {string} selector
 * @returns {Element[]}
 */
export function selectAll(selector) {
  globalThis.tabhandSecrets?.checkSelector(selector);
  const found = matchesIn(document, selector);
  return found.length ? found : deepQuery(document, selector);
}

/**
 * The matches of `selector` under `root`, then those in its shadow roots.
 * @param {Element | Document} root
 * @param {string} selector
 */
export function deepQuery(root, selector) {
  const own = root instanceof Element && shadowRootOf(root);
  /** @type {ParentNode[]} */
  const scopes = own ? [root, own] : [root];
  for (const scope of scopes) {
    for (const element of scope.querySelectorAll('*')) {
      const inner = shadowRootOf(element);
      if (inner) scopes.push(inner);
    }
  }
  return scopes.flatMap((scope) => matchesIn(scope, selector));
}

/** @type {(scope: ParentNode, selector: string) => Element[]} */
function matchesIn(scope, selector) {
  try {
    return [...scope.querySelectorAll(selector)];
  } catch (error) {
    if (error instanceof DOMException) throw new Refusal(`${JSON.stringify(selector)} is not a valid CSS selector`);
    throw error;
  }
}
