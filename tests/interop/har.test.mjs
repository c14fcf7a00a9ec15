// HAR files, read by har-validator and replayed by Playwright.
import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { after, test } from 'node:test';

import validator from 'har-validator';
import { chromium } from 'playwright-core';

import { fixture } from './support/index.mjs';

const { api, home, site } = await fixture({ after });
const SECRETS = ['cookie', 'query', 'header', 'bearer', 'form', 'json', 'multipart', 'reply'].map((it) => `hush-${it}`);
const LONG = 'x'.repeat(5000);
const PIXEL = Buffer.from('R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==', 'base64');

site.route('/start', (_, response) =>
  response.writeHead(302, { location: '/shop?token=hush-query&page=2', 'set-cookie': ['id=hush-cookie', 'b=c'] }).end(),
);
site.route('/api', (_, response) =>
  response.setHeader('content-type', 'application/json').end('{"token":"hush-reply"}'),
);
site.route('/pixel', (_, response) => response.setHeader('content-type', 'image/gif').end(PIXEL));
site.route('/broken', (request) => request.socket.destroy());
const frame = site.crossSite(site.page('<img src="/pixel?in=frame">'));
site.page(
  `<h1>Shop</h1><img src="/pixel"><iframe src="${frame}"></iframe><script>
    const parts = new FormData();
    parts.append('password', 'hush-multipart');
    const post = (kind, body, headers) => fetch('/api?kind=' + kind, { method: 'POST', body, headers }).then((it) => it.text());
    window.done = Promise.all([
      post('form', new URLSearchParams({ user: 'ada', password: 'hush-form' }), { 'x-api-key': 'hush-header' }),
      post('json', JSON.stringify({ note: '${LONG}', apiKey: 'hush-json' }), { authorization: 'Bearer hush-bearer' }),
      post('parts', parts),
      fetch('/broken').catch(() => {}),
    ]);
  </script>`,
  '/shop',
);

async function record(...flags) {
  await home.cli('har', 'start', ...flags);
  const tab = await api.open(site.url('/start'));
  await tab.eval('done');
  await tab.act('wait', { loadState: 'networkidle' });
  const path = /^HAR:(.*)/.exec(await home.cli('har', 'stop'))[1];
  const text = readFileSync(path, 'utf8');
  const { log } = await validator.har(JSON.parse(text));
  const entry = (ending) => log.entries.find(({ request }) => request.url.endsWith(ending)) ?? assert.fail(ending);
  return { path, text, log, entry };
}

test('a recording is valid HAR 1.2, holds every request, and no credential', async () => {
  const { path, text, log, entry } = await record();
  assert.deepEqual(
    SECRETS.filter((secret) => text.includes(secret)),
    [],
  );
  assert.equal(statSync(path).mode & 0o077, 0);
  assert.deepEqual([log.version, log.pages.length], ['1.2', 1]);
  assert.ok(log.pages[0].pageTimings.onLoad > 0);

  const [redirect, shop] = log.entries;
  assert.deepEqual([redirect.response.status, redirect.response.redirectURL], [302, '/shop?token=REDACTED&page=2']);
  assert.deepEqual(
    redirect.response.cookies.map(({ name }) => name),
    ['id', 'b'],
  );
  assert.deepEqual([redirect.request.cookies.length, shop.request.cookies.length], [0, 2]);
  assert.deepEqual(shop.request.queryString[1], { name: 'page', value: '2' });
  assert.equal(shop.response.content.text, undefined);
  assert.equal(entry('kind=form').request.postData.text, 'user=ada&password=REDACTED');
  assert.equal(JSON.parse(entry('kind=json').request.postData.text).note, LONG);
  assert.equal(entry('in=frame').response.content.size, PIXEL.length);
  assert.match(entry('/broken').response._error, /ERR_EMPTY_RESPONSE/);
  for (const { time, timings, pageref } of log.entries) {
    const phases = ['blocked', 'dns', 'connect', 'send', 'wait', 'receive'].map((name) => Math.max(timings[name], 0));
    assert.ok(Math.abs(time - phases.reduce((a, b) => a + b)) < 0.01);
    assert.equal(pageref, log.pages[0].id);
  }
});

test('bodies are kept on request, with JSON masked', async () => {
  const { entry } = await record('--bodies');
  assert.equal(entry('kind=form').response.content.text, '{"token":"REDACTED"}');
  assert.deepEqual(Buffer.from(entry('/pixel').response.content.text, 'base64'), PIXEL);
});

test('with credentials and bodies, Playwright replays the visit without the server', async () => {
  const { path, log, entry } = await record('--bodies', '--credentials');
  const sent = JSON.stringify(log.entries.map(({ request }) => request));
  assert.deepEqual(
    SECRETS.filter((secret) => !sent.includes(secret)),
    ['hush-reply'],
  );

  const browser = await chromium.connectOverCDP((await api.post('/cdp-url')).url);
  const context = await browser.newContext();
  await context.routeFromHAR(path);
  const [page, requestsBefore] = [await context.newPage(), site.requests.length];
  await page.goto(entry('page=2').request.url, { waitUntil: 'domcontentloaded' });
  assert.equal(await page.textContent('h1'), 'Shop');
  assert.deepEqual(
    site.requests.slice(requestsBefore).filter(({ url }) => url.startsWith('/shop')),
    [],
  );
  await browser.close();
});

test('a second start and a stop with none are refused, and a bad path loses nothing', async () => {
  assert.equal((await api.request('POST', '/har/stop')).status, 409);
  await api.post('/har/start');
  assert.equal((await api.request('POST', '/har/start')).status, 409);
  await api.open(site.page('<p>One</p>'));
  assert.equal((await api.request('POST', '/har/stop', { path: '../out.har' })).status, 400);
  assert.ok((await api.post('/har/stop', { path: 'kept.har' })).entries >= 1);
});

test('what a page that the policy denies has loaded is left out', async () => {
  // A browser that starts with a proxy is kept when the policy changes.
  home.configure({ browser: { ssrfPolicy: { blockedHostnames: ['other.test'] } } });
  await api.post('/har/start', { bodies: true });
  await api.open(site.page('<p>Allowed</p>', '/allowed'));
  await api.open(site.crossSite(site.page('<img src="/pixel"><img src="http://other.test/unanswered">')));
  home.configure({ browser: { ssrfPolicy: { blockedHostnames: ['localhost'] } } });
  const { log } = JSON.parse(readFileSync((await api.post('/har/stop')).path, 'utf8'));
  assert.deepEqual(new Set(log.entries.map(({ request }) => new URL(request.url).hostname)), new Set(['127.0.0.1']));
  assert.deepEqual(log.pages.map(({ title }) => new URL(title).pathname), ['/allowed']);
});
