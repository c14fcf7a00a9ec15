// The Playwright sidecar: installing it, its traces, users' scripts, and its failures.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { chromium } from 'playwright-core';

import { Daemon, Home, ROOT, eventually, fixture } from './support/index.mjs';
import { isGone, sidecarOf } from './support/playwright.mjs';

const { api, daemon, home, open, site } = await fixture({ after });
const COUNTER = '<button aria-label="Count" onclick="this.textContent = Number(this.textContent) + 1">0</button>';
const count = (tab) => tab.eval('Number(document.querySelector("button").textContent)');
const click = async (tab, name, more) =>
  tab.tryAct('click', { ref: await tab.refOf(name), engine: 'playwright', ...more });

function script(name, source) {
  writeFileSync(join(home.path, name), source);
  return join(home.path, name);
}

test('without Playwright only what needs it answers 501, and `playwright install` mends that', async () => {
  const tab = await open(COUNTER);
  for (const reply of [
    await click(tab, 'Count'),
    await tab.request('POST', '/trace/start', { engine: 'playwright' }),
  ]) {
    assert.equal(reply.status, 501);
    assert.match(reply.body.error, /tabhand playwright install/);
  }
  assert.match((await home.tryCli('playwright', 'run', script('empty.js', ''))).stderr, /tabhand playwright install/);
  await tab.click('Count');

  assert.match(await home.cli('playwright', 'install'), /playwright-core \d+\.\d+\.\d+ is in/);
  assert.equal(sidecarOf(daemon), undefined);
  assert.equal((await click(tab, 'Count')).status, 200);
  assert.equal(await count(tab), 2);
});

test('a missing Node and a wrong TABHAND_PLAYWRIGHT are named', async (t) => {
  for (const [env, complaint] of [
    [{ TABHAND_PLAYWRIGHT: home.tempRoot }, /TABHAND_PLAYWRIGHT names/],
    [{}, /no `node` on PATH/],
  ]) {
    const bare = new Home({ env });
    t.after(() => bare.close());
    if (!env.TABHAND_PLAYWRIGHT) bare.env.PATH = bare.path;
    assert.match((await bare.tryCli('playwright', 'run', script('empty.js', ''))).stderr, complaint);
  }
});

test("Playwright's trace viewer shows our operations as steps, with the page after each", async (t) => {
  const tab = await open(
    '<input aria-label="Name"><button onclick="out.textContent = \'Saved\'">Save</button><p id=out>',
  );
  const [name, save, next] = [await tab.refOf('Name'), await tab.refOf('Save'), site.page('<h1>Next</h1>')];
  assert.equal((await tab.post('/trace/start')).kind, 'playwright');
  assert.equal((await tab.request('POST', '/trace/start')).status, 409);
  await home.cli('type', name, 'Ada');
  await home.cli('click', save);
  await home.cli('navigate', next);
  assert.equal((await tab.request('POST', '/trace/stop', { path: '../out.zip' })).status, 400);
  const path = /^TRACE:(.*)/.exec(await home.cli('trace', 'stop'))[1];

  const command = [
    join(ROOT, 'node_modules/playwright-core/cli.js'),
    'show-trace',
    '--host',
    '127.0.0.1',
    '--port',
    '0',
  ];
  // The variable keeps the viewer from opening the desktop's browser.
  const viewer = spawn(process.execPath, [...command, path], { env: { ...process.env, PWTEST_UNDER_TEST: '1' } });
  t.after(() => viewer.kill('SIGKILL'));
  let printed = '';
  viewer.stdout.on('data', (chunk) => (printed += chunk));
  const [address] = await eventually('the viewer listens', () => /http:\/\/\S+(?=\s)/.exec(printed));
  const browser = await chromium.connectOverCDP((await api.post('/cdp-url')).url);
  t.after(() => browser.close());
  const page = await (await browser.newContext()).newPage();
  page.setDefaultTimeout(90_000);
  await page.goto(address);
  const steps = page.getByRole('treeitem');
  await steps.filter({ hasText: 'navigate' }).waitFor();
  // Inside each step is the call that copies the page.
  const titles = (await steps.allInnerTexts()).map((text) => text.split('\n')[0]).filter((it) => it !== 'Evaluate');
  assert.deepEqual(titles, ['trace start', `type ${name}`, `click ${save}`, `navigate ${next}`]);
  await steps.filter({ hasText: `click ${save}` }).click();
  const snapshot = page.frameLocator('iframe.snapshot-visible[name=snapshot]');
  await snapshot.getByText('Saved').waitFor();
  assert.equal(await snapshot.getByLabel('Name').inputValue(), 'Ada');
});

