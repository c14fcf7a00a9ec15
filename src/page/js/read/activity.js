// Tracks whether a document is still changing, and which parts change on their own, such as clocks.

import { closestMatch, isConnected, isElement, isMatch, parentOf, textContentOf } from '../dom.js';
import { BUSY_TEXT, noticeChanges, watchNotices } from './notices.js';
import { forgetChanges, noteNovelty } from './novelty.js';
import { forgetRestyles, noteRestyles } from './restyles.js';

/**
 * @typedef {object} Streak A series of recent changes to one element, close together in time.
 * @property {number} first
 * @property {number} last
 * @property {number} unprompted How many of them followed the one before with no input in between.
 */

/** All times are in milliseconds. */
const WATCHED_FOR = 60_000;
const LONGEST_TICK = 2500;
const QUIET = 100;
/** Pages often delay their handlers, especially for typing. */
const TIME_TO_REACT = 400;
/** A page that shows a busy sign may be waiting for a timer, so it gets longer. */
const QUIET_IF_BUSY = 1200;
const LONGEST_ANIMATION = 600;
/** An animation starts at the time of its frame, which may be a little before the action. */
const LONGEST_FRAME = 50;
const SPINNER = '[role=progressbar], :is([class*=spin i], [class*=loader i], [class*=loading i], [class*=splash i], [id*=splash i]):not(html, body)';
const TICKS_OF_A_CLOCK = 2;
const MOST_STREAKS = 500;
const LONGEST_TICKER = 200;
const INPUTS = ['pointerdown', 'pointerup', 'keydown', 'input'];

/** @type {Map<Element, Streak>} */
const streaks = new Map();
/** @type {WeakSet<Node>} */
let watched = new WeakSet();
const observer = new MutationObserver(noteChanges);
let watchedSince = 0;
let lastReading = 0;
let lastInput = 0;
let lastTyping = -Infinity;
let lastChange = 0;
let lastContentChange = 0;
let actionBegan = 0;
/** @type {WeakRef<Element> | null} */
let busySign = null;
let onChange = () => {};

/**
 * A clock is recognised by its history, so watching starts at the first read and ends a while after the last.
 * @param {Document | ShadowRoot | null} root
 */
export function watchActivity(root) {
  lastReading = performance.now();
  if (!root || watched.has(root)) return;
  watched.add(root);
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true });
  if (root !== document) return;
  watchedSince = lastReading;
  for (const type of INPUTS) addEventListener(type, noteInput, true);
}

function stopWatching() {
  observer.disconnect();
  watched = new WeakSet();
  streaks.clear();
  forgetChanges();
}

/** @param {Event} event */
function noteInput({ type }) {
  lastInput = performance.now();
  if (type === 'input') lastTyping = lastInput;
}

/** Marks the start of an observed action. */
export function beginAction() {
  actionBegan = lastInput = performance.now();
  busySign = null;
  forgetRestyles();
  watchNotices(false);
}

/** @param {number} ago Marks the start of an action that nobody observed, once something has to wait for it. */
export function recallAction(ago) {
  actionBegan = Math.max(actionBegan, performance.now() - ago, Number.MIN_VALUE);
}

/** For how long nothing but clocks has changed, and nothing has shown that the page is at work. */
export const stillFor = () => (isBusy() ? 0 : Math.round(performance.now() - Math.max(lastChange, watchedSince)));

/** Marks the document that an observed action has led to. */
export function beginPage() {
  watchActivity(document);
  watchNotices(true);
}

/** @param {MutationRecord[]} records */
function noteChanges(records) {
  const now = performance.now();
  if (now - lastReading > WATCHED_FOR) return stopWatching();
  noteRestyles(records);
  noteNovelty(records);
  noticeChanges(records);
  if (records.length > MOST_STREAKS) lastChange = now;
  const targets = records.slice(-MOST_STREAKS).map(({ target }) => (isElement(target) ? target : parentOf(target)));
  for (const element of new Set(targets)) {
    if (element && extendStreak(element, now).unprompted >= TICKS_OF_A_CLOCK) continue;
    lastChange = now;
    if (element && actionBegan && looksBusy(element)) busySign = new WeakRef(element);
  }
  if (lastChange !== now) return;
  if (records.some(({ type }) => type !== 'attributes')) lastContentChange = now;
  onChange();
}

