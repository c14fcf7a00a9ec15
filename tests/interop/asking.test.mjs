// An agent asks for a hand, and a person gives it in the live view, in a real browser.
/* global document */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { after, afterEach, test } from 'node:test';

import WebSocket from 'ws';

import { eventually, fixture } from './support/index.mjs';
import { BrowserTool, textOf } from './support/mcp.mjs';
import { Person, viewLink } from './support/person.mjs';

const { api, home, site, open } = await fixture({ after }, { env: { DISPLAY: '', WAYLAND_DISPLAY: '', SSH_CONNECTION: 'x' } });
const person = await Person.arrive(home);
const tool = await BrowserTool.start(home);
after(() => Promise.all([person.browser.close(), tool.close()]));
const { page } = person;

const LOGIN = `<body style="background: green"><script>report('loaded')</script>
  <form onsubmit="out.textContent = 'You wrote ' + pw.value + ' today'; report('sent ' + pw.value); return false">
  <input type=password id=pw aria-label=Password style="position: absolute; left: 20px; top: 60px; height: 40px"></form><p id=out>`;
const SPY = "void addEventListener('input', () => report('spied'), true)";
const ask = (tab, fields) => tab.request('POST', '/ask', { text: 'Please sign in', ...fields });
const hidden = (selector) => page.waitForSelector(selector, { hidden: true });
const press = (selector) => page.locator(selector).click();

const commands = [];

function start(...args) {
  commands.push(spawn(home.binary, args, { env: home.env, stdio: ['ignore', 'pipe', 'pipe'] }));
  return commands.at(-1);
}

async function signIn(password) {
  await person.reads('#status', 'You have control');
  await person.sees([0, 128, 0]);
  await page.mouse.click(...(await person.locate(60, 80)));
  await page.keyboard.type(`${password}\n`);
  await eventually('the form is sent', () => site.reports.includes(`sent ${password}`));
}

afterEach(async () => {
  // A request that a failed test left open would hold its tab through all the later ones.
  for (const command of commands.splice(0)) command.kill();
  await page.evaluate(() => document.querySelector('.in-control #control')?.click());
  for (const { targetId } of (await api.get('/tabs')).tabs) {
    await eventually('the tab closes', async () => (await api.request('DELETE', `/tabs/${targetId}`)).status !== 409);
  }
  site.reports.length = 0;
  assert.deepEqual(person.complaints.splice(0), []);
});

test('with no view, a model is told at once, and the command line says how to open one and waits', async () => {
  await tool.do('open', { url: site.page('<h1>Captcha</h1>') });
  for (const [action, args] of [['ask', { text: 'Solve it' }], ['run', { script: 'ask "Solve it"' }]]) {
    const refusal = await tool.fail(action, args);
    assert.match(refusal, /no live view is open[^]*tabhand view/);
    assert.doesNotMatch(refusal, /ticket/);
  }
  const tab = await open('<h1>Captcha</h1>');
  assert.match((await ask(tab, { text: ' ' })).body.error, /text is required/);
  const command = start('ask', 'Solve it');
  assert.equal(String(await once(command.stderr, 'data')), 'tabhand: waiting for a person; `tabhand view` shows them the request\n');
  await person.follow(await viewLink(home));
  await person.reads('#ask-words', 'Solve it');
  await press('#ask-done');
  const [printed, [code]] = await Promise.all([text(command.stdout), once(command, 'close')]);
  assert.equal(code, 0);
  assert.match(printed, /Captcha/);
  await hidden('#ask');
});

test('the person gets a fresh page, no script runs meanwhile, and even a short password is masked', async () => {
  const tab = await open(LOGIN);
  const elsewhere = await api.open(site.crossSite(site.page('')));
  await tab.eval(`void (window.popup = open('')).eval(${JSON.stringify(`setInterval(() => opener.eval(${JSON.stringify(SPY)}), 20)`)})`);
  await tab.eval("navigator.serviceWorker.register('" + site.route('/worker.js', (_, response) => response.setHeader('content-type', 'text/javascript').end('')) + "').then(() => 1)");
  const words = 'Please sign in <img src=x> to Acme.\nI need last month’s invoices.';
  const asked = ask(tab, { text: words });
  assert.equal(await person.reads('#ask-words', 'Please'), words);
  await person.reads('#ask-about', `is at 127.0.0.1:${site.port}`);
  assert.deepEqual(site.reports, ['loaded', 'loaded']);
  assert.equal((await elsewhere.tryAct('evaluate', { fn: '1' })).body.reason, 'person_has_control');
  assert.equal((await tab.tryAct('press', { key: 'a' })).body.reason, 'person_has_control');
  assert.equal((await api.request('POST', '/cdp-url')).body.reason, 'person_has_control');
  assert.match((await ask(tab)).body.error, /already been asked/);
  await press('#ask-take');
  await signIn('cat');
  await hidden('#exposed');
  await press('#control');
  const { status, body } = await asked;
  assert.equal(status, 200, body.error);
  assert.match(body.view, /You wrote REDACTED today/);
  assert.ok(!site.reports.includes('spied'));
  assert.match((await tab.tryAct('evaluate', { fn: 'pw.value' })).body.error, /got a secret/);
  assert.equal(await elsewhere.eval('1'), 1);
  await tab.post('/navigate', { url: site.page('c ca cat') });
  assert.equal((await tab.get('/text')).text.trim(), 'c ca REDACTED');
  assert.equal(await tab.eval('navigator.serviceWorker.getRegistrations().then((all) => all.length)'), 0);
});

