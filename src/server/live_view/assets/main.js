// The live view's entry point. It connects the parts, and redraws after each change of state.

import { urlOf } from './address.js';
import { ApprovalPanel } from './approvals.js';
import { Asking } from './asking.js';
import { Connection } from './connection.js';
import { bytesOf, find, make, setText, toast } from './dom.js';
import { Drafts } from './drafts.js';
import { drawFeed } from './feed.js';
import { Markup } from './markup.js';
import { DialogCard, drawNotice } from './prompts.js';
import { Remote } from './remote.js';
import { Screen } from './screen.js';
import { Selection } from './selection.js';
import { SignInCard } from './sign-in.js';
import { TabStrip, titleOf } from './tabs.js';

/** @typedef {import('./prompts.js').Notice} Notice */

const TOOLS = /** @type {const} */ (['inspect', 'annotate']);
const ASK_AGAIN = 'Run “tabhand view” for a new link.';
/** A view that was left for longer is not being reloaded, and starts afresh. */
const LONGEST_RELOAD_MS = 30_000;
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
let navigations = 0;
let lastDownload = '';
/** @type {Set<string>} The held tabs that have asked for a password, or have been reloaded so that they do. */
const challenged = new Set();
/** @type {Map<string, string>} The last message of each type that was sent on this connection. */
const lastSent = new Map();

const address = find('input', 'address');
const selection = new Selection();
const screen = new Screen();
const approvals = new ApprovalPanel((command) => connection.ask(command));

const connection = new Connection({
  phase: withRedraw((next) => {
    phase = next;
    lastSent.clear();
    approvals.draw([]);
    if (phase === 'open') drafts.catchUp().then((draft) => draft && markup.adopt(draft)).catch(toast);
  }),
  overview: withRedraw((overview) => {
    const before = selection.tab;
    selection.update(overview);
    approvals.draw(overview.approvals);
    const now = selection.allTabs.find(({ targetId }) => targetId === before?.targetId);
    if (now?.denial && now.denials !== before?.denials) refusal = { tab: now.targetId, url: now.url, reason: now.denial };
  }),
  trouble: toast,
  asking: withRedraw((news) => asking.update(news)),
  feed: withRedraw((next) => ([feed, selection.agentTab] = [next, next.agentTab])),
  async picture(header, jpeg) {
    if (header.targetId !== selection.tab?.targetId) return;
    const before = JSON.stringify(screen.header);
    await screen.receive(header, jpeg);
    if (JSON.stringify(screen.header) !== before) draw();
  },
});

const remote = new Remote(screen, {
  tab: () => selection.tab?.targetId,
  send: (gesture, modifiers, tab) => connection.send({ type: 'input', tab, gesture, modifiers }),
  ask: askTab,
  isMac: () => connection.isMac,
});

const drafts = new Drafts((command) => connection.ask(command));
const markup = new Markup(screen, { save: saveAnnotation, draft: (draft) => drafts.keep(draft), change: draw });

const asking = new Asking({
  selection,
  send: (message) => connection.send(message),
  take(id) {
    markup.close();
    selection.chooseTab(id);
    selection.takeControl(id);
    draw();
    remote.focus();
  },
  handBack: () => find('button', 'control').click(),
  freshen: () => askTab({ name: 'freshen' }),
});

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

