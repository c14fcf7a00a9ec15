// The gateway socket, as an operator sees it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, test } from 'node:test';

import WebSocket from 'ws';

import { Operator } from './support/gateway.mjs';
import { Daemon, Home, TOKEN, fixture } from './support/index.mjs';

const { api, site, open } = await fixture({ after });

async function connected(overrides, port = api.port) {
  const operator = await Operator.open(port);
  assert.equal((await operator.connect(overrides)).payload.type, 'hello-ok');
  return operator;
}

test('only a connect with the secret and our protocol is let in', async () => {
  for (const [attempt, reason] of [
    [(it) => it.connect({ auth: { token: 'wrong' } }), /unauthorized/],
    [(it) => it.connect({ auth: { password: TOKEN } }), /unauthorized/],
    [(it) => it.connect({ auth: undefined, role: 'node' }), /unauthorized/],
    [(it) => it.connect({ minProtocol: 5, maxProtocol: 6 }), /protocol mismatch/],
    [(it) => it.request('GET', '/'), /first request must be connect/],
  ]) {
    const operator = await Operator.open(api.port);
    assert.match((await attempt(operator)).error.message, reason);
    assert.equal(await operator.closed, 1008);
  }
  const [error] = await once(new WebSocket(`ws://127.0.0.1:${api.port}`, { origin: 'https://a.example' }), 'error');
  assert.match(error.message, /403/);
});

test('errors carry their codes, and leave the connection open', async () => {
  const operator = await connected();
  const kindless = await operator.request('POST', '/act', { body: {} });
  assert.deepEqual([kindless.error.code, kindless.error.details.code], ['INVALID_REQUEST', 'ACT_KIND_REQUIRED']);
  operator.socket.send('not JSON');
  for (const [params, code] of [
    [{ method: 'PUT', path: '/' }, 'INVALID_REQUEST'],
    [{ method: 'GET', path: 'tabs' }, 'INVALID_REQUEST'],
    [{ method: 'GET' }, 'INVALID_REQUEST'],
    [{ method: 'GET', path: '/', query: { profile: 'unknown' } }, 'INVALID_REQUEST'],
    [{ method: 'GET', path: '/', profile: 'work' }, 'INVALID_REQUEST'],
    [{ method: 'GET', path: '/', query: { profil: 'work' } }, 'INVALID_REQUEST'],
    [{ method: 'GET', path: '/', query: { node: ['a'] } }, 'INVALID_REQUEST'],
    [{ method: 'GET', path: '/', node: 'a' }, 'INVALID_REQUEST'],
    [{ method: 'POST', path: '/daemon', body: { action: 'shutdown' } }, 'INVALID_REQUEST'],
    [{ method: 'GET', path: '/', target: 'node' }, 'UNAVAILABLE'],
    [{ method: 'GET', path: '/system-profiles' }, 'UNAVAILABLE'],
  ]) {
    assert.equal((await operator.call('browser.request', params)).error?.code, code, JSON.stringify(params));
  }
  assert.equal((await operator.request('GET', '/')).payload.profile, 'default');
  operator.socket.send('x'.repeat(2 << 20));
  assert.equal(await operator.closed, 1009);

  const reader = await connected({ scopes: ['operator.read'] });
  assert.equal((await reader.request('GET', '/')).error.code, 'FORBIDDEN');
});

test('requests run side by side, and end with their timeout or their connection', async () => {
  const [held, free] = [await open('<button disabled onclick="report(1)">Go</button>'), await open('')];
  const click = { kind: 'click', ref: await held.refOf('Go'), targetId: held.id, timeoutMs: 60_000 };
  const operator = await connected();
  const late = await operator.request('POST', '/act', { body: click, timeoutMs: 100 });
  assert.deepEqual([late.error.code, /timed out/.test(late.error.message)], ['UNAVAILABLE', true]);

  operator.request('POST', '/act', { body: click });
  const sum = await operator.request('POST', '/act', { body: { kind: 'evaluate', fn: '1 + 1', targetId: free.id } });
  assert.equal(sum.payload.result, 2);
  operator.socket.terminate();
  await held.act('press', { key: 'a' }); // Gets its turn only when the click has gone.
  await held.eval(`document.querySelector('button').disabled = false`);
  await held.click('Go');
  assert.deepEqual(site.reports, [1]);
});

test('control that is turned off is unavailable', async (t) => {
  const daemon = await Daemon.start();
  t.after(() => daemon.close());
  daemon.home.configure({ browser: { enabled: false } });
  const operator = await connected({}, daemon.api.port);
  assert.equal((await operator.request('GET', '/tabs')).error.code, 'UNAVAILABLE');
});

test('a connection ends when its secret is changed, and when the daemon stops', async (t) => {
  const daemon = await Daemon.start();
  t.after(() => daemon.close());
  const first = await connected({}, daemon.api.port);
  daemon.home.configure({ gateway: { auth: { mode: 'password', password: 'new' } } });
  first.request('GET', '/');
  assert.equal(await first.closed, 4001);
  const second = await connected({ auth: { password: 'new' } }, daemon.api.port);
  await daemon.stop();
  assert.equal(await second.closed, 1012);
});

test('--url reaches the socket and the HTTP API', async (t) => {
  const elsewhere = new Home({ config: { gateway: null } });
  t.after(() => elsewhere.close());
  await open('<title>Far away</title>');
  for (const url of [api.url, api.url.replace('http', 'ws')]) {
    assert.match(await elsewhere.cli('tabs', '--url', url, '--token', TOKEN), /Far away/);
    assert.match((await elsewhere.tryCli('tabs', '--url', url, '--token', 'wrong')).stderr, /unauthorized/i);
    assert.match((await elsewhere.tryCli('tabs', '--url', url)).stderr, /give --token/);
    const stale = await elsewhere.tryCli('click', 'e999', '--json', '--url', url, '--token', TOKEN);
    assert.equal(JSON.parse(stale.stdout).error.code, 'ACT_OPERATION_FAILED');
  }
});