test("Playwright's trace holds no secret, and no hash of one", async () => {
  site.route('/enter', (_, response) =>
    response
      .writeHead(200, { 'content-type': 'application/json', 'set-cookie': 'visit=hush-cookie' })
      .end('{"refreshToken":"hush-reply"}'),
  );
  const tab = await open('<p>Before</p>');
  await tab.post('/trace/start', { engine: 'playwright', screenshots: false });
  const form = `<input type=hidden name=csrf value=hush-hidden><input type=password value=hush-stored>
    <input type=password id=mot aria-label=Secret oninput="console.log({ held: value })">`;
  await tab.post('/navigate', { url: `${site.page(form)}?access_token=hush-query` });
  await tab.act('type', { ref: await tab.refOf('Secret'), text: 'hush "typed" 1', engine: 'playwright' });
  await tab.eval('mot.type = "text"');
  await tab.eval('fetch("/enter", { method: "POST", body: new URLSearchParams({ a: mot.value }) }).then((it) => it.text())');
  await tab.act('wait', { loadState: 'networkidle' });
  const { path } = await tab.post('/trace/stop');
  const whole = execFileSync('unzip', ['-p', path], { encoding: 'latin1', maxBuffer: 1 << 28 });
  assert.deepEqual(whole.match(/.{0,80}hush.{0,20}/g), null);
  const [, body] = /"_file":"(resources\/request-\d+)"/.exec(whole);
  assert.equal(execFileSync('unzip', ['-p', path, body], { encoding: 'utf8' }), 'a=REDACTED');
  assert.deepEqual(readdirSync(join(home.path, 'unfinished')), []);
});

test('dialogs stay ours while the sidecar is attached', async () => {
  const tab = await open('<button onclick="document.title = confirm(\'Sure?\')">Ask</button>');
  assert.equal((await click(tab, 'Ask')).body.blockedByDialog, true);
  await tab.post('/hooks/dialog', { accept: true });
  await tab.eventually('document.title === "true"');
});

test('a script gets the current tab, in each way of writing one', async () => {
  const tab = await open(COUNTER);
  const work = 'await page.getByRole("button").click();';
  const scripts = {
    'body.js': `\uFEFF${work}\r\nreturn args;`,
    'common.cjs': `require('node:fs'); module.exports = async ({ page, args }) => { ${work} return args; };`,
    'module.mjs': `import 'node:fs'; export default async ({ page, args }) => { ${work} return args; };`,
    'top.mjs': `import 'node:fs'; ${work} console.log(JSON.stringify(args)); await browser.close();`,
  };
  for (const [name, source] of Object.entries(scripts)) {
    assert.deepEqual(JSON.parse(await home.cli('playwright', 'run', script(name, source), 'a b')), ['a b'], name);
  }
  assert.equal(await count(tab), 4);
  assert.equal((await api.request('POST', '/playwright/run')).status, 404);
});

test('a script that throws or hangs fails its own command', async () => {
  const thrown = await home.tryCli('playwright', 'run', script('throws.js', '\nthrow new Error("no luck")'));
  assert.equal(thrown.code, 1);
  assert.match(thrown.stderr, /no luck\n.*throws\.js:2/);
  const hung = await home.tryCli('playwright', 'run', script('hangs.js', 'for (;;);'), '--timeout-ms', '2000');
  assert.match(hung.stderr, /ended after 2000 ms/);
  assert.equal(
    JSON.parse(await home.cli('playwright', 'run', script('fine.js', 'return "fine"'), '--json')).output,
    'fine\n',
  );
});

test('a sidecar that crashes or hangs fails its own call, and the next gets a new one', async () => {
  const tab = await open(COUNTER);
  await tab.post('/trace/start');
  const crashing = sidecarOf(daemon);
  process.kill(crashing, 'SIGKILL');
  await tab.click('Count');
  const saved = await tab.post('/trace/stop');
  assert.match(saved.note, /sidecar crashed/);
  assert.match(execFileSync('unzip', ['-p', saved.path, 'actions.jsonl'], { encoding: 'utf8' }), /"kind":"click"/);
  assert.equal((await click(tab, 'Count')).status, 200);

  const hanging = sidecarOf(daemon);
  process.kill(hanging, 'SIGSTOP');
  const [hung] = await Promise.all([click(tab, 'Count', { timeoutMs: 500 }), open('<p>Opened meanwhile</p>')]);
  assert.match(hung.body.error, /sidecar hung/);
  await eventually('the hung sidecar is gone', () => isGone(hanging));
  assert.equal((await click(tab, 'Count')).status, 200);
  assert.equal(await count(tab), 3);
});

test('rubbish from the sidecar fails its call, and a stuck sidecar does not outlive a killed daemon', async (t) => {
  const folder = join(home.path, 'broken-playwright');
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{}');
  const other = await Daemon.start({ env: { TABHAND_PLAYWRIGHT: folder } });
  t.after(() => other.close());
  const tab = await other.api.open(site.page(COUNTER));

  writeFileSync(join(folder, 'index.js'), 'require("fs").writeSync(1, "rubbish\\n"); for (;;);');
  assert.match((await click(tab, 'Count')).body.error, /printed something other than a reply/);
  await tab.click('Count');

  writeFileSync(join(folder, 'index.js'), 'require("fs").writeFileSync(__dirname + "/stuck", ""); for (;;);');
  const cutShort = click(tab, 'Count').catch(() => {});
  await eventually('the sidecar is stuck', () => readdirSync(folder).includes('stuck'));
  const stuck = sidecarOf(other);
  await Promise.all([other.stop('SIGKILL'), cutShort]);
  await eventually('the sidecar is gone', () => isGone(stuck));
  assert.deepEqual(readdirSync(join(other.home.path, 'unfinished')), []);
});

test('the sidecar ends with the daemon', async () => {
  const sidecar = sidecarOf(daemon);
  assert.ok(sidecar);
  await Promise.all([once(daemon.process, 'exit'), home.cli('shutdown')]);
  await eventually('the sidecar is gone', () => isGone(sidecar));
});
