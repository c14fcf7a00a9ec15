// Keeps the debugger attached to the shared tabs only, and presents each to tabhand as a CDP session.

import { isExposed, openTabs } from './consent.js';
import { notShared } from './rules.js';

/** @typedef {(message: object) => void} Send */
/** @typedef {{ tabId: number, targetId: string, sessionId: string, children: Set<string> }} Debuggee */

/** @type {Send | null} */
let send = null;
/** Nothing is attached until tabhand asks, as attaching puts a bar on the user's windows. */
let isAutoAttaching = false;
let attachments = 0;
/** @type {Map<number, Debuggee>} */
const attached = new Map();
/** @type {Map<number, Promise<void>>} */
const attaching = new Map();
/**
 * Why the browser would not let us attach to a tab.
 * @type {Map<number, string>}
 */
export const attachErrors = new Map();

/** @param {Send} peer */
export function serve(peer) {
  send = peer;
}

/** @param {Send} peer */
export function stopServing(peer) {
  if (send !== peer) return;
  send = null;
  isAutoAttaching = false;
  [...attached.keys()].forEach(reconcile);
}

/** Detaches from tabs that a stopped worker left attached. Their requests would otherwise stay paused for ever. */
export async function detachLeftovers() {
  const tabs = (await chrome.debugger.getTargets()).filter((target) => target.attached && target.tabId);
  await Promise.all(tabs.map(({ tabId }) => detach(Number(tabId))));
}

/** Attaches to every shared tab, now and from now on. */
export async function attachAll() {
  isAutoAttaching = true;
  await Promise.all(openTabs().map(reconcile));
  return [...attached.values()];
}

/** Resolves once the tabs that are being attached have been announced. */
export const pendingAttaches = () => (attaching.size ? Promise.all(attaching.values()) : null);

/**
 * Attaches to the tab if it is shared, and detaches if not. Access ends before this returns.
 * @param {number} tabId
 */
export function reconcile(tabId) {
  if (!isWanted(tabId)) {
    attachErrors.delete(tabId);
    if (announceGone(tabId)) detach(tabId);
  } else if (!attached.has(tabId) && !attaching.has(tabId)) {
    attaching.set(tabId, attach(tabId));
  }
  return attaching.get(tabId);
}

/** @param {number} tabId */
const isWanted = (tabId) => isAutoAttaching && isExposed(tabId);

/** @param {number} tabId */
async function attach(tabId) {
  try {
    await chrome.debugger.attach({ tabId }, '1.3');
    const targetInfo = await describe(tabId);
    if (!isWanted(tabId)) throw notShared();
    // tabhand reads the tab's id out of this name.
    const sessionId = `tab-${tabId}-${++attachments}`;
    attached.set(tabId, { tabId, targetId: targetInfo.targetId, sessionId, children: new Set() });
    attachErrors.delete(tabId);
    send?.({ method: 'Target.attachedToTarget', params: { sessionId, targetInfo, waitingForDebugger: false } });
  } catch (error) {
    if (isWanted(tabId)) attachErrors.set(tabId, /** @type {Error} */ (error).message);
    detach(tabId);
  } finally {
    attaching.delete(tabId);
  }
}

/** @param {number} tabId */
const detach = (tabId) => chrome.debugger.detach({ tabId }).catch(() => {});

/**
 * The browser's process answers this, so a busy page or a dialog does not hold it up.
 * @param {number} tabId
 * @returns {Promise<{ targetId: string }>}
 */
export async function describe(tabId) {
  return /** @type {any} */ (await chrome.debugger.sendCommand({ tabId }, 'Target.getTargetInfo')).targetInfo;
}

/**
 * Tells tabhand that the user took the tab back. Send it before the detach, or tabhand thinks its input closed the tab.
 * @param {number} tabId
 */
export function announceTakenBack(tabId) {
  const sessionId = attached.get(tabId)?.sessionId;
  if (sessionId) send?.({ sessionId, method: 'Inspector.detached', params: { reason: 'canceled_by_user' } });
}

/**
 * Tells tabhand that the tab is detached. Returns whether it was attached.
 * @param {number} tabId
 */
export function announceGone(tabId) {
  const debuggee = attached.get(tabId);
  if (!debuggee) return false;
  const { sessionId, targetId } = debuggee;
  send?.({ method: 'Target.detachedFromTarget', params: { sessionId, targetId } });
  return attached.delete(tabId);
}

/**
 * Every command finds its tab through this. Throws unless the user shares that tab right now.
 * @param {(debuggee: Debuggee) => boolean} matches
 */
export function requireShared(matches) {
  const found = [...attached.values()].find(matches);
  if (!found || !isExposed(found.tabId)) throw notShared();
  return found;
}

/**
 * @param {chrome.debugger.DebuggerSession} source
 * @param {string} method
 * @param {any} params
 */
export function forwardEvent(source, method, params) {
  const debuggee = attached.get(Number(source.tabId));
  if (!debuggee || !isExposed(debuggee.tabId)) return;
  if (method === 'Target.attachedToTarget') debuggee.children.add(params.sessionId);
  if (method === 'Target.detachedFromTarget') debuggee.children.delete(params.sessionId);
  send?.({ sessionId: source.sessionId ?? debuggee.sessionId, method, params });
}
