// A mouse press in the tab that a window shows makes the browser raise that window and take the keyboard from whatever
// the user is typing in. A press in any other tab does not. So a blank tab is shown for as long as the press takes.

/** A press that opens a dialog is not answered until the dialog is, which needs the tab in front. */
const LONGEST_COVER_MS = 1000;

/**
 * The tabs that are covered now: for how many presses.
 * @type {Map<number, { presses: number }>}
 */
const covered = new Map();

/**
 * Covers the tab if need be. Gives the function to hand the press's reply to.
 * @param {number} tabId
 * @returns {Promise<(reply: Promise<unknown>) => void>}
 */
export async function coverForPress(tabId) {
  const cover = covered.get(tabId) ?? (await putCover(tabId));
  if (!cover) return () => {};
  covered.set(tabId, cover);
  cover.presses += 1;
  return async (reply) => {
    await Promise.race([reply.catch(() => {}), new Promise((resolve) => setTimeout(resolve, LONGEST_COVER_MS))]);
    cover.presses -= 1;
    if (cover.presses > 0) return;
    covered.delete(tabId);
    // It fails if the press closed the tab.
    await chrome.tabs.update(tabId, { active: true }).catch(() => {});
  };
}

/** @param {number} tabId */
async function putCover(tabId) {
  const { active, windowId } = await chrome.tabs.get(tabId);
  if (!active) return null;
  const [{ focused, type, tabs = [] }, { keepFocus }] = await Promise.all([
    chrome.windows.get(windowId, { populate: true }),
    chrome.storage.local.get('keepFocus'),
  ]);
  if (focused || type !== 'normal' || keepFocus === false) return null;
  // It stays open: closing one for each press would fill the user's list of closed tabs.
  const blank =
    tabs.find(({ id, url, pendingUrl }) => (pendingUrl ?? url) === 'about:blank' && id !== tabId) ??
    (await chrome.tabs.create({ windowId, url: 'about:blank', active: false }));
  await chrome.tabs.update(Number(blank.id), { active: true });
  return { presses: 0 };
}
