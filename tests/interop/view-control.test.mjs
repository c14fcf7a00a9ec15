// A person who has taken over in the live view, and signs in: with a clipboard, a slow site, an HTTP password or a phone.
/* global document */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, afterEach, test } from 'node:test';

import { wrapped } from '../../src/server/live_view/assets/marks.js';
import { Tab } from './support/api.mjs';
import { Site, eventually, fixture } from './support/index.mjs';
import { BrowserTool } from './support/mcp.mjs';
import { Person, viewLink } from './support/person.mjs';

const { api, home, site, open } = await fixture({ after });
const other = await Site.start();
const person = await Person.arrive(home);
after(() => Promise.all([person.browser.close(), other.close()]));
const { page } = person;
const { mouse, keyboard, touchscreen } = page;
await person.follow(await viewLink(home));
await page.browserContext().overridePermissions(new URL(page.url()).origin, ['clipboard-read', 'clipboard-sanitized-write']);

const [RED, GREEN, BLUE] = [[255, 0, 0], [0, 128, 0], [0, 0, 255]];
const at = (left, top, more = '') => `style="position: absolute; left: ${left}px; top: ${top}px; width: 200px; height: 40px; box-sizing: border-box; ${more}"`;
const coloured = (colour) => site.page(`<body style="background: ${colour}">`);
const clickAt = async (x, y) => mouse.click(...(await person.locate(x, y)));
const isHeld = async (tab) => (await tab.tryAct('evaluate', { fn: '1' })).body.reason === 'person_has_control';
const reported = (value) => eventually(`a page reports ${value}`, () => site.reports.includes(value));
const shows = (url) => page.waitForFunction((url) => document.querySelector('#address').value === url, {}, url);
const configure = (policy) => home.configure({ browser: { ssrfPolicy: { dangerouslyAllowPrivateNetwork: null, ...policy } } });

async function show(html) {
  const tab = await open(`<body style="background: green">${html}`);
  await shows(await tab.eval('location.href'));
  await person.sees(GREEN);
  return tab;
}

async function takeControl(tab) {
  await page.click('#control');
  await eventually('the tab is held', () => isHeld(tab));
}

async function handBack(tab) {
  await page.click('#control');
  await eventually('the tab is free', async () => !(await isHeld(tab)));
}

async function enter(url) {
  await page.focus('#address');
  await keyboard.sendCharacter(url);
  await keyboard.press('Enter');
}

async function withControl(key) {
  await keyboard.down('Control');
  await keyboard.press(key);
  await keyboard.up('Control');
}

async function paste(text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await withControl('v');
}

afterEach(async () => {
  await page.evaluate(() => document.querySelector('.in-control #control')?.click());
  assert.deepEqual(person.complaints.splice(0), []);
});

test('a paste is an event that the page can take over, in a frame too, and no clipboard of the agent’s has it', async () => {
  const spread = 'event.preventDefault(); [...event.clipboardData.getData(`text`)].forEach((digit, at) => (this.elements[at].value = digit))';
  const boxes = `<form onpaste="${spread}" onkeydown="event.key === 'Enter' && report([...this.elements].map((it) => it.value).join())">
    ${'<input maxlength=1 style="width: 30px; height: 30px">'.repeat(6)}</form>`;
  const tab = await show(`<iframe src="${site.crossSite(site.page(boxes))}" ${at(100, 100, 'width: 400px; height: 80px')}></iframe>
    <input ${at(100, 200)} onpaste="setTimeout(() => report('read ' + value))"><input type=password ${at(100, 300)} oninput="echo.append('Echo ' + value); report(value)">
    <textarea aria-label=Probe ${at(100, 400)}></textarea><p id=echo></p>`);
  await takeControl(tab);
  await clickAt(125, 125);
  await paste('493817');
  await keyboard.press('Enter');
  await reported('4,9,3,8,1,7');
  await clickAt(200, 220);
  await paste('one\ntwo\n');
  await reported('read one two');
  await clickAt(200, 320);
  await paste('pasted-Passw0rd');
  await keyboard.press('Tab');
  await keyboard.type('.');
  await eventually('the typing has arrived', async () => /"Probe".*\./.test(await tab.snapshot()));
  await withControl('a');
  await withControl('c');
  await assert.rejects(tab.get('/clipboard'), /409/);
  await handBack(tab);
  assert.equal((await tab.get('/clipboard')).text, '');
  assert.match((await tab.act('press', { key: 'ControlOrMeta+v' })).note, /nothing was pasted/);
  const seen = await tab.snapshot();
  assert.match(seen, /"Probe".*: "?\."?$/m);
  assert.match(seen, /Echo REDACTED/);
  await reported('pasted-Passw0rd');
  await tab.act('close');
});

