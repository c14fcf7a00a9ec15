// Compares the roles and names of snapshots with the browser's own accessibility tree, on other people's pages.
// docs/benchmarks.md describes the method.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';

import puppeteer from 'puppeteer-core';

import { ROOT, fixture, pythonManual } from './support/index.mjs';

const fetched = (name) => join(ROOT, 'target/pages', name);
const SITES = [
  [pythonManual(), 'index search genindex library/json tutorial/introduction'],
  [fetched('admin-lte'), `index pages/forms/general pages/forms/advanced pages/forms/editors pages/calendar
    pages/tables/data pages/mailbox/mailbox pages/UI/buttons pages/UI/navbar pages/kanban pages/examples/e-commerce
    pages/examples/register`],
  [fetched('startbootstrap-sb-admin-2'), 'index tables login'],
  [fetched('semantic-ui'), 'examples/homepage examples/login examples/components/input examples/components/menu'],
  [fetched('todomvc'), 'examples/react/index examples/vue/index examples/angularjs/index'],
  [fetched('jquery-ui-dist'), 'index'],
  [fetched('reveal.js'), 'demo'],
  [fetched('html5-test-page'), 'index'],
  [fetched('98.css'), 'dist/index'],
];

const CONTROLS = new Set(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio
  searchbox slider spinbutton switch tab textbox treeitem`.split(/\s+/));
/** The browser's own words for controls that ARIA has no role for, or a more special one. */
const ARIA_ROLES = {
  ColorWell: 'textbox', Date: 'textbox', DateTime: 'textbox', InputTime: 'textbox', DisclosureTriangle: 'button',
  'doc-backlink': 'link', 'doc-biblioref': 'link', 'doc-glossref': 'link', 'doc-noteref': 'link',
};

/** Icon fonts draw private-use characters, which no reader can use. */
const plain = (name = '') => name.replace(/[\p{Co}\u00ad\u200b]/gu, '').replace(/\s+/g, ' ').trim();

/** Runs in the page. Whether a click can reach the element or its label, once it is scrolled to. */
function isReachable() {
  if (this.getRootNode().host?.matches('input, video, audio')) return false;
  return [this, ...(this.labels ?? [])].some((target) => {
    target.scrollIntoView({ block: 'center', behavior: 'instant' });
    return [...target.getClientRects()].some(({ x, y, width, height }) =>
      target.contains(target.getRootNode().elementFromPoint(x + width / 2, y + height / 2)));
  });
}

/** Our controls of the main frame, by the browser's id of their element. */
async function ourControls(tab, cdp, world) {
  const { refs } = await tab.get('/snapshot', { interactive: true, maxChars: 0, timeoutMs: 60_000 });
  const own = Object.entries(refs).filter(([ref, { role }]) => ref.startsWith('e') && CONTROLS.has(role));
  const { result } = await cdp.send('Runtime.evaluate', {
    expression: `[${own.map(([ref]) => ref.slice(1))}].map((key) => tabhandCall('object', 'refs.resolve', [key]))`,
    uniqueContextId: world(),
    serializationOptions: { serialization: 'deep' },
  });
  return new Map(result.deepSerializedValue.value.map(({ value }, index) => [value.backendNodeId, own[index][1]]));
}

async function compare(tab, cdp) {
  const contexts = [];
  cdp.on('Runtime.executionContextCreated', ({ context }) => contexts.push(context));
  await cdp.send('Runtime.enable');
  const world = () => contexts.find(({ name, auxData }) => name === 'tabhand' && auxData.frameId === tab.id).uniqueId;
  const ours = await ourControls(tab, cdp, world);
  const { nodes } = await cdp.send('Accessibility.getFullAXTree');
  const outcome = { agreeing: 0, differing: [], missing: [] };
  for (const node of nodes.filter(({ ignored, backendDOMNodeId }) => !ignored && backendDOMNodeId)) {
    const theirs = { role: ARIA_ROLES[node.role.value] ?? node.role.value, name: plain(node.name?.value) };
    const mine = ours.get(node.backendDOMNodeId);
    if (!mine && !CONTROLS.has(theirs.role)) continue;
    if (mine?.role === theirs.role && plain(mine.name) === theirs.name) {
      outcome.agreeing++;
      continue;
    }
    const { object } = await cdp.send('DOM.resolveNode', { backendNodeId: node.backendDOMNodeId });
    const ask = async (question) => {
      const call = { objectId: object.objectId, functionDeclaration: String(question), returnByValue: true };
      return (await cdp.send('Runtime.callFunctionOn', call)).result.value;
    };
    const html = await ask(function markup() { return this.outerHTML?.slice(0, 200); });
    if (mine) outcome.differing.push({ mine, theirs, html });
    else if (await ask(isReachable)) outcome.missing.push({ theirs, html });
  }
  return outcome;
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

test('roles and names agree with the accessibility tree, and no usable control is missing', async (t) => {
  const cdpPort = await freePort();
  // Some of the pages ask for fonts and scripts from the web.
  const extraArgs = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  const { api, site } = await fixture(t, { config: { browser: { extraArgs, profiles: { openclaw: { cdpPort } } } } });
  await api.post('/start');
  const browser = await puppeteer.connect({ browserURL: `http://127.0.0.1:${cdpPort}`, defaultViewport: null });
  const connection = (await browser.target().createCDPSession()).connection();
  const total = { pages: 0, agreeing: 0, differing: [], missing: [] };
  for (const [folder, pages] of SITES) {
    site.folder = folder;
    for (const page of pages.split(/\s+/)) {
      const tab = await api.open(site.url(`/${page}.html`));
      const { agreeing, differing, missing } = await compare(tab, await connection.createSession({ targetId: tab.id }));
      assert.ok(agreeing > 0, `${folder}/${page} has no control in common; tests/interop/setup/pages fetches it`);
      total.pages++;
      total.agreeing += agreeing;
      total.differing.push(...differing.map((each) => JSON.stringify({ page, ...each })));
      total.missing.push(...missing.map((each) => JSON.stringify({ page, ...each })));
      await tab.act('close');
    }
  }
  await browser.disconnect();
  const compared = total.agreeing + total.differing.length;
  t.diagnostic(`${total.agreeing} of ${compared} controls agree on ${total.pages} pages`);
  for (const difference of total.differing) t.diagnostic(difference);
  assert.deepEqual(total.missing, []);
  assert.ok(total.agreeing >= 0.99 * compared);
});
