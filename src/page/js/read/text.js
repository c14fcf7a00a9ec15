// Reads a page's text, as plain text or as Markdown.

import { boxOf, isMatch, isVisible, isWithin, selectAll, tagOf, textContentOf } from '../dom.js';
import { Refusal, advice } from '../refusal.js';
import { resolve } from '../refs.js';
import { unreadableNote } from './documents.js';
import { flowText } from './flow.js';
import { markdownOf } from './markdown.js';
import { isHiddenFromText } from './presence.js';
import { isSeen } from './sight.js';
import { styleOf } from './styles.js';
import { chooseSuspects } from './unseen.js';
import { masked } from './values.js';

/** The parts that surround the content on every page of a site. */
const SITE_LAYOUT = 'nav, aside, header, footer, [role=navigation], [role=complementary], [role=banner], [role=contentinfo]';
const COMMONEST = 'div, span, a, p, li, td, tr, code, em, svg *';
/** An article this long counts as the page's main content, whatever else is there. */
const LONG_ARTICLE = 2000;
/** A share of the view's area. Smaller frames are mostly advertisements and buttons. */
const LEAST_FRAME_SHARE = 0.25;

/**
 * @param {{ selector: string | null, markdown: boolean, offset: number, maxChars: number }} request
 * @param {number | null} key The element to read, if there is no selector.
 * @param {number[]} pdfOwners The frames whose PDFs the daemon adds to this text.
 * @returns {{ text: string, nextOffset: number | null, note: string | null }}
 */
export function text({ selector, markdown, offset, maxChars }, key, pdfOwners) {
  const isWholePage = key === null && selector === null;
  if (isWholePage && unreadableNote()) return { text: '', nextOffset: null, note: unreadableNote() };
  const root = key !== null ? resolve(key) : selector !== null ? firstMatching(selector) : mainPart();
  let end = offset + maxChars;
  const whole = !root ? '' : markdown ? markdownOf(root, end + 1) : plainText(root, { leavesOut: isHiddenFromText, addsMarks: true, most: end + 1 });
  if (maxChars > 1 && (whole.codePointAt(end - 1) ?? 0) > 0xffff) end--;
  const notes = !root || offset ? [] : [isWholePage && dialogNote(root), frameNote(root, whole === '' && !pdfOwners.length, pdfOwners.map(resolve))];
  return {
    text: whole.slice(offset, end).toWellFormed(),
    nextOffset: end < whole.length ? end : null,
    note: notes.filter(Boolean).join('; ') || null,
  };
}

/**
 * Of the frames that hold a PDF, those that show in the part that is read, in the page's order.
 * @param {string | null} selector @param {number | null} key @param {number[]} owners
 */
export function shownFrames(selector, key, owners) {
  const root = key !== null ? resolve(key) : selector !== null ? firstMatching(selector) : document.documentElement;
  const isShown = (/** @type {Element} */ frame) => isWithin(frame, root) && isVisible(frame) && isSeen(frame);
  const precedes = (/** @type {number} */ one, /** @type {number} */ other) =>
    resolve(one).compareDocumentPosition(resolve(other)) & Node.DOCUMENT_POSITION_FOLLOWING;
  return owners.filter((owner) => isShown(resolve(owner))).sort((one, other) => (precedes(one, other) ? -1 : 1));
}

/** Picks custom elements for the daemon to check for closed shadow roots. Other hosts are too rare to be worth it. */
export function findPossibleShadowHosts() {
  const likely = [...document.querySelectorAll(`:defined:not(${COMMONEST})`)].filter((element) => tagOf(element).includes('-'));
  return chooseSuspects({ likely, possible: [] });
}

/**
 * For an element that is not rendered, this is its `textContent`.
 * @type {(element: Element, rules?: import('./flow.js').Rules) => string}
 */
export function plainText(element, rules) {
  const isDrawn = isVisible(element) || styleOf(element).visibility !== 'visible';
  return isDrawn ? flowText(element, rules) : masked(element, textContentOf(element));
}

/** @type {(selector: string) => Element} */
function firstMatching(selector) {
  const [first] = selectAll(selector);
  if (!first) throw new Refusal(`nothing matches the selector ${JSON.stringify(selector)}`, advice('leave it out to read the page'));
  return first;
}

/** @returns {Element | null} The article that the page is about, else its main part, else all of it. */
function mainPart() {
  const shown = (/** @type {string} */ selector) => [...document.querySelectorAll(selector)].filter(isVisible);
  const mains = shown('main:not(main *)').filter((main) => lengthOf(main, 1) > 0);
  const area = mains.length === 1 ? mains[0] : (document.body ?? document.documentElement);
  const articles = shown('article:not(article *)').filter((article) => isWithin(article, area));
  if (articles.length !== 1) return area;
  const length = lengthOf(articles[0], LONG_ARTICLE);
  const isAside = (/** @type {Element} */ element) => element === articles[0] || isMatch(element, SITE_LAYOUT);
  return length >= LONG_ARTICLE || (length > 0 && length >= lengthOf(area, length, isAside)) ? articles[0] : area;
}

/** @type {(element: Element, most: number, leavesOut?: (element: Element) => boolean) => number} */
const lengthOf = (element, most, leavesOut) => flowText(element, { most, leavesOut, joins: true }).length;

/** @type {(root: Element) => string} */
function dialogNote(root) {
  const dialogs = [...document.querySelectorAll('dialog:modal, [aria-modal=true]')];
  const isLeftOut = dialogs.some((dialog) => !isWithin(dialog, root) && !isWithin(root, dialog) && isVisible(dialog) && isSeen(dialog));
  return isLeftOut ? 'a dialog is open in front of this text, and a snapshot shows it' : '';
}

/** @type {(root: Element, isEmpty: boolean, read: Element[]) => string} */
function frameNote(root, isEmpty, read) {
  const frames = [...document.querySelectorAll('iframe, frame')].filter((frame) => {
    if (read.includes(frame)) return false;
    const { width, height } = boxOf(frame);
    return width * height > (isEmpty ? 0 : innerWidth * innerHeight * LEAST_FRAME_SHARE) && isWithin(frame, root) && isVisible(frame);
  });
  return frames.length ? 'the text of a frame is left out; to read it, pass a ref inside it' : '';
}
