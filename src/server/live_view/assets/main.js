// The live view's entry point. It connects the parts, and redraws after each change of state.

import { urlOf } from './address.js';
import { Connection } from './connection.js';
import { bytesOf, find, make, setText, toast } from './dom.js';
import { Drafts } from './drafts.js';
import { drawFeed } from './feed.js';
import { Markup } from './markup.js';
import { DialogCard, drawNotice } from './prompts.js';
import { Remote } from './remote.js';
import { Screen } from './screen.js';
import { Selection } from './selection.js';
import { TabStrip, titleOf } from './tabs.js';

/** @typedef {import('./prompts.js').Notice} Notice */

const TOOLS = /** @type {const} */ (['inspect', 'annotate']);
const ASK_AGAIN = 'Run “tabhand view” for a new link.';
const REPEATS = 'This page is the answer to a form. Reloading it repeats what the form did, such as placing an order.';

/** @type {import('./connection.js').Phase} */
let phase = 'connecting';
/** @type {import('./feed.js').Feed} */
let feed = { entries: [], agentTab: null };
/**
 * Why a navigation away from `url` failed. Shown until dismissed.
 * @type {{ tab: string, url: string, reason: string, mayResend?: boolean } | undefined}
 */
let refusal;
let isEditingAddress = false;
/** @type {Map<string, string>} The last message of each type that was sent on this connection. */
const lastSent = new Map();

const address = find('input', 'address');
const selection = new Selection();
const screen = new Screen();

const connection = new Connection({
  phase: withRedraw((next) => {
    phase = next;
    lastSent.clear();
    if (phase === 'open') drafts.catchUp().then((draft) => draft && markup.adopt(draft)).catch(toast);
  }),
  overview: withRedraw((profiles) => {
    const before = selection.tab;
    selection.update(profiles);
    const now = selection.allTabs.find(({ targetId }) => targetId === before?.targetId);
    if (now?.denial && now.denials !== before?.denials) refusal = { tab: now.targetId, url: now.url, reason: now.denial };
  }),
  trouble: toast,
  feed: withRedraw((next) => ([feed, selection.agentTab] = [next, next.agentTab])),
  async picture(header, jpeg) {
    if (header.targetId !== selection.tab?.targetId) return;
    const before = JSON.stringify(screen.header);
    await screen.receive(header, jpeg);
    if (JSON.stringify(screen.header) !== before) draw();
  },
});

const remote = new Remote(screen, {
  send: (gesture, modifiers) => connection.send({ type: 'input', tab: selection.tab?.targetId, gesture, modifiers }),
  ask: (action) => askTab(action),
  isMac: () => connection.isMac,
});

const drafts = new Drafts((command) => connection.ask(command));
const markup = new Markup(screen, { save: saveAnnotation, draft: (draft) => drafts.keep(draft), change: draw });

const strip = new TabStrip({
  profile: withRedraw((name) => {
    markup.close();
    selection.chooseProfile(name);
  }),
  choose: withRedraw((id) => {
    if (id !== screen.header?.targetId) markup.close();
    selection.chooseTab(id);
  }),
  close: (id) => askTab({ name: 'close' }, id).catch(toast),
});

const dialog = new DialogCard((answer) => {
  askTab({ name: 'dialog', ...answer }).catch(toast);
  remote.focus();
});

/**
 * @template T
 * @param {(value: T) => unknown} change
 * @returns {(value: T) => void}
 */
function withRedraw(change) {
  return (value) => {
    change(value);
    draw();
  };
}

/** @param {object} action */
function askTab(action, tab = selection.tab?.targetId) {
  return connection.ask({ name: 'onTab', tab, action });
}

function isOver() {
  return phase === 'locked' || phase === 'ended';
}

/** @type {(marked: object, png: string) => Promise<string>} */
async function saveAnnotation(marked, png) {
  if (phase === 'open') {
    const path = await connection.ask({ name: 'annotate', markup: marked, png });
    return `Saved ${path}. The agent finds it with “tabhand annotations”.`;
  }
  make('a', { href: URL.createObjectURL(new Blob([bytesOf(png)], { type: 'image/png' })), download: 'annotation.png' }).click();
  const outcome = 'There is no connection to tabhand, so the picture was downloaded.';
  if (isOver()) return outcome;
  throw new Error(`${outcome} Save again when it is back, for the agent to get it.`);
}

/**
 * Takes control first, so that the agent does not keep working on a page that it did not open.
 * @param {object} action
 */
