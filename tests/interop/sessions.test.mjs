// Sessions, as Playwright and Puppeteer meet them through the relay and in traces.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';

import { ROOT, eventually, fixture } from './support/index.mjs';

const env = { TABHAND_PLAYWRIGHT: join(ROOT, 'node_modules/playwright-core') };
const { api, site } = await fixture({ after }, { env });
const APART = { session: 'apart', isolated: true };
const outer = site.page('<script>document.cookie = "who=owner"</script>');
const inner = site.page('<button onclick="document.title = `pressed`">Press</button>');
const visit = (url, more) => api.post('/tabs/open', { url, waitUntil: 'load', ...more });

function pagesIn({ path, kind }) {
  assert.equal(kind, 'playwright');
  const text = execFileSync('unzip', ['-p', path], { encoding: 'latin1', maxBuffer: Infinity });
  return [outer, inner].filter((url) => text.includes(`${url}"`));
}

test("an isolated session's relay shows its own tabs and cookies, and closes nothing else", async () => {
  const owners = await visit(outer);
  await visit(inner, APART);
  const { url } = await api.post('/cdp-url', APART);
  const browser = await chromium.connectOverCDP(url);
  const [context] = browser.contexts();
  assert.deepEqual(
    context.pages().map((page) => page.url()),
    [inner],
  );
  assert.deepEqual(await context.cookies(), []);
  for (const home of [context, await browser.newContext()]) {
    const page = await home.newPage();
    await page.goto(inner);
    assert.equal(await page.evaluate('document.cookie'), '');
  }
  await context.clearCookies();
  assert.equal((await api.request('DELETE', '/cdp-url', { session: 'other' })).body.closed, false);
  await browser.close();

  const driver = await puppeteer.connect({ browserWSEndpoint: url });
  assert.deepEqual(new Set((await driver.pages()).map((page) => page.url())), new Set([inner]));
  await driver.close();
  const cookie = await api.post('/act', { kind: 'evaluate', fn: 'document.cookie', targetId: owners.targetId });
  assert.equal(cookie.result, 'who=owner');
});

test("Playwright's traces keep to their side of an isolation", async () => {
  await api.post('/trace/start');
  await api.post('/trace/start', APART);
  await visit(outer);
  await visit(inner, APART);
  const [ref] = Object.keys((await api.get('/snapshot', APART)).refs);
  await api.post('/act', { kind: 'click', ref, engine: 'playwright', ...APART });
  assert.deepEqual(pagesIn(await api.post('/trace/stop', APART)), [inner]);
  assert.deepEqual(pagesIn(await api.post('/trace/stop')), [outer]);
});

test("Playwright's trace outlasts a stop and a crash of the browser", async () => {
  const crash = async () => {
    process.kill((await api.get('/')).pid, 'SIGKILL');
    await eventually('it is missed', async () => !(await api.get('/')).running);
  };
  for (const end of [() => api.post('/stop'), crash]) {
    await api.post('/trace/start');
    await visit(outer);
    await end();
    assert.deepEqual(pagesIn(await api.post('/trace/stop')), [outer]);
  }
});
