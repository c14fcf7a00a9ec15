// Answers tabhand's CDP commands. `chrome.debugger` reaches only tabs, so browser-level commands are implemented here.

import { noteTab, share } from './consent.js';
import { coverForPress } from './cover.js';
import { pendingAttaches, requireShared, describe, attachAll, attachErrors, reconcile } from './debuggees.js';
import { Refusal, checkTabCommand, isWebPage, protocolError, unsupported } from './rules.js';

/** @typedef {Record<string, any>} Params */

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * @param {{ id: number, method: string, params?: Params, sessionId?: string }} command
 * @param {import('./debuggees.js').Send} send
 */
export async function answer({ id, method, params = {}, sessionId }, send) {
  try {
    if (sessionId === undefined) return send({ id, result: (await onBrowser(method, params)) ?? {} });
    const result = await onTab(sessionId, method, params);
    // A browser announces a popup before it answers the click that opened it.
    const popups = method.startsWith('Input.') && pendingAttaches();
    if (popups) await popups;
    // Throws if the user stopped sharing the tab meanwhile.
    ofSession(sessionId);
    send({ id, sessionId, result: result ?? {} });
  } catch (failure) {
    send({ id, sessionId, error: protocolError(method, failure) });
  }
}

/** @param {string} id */
const ofSession = (id) => requireShared(({ sessionId, children }) => sessionId === id || children.has(id));

/** @param {Params} params */
const ofTarget = (params) => requireShared(({ targetId }) => targetId === params.targetId);

/**
 * Sends commands to the page in the order they arrived, without waiting for each reply.
 * @param {string} sessionId
 * @param {string} method
 * @param {Params} params
 */
async function onTab(sessionId, method, params) {
  const dispatch = async () => {
    const { tabId, children } = ofSession(sessionId);
    checkTabCommand(method, params);
    if (method === 'Page.bringToFront') return activate(tabId);
    return chrome.debugger.sendCommand(children.has(sessionId) ? { tabId, sessionId } : { tabId }, method, params);
  };
  const dispatched = queue.then(async () => {
    const isPress = method === 'Input.dispatchMouseEvent' && params.type === 'mousePressed';
    const uncoverAfter = isPress ? await coverForPress(ofSession(sessionId).tabId) : null;
    const reply = dispatch();
    uncoverAfter?.(reply);
    return { reply };
  });
  queue = dispatched.catch(() => {});
  return (await dispatched).reply;
}

/**
 * @param {string} method
 * @param {Params} params
 * @returns {Promise<object | void>}
 */
async function onBrowser(method, params) {
  switch (method) {
    case 'Browser.getVersion':
      return version();
    case 'Target.setAutoAttach':
      return void (await attachAll());
    case 'Target.getTargets':
      return { targetInfos: await describeAll() };
    case 'Target.getTargetInfo':
      return { targetInfo: await describe(ofTarget(params).tabId) };
    case 'Target.createTarget':
      return { targetId: await open(params.url) };
    case 'Target.activateTarget':
      return activate(ofTarget(params).tabId);
    case 'Target.closeTarget':
      // Unlike `tabs.remove`, this does not ask the page first.
      return chrome.debugger.sendCommand({ tabId: ofTarget(params).tabId }, method, params);
    default:
      throw unsupported(method);
  }
}

async function version() {
  const { userAgent, userAgentData } = /** @type {any} */ (navigator);
  const { uaFullVersion } = await userAgentData.getHighEntropyValues(['uaFullVersion']);
  return { protocolVersion: '1.3', product: `Chrome/${uaFullVersion}`, revision: '', userAgent, jsVersion: '' };
}

/** Describes every shared tab, and retries those that could not be attached before. */
async function describeAll() {
  const described = await Promise.allSettled((await attachAll()).map(({ tabId }) => describe(tabId)));
  return described.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []));
}

/**
 * Selects the tab in its window, and leaves the window where it is.
 * @param {number} tabId
 */
async function activate(tabId) {
  await chrome.tabs.update(tabId, { active: true });
}

/**
 * Opens a shared tab behind the one that the user is looking at.
 * @param {string} url
 */
async function open(url) {
  if (!isWebPage(url)) throw unsupported('Target.createTarget', 'only web pages are shared');
  const hasWindow = (await chrome.windows.getAll({ windowTypes: ['normal'] })).length > 0;
  const tab = hasWindow
    ? await chrome.tabs.create({ url, active: false })
    : (await chrome.windows.create({ url, focused: false }))?.tabs?.[0];
  if (tab?.id === undefined) throw new Refusal('the browser opened no tab');
  const { id } = tab;
  noteTab(tab);
  await Promise.all([share(id), reconcile(id)]);
  const obstacle = attachErrors.get(id);
  if (obstacle === undefined) return requireShared(({ tabId }) => tabId === id).targetId;
  await chrome.tabs.remove(id);
  throw new Refusal(obstacle);
}