const PASSWORD = 'öpen-Sesame-42';
const LOGIN = `Basic ${Buffer.from(`ada:${PASSWORD}`).toString('base64')}`;

/** A site of its own, since the browser remembers a password for as long as it runs. */
async function lockedSite(t, body = '<body style="background: blue">') {
  const locked = await Site.start();
  t.after(() => locked.close());
  const url = locked.route('/private', ({ headers }, response) => {
    if (headers.authorization === LOGIN) return response.end(`${body}Hello ${PASSWORD} ${LOGIN}`);
    return response.writeHead(401, { 'www-authenticate': 'Basic realm="<b>Staff</b>"' }).end('<body style="background: red">');
  });
  return { locked, url };
}

/** After a refusal the name is still there. */
async function signIn(password, name) {
  await page.waitForSelector('#sign-in input:focus', { visible: true });
  if (name) await keyboard.type(name).then(() => keyboard.press('Tab'));
  await keyboard.type(`${password}\n`);
}

test('HTTP Basic asks the person, who can cancel or try again, and the password stays with its site', async (t) => {
  const { url } = await lockedSite(t, `<body style="background: blue"><img src="${other.url('/picture')}">`);
  const tab = await show('');
  await enter(url);
  assert.match(await person.reads('#sign-in', new URL(url).origin), /“<b>Staff<\/b>”/);
  await page.click('#sign-in-cancel');
  await person.sees(RED);
  await person.reads('#hint', 'Reload to be asked again');
  await page.click('#reload');
  await signIn('wrong', 'ada');
  await person.reads('#sign-in', 'did not accept');
  await signIn(PASSWORD);
  await person.sees(BLUE);
  await handBack(tab);
  await tab.post('/reload');
  const seen = JSON.stringify([await tab.snapshot(), await tab.get('/requests')]);
  assert.match(seen, /Hello/);
  assert.ok(!seen.includes('Sesame') && !seen.includes(LOGIN.slice(6)), seen);
  await eventually('the other site is asked', () => other.requests.length);
  assert.ok(other.requests.every(({ headers }) => !headers.authorization));
});

test('a tab that already stands at a challenge asks when it is taken over, whatever the policy', async (t) => {
  for (const policy of [{ dangerouslyAllowPrivateNetwork: true }, { allowedHostnames: ['127.0.0.1', 'localhost'] }]) {
    configure(policy);
    const { url } = await lockedSite(t);
    const tab = new Tab(api, (await api.post('/tabs/open', { url })).targetId);
    await person.reads('#hint', 'Take control to sign in');
    await page.click('#control');
    await person.reads('#sign-in', 'Staff');
    await handBack(tab);
    await person.reads('#hint', 'Take control to sign in');
    await page.click('#control');
    await signIn(PASSWORD, 'ada');
    await person.sees(BLUE);
    await handBack(tab);
  }
});

test('one answer serves a page’s requests, a frame asks too, and leaving ends the prompt', async (t) => {
  const [{ locked, url }, framed] = [await lockedSite(t), await lockedSite(t)];
  const fetches = `Promise.all([1, 2].map((n) => fetch('${url}?' + n))).then((all) => all.every((it) => it.ok) && (style.background = 'blue'))`;
  await show('');
  await enter(locked.page(`<body style="background: red; height: 100vh" onclick="${fetches}">`));
  await person.sees(RED);
  await clickAt(200, 200);
  await eventually('both are challenged', () => locked.requests.filter((it) => it.url.startsWith('/private')).length === 2);
  await signIn(PASSWORD, 'ada');
  await person.sees(BLUE);
  await enter(site.page(`<iframe src="${framed.url}"></iframe>`));
  await person.reads('#sign-in', framed.locked.url(''));
  await enter(coloured('green'));
  await person.sees(GREEN);
  await page.waitForSelector('#sign-in', { hidden: true });
});

test('while a slow page loads, a later address, Reload, Back or link wins', async () => {
  const slow = site.route('/slow', () => {});
  const count = (path) => site.requests.filter(({ url }) => url === path).length;
  const stall = async () => {
    const before = count('/slow');
    await enter(slow);
    await eventually('the slow page is asked for', () => count('/slow') > before);
  };
  const tab = await show(`<a href="${coloured('red')}" ${at(100, 100)}>Away</a>`);
  const agents = tab.request('POST', '/navigate', { url: slow });
  await eventually('the agent waits', () => count('/slow'));
  await stall();
  assert.equal((await agents).status, 409);
  let loads = 0;
  await enter(site.route('/counted', (_, response) => response.end(`<body style="background: ${loads++ ? 'red' : 'blue'}">`)));
  await person.sees(BLUE);
  await stall();
  await page.click('#reload');
  await person.sees(RED);
  await stall();
  await page.click('#back');
  await person.sees(GREEN);
  await stall();
  await clickAt(110, 110);
  await person.sees(RED);
  await page.$$eval('#back, #forward, #reload', (all) => [...all, ...all].forEach((it) => it.click()));
  await enter(coloured('blue'));
  await person.sees(BLUE);
});

