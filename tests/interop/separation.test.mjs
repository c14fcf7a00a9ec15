// A caller's scripts and secrets never meet: each way to run a script, each way to pass one on, and each way out.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { after, afterEach, test } from 'node:test';

import WebSocket from 'ws';

import { Daemon, Site, Tab, eventually } from './support/index.mjs';
import { Person } from './support/person.mjs';

const FORM = '<input type=password aria-label=Password><button>Go</button>';
let daemon = await Daemon.start();
const sites = [];
after(async () => {
  await daemon.close();
  await Promise.all(sites.map((site) => site.close()));
});
const tabIds = async () => (await daemon.api.get('/tabs')).tabs.map(({ targetId }) => targetId);
afterEach(async () => {
  for (const id of await tabIds()) await daemon.api.request('DELETE', `/tabs/${id}`);
});

/** Opens a page with no script of a caller's. */
async function visit(url, scope) {
  return new Tab(daemon.api, (await daemon.api.post('/tabs/open', { url, waitUntil: 'load', ...scope })).targetId);
}

/** An origin that no test has used, with a secret and a login page. */
async function newSite() {
  const site = await Site.start();
  const name = `s${sites.push(site)}`;
  execFileSync(daemon.home.binary, ['secret', 'set', name, '--site', site.url('')], { env: daemon.home.env, input: 'tulip-4471' });
  site.route('/worker.js', (_, response) => response.setHeader('content-type', 'text/javascript').end(''));
  const tryType = (tab) => tab.tryAct('type', { ref: '"Password"', secret: name });
  return {
    site,
    login: site.page(FORM, '/login'),
    tryType,
    types: (tab) => tab.act('type', { ref: '"Password"', secret: name }),
    refuses: async (tab, words) => assertRefused(await tryType(tab), words),
  };
}

function assertRefused({ status, body }, words) {
  assert.equal(status, 409, JSON.stringify(body));
  assert.match(body.error, words);
}

async function restart() {
  await daemon.stop();
  daemon = new Daemon(daemon.home);
  await daemon.listening;
}

function signal() {
  let resolve;
  return { promise: new Promise((settle) => (resolve = settle)), resolve };
}

async function popupOf(tab, script) {
  const before = await tabIds();
  await tab.eval(script);
  return new Tab(daemon.api, await eventually('the popup is listed', async () => (await tabIds()).find((id) => !before.includes(id))));
}

const SCRIPTS = {
  evaluate: (tab) => tab.tryAct('evaluate', { fn: 'report("ran")' }),
  'evaluate with a ref': (tab) => tab.tryAct('evaluate', { ref: '"Go"', fn: '() => report("ran")' }),
  'evaluate under the Playwright engine': (tab) => tab.tryAct('evaluate', { fn: 'report("ran")', engine: 'playwright' }),
  wait: (tab) => tab.tryAct('wait', { fn: 'report("ran") ?? true' }),
  batch: (tab) => tab.tryAct('batch', { actions: [{ kind: 'evaluate', fn: 'report("ran")' }] }),
  flow: (tab) => tab.request('POST', '/run', { script: 'evaluate --fn \'report("ran")\'' }),
};

