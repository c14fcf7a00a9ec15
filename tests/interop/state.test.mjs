// `tabhand state`, with real Playwright at the other end.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { chromium } from 'playwright-core';

import { eventually, fixture } from './support/index.mjs';

const { api, home, site } = await fixture({ after });
const [shop, mail] = ['shop', 'mail.shop'].map((name) => `http://${name}.localhost:${site.port}`);
const NEXT_WEEK = Math.round(Date.now() / 1000) + 7 * 86400;
const isolated = (name) => ['--session', name, '--isolated'];
const inHome = (name) => join(home.path, name);
const byName = (a, b) => a.name.localeCompare(b.name);

site.route('/in', (_, response) => {
  response.setHeader('set-cookie', [
    'session=1; HttpOnly; SameSite=Strict',
    `wide=2; Domain=shop.localhost; Expires=${new Date(NEXT_WEEK * 1000).toUTCString()}`,
    '__Host-id=3; Secure; Path=/',
    'part=4; Secure; SameSite=None; Partitioned',
    'deep=5; Path=/deep',
  ]);
  response.end(`<script>
    localStorage.token = 'é\\ud83d';
    localStorage.setItem('__proto__', '');
    navigator.serviceWorker.register('/worker.js');
    navigator.serviceWorker.ready.then(() => fetch('/ready'));
  </script>`);
});
site.route('/worker.js', (_, response) =>
  response.setHeader('content-type', 'text/javascript').end('fetch("/started"); onfetch = () => fetch("/heard")'),
);
site.page('<script>localStorage.box = "in"</script>', '/mail');
site.page('', '/plain');

function sorted({ cookies, origins }) {
  return {
    cookies: cookies.map((cookie) => ({ ...cookie, expires: Math.round(cookie.expires) })).sort(byName),
    origins: origins
      .map(({ origin, localStorage }) => ({ origin, localStorage: localStorage.sort(byName) }))
      .sort((a, b) => a.origin.localeCompare(b.origin)),
  };
}

const saved = async (...flags) => sorted(JSON.parse(await home.cli('state', 'save', '-', ...flags)));

function load(content, ...flags) {
  writeFileSync(inHome('given'), content);
  return home.tryCli('state', 'load', inHome('given'), ...flags);
}

test('what an earlier run stored is saved, unheard by the site and with no tab', async () => {
  await api.post('/tabs/open', { url: `${shop}/in` });
  await api.post('/tabs/open', { url: `${mail}/mail`, waitUntil: 'load' });
  await eventually('the worker is ready', () => site.requests.some(({ url }) => url === '/ready'));
  await home.cli('stop');
  const heard = site.requests.length;

  writeFileSync(inHome('ours.json'), 'earlier', { mode: 0o644 });
  const { stderr } = await home.tryCli('state', 'save', inHome('ours.json'));
  assert.equal(readFileSync(/earlier file is now (.*)/.exec(stderr)?.[1] ?? stderr, 'utf8'), 'earlier');
  assert.equal(statSync(inHome('ours.json')).mode & 0o777, 0o600);
  const { cookies, origins } = sorted(JSON.parse(readFileSync(inHome('ours.json'), 'utf8')));
  assert.deepEqual(
    cookies.map(({ name, domain }) => `${name} ${domain}`),
    [...['__Host-id', 'deep', 'part', 'session'].map((name) => `${name} shop.localhost`), 'wide .shop.localhost'],
  );
  assert.deepEqual(
    origins.map(({ origin, localStorage }) => [origin, ...localStorage.map(({ name, value }) => `${name}=${value}`)]),
    [
      [mail, 'box=in'],
      [shop, '__proto__=', 'token=é\ud83d'],
    ],
  );
  await home.cli('state', 'load', inHome('ours.json'));
  assert.equal(site.requests.length, heard);
  assert.deepEqual((await api.get('/tabs')).tabs, []);

  for (const host of ['mail.shop.localhost', '*.shop.localhost']) {
    assert.deepEqual(await saved('--site', host), { cookies: cookies.slice(-1), origins: origins.slice(0, 1) });
  }
});

test('a state goes to Playwright and back, into an isolated session alone', async (t) => {
  const browser = await chromium.launch({ executablePath: (await api.get('/')).detectedExecutablePath });
  t.after(() => browser.close());
  const context = await browser.newContext({ storageState: inHome('ours.json') });
  const ours = await saved();
  assert.deepEqual(sorted(await context.storageState()), ours);

  const page = await context.newPage();
  await page.goto(`${shop}/plain`);
  await page.evaluate(`localStorage.from = 'playwright'; document.cookie = 'added=6';
    new Promise((done) => Object.assign(indexedDB.open('notes'), { onsuccess: done }))`);
  const theirs = await context.storageState({ path: inHome('theirs.json'), indexedDB: true });
  const { stderr } = await home.tryCli('state', 'load', inHome('theirs.json'), ...isolated('back'));
  assert.match(stderr, /^tabhand: skipped the "indexedDB" of http:..shop.localhost.*\n$/);
  assert.deepEqual(await saved(...isolated('back')), sorted(theirs));
  assert.deepEqual(await saved(), ours);

  await home.cli('open', `${shop}/plain`, ...isolated('back'));
  const sent = site.requests.findLast(({ url }) => url === '/plain')?.headers.cookie;
  assert.deepEqual(sent?.split('; ').sort(), ['__Host-id=3', 'added=6', 'part=4', 'session=1', 'wide=2']);
  assert.match(await home.cli('storage', 'local', 'get', 'from', ...isolated('back')), /playwright/);
});

