// Catches notices, such as toasts, that come and go during an action. The snapshots before and after both miss them.

import {
  allMatches, attributeOf, boxOf, closestMatch, deepQuery, isConnected, isElement, isMatch, parentOf, propertyOf, shadowRootOf, textContentOf,
} from '../dom.js';

/**
 * @typedef {object} Sighting What an element has shown since it changed.
 * @property {string} text What it shows now, if anything.
 * @property {number} since
 * @property {string[]} earlier
 */

/** All times are in milliseconds. */
const WATCHED_FOR = 60_000;
const LOOK_EVERY = 50;
/** Text that is not marked as a notice must stay this long to count. Briefer text is often a placeholder. */
const TIME_TO_READ = 600;
const LONGEST_NOTICE = 400;
const MOST_ELEMENTS = 40;
/** An element that shows more texts than this is a counter. */
const MOST_TEXTS = 3;
const ALERTS = '[role=alert], [role=alertdialog], [role=status], [aria-live=assertive]';
const LIVE = `${ALERTS}, [role=log], [aria-live=polite], output`;
const NOTICE_NAME = /toast|snack|notif|notice|alert|flash|growl|error|success|warning/i;
/** Not trusted on a new page, because apps also use this name for parts that they show and hide at startup. */
const MESSAGE_NAME = /message/i;
const NAMED_LEVELS = 3;
export const BUSY_TEXT = /^\s*(loading|please wait|\p{L}+ing\b.{0,30}(…|\.\.\.))\W*$/iu;
const IN_PROGRESS_TEXT = /^(load|process|sav|send|fetch|search|connect|updat|upload|submitt|work)ing\b(?!.*(ed\b|error|done|complete|not\b|\bis\b))/i;
const OUTCOME = /\b(error|failed|declined|denied|invalid|could not|cannot|unable|try again|saved|copied|deleted|success\w*)\b/i;
const { checkVisibility } = Element.prototype;

/** @type {Map<Element, Sighting>} */
const sightings = new Map();
/** Remembered, because a removed element no longer has the ancestors that marked it as a notice. */
const noticeElements = new WeakSet();
let watchedUntil = 0;
/** A page that is still loading may show placeholders for any length of time. */
let isLoadingPage = false;
let isLeaving = false;
let timer = 0;

/** @param {boolean} isNewPage Whether the notices that are already there count. */
export function watchNotices(isNewPage) {
  stopWatchingNotices();
  [watchedUntil, isLoadingPage] = [performance.now() + WATCHED_FOR, isNewPage];
  globalThis.navigation?.addEventListener('navigate', noteLeaving);
  // A popover opens with no change to the document.
  addEventListener('toggle', noteToggle, true);
  if (isNewPage && document.documentElement) allMatches(document.documentElement, LIVE).forEach(follow);
}

export function stopWatchingNotices() {
  sightings.clear();
  clearTimeout(timer);
  removeEventListener('toggle', noteToggle, true);
  [watchedUntil, isLeaving, timer] = [0, false, 0];
}

/** @param {Event} event */
function noteToggle({ target }) {
  if (target instanceof HTMLElement && isMatch(target, ':popover-open')) follow(target);
}

/** @param {NavigateEvent} event */
function noteLeaving({ destination, downloadRequest }) {
  if (destination.sameDocument || downloadRequest !== null) return;
  isLeaving = true;
  look();
}

/** @param {MutationRecord[]} records */
export function noticeChanges(records) {
  if (performance.now() > watchedUntil) return;
  for (const { target, addedNodes } of records.slice(-MOST_ELEMENTS)) {
    const added = addedNodes.length > MOST_ELEMENTS ? [] : [...addedNodes].filter(isElement);
    const changed = isElement(target) ? target : parentOf(target);
    if (added.length > 0) added.forEach(follow);
    else if (changed) follow(changed);
  }
}