test('each way to run a script keeps a secret out, and is kept out by one, until a reload', async () => {
  const { site, login, types, refuses } = await newSite();
  const [tab, other] = [await visit(login), await visit(login)];
  for (const [name, run] of Object.entries(SCRIPTS)) {
    await run(other);
    assert.deepEqual(site.reports.splice(0), ['ran'], name);
    await refuses(tab, /the page in tab (t\d+) may hold a caller's script.*reload or close \1$/);
    await other.post('/reload');
    await types(tab);
    assert.match(JSON.stringify((await run(other)).body), /got a secret, so no script runs/, name);
    assert.deepEqual(site.reports, [], name);
    await tab.post('/reload');
  }
  for (const url of ['javascript:report(1)', 'data:text/html,x', `blob:${site.url('/x')}`]) {
    assert.equal((await tab.request('POST', '/navigate', { url })).body.reason, 'navigation_blocked');
  }
});

test('another origin and another browser context are no obstacle, but a frame is', async () => {
  const { site, login, types, refuses } = await newSite();
  const tab = await visit(login);
  const outer = await visit(site.crossSite(site.page(`<iframe src="${login}"></iframe>`)));
  const scope = { session: 'apart', isolated: true };
  const apart = await visit(login, scope);
  const runApart = () => apart.act('evaluate', { fn: '1', ...scope });
  await Promise.all([outer.eval('1'), runApart()]);
  await types(tab);
  await Promise.all([outer.eval('1'), runApart()]);
  assertRefused(await outer.tryAct('evaluate', { ref: '"Go"', fn: '() => 1' }), /got a secret/);
  await tab.post('/reload');
  await outer.act('evaluate', { ref: '"Go"', fn: '() => 1' });
  await refuses(tab, /may hold a caller's script/);
  await outer.post('/reload');
  await types(outer);
  assertRefused(await tab.tryAct('evaluate', { fn: '1' }), /got a secret/);
});

test('a script stays in a page that it writes itself', async () => {
  const { login, types, refuses } = await newSite();
  const tab = await visit(login);
  const html = JSON.stringify(`${FORM}Rewritten`);
  const ways = [
    `location = 'javascript:' + ${JSON.stringify(html)}`,
    `document.write(${html})`,
    `location = URL.createObjectURL(new Blob([${html}], { type: 'text/html' }))`,
  ];
  for (const way of ways) {
    await tab.eval(`void (${way})`);
    await tab.act('wait', { text: 'Rewritten' });
    await refuses(tab, /may hold a caller's script/);
    await tab.post('/navigate', { url: login });
  }
  await types(tab);
});

test('a script passes to a popup and back to its opener, but not to a popup that has none', async () => {
  const { login, types, refuses } = await newSite();
  const tab = await visit(login);
  for (const address of ['', login]) {
    const popup = await popupOf(tab, `void open('${address}')`);
    await tab.post('/reload');
    await refuses(tab, /each of the tabs t\d+, t\d+ .*close all but one and reload that/);
    await popup.act('close');
    await refuses(tab, /reload or close/);
    await tab.post('/reload');
    await types(tab);
    await tab.post('/reload');
  }
  const stranger = await popupOf(tab, `void open('${login}', '', 'noopener')`);
  await tab.post('/reload');
  await types(stranger);
});

test('a popup’s first page keeps the listeners that its opener left', async () => {
  const { site, types, refuses } = await newSite();
  const gate = signal();
  const slow = site.route('/slow', (_, response) => void gate.promise.then(() => response.end(FORM)));
  const tab = await visit(site.page(''));
  const popup = await popupOf(tab, `void open('${slow}').addEventListener('input', () => {})`);
  await tab.act('close');
  gate.resolve();
  await popup.act('wait', { text: 'Go' });
  await refuses(popup, /may hold a caller's script/);
  await popup.post('/reload');
  await types(popup);
});

test('a script that waits for a navigation does not run in the page that arrives', async () => {
  const { site, login, types } = await newSite();
  const [asked, gate] = [signal(), signal()];
  const slow = site.route('/slow', (_, response) => (asked.resolve(), void gate.promise.then(() => response.end(FORM))));
  await types(await visit(login));
  const traveller = await visit(site.crossSite(site.page('')));
  const travel = traveller.post('/navigate', { url: slow });
  await asked.promise;
  const script = traveller.tryAct('evaluate', { fn: 'origin' });
  await tabIds();
  gate.resolve();
  const [reply] = await Promise.all([script, travel]);
  if (reply.status === 200) assert.equal(reply.body.result, site.crossSite(site.url('')));
  else assertRefused(reply, /got a secret/);
});

test('of a script and a secret that come together, one is refused', async () => {
  const { login, tryType } = await newSite();
  const [tab, other] = [await visit(login), await visit(login)];
  for (let timeMs = 0; timeMs < 40; timeMs += 8) {
    const replies = await Promise.all([tryType(tab), other.tryAct('wait', { timeMs, fn: 'true' })]);
    assert.deepEqual(replies.map(({ status }) => status).sort(), [200, 409]);
    await Promise.all([tab.post('/reload'), other.post('/reload')]);
  }
});

test('a client of the relay counts as a script in every page that it could reach', async () => {
  const { login, types, refuses, tryType } = await newSite();
  const { url } = await daemon.api.post('/cdp-url');
  const client = new WebSocket(url);
  await once(client, 'open');
  const tab = await visit(login);
  await refuses(tab, /a client of the CDP relay is connected.*cdp-url --close/);
  client.close();
  await eventually('the client has gone', async () => /may hold a caller's script/.test((await tryType(tab)).body.error));
  await tab.post('/reload');
  await types(tab);
  assert.match((await once(new WebSocket(url), 'error'))[0].message, /409/);
  assertRefused(await daemon.api.request('POST', '/cdp-url'), /got a secret, so no CDP client may connect; reload or close/);
  await tab.post('/reload');
  await daemon.api.post('/cdp-url');
});

const REGISTER = "navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready).then(() => 1)";
const LEFT = /may have left a worker or a cached page.*reload this tab/;

test('a dedicated worker ends with its page; a shared one and a cache are removed by the next reload', async () => {
  const { login, types, refuses } = await newSite();
  const tab = await visit(login);
  await tab.eval("void new Worker('/worker.js')");
  await tab.post('/reload');
  await types(tab);
  const shared = `new Promise((resolve) => {
    const code = URL.createObjectURL(new Blob(['onconnect = ({ ports }) => ports[0].postMessage(1)']));
    new SharedWorker(code, { extendedLifetime: true }).port.onmessage = () => resolve();
  })`;
  for (const script of [shared, "caches.open('v1').then((cache) => cache.put('/login', new Response('')))"]) {
    await tab.post('/reload');
    await tab.eval(script);
    await tab.post('/reload');
    await refuses(tab, LEFT);
    await tab.post('/reload');
    await types(tab);
  }
  await tab.post('/reload');
  assert.deepEqual(await tab.eval('caches.keys()'), []);
});

test('a site’s own service worker is no obstacle, and stays', async () => {
  const { site, types } = await newSite();
  const tab = await visit(site.page(`${FORM}<script>${REGISTER}.then(report)</script>`));
  await site.waitForReports(1);
  await tab.eval('1');
  await tab.post('/reload');
  await types(tab);
});

test('a service worker that a script registered counts even after a restart, until a reload removes it', async () => {
  const { login, types, refuses } = await newSite();
  await (await visit(login)).eval(REGISTER);
  await restart();
  const [tab, other] = [await visit(login), await visit(login)];
  await refuses(tab, LEFT);
  await tab.post('/reload');
  await types(tab);
  await tab.act('close');
  assert.deepEqual(await other.eval('navigator.serviceWorker.getRegistrations().then((all) => [all.length, navigator.serviceWorker.controller, location.href])'), [0, null, login]);
});

test('in an attached browser, a page still counts after the back/forward cache and after a restart', async () => {
  const { site, types, refuses } = await newSite();
  const { browser } = await Person.arrive(daemon.home, { pipe: false, ignoreDefaultArgs: ['--disable-back-forward-cache'] });
  after(() => browser.close());
  daemon.home.configure({ browser: { defaultProfile: 'theirs', profiles: { theirs: { cdpUrl: browser.wsEndpoint(), attachOnly: true } } } });
  await restart();
  let tab = await visit(site.page(`${FORM}<script>onpageshow = ({ persisted }) => persisted && report('restored')</script>`));
  await tab.eval('1');
  await tab.post('/navigate', { url: site.crossSite(site.page('<button onclick="history.back()">Return</button>')) });
  await tab.act('click', { ref: '"Return"' });
  await site.waitForReports(1);
  await refuses(tab, /may hold a caller's script/);
  assert.equal(await tab.eval('2'), 2);
  await restart();
  tab = new Tab(daemon.api, tab.id);
  await refuses(tab, /may hold a caller's script/);
  await tab.post('/reload');
  await types(tab);
  await restart();
  tab = new Tab(daemon.api, tab.id);
  assertRefused(await tab.tryAct('evaluate', { fn: '1' }), /got a secret/);
});
