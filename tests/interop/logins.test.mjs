// A real app's login with a second factor, and the outputs of other programs, with secrets that the caller never sees.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import WebSocket from 'ws';

import { PASSWORD, USER, start } from './apps/gitea.mjs';
import { ROOT, eventually, fixture } from './support/index.mjs';
import { BrowserTool } from './support/mcp.mjs';

const env = { TABHAND_PLAYWRIGHT: join(ROOT, 'node_modules/playwright-core') };
const { api, home, open, site } = await fixture({ after }, { env });

/** @param {string} key In base32. @param {number} steps How many periods from now. */
function codeOf(key, steps) {
  const bits = [...key].map((letter) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(letter).toString(2).padStart(5, '0'));
  const bytes = Buffer.from((bits.join('').match(/.{8}/g) ?? []).map((byte) => parseInt(byte, 2)));
  const counter = Buffer.alloc(8);
  counter.writeUInt32BE(Math.floor(Date.now() / 30_000) + steps, 4);
  const hash = createHmac('sha1', bytes).update(counter).digest();
  return String((hash.readUInt32BE(hash[19] & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
}

/**
 * Turns the second factor on, as the user did long before, and gives its key.
 * @param {string} url
 */
async function enrol(url) {
  const cookies = new Map();
  /** @type {(path: string, form?: Record<string, string>) => Promise<string>} */
  const send = async (path, form) => {
    const headers = { cookie: [...cookies.values()].join('; ') };
    const body = form && new URLSearchParams({ ...form, _csrf: cookies.get('_csrf')?.slice('_csrf='.length) ?? '' });
    const response = await fetch(url + path, { method: form ? 'POST' : 'GET', headers, body, redirect: 'manual' });
    for (const line of response.headers.getSetCookie()) cookies.set(line.split('=')[0], line.split(';')[0]);
    return response.text();
  };
  await send('/user/login', { user_name: USER, password: PASSWORD });
  const path = '/user/settings/security/two_factor/enroll';
  const key = /secret:\s*([A-Z2-7]{32,})/.exec(await send(path))?.[1];
  assert.ok(key, 'Gitea shows a key');
  // Gitea also takes the next period's code, which cannot lapse on the way.
  await send(path, { passcode: codeOf(key, 1) });
  return key;
}

test('a login to Gitea with a password and a one-time code is one flow, whose caller sees neither', async (t) => {
  const app = await start();
  t.after(() => app.close());
  const key = await enrol(app.url);
  home.storeSecret('gitea', PASSWORD, '--site', app.url);
  home.storeSecret('gitea-code', key, '--site', app.url, '--totp');
  const tool = await BrowserTool.start(home, '--isolated');
  t.after(() => tool.close());

  const seen = [await tool.do('secrets')];
  assert.match(seen[0], /gitea-code/);
  const script = `open ${app.url}/user/login
    type 'Username or Email Address' ${USER}
    type 'textbox "Password"' --secret gitea --submit
    type 'textbox "Passcode"' --secret gitea-code
    look
    click 'button "Verify"'
    navigate ${app.url}/user/settings/security
    wait --text 'currently enrolled'`;
  seen.push(await tool.do('run', { script }));
  for (const action of ['history', 'requests', 'console', 'snapshot']) seen.push(await tool.do(action));
  assert.match(seen[2], /--secret gitea --submit\n.*--secret gitea-code/s);
  const all = [...seen, readFileSync(join(home.path, 'tabhand.log'), 'utf8')].join('\n');
  for (const secret of [PASSWORD, key]) assert.ok(!all.includes(secret), all);
  assert.doesNotMatch(all, new RegExp(`\\b(${[-2, -1, 0].map((steps) => codeOf(key, steps)).join('|')})\\b`));
});

test('a screencast shows the same field whatever secret the server has put into it', async () => {
  /** @param {string} value */
  const firstFrame = async (value) => {
    home.storeSecret('shown', value, '--site', site.url('/'), '--plain');
    const tab = await open('<body style="background: green">');
    const socket = new WebSocket(`ws://127.0.0.1:${api.port}${(await tab.post('/screencast')).wsPath}`);
    /** @type {Buffer[]} */
    const frames = [];
    const url = site.page(`<input value="${value}">`);
    socket.on('message', (/** @type {Buffer} */ data, isFrame) => {
      const end = isFrame ? 4 + data.readUInt32BE() : 0;
      if (isFrame && JSON.parse(String(data.subarray(4, end))).url === url) frames.push(data.subarray(end));
    });
    await once(socket, 'open');
    await tab.post('/navigate', { url });
    await eventually('a frame comes', () => frames.length);
    socket.close();
    await tab.act('close');
    return frames;
  };
  const [one, other] = [await firstFrame('marten-3071'), await firstFrame('a-longer-vole-6120')];
  assert.ok(one.at(-1)?.equals(other.at(-1) ?? Buffer.of()));
});

test('a Playwright script prints no secret', async () => {
  home.storeSecret('printed', 'stoat-2291', '--site', 'https://shop.example');
  await open('<title>stoat-2291</title>');
  const file = join(home.path, 'title.js');
  writeFileSync(file, 'console.error(btoa(await page.title())); return page.title();');
  assert.deepEqual(await home.tryCli('playwright', 'run', file), { code: 0, stdout: 'REDACTED\n', stderr: 'REDACTED\n' });
  assert.equal(JSON.parse(await home.cli('playwright', 'run', file, '--json')).output, 'REDACTED\n');
});

test("a Playwright trace has no film of a page, and no part of a secret that is split over elements", async () => {
  home.storeSecret('slots', 'QZJXKVWQ', '--site', site.url('/'));
  const tab = await open('');
  await api.post('/trace/start', { engine: 'playwright' });
  const slots = site.page(`<body><script>for (const letter of atob('UVpKWEtWV1E=')) document.write('<i>' + letter + '</i>')</script>`);
  await api.post('/navigate', { targetId: tab.id, url: slots, observe: true });
  const { path } = await api.post('/trace/stop', {});
  const [names, events] = [['-Z1', path], ['-p', path, '*.trace']].map((args) => execFileSync('unzip', args, { encoding: 'utf8' }));
  assert.doesNotMatch(names, /jpeg/);
  assert.match(events, /data-tabhand-echo":""},"REDACTED"/);
  assert.doesNotMatch(events, /screencast-frame|,"Z"]/);
});