/** @param {Element} element */
function follow(element) {
  if (sightings.has(element)) return;
  if (sightings.size >= MOST_ELEMENTS) {
    // Make room for a notice, even if a redraw has filled the list.
    const plain = [...sightings.keys()].find((each) => !isMatch(each, LIVE));
    if (!plain || !isNotice(element)) return;
    sightings.delete(plain);
  }
  sightings.set(element, { text: '', since: 0, earlier: [] });
  timer ||= setTimeout(look, LOOK_EVERY);
}

function look() {
  const now = performance.now();
  for (const [element, sighting] of [...sightings]) {
    const text = isMatch(element, 'html, body') ? null : shownText(element);
    if (text === null) {
      sightings.delete(element);
      allMatches(element, LIVE).slice(0, MOST_TEXTS).forEach(follow);
    } else if (!text && !sighting.text) {
      // A shadow root's content is not in its host's text, so look for live regions inside it.
      if (shadowRootOf(element)) deepQuery(element, LIVE).slice(0, MOST_TEXTS).forEach(follow);
    } else if (text !== sighting.text) {
      const wasRead = !isLoadingPage && now - sighting.since >= TIME_TO_READ && !isEditOf(sighting.text, text);
      if (sighting.text && (wasRead || noticeElements.has(element))) report(sighting);
      Object.assign(sighting, { text, since: now });
      if (text && (isNotice(element) || looksLikeNotice(element, text))) noticeElements.add(element);
    }
    // Report it now, because that is impossible once the document is gone.
    if (isLeaving && sighting.text && noticeElements.has(element)) report(sighting);
    if (!isConnected(element)) sightings.delete(element);
  }
  clearTimeout(timer);
  timer = sightings.size > 0 && now < watchedUntil ? setTimeout(look, LOOK_EVERY) : 0;
}

/** @type {(earlier: string, later: string) => boolean} Whether most of the words are still there. */
function isEditOf(earlier, later) {
  const words = earlier.split(/\s+/);
  return words.filter((word) => later.includes(word)).length * 2 > words.length;
}

/** @param {Sighting} sighting */
function report({ text, earlier }) {
  const words = text.replace(/\d+/g, '');
  if (earlier.includes(words) || earlier.push(words) > MOST_TEXTS) return;
  if (BUSY_TEXT.test(text) || IN_PROGRESS_TEXT.test(text) || !/\p{L}/u.test(text)) return;
  globalThis.tabhandTell?.(`notice ${text}`);
}

/** @type {(element: Element) => string | null} Empty if it is not seen, and null if it holds too much to be a notice. */
function shownText(element) {
  if (!checkVisibility.call(element, { opacityProperty: true, visibilityProperty: true })) return '';
  if (textContentOf(element).replace(/\s+/g, ' ').length > LONGEST_NOTICE) return null;
  const { width, height } = boxOf(element);
  // Text for screen readers only repeats what the page shows.
  if (width <= 1 && height <= 1) return '';
  return element instanceof HTMLElement ? propertyOf(element, 'innerText').trim() : '';
}

/** @param {Element} element @param {string} text */
function looksLikeNotice(element, text) {
  if (isLoadingPage || isMatch(element, '[role=tooltip], [role=menu], [role=listbox]')) return false;
  return OUTCOME.test(text) || isMatch(element, 'dialog') || getComputedStyle(element).position === 'fixed';
}

/** @param {Element} element */
function isNotice(element) {
  if (closestMatch(element, isLoadingPage ? ALERTS : LIVE)) return true;
  // An empty live region inside a panel does not make the panel a notice.
  if (allMatches(element, isLoadingPage ? ALERTS : LIVE).some((region) => textContentOf(region).trim())) return true;
  /** @type {Element | null} */
  let at = element;
  for (let level = 0; at && level < NAMED_LEVELS; level++, at = parentOf(at)) {
    const names = isMatch(at, 'html, body') ? '' : `${propertyOf(at, 'localName')} ${attributeOf(at, 'class')} ${attributeOf(at, 'id')}`;
    if (NOTICE_NAME.test(names) || (!isLoadingPage && MESSAGE_NAME.test(names))) return true;
  }
  return false;
}
