// `tabhand login`. Chromium's own stand-in for a desktop takes the window, so no X server is needed.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';

import { fixture } from './support/index.mjs';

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

test('it says why there can be no window', linuxOnly, async () => {
  const refusal = async (...words) => (await home.tryCli('login', ...words)).stderr;
  assert.match(await refusal(site.url('/')), /no desktop/);
  assert.match(await refusal(site.url('/'), '--browser-profile', 'user'), /does not start the browser/);
  assert.match(await refusal('file:///'), /starts with https/);
});