test('a cookies.txt and the output of `cookies` load, and what is skipped is named', async () => {
  const lines = [
    '\ufeff# Netscape HTTP Cookie File',
    `#HttpOnly_.a.example\tTRUE\t/\tTRUE\t${NEXT_WEEK}\tsid\tx=y`,
    'b.example\tFALSE\t/\tFALSE\t0\tempty\tearlier',
    'b.example\tFALSE\t/\tFALSE\t1\told\thush',
    'b.example\tFALSE\t/\tFALSE\t0\t__Host-bad\thush',
    'b.example hush',
    'b.example\tFALSE\t/\tFALSE\t0\tempty',
  ];
  const { stdout, stderr } = await load(lines.join('\r\n'), ...isolated('text'));
  assert.match(stdout, /^loaded 2 cookie/);
  assert.match(stderr, /line 6.*\n.*"old".*expired\n.*"__Host-bad".*refused/);
  assert.doesNotMatch(stderr, /hush/);
  const common = { path: '/', sameSite: 'Lax' };
  const expected = [
    { ...common, name: 'empty', value: '', domain: 'b.example', expires: -1, httpOnly: false, secure: false },
    { ...common, name: 'sid', value: 'x=y', domain: '.a.example', expires: NEXT_WEEK, httpOnly: true, secure: true },
  ];
  assert.deepEqual((await saved(...isolated('text'))).cookies, expected);
  await load(await home.cli('cookies', ...isolated('text')), ...isolated('list'));
  assert.deepEqual((await saved(...isolated('list'))).cookies, expected);
});

test('anything else is refused with its cause, and the port has neither route', async () => {
  for (const [content, cause] of [
    ['', 'it is empty'],
    ['{"cookies": [', 'not valid JSON'],
    ['{"browser": {}}', 'neither "cookies" nor "origins"'],
    ['{"cookies": "hush"}', '"cookies" is not a list'],
    ['sid=hush', 'no line is that of a cookies.txt'],
    ['[{"name": "a", "value": "hush"}]', 'it has no domain'],
    ['{"origins": [{"origin": "file:///", "localStorage": []}]}', 'not an http(s) origin'],
  ]) {
    const { code, stderr } = await load(content);
    assert.deepEqual([code, stderr.includes(cause), stderr.includes('hush')], [1, true, false], stderr);
  }
  for (const path of ['/state/save', '/state/load']) assert.equal((await api.request('POST', path, {})).status, 403);
});

test('loaded storage is on the disk when the command returns', async () => {
  const origins = [{ origin: 'https://kept.example', localStorage: [{ name: 'a', value: 'b'.repeat(1_000_000) }] }];
  assert.equal((await load(JSON.stringify({ origins }))).code, 0);
  process.kill(-(await api.get('/')).pid, 'SIGKILL');
  await eventually('the browser is gone', async () => !(await api.get('/')).running);
  assert.ok(JSON.stringify((await saved('--site', 'kept.example')).origins) === JSON.stringify(origins));
});

test('megabytes of storage travel, from either kind of database, and a blocked host is left out', async () => {
  const big = (origin) => ({ origin, localStorage: [{ name: 'big', value: randomBytes(1_200_000).toString('hex') }] });
  const many = Array.from({ length: 3 }, (_, index) => big(`https://${'long.'.repeat(index * 6)}big.example`));
  const state = sorted({ cookies: [], origins: many });
  assert.equal((await load(JSON.stringify(state))).code, 0);
  await home.cli('stop');
  const files = readdirSync(join((await api.get('/')).userDataDir, 'Default/Local Storage/leveldb'));
  const bigOnes = ['--site', 'big.example', '--site', '*.big.example'];
  assert.ok(JSON.stringify(await saved(...bigOnes)) === JSON.stringify(state), files.join());

  const ssrfPolicy = { blockedHostnames: ['no.example'] };
  home.configure({ browser: { ssrfPolicy, extraArgs: ['--enable-features=DomStorageSqlite'] } });
  await home.cli('stop');
  await home.cli('create-profile', '--name', 'second');
  const small = state.origins.map(({ origin }) => ({ origin, localStorage: [{ name: 'a', value: 'b' }] }));
  const blocked = { cookies: [{ name: 'a', value: 'b', domain: 'no.example' }], origins: [...small] };
  blocked.origins.push({ ...small[0], origin: 'https://no.example' });
  const second = ['--browser-profile', 'second'];
  assert.equal((await load(JSON.stringify(blocked), ...second)).stderr.match(/policy denies/g)?.length, 2);
  await home.cli('stop', ...second);
  assert.deepEqual(await saved(...second), { cookies: [], origins: small });
});
