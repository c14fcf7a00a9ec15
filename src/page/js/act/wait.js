// Checks the conditions of `wait` that depend on the document, and finds elements by selector.

import { childrenOf, deepQuery, isVisible, tagOf } from '../dom.js';
import { flowOf } from '../read/flow.js';
import { isAnimated, isSeen, isTextSeen } from '../read/sight.js';
import { canHost, chooseSuspects, looksLikeHost } from '../read/unseen.js';
import { adopt, resolve } from '../refs.js';
import { Refusal, advice } from '../refusal.js';
import { collapse } from './elements.js';

/**
 * @typedef {import('../read/flow.js').Piece} Piece
 * @typedef {'absent' | 'unseen' | 'shown'} Presence `unseen` means laid out, but transparent or out of reach.
 */

/** The awaited text is usually within this many characters of the top, so we look there first. */
const FIRST_PASS_CHARACTERS = 4000;

/**
 * @param {string} text
 * @param {boolean} countsArriving Whether text that is still fading in counts as shown.
 * @returns {Presence}
 */
export function showsText(text, countsArriving) {
  const [root, sought] = [document.documentElement, fold(collapse(text))];
  if (!root) return 'absent';
  const isPieceSeen = (/** @type {Piece} */ { node, element }) => isTextSeen(node, element) || (countsArriving && isAnimated(element));
  const start = flowOf(root, { joins: true, most: FIRST_PASS_CHARACTERS });
  if (presenceIn(start, sought, isPieceSeen) === 'shown') return 'shown';
  const joined = textOf(start).length > FIRST_PASS_CHARACTERS ? flowOf(root, { joins: true }) : start;
  if (!withoutSeparators(fold(textOf(joined))).includes(withoutSeparators(sought))) return 'absent';
  const asWritten = presenceIn(joined, sought, isPieceSeen);
  return asWritten === 'absent' ? presenceIn(flowOf(root), sought, isPieceSeen) : asWritten;
}

/**
 * @param {string} selector
 * @returns {Presence}
 */
export function showsMatch(selector) {
  globalThis.tabhandSecrets?.checkSelector(selector);
  const drawn = deepQuery(document, selector).filter(element => isVisible(element) && hasExtent(element));
  return drawn.some(isSeen) ? 'shown' : drawn.length ? 'unseen' : 'absent';
}

/** Picks elements for the daemon to check for closed shadow roots, where the awaited text or element may be. */
export function findPossibleShadowHosts() {
  /** @type {import('../read/unseen.js').Hosts} */
  const hosts = { likely: [], possible: [] };
  for (const element of deepQuery(document, '*')) {
    const tag = tagOf(element);
    if (!canHost(tag) || !isVisible(element)) continue;
    hosts[looksLikeHost(element, tag, childrenOf(element).length === 0) ? 'likely' : 'possible'].push(element);
  }
  return chooseSuspects(hosts);
}

/** @param {number} ownerKey */
export function showsFrame(ownerKey) {
  const owner = resolve(ownerKey);
  return isVisible(owner) && hasExtent(owner) && isSeen(owner);
}

/**
 * The key of the one element that `selector` matches.
 * @param {string} selector
 * @returns {import('./elements.js').Attempt<number>}
 */
export function onlyMatch(selector) {
  globalThis.tabhandSecrets?.checkSelector(selector);
  const found = deepQuery(document, selector);
  if (found.length > 1) throw new Refusal(`it matches ${found.length} elements`, advice('narrow it, or use a ref'));
  return found.length ? { ready: adopt(found[0]) } : { blocked: 'matches nothing' };
}

/** @param {Element} element */
function hasExtent(element) {
  const contents = new Range();
  contents.selectNodeContents(element);
  return [element, contents].map(part => part.getBoundingClientRect()).some(box => box.width > 0 && box.height > 0);
}

/** @param {Piece[]} pieces */
const textOf = pieces => pieces.map(piece => piece.text).join('');

/** @param {string} text */
const fold = text => text.replace(/[\u200b\u00ad\ufeff]/g, '').replace(/\s+/g, ' ').normalize().toLowerCase().replaceAll('ς', 'σ');

/** @param {string} text Loses the characters that `separatorBetween` may insert. */
const withoutSeparators = text => text.replace(/[ ^_]/g, '');

/**
 * Only the pieces of a match are checked for visibility, because that is slow.
 * @param {Piece[]} pieces @param {string} sought @param {(piece: Piece) => boolean} isPieceSeen
 * @returns {Presence}
 */
function presenceIn(pieces, sought, isPieceSeen) {
  let [whole, endsInSpace] = ['', true];
  const spans = pieces.map(piece => {
    const folded = fold(piece.text);
    const text = endsInSpace ? folded.trimStart() : folded;
    if (text) endsInSpace = text.endsWith(' ');
    whole += text;
    return { piece, start: whole.length - text.trimStart().length, end: whole.length, isBlank: !text.trim() };
  });
  /** @type {Presence} */
  let presence = sought ? 'absent' : 'shown';
  for (let at = whole.indexOf(sought), first = 0; sought && at >= 0; at = whole.indexOf(sought, spans[first].end)) {
    while (spans[first].end <= at) first++;
    let last = first;
    while (last < spans.length && spans[last].start < at + sought.length) last++;
    if (spans.slice(first, last).every(({ piece, isBlank }) => isBlank || isPieceSeen(piece))) return 'shown';
    presence = 'unseen';
  }
  return presence;
}