const signIn = new SignInCard((tab, answer) => {
  askTab({ name: 'signIn', ...answer }, tab).catch(toast);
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

/** @type {(id: string, marked: object, png: string) => Promise<string>} */
async function saveAnnotation(id, marked, png) {
  if (phase === 'open') {
    const path = await connection.ask({ name: 'annotate', id, markup: marked, png });
    return `Saved ${path}. The agent finds it with “tabhand annotations”.`;
  }
  if (png !== lastDownload) {
    make('a', { href: URL.createObjectURL(new Blob([bytesOf(png)], { type: 'image/png' })), download: 'annotation.png' }).click();
  }
  lastDownload = png;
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
  challenged.add(tab.targetId);
  draw();
  remote.focus();
  const turn = ++navigations;
  const outcome = await askTab(action).catch((error) => error);
  if (turn !== navigations) return;
  const { url } = selection.tab ?? tab;
  if (outcome === 'asksToResend') refusal = { tab: tab.targetId, url, reason: REPEATS, mayResend: true };
  // A navigation goes on without the connection.
  if (outcome instanceof Error && phase === 'open') refusal = { tab: tab.targetId, url, reason: outcome.message };
  draw();
}

/** A challenge that came while nobody had control was cancelled, and only loading the page again brings another. */
function renewChallenge() {
  const { tab, held } = selection;
  for (const id of challenged) if (!held.has(id)) challenged.delete(id);
  if (tab?.signIn) challenged.add(tab.targetId);
  if (!tab?.needsPassword || !held.has(tab.targetId) || challenged.has(tab.targetId) || tab.isLoading || markup.tool || phase !== 'open') return;
  challenged.add(tab.targetId);
  queueMicrotask(() => navigate({ name: 'reload' }));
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
  if (tab.signIn && selection.isInControl) return undefined;
  if (tab.blocked) return { title: 'This page is blocked', text: tab.blocked };
  // A popup that was refused has no page to go back to.
  if (tab.opener && tab.denial && tab.url === 'about:blank' && !refusal) {
    return { title: 'That page was not opened', text: tab.denial, action: ['Close the tab', () => void askTab({ name: 'close' }).catch(toast)] };
  }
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

function hintInControl() {
  const { tab } = selection;
  if (tab?.signIn) return 'The site asks for a name and password.';
  if (tab?.isLoading && !tab.dialog) return 'Loading…';
  if (tab?.needsPassword) return 'This page needs a password. Reload to be asked again.';
  return `The agent cannot act here until you hand back.${matchMedia('(pointer: coarse)').matches ? ' Pinch to zoom.' : ' F6 leaves the page.'}`;
}

/** @returns {[status: string, hint: string]} */
function status() {
  if (phase === 'connecting') return ['Connecting', ''];
  if (phase === 'dropped') return ['Reconnecting', `If tabhand has ended: ${ASK_AGAIN}`];
  if (phase !== 'open') return ['Disconnected', markup.isAnnotating ? 'tabhand has ended. “Save” downloads the picture.' : ''];
  if (markup.tool && !markup.features) return ['Frozen', 'Reading the page…'];
  if (markup.tool === 'inspect') return ['Frozen', 'Point at an element, or use the arrow keys. A click copies its ref. Esc leaves.'];
  if (markup.tool === 'annotate') return ['Frozen', 'Draw around things, or click them. Esc leaves.'];
  if (selection.isInControl) return ['You have control', hintInControl()];
  if (selection.tab?.needsPassword) return ['Live', 'This page asks for a password. Take control to sign in.'];
  if (!selection.tab) return ['Connected', ''];
  if (asking.isAskedIn(selection.tab.targetId)) return ['Waiting for you', 'Take control to use the page, and hand it back when you are done.'];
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
  const { profiles, profile, tab, followedTab: agentTab, isInControl } = selection;
  const hasPicture = tab !== undefined && screen.header?.targetId === tab.targetId;
  if (markup.tool && !markup.isAnnotating && !hasPicture) return markup.close();
  if (refusal?.tab !== tab?.targetId || refusal?.url !== tab?.url) refusal = undefined;
  sendIfChanged({ type: 'hold', tabs: [...selection.held] });
  sendIfChanged({ type: 'show', tab: document.hidden ? null : tab?.targetId });
  renewChallenge();

  const shownNotice = notice();
  const showsPage = (hasPicture || markup.isAnnotating) && !shownNotice;
  const isFocusFree = document.activeElement === document.body;
  const wasUsable = remote.isOn;
  find('div', 'sheet').hidden = !showsPage;
  remote.isOn = isInControl && showsPage && !markup.tool;
  if (remote.isOn && !wasUsable && isFocusFree) remote.focus();
  drawNotice(shownNotice);
  dialog.draw(markup.tool ? undefined : tab, isInControl);
  signIn.draw(markup.tool || !isInControl || tab?.dialog ? undefined : tab);
  strip.draw(profiles, { profile: profile?.name, tab: tab?.targetId, agentTab });
  drawFeed(feed, selection.allTabs);
  return drawControls(showsPage);
}

/** @param {boolean} showsPage */
function drawControls(showsPage) {
  const { tab, isInControl, isFollowing } = selection;
  const isOpen = phase === 'open';
  const url = (markup.tool ? screen.header?.url : tab?.url)?.replace(/^about:blank$/, '') ?? '';
  if (!isEditingAddress && address.value !== url) {
    address.value = url;
    // What the person is about to type still has to replace it.
    if (document.activeElement === address) address.select();
  }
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
  const subject = approvals.isShown ? 'Approve a write?' : tab && titleOf(tab);
  document.title = subject ? `${subject} – tabhand` : 'tabhand';
  asking.draw(isOpen);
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
addEventListener('pagehide', () => sessionStorage.setItem('place', JSON.stringify({ ...selection.place, leftAt: Date.now() })));

// It is taken out, so that a duplicate of this browser tab does not start in control too.
const place = JSON.parse(sessionStorage.getItem('place') ?? 'null');
sessionStorage.removeItem('place');
if (place && Date.now() - place.leftAt < LONGEST_RELOAD_MS) selection.place = place;
draw();
connection.dial();