test('control outlasts a reload of the view with no gap, and ends when the view is closed', async () => {
  const tab = await show('');
  await takeControl(tab);
  await open('<body style="background: red">');
  let isBack = false;
  const reloading = page.reload().then(() => person.sees(GREEN)).finally(() => (isBack = true));
  do assert.ok(await isHeld(tab));
  while (!isBack);
  await reloading;
  await person.reads('#status', 'You have control');
  await handBack(tab);

  const second = new Person(person.browser, await person.browser.newPage());
  await second.follow(await viewLink(home));
  await second.sees(GREEN);
  await second.page.click('#control');
  await eventually('the tab is held', () => isHeld(tab));
  await second.page.close();
  await eventually('the tab is free', async () => !(await isHeld(tab)));
});

test('Follow agent goes to the agent’s next tab when one closes', async () => {
  const opened = async (colour, session) => (await api.post('/tabs/open', { url: coloured(colour), session })).targetId;
  await opened('blue', 'follower');
  const [bystander, last] = [await opened('red', 'bystander'), await opened('green', 'follower')];
  await person.sees(GREEN);
  await api.post('/act', { kind: 'close', targetId: last, session: 'follower' });
  await person.sees(BLUE);
  await opened('green');
  await opened('red', 'bystander');
  await api.request('DELETE', `/tabs/${bystander}`);
  await person.sees(GREEN);
  const closed = await page.$eval('#address', (it) => it.value);
  await api.post('/act', { kind: 'close' });
  await page.waitForFunction((url) => document.querySelector('#address').value !== url, {}, closed);
  assert.equal(await page.$eval('#address', (it) => it.value), (await api.get('/snapshot')).url);
});

const SELECT = `<select ${at(100, 300)} onchange="report(value)"><option>None<option hidden>Hidden
  <optgroup label=Fruit><option>Apple<option disabled>Quince</optgroup><optgroup label=Gone disabled><option>Leek</optgroup><option>Other</select>`;

test('a drop-down shows its groups, and options that cannot be chosen', async () => {
  await takeControl(await show(SELECT));
  await clickAt(200, 320);
  await page.waitForSelector('#choices', { visible: true });
  const rows = await page.$$eval('#choices option', (all) => all.map((it) => [it.closest('optgroup')?.label, it.label, it.disabled && 'off']));
  assert.deepEqual(rows.map((row) => row.filter(Boolean).join(' ')), ['None', 'Fruit Apple', 'Fruit Quince off', 'Gone Leek off', 'Other']);
  const looks = await page.$$eval('#choices optgroup option', (all) => all.map((it) => it.computedStyleMap().get('color').toString()));
  assert.notEqual(looks[0], looks[1]);
  await page.click('#choices option:disabled');
  await page.click('#choices optgroup', { offset: { x: 20, y: 8 } });
  await page.click('#choices > option:last-child');
  await reported('Other');
});

test('Save makes one annotation however often it is pressed, with the whole of a long note', async (t) => {
  await show('');
  const note = `${'All of this matters. '.repeat(300)}\nThe end`;
  await page.click('#annotate');
  await person.reads('#hint', 'Draw around');
  await page.focus('#note');
  await keyboard.sendCharacter(note.repeat(2));
  await page.click('#save');
  await person.reads('#toast', 'may have 10000');
  await page.$eval('#note', (field) => field.select());
  await keyboard.sendCharacter(note);
  // The reply to the first press is lost.
  await page.evaluate(() => {
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (message) {
      send.call(this, message);
      if (!message.includes('"annotate"')) return;
      WebSocket.prototype.send = send;
      this.onmessage = ({ data }) => String(data).includes('annotation-') && this.close();
    };
  });
  await page.click('#save');
  await person.reads('#toast', 'was lost');
  await person.reads('#status', 'Frozen');
  await page.click('#save', { count: 2 });
  await person.reads('#toast', 'Saved');
  const { annotations } = await api.get('/annotations');
  assert.deepEqual(annotations.map((it) => it.note), [note]);
  const tool = await BrowserTool.start(home);
  t.after(() => tool.close());
  assert.ok((await tool.do('annotations')).includes(JSON.stringify(note)));
  const [height, pictured] = [readFileSync(annotations[0].path).readUInt32BE(20), await page.$eval('#screen', (it) => it.height)];
  assert.ok(height > pictured + 25 * 22, `the caption has ${height - pictured} pixels`);
  assert.deepEqual(wrapped('ab cd efghijk', (line) => line.length <= 5), ['ab cd ', 'efghi', 'jk']);
});

