// The tab group that shows what is shared. Ours are known by id: a title is something that anyone can give.

const LOOK = /** @type {const} */ ({ title: 'tabhand (shared)', color: 'orange' });

/** @type {Set<number>} */
let ours = new Set();
/** Changes take turns, or two tabs that are shared together would each start a group. */
let turn = Promise.resolve();
/** @type {number | null} */
let moving = null;

/** @param {number} groupId */
export const isOurGroup = (groupId) => ours.has(groupId);

/**
 * Whether a change of this tab's group is our doing, and so no word of the user's.
 * @param {number} tabId
 */
export const isBeingMoved = (tabId) => moving === tabId;

/** Also dissolves groups that the browser brought back from an earlier run, whose tabs are no longer shared. */
export async function restoreGroups() {
  ours = new Set(/** @type {number[] | undefined} */ ((await chrome.storage.session.get('groups')).groups));
  inTurn(async () => {
    for (const { id } of await chrome.tabGroups.query({ title: LOOK.title })) {
      const stale = ours.has(id) ? [] : await chrome.tabs.query({ groupId: id });
      await Promise.all(stale.map((tab) => chrome.tabs.ungroup(Number(tab.id))));
    }
  });
}

/**
 * Puts the tab into our group or takes it out, by whether it is shared when its turn comes.
 * @param {number} tabId
 * @param {() => boolean} isShared
 */
export function place(tabId, isShared) {
  return inTurn(async () => {
    const { windowId, pinned, groupId } = await chrome.tabs.get(tabId);
    const [{ type }, groups] = await Promise.all([chrome.windows.get(windowId), chrome.tabGroups.query({ windowId })]);
    // Grouping would unpin a tab, and a popup window has no tab strip. The badge still marks such a tab.
    if (pinned || type !== 'normal' || ours.has(groupId) === isShared()) return;
    moving = tabId;
    if (!isShared()) return chrome.tabs.ungroup(tabId);
    const present = groups.find(({ id }) => ours.has(id));
    await (present ? chrome.tabs.group({ tabIds: tabId, groupId: present.id }) : startGroup(tabId, windowId));
  });
}

/**
 * @param {number} tabId
 * @param {number} windowId
 */
async function startGroup(tabId, windowId) {
  const groupId = await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } });
  ours.add(groupId);
  await Promise.all([chrome.storage.session.set({ groups: [...ours] }), chrome.tabGroups.update(groupId, LOOK)]);
}

/**
 * A change fails if its tab has closed, or is being dragged.
 * @param {() => Promise<void>} change
 */
function inTurn(change) {
  const finish = () => void (moving = null);
  turn = turn.then(change).then(finish, finish);
  return turn;
}
