// A gateway and two nodes, each a real process with a home of its own. The tests run in order.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { Operator } from './support/gateway.mjs';
import { Home, TOKEN, eventually, fixture, refIn } from './support/index.mjs';
import { BrowserTool } from './support/mcp.mjs';

const { api, daemon, home: gateway, site } = await fixture({ after });
const address = api.url.replace('http', 'ws');
const homes = { near: new Home(), far: new Home() };
const children = [];
const endChildren = () => children.forEach((child) => child.kill());
// A node would retry for ever if the runner gave up on this file.
process.once('SIGTERM', () => process.exit(1)).once('exit', endChildren);
after(async () => {
  endChildren();
  await Promise.all(Object.values(homes).map((home) => home.close()));
});

function start(home, ...args) {
  const env = { ...home.env, OPENCLAW_GATEWAY_TOKEN: TOKEN };
  const child = spawn(home.binary, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  children.push(Object.assign(child, { said: '', ended: once(child, 'close') }));
  child.stderr.on('data', (text) => (child.said += text));
  return child;
}

async function enlist(name) {
  const node = start(homes[name], 'node', '--gateway', address, '--name', name);
  await eventually(`${name} connects`, () => node.said.includes('connected'));
  return node;
}

const nodes = { near: await enlist('near'), far: await enlist('far') };
const on = (name, ...args) => gateway.cli('--node', name, ...args);
const refusal = async (...args) => (await gateway.tryCli(...args)).stderr;
const names = async () => (await api.get('/nodes')).nodes.map((node) => node.name).join();
const answering = async (query) => (await api.get('/', query)).userDataDir;

test('tabs and handles belong to their node', async () => {
  assert.equal(await names(), 'far,near');
  for (const name of ['near', 'far']) await on(name, 'open', site.page(`<title>${name}</title>`), '--label', name);
  assert.equal(await on('far', 'evaluate', '--fn', 'document.title', '--target-id', 't1'), '"far"\n');
  assert.match(await refusal('--node', 'near', 'focus', 'far'), /far/);
  assert.match(await homes.near.cli('tabs'), /use: near/);
  assert.match(await gateway.cli('tabs'), /^No tabs/);
});

test('a name that was isolated on one node is so on every machine, until it is ended', async () => {
  const isIsolatedOn = async (...machine) => {
    await gateway.cli(...machine, '--session', 'audit', 'tabs');
    return (await gateway.cli(...machine, 'sessions')).includes('audit [isolated]');
  };
  await on('near', '--session', 'audit', '--isolated', 'tabs');
  assert.deepEqual([await isIsolatedOn('--node', 'far'), await isIsolatedOn('--host')], [true, true]);
  await gateway.cli('--host', 'end-session', 'audit');
  await on('near', '--session', 'audit', '--isolated', 'tabs');
  await on('near', 'end-session', 'audit');
  assert.equal(await isIsolatedOn('--node', 'near'), false);
  for (const name of ['near', 'far']) await on(name, 'end-session', 'audit');
});

test('the MCP tool can choose a node', async (t) => {
  const tool = await BrowserTool.start(gateway);
  t.after(() => tool.close());
  await tool.do('open', { node: 'far', url: site.page('<title>By the tool</title>') });
  assert.match(await homes.far.cli('tabs'), /By the tool/);
  assert.doesNotMatch(await tool.do('tabs'), /By the tool/);
});

test('the config routes calls, and an explicit route never falls back', async (t) => {
  t.after(() => gateway.configure({}));
  const route = (browser) => gateway.configure({ gateway: { nodes: { browser } } });
  assert.ok((await answering()).startsWith(gateway.path));
  assert.match(await refusal('--node', 'gone', 'tabs'), /"gone" is not connected; connected: far, near/);
  assert.equal((await api.request('POST', '/stop', { node: 'gone' })).status, 503);
  assert.match((await api.request('GET', '/', { target: 'node' })).body.error, /exactly one/);

  route({ node: 'far' });
  assert.ok((await answering()).startsWith(homes.far.path));
  assert.ok((await answering({ node: 'near' })).startsWith(homes.near.path));
  assert.ok((await answering({ target: 'host' })).startsWith(gateway.path));
  assert.match(await refusal('create-profile', '--name', 'own'), /give --host/);
  await gateway.cli('create-profile', '--name', 'own', '--host');
  route({ node: 'gone' });
  assert.match(await refusal('tabs'), /not connected/);
  assert.match(await gateway.cli('extension', 'unpair'), /was not paired/);
  route({ mode: 'off' });
  assert.match(await refusal('--node', 'far', 'tabs'), /turned off/);
});

test('a gateway that forbids scripts passes none on', async (t) => {
  t.after(() => gateway.configure({}));
  gateway.configure({ browser: { evaluateEnabled: false } });
  const script = { kind: 'evaluate', fn: '1' };
  const nested = { kind: 'batch', actions: [{ kind: 'batch', actions: [script] }] };
  for (const action of [script, { kind: 'wait', fn: '1' }, nested]) {
    assert.equal((await api.request('POST', '/act', { ...action, node: 'far' })).body.code, 'ACT_EVALUATE_DISABLED');
  }
  const flow = await api.request('POST', '/run', { script: 'press a\nevaluate --fn 1', node: 'far' });
  assert.equal(flow.body.code, 'ACT_EVALUATE_DISABLED');
  const { output } = await api.post('/run', { script: 'press a\nscreenshot', node: 'far' });
  assert.ok(output[0].path.startsWith(gateway.path), output[0].path);
});

test('a node keeps its own policy and profiles, and streams nothing', async (t) => {
  t.after(() => homes.far.configure({}));
  homes.far.configure({ browser: { ssrfPolicy: null } });
  assert.match(await refusal('--node', 'far', 'open', site.page('Private')), /tabhand allow/);
  for (const command of [['reset-profile'], ['create-profile', '--name', 'x'], ['delete-profile', '--name', 'x']]) {
    assert.match(await refusal('--node', 'near', ...command), /do that on the node/);
  }
  assert.match(await refusal('--node', 'near', 'cdp-url'), /ask on the node/);
  const operator = await Operator.open(api.port);
  await operator.connect();
  const { error } = await operator.request('POST', '/screencast', { target: 'node', node: 'near' });
  assert.deepEqual([error.code, error.details.code, error.details.reason], ['INVALID_REQUEST', 'SCREENCAST_UNSUPPORTED', 'node']);
});

test('files travel both ways, within the limits', async () => {
  const file = (path, content) =>
    site.route(path, (_, response) => response.setHeader('content-disposition', 'attachment').end(content));
  await on('near', 'open', site.page(`
    <input type=file aria-label=Attach onchange="files[0].text().then((text) => report(files[0].name + ': ' + text))">
    <a href="${file('/small', 'from the node')}">Small</a> <a href="${file('/large', Buffer.alloc(11 << 20))}">Large</a>`));
  const snapshot = await on('near', 'snapshot');

  const picture = (await on('near', 'screenshot')).trim();
  assert.ok(picture.startsWith(gateway.path) && readFileSync(picture).includes('PNG'));
  const { download } = JSON.parse(await on('near', 'download', refIn(snapshot, 'Small'), 'small.txt', '--json'));
  assert.ok(download.path.startsWith(gateway.path));
  assert.equal(readFileSync(download.path, 'utf8'), 'from the node');
  assert.match(await refusal('--node', 'near', 'download', refIn(snapshot, 'Large'), 'large.bin'), /10 MiB a file/);

  for (const [home, name] of [[gateway, 'é.txt'], [homes.near, 'own.txt']]) {
    mkdirSync(join(home.tempRoot, 'uploads'), { recursive: true, mode: 0o700 });
    writeFileSync(join(home.tempRoot, 'uploads', name), 'hello');
  }
  const upload = ['--node', 'near', 'upload', '--input-ref', refIn(snapshot, 'Attach')];
  assert.match(await refusal(...upload, join(homes.near.tempRoot, 'uploads/own.txt')), /own\.txt/);
  await gateway.cli(...upload, 'é.txt');
  await site.waitForReports(1);
  assert.deepEqual(site.reports.splice(0), ['é.txt: hello']);
});

/** Starts a command that holds a new tab of the node, by waiting to click a disabled button. */
async function hangOn(name) {
  await on(name, 'open', site.page('<button disabled>Never</button>'));
  const click = { kind: 'click', ref: refIn(await on(name, 'snapshot'), 'Never'), timeoutMs: 60_000 };
  const actions = JSON.stringify([{ kind: 'evaluate', fn: 'report(1)' }, click]);
  const caller = start(gateway, '--node', name, 'batch', '--actions', actions);
  await site.waitForReports(1);
  site.reports.length = 0;
  return caller;
}

test('a caller that leaves cancels its call on the node', async () => {
  const caller = await hangOn('near');
  const scroll = () => refusal('--node', 'near', 'scroll', 'down', '--timeout-ms', '500');
  await eventually('the click holds the tab', async () => (await scroll()).includes('an earlier action'));
  caller.kill();
  await on('near', 'press', 'a');
});

test('a node that dies in mid-call fails that call alone', async () => {
  const bystander = on('near', 'wait', '--text', 'Survived', '--timeout-ms', '120000');
  const caller = await hangOn('far');
  nodes.far.kill('SIGKILL');
  assert.equal((await caller.ended)[0], 1);
  assert.match(caller.said, /node "far" went away during the call/);
  assert.equal(await names(), 'near');
  assert.match(await refusal('--node', 'far', 'tabs'), /not connected/);
  await homes.far.cli('press', 'a');
  await homes.near.cli('navigate', site.page('Survived'));
  await bystander;
});

test('the one node with a browser stands in for a host with none', async (t) => {
  t.after(() => gateway.configure({}));
  const browser = { executablePath: '/no/such/browser' };
  gateway.configure({ browser });
  assert.match(await gateway.cli('tabs'), /use: near/);
  gateway.configure({ browser, gateway: { nodes: { browser: { mode: 'manual' } } } });
  assert.match(await gateway.cli('tabs'), /^No tabs/);
});

test('a node outlasts its gateway, but not a wrong secret or a namesake', async () => {
  const stranger = await homes.far.tryCli('node', '--gateway', address, '--name', 'far', '--token', 'wrong');
  assert.match(stranger.stderr, /unauthorized/);

  await daemon.stop();
  await eventually('the node notices', () => nodes.near.said.includes('retrying'));
  start(gateway, 'serve', '--port', String(api.port));
  await eventually('the node is back', async () => (await names().catch(() => '')) === 'near');
  assert.match(await on('near', 'tabs'), /use: near/);

  await enlist('near');
  assert.equal((await nodes.near.ended)[0], 1);
  assert.match(nodes.near.said, /another node has connected/);
  assert.equal(await names(), 'near');
});
