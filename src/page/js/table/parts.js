// Takes a card apart into its fields, as a tree that can be compared with another card's.

import { attributeOf, childrenOf, isElement, isMatch, isText, isVisible, tagOf, textContentOf } from '../dom.js';
import { styleOf } from '../read/styles.js';
import { FIELDS, cellText, choicesIn, isUnseen, ownText } from './cells.js';

/**
 * @typedef {object} Part
 * @property {string} tag
 * @property {string[]} marks Its classes, and other attributes that say which field it is.
 * @property {string} text Empty if it has parts.
 * @property {string} [label] What the page calls it.
 * @property {Part[]} [parts]
 */

const NAMING = ['itemprop', 'data-label', 'data-field', 'data-testid', 'slot'];
/** Whatever is inside these is one text. */
const WHOLE = 'h1, h2, h3, h4, h5, h6, a, button, label, time, dd, dt';
const NOT_READ = 'img, picture, svg, video, canvas, br, hr, script, style';
const WORDY = /[\p{L}\p{N}]/u;
const LONGEST_LABEL = 40;
const AMOUNT = /^\p{Sc}?[\d\s.,]+\p{Sc}?$/u;
const LEAD = /^(\p{L}[\p{L}\p{N} ./()-]{0,38}?) ?:(?:\s+|$)/u;

/** @type {WeakMap<Part, Element>} */
export const elementOfPart = new WeakMap();

/** @type {(part: Part) => Part[]} */
export const leavesOf = (part) => part.parts?.flatMap(leavesOf) ?? [part];

/** @type {(part: Part) => { label: string, value: string } | null} The halves of a text such as "Beds: 2". A title has none. */
export function halvesOf({ tag, text }) {
  const match = /^(?:h\d|a)$/.test(tag) ? null : LEAD.exec(text);
  return match && { label: match[1], value: text.slice(match[0].length) };
}

/** @type {(card: Element) => Part} Wrappers around the whole card are left out, as only some cards may have a link. */
export function cardOf(card) {
  let part = partOf(card);
  while (part.parts?.length === 1 && part.parts[0].parts) [part] = part.parts;
  return part.parts ? part : { ...part, text: '', parts: [part] };
}

/** @type {(element: Element) => Part} */
function partOf(element) {
  const marks = [...NAMING, 'class'].flatMap((name) => attributeOf(element, name)?.match(/\S+/g) ?? []);
  /** @type {Part} */
  const part = { tag: tagOf(element), marks, text: '' };
  elementOfPart.set(part, element);
  const label = attributeOf(element, 'data-label');
  if (label) part.label = label.toWellFormed();
  const nodes = childrenOf(element).filter((node) => (isElement(node) ? isRead(node) : isText(node) && WORDY.test(node.data)));
  const isOneText = (nodes.some(isText) || isMatch(element, WHOLE)) && nodes.every((node) => !isElement(node) || isPhrase(node));
  const parts = isOneText || isMatch(element, FIELDS) || isAmount(element, nodes) || isRadioGroup(element, nodes) ? [] : labelled(nodes.map((node) => (isElement(node) ? partOf(node) : looseText(node, element))));
  const hasText = parts.some((inner) => inner.text || inner.parts);
  return Object.assign(part, hasText ? { parts } : { text: cellText(element) });
}

/** @type {(element: Element, nodes: Node[]) => boolean} A price whose sign or cents have an element of their own. */
const isAmount = (element, nodes) =>
  nodes.length > 1 && nodes.length < 5 && nodes.some((node) => isElement(node) && (tagOf(node) === 'sup' || /^\p{Sc}$/u.test(textContentOf(node).trim()))) && AMOUNT.test(textContentOf(element).trim());

/** @type {(element: Element, nodes: Node[]) => boolean} */
const isRadioGroup = (element, nodes) =>
  nodes.length > 1 && nodes.every((node) => isElement(node) && isMatch(node, 'label, input, [role=radio]')) && choicesIn(element).size > 0;

/** @type {(element: Element) => boolean} */
const isRead = (element) => !isMatch(element, NOT_READ) && isVisible(element) && !isUnseen(element);

/** @type {(element: Element) => boolean} Whether it runs on in a line of text, with all that it holds. */
const isPhrase = (element) =>
  /^(?:inline|contents)/.test(styleOf(element).display) && childrenOf(element).every((child) => !isElement(child) || !isRead(child) || isPhrase(child));

/** @type {(node: Node, parent: Element) => Part} */
const looseText = (node, parent) => ({ tag: '', marks: [], text: isText(node) ? ownText(node, parent) : '' });

/** @type {(parts: Part[]) => Part[]} A term, or a short text that ends in a colon, names the part after it. */
function labelled(parts) {
  return parts.filter((part, at) => {
    const isLabel = part.tag === 'dt' || (part.text.endsWith(':') && part.text.length <= LONGEST_LABEL);
    if (!isLabel || !part.text || !parts[at + 1]) return true;
    // A label with no value is followed by the next label.
    const next = parts[at + 1];
    if (part.tag !== 'dt' && next.tag === part.tag && next.marks[0] === part.marks[0] && halvesOf(next)) return true;
    next.label = part.text.replace(/\s*:$/, '');
    return false;
  });
}