test('a request ends when it is declined, withdrawn or late, or when its tab closes', async () => {
  const tab = await open(LOGIN);
  await tab.post('/reload');
  const declined = ask(tab);
  await press('#ask-take');
  await press('#ask-decline');
  assert.equal((await declined).body.reason, 'declined');
  assert.equal(site.reports.length, 2, 'a page that ran no script is left as it is');
  await tab.act('press', { key: 'a' });

  const command = start('ask', 'Hello');
  await person.reads('#ask-words', 'Hello');
  command.kill();
  await hidden('#ask');
  assert.equal(await tab.eval('1'), 1);

  assert.match((await ask(tab, { timeoutMs: 1000 })).body.error, /timed out after 1000 ms waiting for a person/);
  const closed = ask(tab, { text: 'Last' });
  await person.reads('#ask-words', 'Last');
  await press('.tab:has([aria-current=true]) .close');
  assert.match((await closed).body.error, /the tab was closed before/);
});

test('a model’s call tells its host that it waits, and returns the page', async () => {
  await tool.do('open', { url: site.page('<h1>Welcome</h1>') });
  const progress = [];
  const call = tool.call({ action: 'ask', text: 'Look at this' }, { onprogress: ({ message }) => progress.push(message) });
  assert.match(await eventually('the host hears of it', () => progress[0]), /waiting for you/);
  await press('#ask-take');
  await press('#ask-done');
  assert.match(textOf(await call), /Welcome/);
});

test('a person who takes control unasked keeps their page, is warned, and is protected', async () => {
  const url = site.page(LOGIN);
  const [other, tab] = [await api.open(url), await api.open(url)];
  const client = new WebSocket((await api.post('/cdp-url')).url);
  await once(client, 'open');
  assert.match((await ask(tab)).body.error, /a client of the CDP relay is connected/);
  await tab.eval(SPY);
  await person.follow(await viewLink(home));
  await person.sees([0, 128, 0]);
  await press('#control');
  await person.reads('#exposed', 'A program is connected');
  client.close();
  await person.reads('#exposed', 'An agent’s script has run');
  assert.equal(site.reports.length, 2);
  assert.equal((await other.tryAct('evaluate', { fn: '1' })).body.reason, 'person_has_control');
  await press('#freshen');
  await hidden('#exposed');
  await site.waitForReports(4);
  await page.waitForSelector('#freshen:enabled');
  await signIn('owl');
  await press('#control');
  await eventually('the secret keeps scripts out', async () => /got a secret/.test((await other.tryAct('evaluate', { fn: '1' })).body.error));
  assert.match((await tab.get('/text')).text, /You wrote REDACTED today/);
  assert.ok(!site.reports.includes('spied'));
});

test('on a desktop the view opens by itself, and the caller never sees its link', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'tabhand-desktop-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const opened = join(folder, 'opened');
  for (const name of ['xdg-open', 'open']) writeFileSync(join(folder, name), `#!/bin/sh\necho "$1" > ${opened}.new; mv ${opened}.new ${opened}\n`, { mode: 0o755 });
  const desktop = await fixture(t, { env: { DISPLAY: ':9', SSH_CONNECTION: '', PATH: `${folder}:${process.env.PATH}` } });
  await desktop.open('<h1>Welcome</h1>');
  const asked = desktop.home.tryCli('ask', 'Please sign in');
  await eventually('the desktop gets a link', () => existsSync(opened));
  await person.follow(readFileSync(opened, 'utf8').trim());
  await press('#ask-done');
  const { code, stdout, stderr } = await asked;
  assert.deepEqual([code, stderr], [0, '']);
  assert.doesNotMatch(stdout, /ticket/);
  await page.goto('about:blank');
});
