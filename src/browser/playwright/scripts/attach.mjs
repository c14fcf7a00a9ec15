// Connects Playwright to tabhand's relay, and finds tabhand's tabs in it.
import { createRequire } from 'node:module';

/** @typedef {import('playwright-core').Browser} Browser */
/** @typedef {import('playwright-core').Page} Page */

/** @type {WeakMap<Page, Promise<string | undefined>>} */
const targetIds = new WeakMap();

/**
 * @param {string} folder where playwright-core is installed
 * @param {string} url
 * @param {number} timeout
 * @returns {Promise<Browser>}
 */
export async function attach(folder, url, timeout) {
  /** @type {typeof import('playwright-core')} */
  const { chromium } = createRequire(import.meta.url)(folder);
  try {
    return await chromium.connectOverCDP(url, { timeout, noDefaults: true });
  } catch (error) {
    if (!(error instanceof Error) || error.name !== 'TimeoutError') throw error;
    throw new Error('it waits for every tab, and one does not answer; answer its dialog, or close it', {
      cause: error,
    });
  }
}

/**
 * Playwright may learn of a new tab a moment after tabhand has.
 * @param {Browser} browser
 * @param {string} targetId
 * @param {number} timeout
 * @returns {Promise<Page>}
 */
export function pageOf(browser, targetId, timeout) {
  const [context] = browser.contexts();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => end(() => reject(new Error('it does not see this tab'))), timeout);
    /** @param {() => void} settle */
    function end(settle) {
      clearTimeout(timer);
      context.off('page', consider);
      settle();
    }
    /** @param {Page} page */
    async function consider(page) {
      if ((await targetIdOf(page)) === targetId) end(() => resolve(page));
    }
    context.on('page', consider).pages().forEach(consider);
  });
}

/**
 * The CDP session stays open, because detaching it would clear the overrides that tabhand has set on the page.
 * @param {Page} page
 */
function targetIdOf(page) {
  const ask = async () => (await page.context().newCDPSession(page)).send('Target.getTargetInfo');
  const id =
    targetIds.get(page) ??
    ask().then(
      ({ targetInfo }) => targetInfo.targetId,
      () => undefined,
    );
  targetIds.set(page, id);
  return id;
}
