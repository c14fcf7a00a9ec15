// Browsers on other machines: a real Selenium Grid, a hub and two nodes, which cannot see tabhand's folders.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { on, once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { after, test } from 'node:test';

import { ROOT, Tab, eventually, fixture } from './support/index.mjs';
import { SlowLink } from './support/slow-link.mjs';

const [SLOTS, IDLE_SECONDS] = [4, 10];
const NAMES = Array.from({ length: 2 * SLOTS }, (_, index) => `grid-${index}`);
const { api, daemon, home, site } = await fixture({ after });

// An empty file system is mounted over our home for the Grid alone.
const apart = ['--mount', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
// The Grid ends with this process, however that ends.
const launch = `mount -t tmpfs none "$0" && exec setpriv --pdeathsig TERM scripts/grid ${SLOTS} ${IDLE_SECONDS}`;
const grid = spawn('unshare', [...apart, 'sh', '-c', launch, home.path], {
  cwd: ROOT,
  stdio: ['ignore', 'pipe', 'inherit'],
});
const gridEnded = once(grid, 'exit');
after(() => (grid.kill(), gridEnded));
const nodePids = new Map();
let gridUrl;
for await (const [line] of on(createInterface({ input: grid.stdout }), 'line', { close: ['close'] })) {
  const [word, first, second] = line.split(' ');
  if (word === 'node') nodePids.set(second, Number(first));
  if (word === 'grid' && (gridUrl = first)) break;
}
assert.ok(gridUrl, 'scripts/grid ended before the Grid was ready');

const link = await SlowLink.to(Number(new URL(gridUrl).port));
const profiles = {
  ...Object.fromEntries(NAMES.map((name) => [name, { gridUrl, gridTimeoutMs: 90_000 }])),
  'grid-0': { gridUrl: `${link.url}/wd/hub`, gridTimeoutMs: 90_000 },
  hasty: { gridUrl, gridTimeoutMs: 1000 },
  patient: { gridUrl, gridTimeoutMs: 90_000 },
};
const configure = (more) => home.configure({ browser: { noSandbox: true, profiles: { ...profiles, ...more } } });
configure();

// The hub's copy of this lags behind, and can list a session again after it has ended.
const statusOf = async (uri) => ({ uri, slots: (await (await fetch(`${uri}/status`)).json()).value.node.slots });
const nodes = () => Promise.all([...nodePids.keys()].map(statusOf));
const sessionsOf = (node) => node.slots.map((slot) => slot.session).filter(Boolean);
const queued = async () => (await (await fetch(`${gridUrl}/se/grid/newsessionqueue/queue`)).json()).value.length;
const COUNTER = site.page(
  '<button aria-label="Count" onclick="this.textContent = Number(this.textContent) + 1">0</button>',
);
const tabs = {};

/** A session that tabhand knows nothing of. */
async function foreignSession() {
  const alwaysMatch = {
    browserName: 'chrome',
    'goog:chromeOptions': { args: ['--headless=new', '--no-sandbox', '--disable-gpu'] },
  };
  const body = JSON.stringify({ capabilities: { alwaysMatch } });
  return (
    await (
      await fetch(`${gridUrl}/session`, {
        method: 'POST',
        headers: { 'content-type': 'application/json; charset=utf-8' },
        body,
      })
    ).json()
  ).value;
}

async function checkFiles(profile) {
  const content = randomBytes(3 << 20);
  let received;
  site.route('/in', async (request, response) => {
    received = await buffer(request);
    response.end();
  });
  site.route('/out', (_, response) => response.setHeader('content-disposition', 'attachment').end(content));
  const tab = await profile.open(site.page('<input id=file type=file aria-label="File"><a href="/out">Get</a>'));

  mkdirSync(join(home.tempRoot, 'uploads'), { recursive: true });
  writeFileSync(join(home.tempRoot, 'uploads/sent.bin'), content);
  await tab.post('/hooks/file-chooser', { paths: ['sent.bin'], inputRef: await tab.refOf('File') });
  await tab.eval('fetch("/in", { method: "POST", body: file.files[0] }).then(() => 0)');
  assert.ok(content.equals(received));

  const { download } = await tab.post('/download', { ref: await tab.refOf('Get'), path: `${profile.profile}.bin` });
  assert.ok(content.equals(readFileSync(download.path)));
  assert.equal(readFileSync((await tab.post('/screenshot')).path).toString('latin1', 1, 4), 'PNG');
  assert.equal(readFileSync((await tab.post('/pdf')).path).toString('latin1', 0, 4), '%PDF');
  await tab.act('close');
}

test('uploads, downloads, screenshots and PDFs cross to a Grid', () => checkFiles(api.inProfile('grid-0')));

test('a click takes at most four round trips, and a snapshot two', async (t) => {
  const tab = await api.inProfile('grid-0').open(COUNTER);
  const ref = await tab.refOf('Count');
  for (const [name, work, aim] of [
    ['click', () => tab.act('click', { ref }), 4],
    ['snapshot', () => tab.snapshot(), 2],
  ]) {
    for (link.delayMs of [0, 50]) {
      const runs = [];
      while (runs.length < 9) runs.push(await link.measure(work));
      const median = (key) => runs.map((run) => run[key]).sort((a, b) => a - b)[4];
      t.diagnostic(
        `${name} with ${link.delayMs} ms added: ${median('trips')} round trips, ${median('ms').toFixed(0)} ms`,
      );
      if (link.delayMs) assert.ok(median('trips') >= 1 && median('trips') <= aim, JSON.stringify(runs));
    }
  }
  link.delayMs = 0;
});

test('stop deletes the session', async () => {
  assert.equal((await nodes()).flatMap(sessionsOf).length, 1);
  await api.inProfile('grid-0').post('/stop');
  await eventually('the Grid has no session', async () => (await nodes()).flatMap(sessionsOf).length === 0);
});

test('files cross to a plain remote profile too', async () => {
  const value = await foreignSession();
  const session = `${gridUrl}/session/${value.sessionId}`;
  const keepAlive = setInterval(() => fetch(`${session}/timeouts`), 2000);
  try {
    configure({
      plain: { cdpUrl: `http://${value.capabilities['goog:chromeOptions'].debuggerAddress}`, attachOnly: true },
    });
    await checkFiles(api.inProfile('plain'));
  } finally {
    clearInterval(keepAlive);
    await fetch(session, { method: 'DELETE' });
  }
});

test('eight profiles work at once, each in a browser of its own', async () => {
  // Eight browsers that start together on two cores miss their driver's deadline.
  for (const name of NAMES) await api.inProfile(name).post('/start');
  await Promise.all(
    NAMES.map(async (name) => {
      const { targetId } = await api.inProfile(name).post('/navigate', { url: COUNTER, timeoutMs: 60_000 });
      tabs[name] = new Tab(api.inProfile(name), targetId);
      await tabs[name].eval(`document.cookie = 'who=${name}'`);
      await tabs[name].act('click', { ref: await tabs[name].refOf('Count'), timeoutMs: 60_000 });
    }),
  );
  for (const name of NAMES)
    assert.equal(await tabs[name].eval('document.cookie + document.body.innerText'), `who=${name}1`);
  assert.deepEqual(
    (await nodes()).map((node) => sessionsOf(node).length),
    [SLOTS, SLOTS],
  );
});

test('a full Grid queues up to the deadline, and a session that comes too late is given back', async () => {
  for (const attempt of [1, 2]) {
    const { status, body } = await api.inProfile('hasty').request('POST', '/start');
    assert.equal(status, 409, `attempt ${attempt}`);
    assert.match(body.error, /gave no browser within 1000 ms/);
  }
  await eventually('one request waits', async () => (await queued()) === 1);
  const waiting = api.inProfile('patient').post('/start');
  await eventually('two requests wait', async () => (await queued()) === 2);
  await api.inProfile(NAMES.pop()).post('/stop');
  await waiting;
  await api.inProfile('patient').post('/stop');
});

test('a session that nobody uses outlasts the idle limit', async () => {
  const idle = await foreignSession();
  const isThere = async () => (await nodes()).flatMap(sessionsOf).some(({ sessionId }) => sessionId === idle.sessionId);
  await eventually('the Grid has ended a session that is idle', async () => !(await isThere()));
  for (const name of NAMES) assert.equal(await tabs[name].eval('document.cookie'), `who=${name}`);
});

test('a lost node is a clear error, and the next call gets a new browser', async () => {
  const [lost, spared] = (await nodes()).sort((a, b) => sessionsOf(b).length - sessionsOf(a).length);
  const waits = NAMES.map((name) => tabs[name].tryAct('wait', { fn: 'window.released', timeoutMs: 120_000 }));
  await Promise.all(NAMES.map((name) => tabs[name].eval('0')));
  process.kill(-nodePids.get(lost.uri), 'SIGKILL');
  nodePids.delete(lost.uri);
  await Promise.all(NAMES.map((name) => tabs[name].tryAct('evaluate', { fn: 'window.released = true' })));
  const replies = await Promise.all(waits);
  const hit = NAMES.filter((_, index) => replies[index].status !== 200);
  assert.equal(NAMES.length - hit.length, sessionsOf(spared).length);
  for (const { status, body } of replies) if (status !== 200) assert.match(body.error, /Grid .* its node was lost/);
  assert.match((await tabs[hit[0]].request('GET', '/snapshot')).body.error, /its node was lost/);

  const fresh = await api.inProfile(hit[0]).open(COUNTER);
  assert.equal(await fresh.eval('document.cookie'), '');
  await fresh.click('Count');
});

test('shutdown deletes every session', async () => {
  await daemon.stop();
  assert.deepEqual((await nodes()).flatMap(sessionsOf), []);
});
