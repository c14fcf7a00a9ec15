// Stops our clicks from stealing the user's keyboard focus.

/** A press that opens a dialog gets no reply until the dialog is answered, and that needs the tab in front. */
const LONGEST_COVER_MS = 1000;

/**
 * The tabs that are covered now, each with the number of presses under way.
 * @type {Map<number, { presses: number }>}
 */
const covered = new Map();

/**
 * A mouse press in a window's active tab makes the browser raise that window and take the keyboard. A press in a
 * background tab does not, so this shows a blank tab meanwhile. Pass the press's reply to the returned function.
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
    // This fails if the press closed the tab.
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
  // The blank tab stays open. Closing one for each press would fill the user's list of closed tabs.
  const blank =
    tabs.find(({ id, url, pendingUrl }) => (pendingUrl ?? url) === 'about:blank' && id !== tabId) ??
    (await chrome.tabs.create({ windowId, url: 'about:blank', active: false }));
  await chrome.tabs.update(Number(blank.id), { active: true });
  return { presses: 0 };
}
