// `tabhand login`. Chromium's own stand-in for a desktop takes the window, so no X server is needed.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';

import { Home, eventually, fixture } from './support/index.mjs';

const config = { browser: { extraArgs: ['--ozone-platform=headless', '--enable-automation'] } };
const { api, home, site } = await fixture({ after }, { config, env: { DISPLAY: '', WAYLAND_DISPLAY: '' } });
const linuxOnly = { skip: process.platform !== 'linux' };

/** Opens the window at a page that signs in as `name`, and waits until it has. */
async function signIn(name, ...flags) {
  const url = site.page(`<script>
    document.cookie = '${name}=yes';
    localStorage.${name} = 'yes';
    report(navigator.webdriver);
  </script>`);
  const reports = site.reports.length;
  const command = spawn(home.binary, ['login', url, ...flags], { env: { ...home.env, DISPLAY: ':999' } });
  const ended = Promise.all([once(command, 'exit'), text(command.stderr)]);
  await Promise.race([site.waitForReports(reports + 1), ended.then(([, stderr]) => assert.fail(stderr))]);
  return { command, ended };
}

async function assertSignedIn(name) {
  const tab = await api.open(site.page(''));
  const { result } = await api.post('/act', {
    kind: 'evaluate',
    fn: `[document.cookie.includes('${name}=yes'), localStorage.${name}]`,
    targetId: tab.targetId,
  });
  assert.deepEqual(result, [true, 'yes']);
}

test('the window is not driven, keeps agents out, and leaves its logins', linuxOnly, async () => {
  await api.open(site.page(''));
  const { command, ended } = await signIn('closed');
  assert.deepEqual(site.reports, [false]);
  const child = execFileSync('ps', ['-ww', '-o', 'pid=,args=', '--ppid', String(command.pid)], { encoding: 'utf8' });
  assert.doesNotMatch(child, /remote-debugging|automation|--headless/);
  for (const words of [['open', site.url('/')], ['snapshot'], ['reset-profile']]) {
    assert.match((await home.tryCli(...words)).stderr, /a person is signing in/);
  }
  // Chromium takes this as Quit in its menu.
  process.kill(parseInt(child), 'SIGINT');
  const [[code], stderr] = await ended;
  assert.equal(code, 0, stderr);
  await assertSignedIn('closed');
});

test("a session's tabs are closed only by force, and Ctrl-C keeps the logins", linuxOnly, async () => {
  await home.cli('--session', 'busy', 'open', site.page(''));
  await assert.rejects(signIn('refused'), /session "busy" has tabs/);
  const { command, ended } = await signIn('interrupted', '--force');
  command.kill('SIGINT');
  const [[code], stderr] = await ended;
  assert.deepEqual([code, /logins made so far are kept/.test(stderr)], [1, true], stderr);
  await assertSignedIn('interrupted');
});

test('a window at a public page reaches no allowed private host, unless its site is trusted', linuxOnly, async (t) => {
  const [reached, tried] = [new Set(), []];
  const listen = async (server) => {
    t.after(() => server.close().closeAllConnections());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${server.address().port}`;
  };
  const office = await listen(createServer((_, response) => response.end()).on('connection', (socket) => reached.add(socket)));
  // This proxy answers for the public site itself.
  const proxy = await listen(createServer((request, response) => {
    if (request.url === 'http://shop.test/tried') tried.push(true);
    response.setHeader('content-type', 'text/html').end(`<script>
      const socket = (scheme) => new Promise((done) => (new WebSocket(scheme + '://${office}').onclose = done));
      Promise.allSettled([fetch('http://${office}', { mode: 'no-cors' }), socket('ws'), socket('wss')]).then(() => fetch('/tried'));
    </script>`);
  }));
  const env = { DISPLAY: ':999', http_proxy: `http://${proxy}`, https_proxy: `http://${proxy}`, no_proxy: '' };
  for (const trustedHostnames of [[], ['shop.test']]) {
    const ssrfPolicy = { dangerouslyAllowPrivateNetwork: null, allowedHostnames: [office], trustedHostnames };
    const own = new Home({ config: { browser: { ...config.browser, ssrfPolicy } }, env });
    t.after(() => own.close());
    const command = spawn(own.binary, ['login', 'http://shop.test/'], { env: own.env });
    t.after(() => command.kill());
    await eventually('the page has tried', () => tried.pop());
    command.kill('SIGINT');
    const stderr = await text(command.stderr);
    assert.equal(reached.size > 0, trustedHostnames.length > 0);
    assert.equal(new RegExp(`kept from ${office}.*trustedHostnames`).test(stderr), trustedHostnames.length === 0, stderr);
  }
});

test('it says why there can be no window', linuxOnly, async () => {
  const refusal = async (...words) => (await home.tryCli('login', ...words)).stderr;
  assert.match(await refusal(site.url('/')), /no desktop/);
  assert.match(await refusal(site.url('/'), '--browser-profile', 'user'), /does not start the browser/);
  assert.match(await refusal('file:///'), /starts with https/);
});
