// The CDP relay, with Playwright, Puppeteer and bare sockets as its clients.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';

import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';
import WebSocket from 'ws';

import { Site, eventually, fixture } from './support/index.mjs';

// Only `localhost` is allowed, so the policy proxy runs and our other server, at 127.0.0.1, is denied.
const POLICY = { ssrfPolicy: { dangerouslyAllowPrivateNetwork: null, allowedHostnames: ['localhost'] } };
const { api, home, site } = await fixture({ after }, { config: { browser: POLICY } });
const urlOf = (html) => site.crossSite(site.page(html));
const open = (html) => api.open(urlOf(html));
const relayUrl = async () => (await api.post('/cdp-url')).url;
const COUNTER = '<button onclick="this.textContent = Number(this.textContent) + 1">0</button>';

async function bareClient(url, options) {
  const socket = new WebSocket(url, options);
  await once(socket, 'open');
  const messages = [];
  socket.on('message', (data) => messages.push(JSON.parse(data))).on('error', () => {});
  let lastId = 0;
  const call = (method, params, sessionId) => {
    const id = ++lastId;
    socket.send(JSON.stringify({ id, method, params, sessionId }));
    return eventually(`${method} is answered`, () => messages.find((message) => message.id === id));
  };
  const pauseNewTargets = () =>
    call('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
  return { socket, messages, call, pauseNewTargets };
}

test('Playwright and Puppeteer share a signed-in tab with tabhand', async () => {
  const tab = await open(`${COUNTER}<script>document.cookie = 'who=ada'</script>`);
  const url = await tab.eval('location.href');
  const printed = (await home.cli('cdp-url')).trim();
  assert.equal(JSON.parse(await home.cli('cdp-url', '--json')).url, printed);
  assert.match(printed, /^ws:\/\/127\.0\.0\.1:\d+\/devtools\/browser\/[0-9a-f]{48}$/);

  const playwright = await chromium.connectOverCDP(printed);
  const pptr = await puppeteer.connect({ browserWSEndpoint: printed, defaultViewport: null });
  const viaPlaywright = playwright
    .contexts()[0]
    .pages()
    .find((page) => page.url() === url);
  const viaPuppeteer = (await pptr.pages()).find((page) => page.url() === url);
  await viaPlaywright.getByRole('button').click();
  await viaPuppeteer.click('button');
  await tab.click('2');
  assert.equal(await viaPlaywright.textContent('button'), '3');
  assert.equal(await viaPuppeteer.evaluate('document.cookie'), 'who=ada');

  const theirs = await playwright.contexts()[0].newPage();
  await theirs.goto(urlOf('<title>Opened by Playwright</title>'));
  assert.ok((await api.get('/tabs')).tabs.some((listed) => listed.url === theirs.url()));

  await playwright.close();
  assert.equal(await viaPuppeteer.evaluate('1 + 1'), 2);
  await pptr.disconnect();
  await tab.click('3');
});

test('a client takes neither our downloads nor our emulation with it', async () => {
  site.route('/file', (_, response) => response.setHeader('content-disposition', 'attachment').end('content'));
  const tab = await open('<a href="/file">Get</a>');
  const download = async (path) => (await tab.post('/download', { ref: await tab.refOf('Get'), path })).download.path;
  await tab.post('/set/media', { colorScheme: 'dark' });
  const playwright = await chromium.connectOverCDP(await relayUrl());
  assert.equal(readFileSync(await download('during.txt'), 'utf8'), 'content');
  await playwright.close();
  assert.equal(readFileSync(await download('after.txt'), 'utf8'), 'content');
  await tab.eventually('matchMedia("(prefers-color-scheme: dark)").matches && document.hasFocus()');
  assert.equal(await tab.eval('new Promise((drawn) => requestAnimationFrame(() => drawn(document.hidden)))'), false);
});

test('a tab has an address of its own, as DevTools expects', async () => {
  const tab = await open('<title>One page</title>');
  const url = (await home.cli('cdp-url', '--tab')).trim();
  const { socket, call } = await bareClient(url, { origin: 'devtools://devtools' });
  const reply = await call('Runtime.evaluate', { expression: 'document.title' });
  assert.deepEqual(reply, { id: 1, result: { result: { type: 'string', value: 'One page' } } });
  await Promise.all([once(socket, 'close'), tab.act('close')]);
});

test('a wrong secret and a web origin are refused, and rubbish ends only its sender', async () => {
  const url = await relayUrl();
  await assert.rejects(bareClient(`${url.slice(0, -1)}x`), /403/);
  await assert.rejects(bareClient(url, { origin: site.url('') }), /403/);
  const [polite, rude] = [await bareClient(url), await bareClient(url)];
  rude.socket.send('{"id":');
  await once(rude.socket, 'close');
  assert.equal((await polite.call('No.such')).error.code, -32601);
  assert.match((await polite.call('Browser.getVersion')).result.product, /Chrome/);
  polite.socket.close();
});

for (const [manner, fail] of Object.entries({
  'never resumes': () => {},
  stalls: (socket) => socket.pause(),
  vanishes: (socket) => socket.once('message', () => socket.terminate()),
})) {
  test(`a client that pauses new targets and ${manner} leaves none paused`, async () => {
    const client = await bareClient(await relayUrl());
    await client.pauseNewTargets();
    fail(client.socket);
    const tab = await open('<title>Runs</title>');
    assert.equal(await tab.eval('document.title'), 'Runs');
    client.socket.terminate();
  });
}

test('a client that holds requests and stalls is disconnected, and the page goes on', async () => {
  const tab = await open('<p>Held</p>');
  const client = await bareClient((await tab.post('/cdp-url')).tabUrl);
  await client.call('Fetch.enable');
  client.socket.pause();
  assert.equal(await tab.eval('fetch(location.href).then((reply) => reply.status)'), 200);
  client.socket.resume();
  await once(client.socket, 'close');
});

test('the policy holds for a client, in a context of its own too', async (t) => {
  const denied = await Site.start();
  t.after(() => denied.close());
  const playwright = await chromium.connectOverCDP(await relayUrl());
  for (const context of [playwright.contexts()[0], await playwright.newContext()]) {
    const page = await context.newPage();
    await page.goto(urlOf('<p>Allowed</p>'));
    await assert.rejects(page.evaluate((url) => fetch(url, { mode: 'no-cors' }), denied.url('/')));
    await assert.rejects(page.goto(denied.url('/')));
    await page.close();
  }
  await assert.rejects(playwright.newContext({ proxy: { server: denied.url('') } }), /network policy/);
  await playwright.close();
  assert.equal(denied.requests.length, 0);
});

test('the port closes on request, with evaluateEnabled off, and with the browser', async () => {
  const closers = [
    () => home.cli('cdp-url', '--close'),
    () => api.post('/stop'),
    () => home.configure({ browser: { ...POLICY, evaluateEnabled: false } }),
  ];
  for (const close of closers) {
    const url = await relayUrl();
    await Promise.all([once((await bareClient(url)).socket, 'close'), close()]);
    await assert.rejects(bareClient(url), /ECONNREFUSED/);
  }
  const { status, body } = await api.request('POST', '/cdp-url');
  assert.deepEqual([status, body.code], [403, 'ACT_EVALUATE_DISABLED']);
});
