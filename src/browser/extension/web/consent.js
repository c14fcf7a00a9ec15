// Tracks which tabs the user shares with tabhand. It is kept in memory, so each message can be checked without waiting.

import { isBeingMoved, isOurGroup, place, restoreGroups } from './group.js';
import { canBeShared } from './rules.js';

let allTabs = false;
/**
 * Tabs that were shared (true) or withheld (false) one by one. A restart of the browser forgets them.
 * @type {Map<number, boolean>}
 */
let choices = new Map();
/**
 * Whether each open tab shows a page that can be shared.
 * @type {Map<number, boolean>}
 */
const eligible = new Map();
/**
 * New tabs that the browser itself put in our group, as when a link opens while a shared tab is in front.
 * @type {Set<number>}
 */
const autoGrouped = new Set();
/** @typedef {(tabId: number, isTakenBack?: boolean) => void} Listener */
/** @type {Listener} */
let announce = () => {};

/** @param {Listener} listener Called for each tab that may have become shared or unshared. */
export async function restoreConsent(listener) {
  const [settings, saved, tabs] = await Promise.all([
    chrome.storage.local.get('allTabs'),
    chrome.storage.session.get('choices'),
    chrome.tabs.query({}),
    restoreGroups(),
  ]);
  allTabs = settings.allTabs === true;
  choices = new Map(/** @type {[number, boolean][] | undefined} */ (saved.choices));
  tabs.forEach(noteTab);
  announce = listener;
}

/** @param {number} tabId */
export const isExposed = (tabId) => eligible.get(tabId) === true && (choices.get(tabId) ?? allTabs);

export const openTabs = () => [...eligible.keys()];

/** @param {chrome.tabs.Tab} tab */
export function noteTab(tab) {
  if (tab.id === undefined) return;
  eligible.set(tab.id, canBeShared(tab));
  announce(tab.id);
}

/** @param {chrome.tabs.Tab} tab */
export function noteNewTab(tab) {
  noteTab(tab);
  const { id } = tab;
  if (id === undefined || !isOurGroup(tab.groupId)) return;
  autoGrouped.add(id);
  show(id).then(() => autoGrouped.delete(id));
}

/** @param {number} tabId */
export function forgetTab(tabId) {
  eligible.delete(tabId);
  choose(tabId, undefined);
}

/**
 * A tab that is dragged into our group is shared, and one that is dragged out of it no longer is.
 * @param {number} tabId
 * @param {number} groupId
 */
export function noteGroup(tabId, groupId) {
  if (isBeingMoved(tabId) || autoGrouped.has(tabId)) return;
  if (isOurGroup(groupId)) choose(tabId, true);
  else if (choices.get(tabId)) choose(tabId, false);
}

/** @param {number} tabId */
export function share(tabId) {
  choose(tabId, true);
  return show(tabId);
}

/** @param {number} tabId */
export function unshare(tabId) {
  choose(tabId, false, true);
  return show(tabId);
}

/** @param {number} tabId */
const show = (tabId) => place(tabId, () => choices.get(tabId) === true);

/**
 * A tab that a shared page opens is shared too.
 * @param {number} tabId
 * @param {number} openerId
 */
export function inherit(tabId, openerId) {
  if (!choices.has(tabId) && choices.get(openerId) && isExposed(openerId)) share(tabId);
  else if (choices.get(openerId) === false) choose(tabId, false);
}

/** @param {boolean} on */
export function setAllTabs(on) {
  allTabs = on;
  for (const tabId of openTabs()) announce(tabId, !on);
  return chrome.storage.local.set({ allTabs });
}

export function unshareAll() {
  const shared = openTabs().filter((tabId) => choices.get(tabId));
  return Promise.all([setAllTabs(false), ...shared.map(unshare)]);
}

/**
 * @param {number} tabId
 * @param {boolean | undefined} choice
 * @param {boolean} isTakenBack False for a tab that only left our group, because a closing tab leaves it too.
 */
function choose(tabId, choice, isTakenBack = false) {
  if (choice === undefined) choices.delete(tabId);
  else choices.set(tabId, choice);
  announce(tabId, isTakenBack);
  chrome.storage.session.set({ choices: [...choices] });
}
