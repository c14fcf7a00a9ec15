// Manages the tab group that marks shared tabs. Our groups are known by id, because anyone can copy a title.

const GROUP_STYLE = /** @type {const} */ ({ title: 'tabhand (shared)', color: 'orange' });

/** @type {Set<number>} */
let ours = new Set();
/** Changes run one at a time. Otherwise two tabs shared at once would each start a group. */
let queue = Promise.resolve();
/** @type {number | null} */
let moving = null;

/** @param {number} groupId */
export const isOurGroup = (groupId) => ours.has(groupId);

/**
 * Whether we are changing this tab's group ourselves, so that the change is not the user's choice.
 * @param {number} tabId
 */
export const isBeingMoved = (tabId) => moving === tabId;

/** Also dissolves groups that the browser brought back from an earlier run, whose tabs are no longer shared. */
export async function restoreGroups() {
  ours = new Set(/** @type {number[] | undefined} */ ((await chrome.storage.session.get('groups')).groups));
  enqueue(async () => {
    for (const { id } of await chrome.tabGroups.query({ title: GROUP_STYLE.title })) {
      const stale = ours.has(id) ? [] : await chrome.tabs.query({ groupId: id });
      await Promise.all(stale.map((tab) => chrome.tabs.ungroup(Number(tab.id))));
    }
  });
}

/**
 * Moves the tab into our group if it is shared, and out if not. `isShared` is asked when the change runs.
 * @param {number} tabId
 * @param {() => boolean} isShared
 */
export function place(tabId, isShared) {
  return enqueue(async () => {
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
  await Promise.all([chrome.storage.session.set({ groups: [...ours] }), chrome.tabGroups.update(groupId, GROUP_STYLE)]);
}

/**
 * Queues a change. It may fail, which is ignored: its tab may have closed or be in a drag.
 * @param {() => Promise<void>} change
 */
function enqueue(change) {
  const finish = () => void (moving = null);
  queue = queue.then(change).then(finish, finish);
  return queue;
}