/** @type {(element: Element, now: number) => Streak} */
function extendStreak(element, now) {
  let streak = streaks.get(element);
  if (!streak || now - streak.last > LONGEST_TICK) streak = { first: now, last: now, unprompted: 0 };
  // Changes within a few milliseconds are one redraw, and count once.
  else if (lastInput < streak.last && now - streak.last > 8) streak.unprompted++;
  streak.last = now;
  streaks.delete(element);
  streaks.set(element, streak);
  if (streaks.size > MOST_STREAKS) streaks.delete(/** @type {Element} */ (streaks.keys().next().value));
  return streak;
}

/** @type {(element: Element | undefined) => boolean} */
function looksBusy(element) {
  if (!element || !isConnected(element)) return false;
  return isMatch(element, '[aria-busy=true]') || (!isMatch(element, ':has(> * > *)') && BUSY_TEXT.test(textContentOf(element)));
}

/** @returns {Element[]} Elements with a short text that changes on its own, except those that the action started. */
export function tickingElements() {
  const now = performance.now();
  const ticking = [...streaks].filter(([element, { first, last, unprompted }]) => {
    const period = (last - first) / unprompted;
    const wasStill = actionBegan > 0 && first > actionBegan && first - watchedSince > 2 * period + QUIET;
    const continues = now - last < 2 * period + QUIET;
    return unprompted >= TICKS_OF_A_CLOCK && continues && !wasStill && textContentOf(element).length <= LONGEST_TICKER;
  });
  return ticking.map(([element]) => element);
}

/** @type {(milliseconds: number) => Promise<void>} Ends early when the document changes. */
const untilChange = (milliseconds) =>
  new Promise((resume) => {
    const timer = setTimeout(resume, milliseconds);
    onChange = () => resume(clearTimeout(timer));
  });

/**
 * Resolves once the content has changed since the action began, or after `TIME_TO_REACT`.
 * @param {number} waited How long the page has had already.
 */
export async function reaction(waited) {
  const end = performance.now() + TIME_TO_REACT - waited;
  while (lastContentChange < actionBegan && performance.now() < end) await untilChange(end - performance.now());
}

/**
 * Resolves once nothing but clocks has changed for a moment.
 * @param {number} limit @param {number} waited
 */
export async function quiet(limit, waited) {
  watchActivity(document);
  const began = performance.now();
  for (let now = began; now < began + limit; now = performance.now()) {
    const running = runningAnimations();
    const needed = isBusy(running) ? QUIET_IF_BUSY : QUIET;
    const left = Math.max(Math.max(lastChange, began - waited) + needed - now, lastTyping + TIME_TO_REACT - now, animationTimeLeft(running));
    if (left <= 0) return;
    await untilChange(left);
  }
}

const runningAnimations = () => document.getAnimations().filter(({ playState }) => playState === 'running');

/** Whether the document shows a busy text or a spinner that the action started. */
export const isBusy = (running = runningAnimations()) => looksBusy(busySign?.deref()) || running.some(isNewSpinner);

/** @type {(animation: Animation) => boolean} Whether it is a spinner that the action started. */
function isNewSpinner({ effect, startTime }) {
  const target = effect instanceof KeyframeEffect ? effect.target : null;
  const isNew = startTime === null || Number(startTime) >= actionBegan - LONGEST_FRAME;
  return isNew && target !== null && effect?.getTiming().iterations === Infinity && closestMatch(target, SPINNER) !== null;
}

/** @type {(running: Animation[]) => number} Counts only short transitions, such as a panel sliding open. */
function animationTimeLeft(running) {
  const left = running.map(({ effect, currentTime }) => {
    const end = Number(effect?.getComputedTiming().endTime);
    return end <= LONGEST_ANIMATION ? end - Number(currentTime) : 0;
  });
  return left.reduce((most, each) => Math.max(most, each), 0);
}