async function navigate(action) {
  const { tab } = selection;
  if (!tab) return;
  [refusal, isEditingAddress] = [undefined, false];
  markup.close();
  selection.takeControl();
  draw();
  remote.focus();
  try {
    if ((await askTab(action)) === 'asksToResend') refusal = { tab: tab.targetId, url: tab.url, reason: REPEATS, mayResend: true };
  } catch (error) {
    refusal = { tab: tab.targetId, url: tab.url, reason: /** @type {Error} */ (error).message };
  }
  draw();
}

async function openTab() {
  markup.close();
  const id = await connection.ask({ name: 'newTab', profile: selection.profile?.name });
  selection.takeControl(id);
  selection.chooseTab(id);
  draw();
  address.focus();
  return id;
}

/** @returns {Notice | undefined} */
function notice() {
  const { profile, tab } = selection;
  const newTab = () => void openTab().catch(toast);
  if (markup.isAnnotating) return undefined;
  if (phase === 'locked') return { title: 'This view needs a link', text: ASK_AGAIN };
  if (phase === 'ended') return { title: 'tabhand was shut down', text: ASK_AGAIN };
  if (!profile || markup.tool) return undefined;
  if (!profile.isRunning) {
    const text = `The browser of the profile “${profile.name}” will show here as soon as an agent uses it.`;
    return { title: 'No browser is running', text, action: ['Start it now', newTab] };
  }
  if (!profile.tabs) return { title: 'The browser is not responding', text: '“tabhand stop” ends one that is frozen.' };
  if (!tab) return { title: 'No tab is open', text: 'The agent’s next tab will show here.', action: ['New tab', newTab] };
  if (tab.blocked) return { title: 'This page is blocked', text: tab.blocked };
  if (tab.hasCrashed) {
    return { title: 'The tab crashed', text: 'Reloading revives it.', action: ['Reload', () => navigate({ name: 'reload' })] };
  }
  if (!refusal || tab.dialog) return undefined;
  const dismiss = () => {
    refusal = undefined;
    draw();
  };
  /** @type {Notice} */
  const stayed = { title: 'That page was not opened', text: refusal.reason, action: ['Back to the page', dismiss] };
  if (!refusal.mayResend) return stayed;
  return { ...stayed, title: 'Send the form again?', other: ['Send again', () => navigate({ name: 'resend' })] };
}

/** @returns {[status: string, hint: string]} */
function status() {
  if (phase === 'connecting') return ['Connecting', ''];
  if (phase === 'dropped') return ['Reconnecting', `If tabhand has ended: ${ASK_AGAIN}`];
  if (phase !== 'open') return ['Disconnected', markup.isAnnotating ? 'tabhand has ended. “Save” downloads the picture.' : ''];
  if (markup.tool && !markup.features) return ['Frozen', 'Reading the page…'];
  if (markup.tool === 'inspect') return ['Frozen', 'Point at an element, or use the arrow keys. A click copies its ref. Esc leaves.'];
  if (markup.tool === 'annotate') return ['Frozen', 'Draw around things, or click them. Esc leaves.'];
  if (selection.isInControl) return ['You have control', 'The agent cannot act here until you hand back. F6 leaves the page.'];
  if (!selection.tab) return ['Connected', ''];
  const hint = selection.tab.isHeld ? 'Someone has control in another view.' : 'Take control to use the page yourself.';
  return [screen.header?.isStreamed === false ? 'Live, by screenshots' : 'Live', hint];
}

/** @param {{ type: string } & Record<string, unknown>} message */
function sendIfChanged(message) {
  const text = JSON.stringify(message);
  if (lastSent.get(message.type) !== text) connection.send(message);
  lastSent.set(message.type, text);
}

function draw() {
  selection.settle(!markup.tool);
  const { profiles, profile, tab, agentTab, isInControl } = selection;
  const hasPicture = tab !== undefined && screen.header?.targetId === tab.targetId;
  if (markup.tool && !markup.isAnnotating && !hasPicture) return markup.close();
  if (refusal?.tab !== tab?.targetId || refusal?.url !== tab?.url) refusal = undefined;
  sendIfChanged({ type: 'hold', tabs: [...selection.held] });
  sendIfChanged({ type: 'show', tab: document.hidden ? null : tab?.targetId });

  const shownNotice = notice();
  const showsPage = (hasPicture || markup.isAnnotating) && !shownNotice;
  const isFocusFree = document.activeElement === document.body;
  const wasUsable = remote.isOn;
  find('div', 'sheet').hidden = !showsPage;
  remote.isOn = isInControl && showsPage && !markup.tool;
  if (remote.isOn && !wasUsable && isFocusFree) remote.focus();
  drawNotice(shownNotice);
  dialog.draw(markup.tool ? undefined : tab, isInControl);
  strip.draw(profiles, { profile: profile?.name, tab: tab?.targetId, agentTab });
  drawFeed(feed, selection.allTabs);
  return drawControls(showsPage);
}

