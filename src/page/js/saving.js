// Downloads a file that the browser would display, when there is no network response to mark as a download.

import { Refusal, advice } from './refusal.js';

/**
 * @param {string} href
 * @param {string} name Empty leaves it to the browser.
 */
function save(href, name) {
  const link = /** @type {HTMLAnchorElement} */ (document.createElementNS('http://www.w3.org/1999/xhtml', 'a'));
  Object.assign(link, { href, download: name }).click();
}

/** @param {string | null} expectedUrl Null for whatever the tab shows. */
export async function saveDocument(expectedUrl) {
  if (expectedUrl !== null) {
    if (location.href !== expectedUrl) throw new Refusal('the tab is not at expectedUrl', advice('check where it is'));
  } else if (!/^(https?|blob|data|file):$/.test(location.protocol)) {
    throw new Refusal('the tab shows no document that can be saved', advice('name a link or a button'));
  } else if (showsFile() && /^(https?|blob):/.test(location.protocol)) {
    // A server's policy for the file may forbid the fetch, but not the link.
    const response = await fetchAgain();
    if (response || location.protocol === 'blob:') return saveResponse(response);
  }
  return save(location.href, '');
}

/** @param {NavigateEvent} event */
function saveInstead(event) {
  const { url, sameDocument } = event.destination;
  if (sameDocument || !event.cancelable || event.downloadRequest !== null || !/^(blob|data):/.test(url)) return;
  event.preventDefault();
  save(url, '');
}

/**
 * While on, navigations to `blob:` and `data:` URLs become downloads. A `blob:` URL stops working when its page is
 * left.
 * @param {boolean} isOn
 */
export function downloadBlobNavigations(isOn) {
  if (isOn) globalThis.navigation?.addEventListener('navigate', saveInstead);
  else globalThis.navigation?.removeEventListener('navigate', saveInstead);
}

export function showsFile() {
  return !['text/html', 'application/xhtml+xml'].includes(document.contentType);
}

/** Fetches the file first. Unlike a download link, this notices when a one-time URL now leads to an HTML page. */
export async function saveShownFile() {
  await saveResponse(await fetchAgain());
}

const fetchAgain = () => fetch(location.href, { cache: 'force-cache' }).catch(() => undefined);

/** @param {Response | undefined} response */
async function saveResponse(response) {
  if (!response?.ok || response.headers.get('content-type')?.includes('html')) {
    throw new Refusal('the browser showed the file instead of saving it, and its address no longer gives it');
  }
  save(URL.createObjectURL(await response.blob()), location.pathname.split('/').pop() ?? '');
}