test('the advice for a blocked host names it, however the person got there', async () => {
  const blocked = `http://localhost:${other.port}/`;
  const expectAdvice = async () => {
    await person.reads('#notice', '`tabhand allow localhost');
    await page.click('#notice-action');
    await page.waitForSelector('#notice', { hidden: true });
  };
  configure({ allowedHostnames: ['127.0.0.1', 'localhost'] });
  const tab = await api.open(site.crossSite(coloured('red')));
  await person.sees(RED);
  configure({ allowedHostnames: ['127.0.0.1'] });
  await person.reads('#notice', '`tabhand allow localhost');
  await enter(site.page(`<body style="background: green"><a href="${blocked}" ${at(100, 100)}>Link</a><a href="${blocked}" target=_blank ${at(100, 200)}>Popup</a>`));
  await person.sees(GREEN);
  await page.waitForFunction(() => document.querySelector('#address').value.includes('127.0.0.1'));
  await enter(blocked);
  await expectAdvice();
  await enter(site.route('/onward', (_, response) => response.writeHead(302, { location: blocked }).end()));
  await expectAdvice();
  await page.click('#back');
  await expectAdvice();
  await clickAt(110, 110);
  await expectAdvice();
  await clickAt(110, 210);
  await person.reads('#notice', '`tabhand allow localhost');
  await handBack(tab);
});

test('on a phone, taps and swipes reach the page, and a field brings up the keyboard', async () => {
  await page.setViewport({ width: 390, height: 780, isMobile: true, hasTouch: true });
  const tab = await show(`<button ${at(500, 100)} onclick="report('tapped ' + ++window.taps)">Tap</button><script>taps = 0</script>${SELECT}
    <input ${at(100, 100)} type=email onchange="report(value)"><input ${at(100, 200)} onchange="report(value)">
    <a href=#second ${at(500, 200)}>Link</a><div style="margin-top: 800px; height: 5000px; background: blue"></div>`);
  const tapAt = async (x, y) => touchscreen.tap(...(await person.locate(x, y)));
  const keyboardIs = (kind) => page.waitForSelector(`#keys[inputmode=${kind}]:focus`);
  await page.tap('#control');
  await keyboardIs('none');
  await tapAt(600, 120);
  await reported('tapped 1');
  await tapAt(200, 120);
  await keyboardIs('email');
  await keyboard.sendCharacter('a@b.example!');
  await page.$eval('#keys', (keys) => keys.dispatchEvent(new globalThis.InputEvent('beforeinput', { inputType: 'deleteContentBackward' })));
  await keyboard.press('Enter');
  await reported('a@b.example');
  await page.tap('#keyboard');
  await keyboardIs('none');
  await tapAt(200, 220);
  await keyboardIs('text');
  await (await page.createCDPSession()).send('Input.imeSetComposition', { text: 'ada', selectionStart: 3, selectionEnd: 3 });
  await tapAt(200, 320);
  await reported('ada');
  assert.equal(await page.$eval('#keys', (keys) => keys.value), '');
  await (await page.waitForSelector('#choices optgroup option', { visible: true })).tap();
  await reported('Apple');

  const cramped = await page.$$eval('header button:not(.tab *), #address', (all) =>
    all.filter((it) => it.getBoundingClientRect().right > 390 || Math.min(it.offsetWidth, it.offsetHeight) < 36).map((it) => it.id),
  );
  assert.deepEqual(cramped, []);
  const swipe = async (...points) => {
    await touchscreen.touchStart(...(await person.locate(...points[0])));
    for (const point of points.slice(1)) await touchscreen.touchMove(...(await person.locate(...point)));
    await touchscreen.touchEnd();
  };
  await tapAt(550, 210);
  await swipe(...[100, 300, 500, 700, 900, 1100].map((x) => [x, 600]));
  for (let swipes = 0; swipes < 2; swipes++) await swipe(...[700, 500, 300, 100, 20].map((y) => [900, y]));
  await person.sees(BLUE, 50, 50);
  await handBack(tab);
  assert.deepEqual(await tab.eval('[taps, location.hash]'), [1, '#second']);
});