/** @param {boolean} showsPage */
function drawControls(showsPage) {
  const { tab, isInControl, isFollowing } = selection;
  const isOpen = phase === 'open';
  const url = (markup.tool ? screen.header?.url : tab?.url)?.replace(/^about:blank$/, '') ?? '';
  if (!isEditingAddress && address.value !== url) address.value = url;
  address.disabled = !isOpen || !selection.profile;
  find('button', 'new-tab').disabled = address.disabled;
  for (const id of ['back', 'forward', 'reload']) find('button', id).disabled = !isOpen || !tab;
  for (const tool of TOOLS) {
    const hasDraft = tool === 'annotate' && (markup.isSetAside || markup.isAnnotating);
    Object.assign(find('button', tool), { disabled: !hasDraft && !(isOpen && showsPage), ariaPressed: String(markup.tool === tool) });
  }
  find('button', 'annotate').classList.toggle('unsaved', markup.isSetAside);
  setText(find('span', 'annotate-label'), markup.isSetAside ? 'Resume' : 'Annotate');
  find('button', 'follow').ariaPressed = String(isFollowing);
  find('button', 'control').disabled = !isOpen || (!tab && !isInControl);
  setText(find('button', 'control'), isInControl ? 'Hand back' : 'Take control');
  const [state, hint] = status();
  setText(find('span', 'status'), state);
  setText(find('span', 'hint'), hint);
  const size = showsPage && screen.header ? `${Math.round(screen.header.width)} × ${Math.round(screen.header.height)}` : '';
  setText(find('button', 'zoom'), size);
  document.title = tab ? `${titleOf(tab)} – tabhand` : 'tabhand';
  document.body.classList.toggle('in-control', isInControl);
  document.body.classList.toggle('frozen', markup.tool !== undefined);
  document.body.classList.toggle('offline', !isOpen);
}

/** @type {(id: string, handle: () => unknown) => void} */
const onClick = (id, handle) => find('button', id).addEventListener('click', withRedraw(handle));

onClick('back', () => navigate({ name: 'history', step: -1 }));
onClick('forward', () => navigate({ name: 'history', step: 1 }));
onClick('reload', () => navigate({ name: 'reload' }));
onClick('new-tab', () => openTab().catch(toast));
onClick('follow', () => (selection.isFollowing = !selection.isFollowing));
onClick('zoom', () => (find('button', 'zoom').ariaPressed = String(document.body.classList.toggle('actual-size'))));
onClick('control', () => {
  if (selection.isInControl) return selection.held.clear();
  markup.close();
  selection.takeControl();
  draw();
  return remote.focus();
});
for (const tool of TOOLS) {
  const open = () => markup.open(tool, selection.profile?.name ?? '', () => askTab({ name: 'survey' })).catch(toast);
  onClick(tool, () => (markup.tool === tool ? markup.close() : open()));
}

address.addEventListener('focus', () => address.select());
address.addEventListener('input', () => (isEditingAddress = true));
address.addEventListener('blur', withRedraw(() => (isEditingAddress = false)));
address.addEventListener('keydown', async ({ key, isComposing }) => {
  if (key === 'Escape') address.blur();
  if (key !== 'Enter' || isComposing || !address.value.trim()) return;
  const url = urlOf(address.value);
  const tab = selection.tab ? undefined : await openTab().catch(toast);
  await (tab ? askTab({ name: 'navigate', url }, tab).catch(toast) : navigate({ name: 'navigate', url }));
});
screen.canvas.addEventListener('click', () => {
  if (!selection.isInControl) toast('You are only watching. “Take control” lets you use the page.');
});
addEventListener('keydown', ({ key, isComposing }) => {
  const { tool } = markup;
  if (key !== 'Escape' || isComposing || !tool) return;
  markup.close();
  find('button', tool).focus();
});
document.addEventListener('visibilitychange', draw);

draw();
connection.dial();
