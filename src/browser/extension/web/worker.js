// The service worker: wires the browser's events, and the requests of our two pages, to the other modules.

import * as consent from './consent.js';
import * as debuggees from './debuggees.js';
import { keepLinked } from './link.js';
import { parsePairing } from './pairing.js';

/** @typedef {import('./pairing.js').Pairing} Pairing */

const restored = restore();

async function restore() {
  const [{ pairing }] = await Promise.all([
    chrome.storage.local.get('pairing'),
    consent.restoreConsent(showAndApply),
    debuggees.detachLeftovers(),
  ]);
  link(/** @type {Pairing | undefined} */ (pairing));
}

/** @param {Pairing | undefined} pairing */
function link(pairing) {
  keepLinked(pairing);
  // Starts the worker again if the browser has stopped it.
  if (pairing) chrome.alarms.create('wake', { periodInMinutes: 0.5 });
  else chrome.alarms.clear('wake');
}

/** @type {consent.Listener} */
function showAndApply(tabId, isTakenBack) {
  if (isTakenBack && !consent.isExposed(tabId)) debuggees.announceTakenBack(tabId);
  debuggees.reconcile(tabId);
  // It fails for a tab that has just closed.
  chrome.action.setBadgeText({ tabId, text: consent.isExposed(tabId) ? 'ON' : '' }).catch(() => {});
}

/**
 * Listeners must be added before anything is awaited, or their events would not wake the worker.
 * @template {unknown[]} Details
 * @param {{ addListener(listener: (...details: Details) => void): void }} event
 * @param {(...details: Details) => unknown} handle
 */
function on(event, handle) {
  event.addListener((...details) => void restored.then(() => handle(...details)));
}

on(chrome.alarms.onAlarm, () => {});
on(chrome.runtime.onStartup, () => {});
on(chrome.runtime.onInstalled, async () => {
  if (!(await chrome.storage.local.get('pairing')).pairing) await chrome.runtime.openOptionsPage();
});

on(chrome.tabs.onCreated, consent.noteNewTab);
on(chrome.tabs.onRemoved, consent.forgetTab);
on(chrome.tabs.onUpdated, (tabId, { groupId }, tab) => {
  if (groupId !== undefined) consent.noteGroup(tabId, groupId);
  consent.noteTab(tab);
});
// `openerTabId` cannot be used: for a new, empty tab it names whichever tab was in front.
on(chrome.webNavigation.onCreatedNavigationTarget, ({ tabId, sourceTabId }) => consent.inherit(tabId, sourceTabId));

chrome.debugger.onEvent.addListener(debuggees.forwardEvent);
on(chrome.debugger.onDetach, ({ tabId }, reason) => {
  if (reason === 'canceled_by_user') debuggees.announceTakenBack(Number(tabId));
  debuggees.announceGone(Number(tabId));
  // Cancel on the browser's debugging bar unshares every tab. Other causes may be temporary, such as a frame that we
  // may not debug, so try to attach again.
  if (reason === 'canceled_by_user') consent.unshareAll();
  else debuggees.reconcile(Number(tabId));
});

/** What the popup and the settings page can ask for. */
const requests = {
  /** @param {string} text */
  async pair(text) {
    const pairing = parsePairing(text);
    if (!pairing) return false;
    await chrome.storage.local.set({ pairing });
    link(pairing);
    return true;
  },
  async unpair() {
    link(undefined);
    await Promise.all([consent.unshareAll(), chrome.storage.local.remove('pairing')]);
  },
  /** @param {number} tabId */
  async exposure(tabId) {
    await debuggees.reconcile(tabId);
    const count = consent.openTabs().filter(consent.isExposed).length;
    return { isExposed: consent.isExposed(tabId), obstacle: debuggees.attachErrors.get(tabId), count };
  },
  share: consent.share,
  unshare: consent.unshare,
  unshareAll: consent.unshareAll,
  setAllTabs: consent.setAllTabs,
};
/** @typedef {typeof requests} Requests */

chrome.runtime.onMessage.addListener(({ name, argument }, sender, reply) => {
  if (sender.origin !== location.origin) return false;
  const handle = /** @type {(argument: unknown) => unknown} */ (requests[/** @type {keyof Requests} */ (name)]);
  restored.then(() => handle(argument)).then(reply);
  return true;
});
