// The live view, used by a person in a real browser while an agent works.
/* global document */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import net from 'node:net';
import { after, afterEach, test } from 'node:test';

import WebSocket from 'ws';

import { urlOf } from '../../src/server/live_view/assets/address.js';
import { featuresMeant } from '../../src/server/live_view/assets/marks.js';
import { Tab } from './support/api.mjs';
import { TOKEN, eventually, fixture } from './support/index.mjs';
import { Person, viewLink } from './support/person.mjs';

const config = { browser: { ssrfPolicy: { blockedHostnames: ['blocked.localhost'] } } };
const { api, home, site, open, daemon } = await fixture({ after }, { config });
const person = await Person.arrive(home);
after(() => person.browser.close());
const { page } = person;
const { mouse, keyboard } = page;
const link = await viewLink(home);
const { origin, port } = new URL(link);

const [RED, GREEN, BLUE] = [[255, 0, 0], [0, 128, 0], [0, 0, 255]];
const at = (left, top, more = '') => `style="position: absolute; left: ${left}px; top: ${top}px; width: 200px; height: 40px; box-sizing: border-box; ${more}"`;
const clickAt = async (x, y, options) => mouse.click(...(await person.locate(x, y)), options);

async function trace(...points) {
  for (const [index, point] of points.entries()) {
    await mouse.move(...(await person.locate(...point)), { steps: 4 });
    if (index === 0) await mouse.down();
  }
  await mouse.up();
}

/** Opens a green page as the agent, and waits until the person sees it. */
async function show(html) {
  const tab = await open(`<body style="background: green">${html}`);
  const url = await tab.eval('location.href');
  await page.waitForFunction((url) => document.querySelector('#address').value === url, {}, url);
  await person.sees(GREEN);
  return tab;
}

async function takeControl(tab) {
  await page.click('#control');
  await eventually('the tab is held', async () => (await tab.tryAct('evaluate', { fn: '1' })).status === 409);
}

async function handBack(tab) {
  await page.click('#control');
  await eventually('the tab is free', async () => (await tab.tryAct('evaluate', { fn: '1' })).status === 200);
}

afterEach(async () => {
  await keyboard.press('Escape');
  await page.evaluate(() => document.querySelector('.in-control #control')?.click());
  assert.deepEqual(person.complaints.splice(0).filter((complaint) => !/WebSocket connection/.test(complaint)), []);
});

test('a link works once, and leaves no secret in the address', async () => {
  await person.follow(link);
  await person.reads('#notice', 'No browser is running');
  assert.equal(page.url(), `${origin}/`);
  assert.ok(!link.includes(TOKEN));
  const again = await fetch(link);
  assert.equal(again.status, 401);
  assert.match(again.headers.get('content-security-policy'), /default-src 'none'; script-src 'self';/);
  await page.reload();
  await person.reads('#status', 'Connected');
});

test('the socket takes only a key, from the view’s own origin; the port has no API', async () => {
  const dial = (options) => new WebSocket(`ws://127.0.0.1:${port}/socket`, options);
  assert.match((await once(dial({ origin: site.url('') }), 'error'))[0].message, /403/);
  const socket = dial().on('open', () => socket.send(TOKEN));
  assert.equal((await once(socket, 'close'))[0], 4001);
  assert.equal((await fetch(`${origin}/tabs`, { headers: { authorization: `Bearer ${TOKEN}` } })).status, 404);
});

test('the driven browser cannot reach the view, even with a good link', async () => {
  const fresh = await viewLink(home);
  const refused = await api.request('POST', '/tabs/open', { url: fresh.replace('127.0.0.1', 'localhost') });
  assert.equal(refused.body.reason, 'navigation_blocked');
  const tab = await open('');
  assert.equal(await tab.eval(`fetch('${fresh}', { mode: 'no-cors' }).then(() => 'reached', () => 'refused')`), 'refused');
  assert.equal((await fetch(fresh)).status, 200);
  await tab.act('close');
});

test('it follows the agent, shows titles as text, and looking around moves nothing for the agent', async () => {
  const first = await show('<title><img src=x onerror=alert(1)></title>');
  await person.reads('.tab [aria-current=true]', '<img src=x onerror=alert(1)>');
  const second = await open('<title>Second</title><body style="background: blue">');
  await person.sees(BLUE);
  await page.click('.tab .choose');
  await person.sees(GREEN);
  assert.equal((await api.get('/snapshot')).targetId, second.id);
  await second.eval('document.body.style.background = "red"');
  await page.click('#follow');
  await person.sees(RED);
  await Promise.all([first.act('close'), second.act('close')]);
  await person.reads('#notice', 'No tab is open');
});

test('the feed names actions and results, and nothing that was typed', async () => {
  const tab = await show('<input aria-label=Code maxlength=6><input aria-label=Word type=password><button disabled>Pay</button>');
  await tab.act('type', { ref: await tab.refOf('Word'), text: 'hunter2' });
  await tab.tryAct('type', { ref: await tab.refOf('Code'), text: 'hunter2' });
  await tab.tryAct('click', { ref: await tab.refOf('Pay'), timeoutMs: 500 });
  assert.match(await person.reads('#feed .failed', 'click button “Pay”'), /disabled/);
  await person.reads('#feed .done', 'type textbox “Word”');
  assert.doesNotMatch(await page.content(), /hunter/);
});

test('while a person has control the agent can read and wait, but not act', async () => {
  const tab = await show('<button disabled>Later</button>');
  const ref = await tab.refOf('Later');
  const underWay = tab.tryAct('click', { ref, timeoutMs: 60_000 });
  await person.reads('#feed .running', 'Later');
  await takeControl(tab);
  assert.match((await underWay).body.error, /^a person has control.*cut short/);
  const attempts = [tab.tryAct('press', { key: 'a' }), tab.request('POST', '/reload'), api.request('DELETE', `/tabs/${tab.id}`)];
  attempts.push(tab.request('POST', '/screenshot', { ref }));
  for (const { status, body } of await Promise.all(attempts)) assert.deepEqual([status, body.reason], [409, 'person_has_control']);
  await tab.act('wait', { text: 'Later' });
  assert.match(await tab.snapshot(), /Later/);
  await handBack(tab);
});

test('a session is not ended under a person who has one of its tabs', async () => {
  const url = site.page('<body style="background: green">');
  const tab = new Tab(api, (await api.post('/tabs/open', { url, session: 'lent', waitUntil: 'load' })).targetId);
  await page.waitForFunction((url) => document.querySelector('#address').value === url, {}, url);
  await takeControl(tab);
  assert.equal((await api.request('DELETE', '/sessions/lent')).body.reason, 'person_has_control');
  await handBack(tab);
  assert.equal((await api.request('DELETE', '/sessions/lent')).body.closedTabs, 1);
});

test('the person can click, type, paste, compose, copy and choose', async () => {
  const tab = await show(`<input ${at(100, 100)}><textarea ${at(100, 200)}></textarea>
    <select ${at(100, 300)} onchange="report(value)"><option>one<option>two</select>
    <script>addEventListener('compositionupdate', (event) => (window.composed = event.data))</script>`);
  await clickAt(200, 120);
  await keyboard.type('x');
  await takeControl(tab);
  await clickAt(200, 120);
  await keyboard.type('Hi!?');
  await keyboard.press('Backspace');
  await page.browserContext().overridePermissions(origin, ['clipboard-read', 'clipboard-sanitized-write']);
  await keyboard.down('Control');
  await keyboard.press('a');
  await keyboard.press('c');
  await page.waitForFunction(async () => (await navigator.clipboard.readText()) === 'Hi!');
  await keyboard.up('Control');
  await keyboard.press('Tab');
  await keyboard.down('Control');
  await keyboard.press('v');
  await keyboard.up('Control');
  const inputMethod = await page.createCDPSession();
  await inputMethod.send('Input.imeSetComposition', { text: 'にほ', selectionStart: 2, selectionEnd: 2 });
  await inputMethod.send('Input.insertText', { text: '日本' });
  await clickAt(200, 320);
  await (await page.waitForSelector('#choices option:last-child', { visible: true })).click();
  await eventually('the choice is reported', () => site.reports.includes('two'));
  await keyboard.press('F6');
  await keyboard.press('Enter');
  await person.reads('#control', 'Take control');
  await eventually('the tab is free', async () => (await tab.tryAct('evaluate', { fn: '1' })).status === 200);
  assert.deepEqual(await tab.eval('[...document.querySelectorAll("input, textarea")].map((it) => it.value)'), ['Hi!', 'Hi!日本']);
  assert.deepEqual(await tab.eval('[composed, document.querySelector("select").matches(":open")]'), ['日本', false]);
});

test('the person can drag, drop, scroll and answer a dialog', async () => {
  const tab = await show(`<div draggable=true ${at(100, 100)}>Card</div>
    <div ${at(500, 100)} ondragover="return false" ondrop="report('dropped')">Zone</div>
    <button ${at(100, 200)} ondblclick="report(prompt('Name?', 'nobody'))">Ask</button>
    <div style="margin-top: 1000px; height: 2000px; background: blue"></div>`);
  await takeControl(tab);
  await trace([150, 120], [300, 120], [550, 120], [560, 120]);
  await eventually('the drop is reported', () => site.reports.includes('dropped'));
  await clickAt(200, 220, { count: 2 });
  await person.reads('#dialog', 'Name?');
  await keyboard.type('Ada\n');
  await eventually('the answer is reported', () => site.reports.includes('Ada'));
  await page.waitForSelector('#dialog', { hidden: true });
  await clickAt(200, 220, { count: 2 });
  await page.locator('#dialog-accept').click();
  await eventually('what the prompt offered is reported', () => site.reports.includes('nobody'));
  await page.waitForSelector('#dialog', { hidden: true });
  await mouse.move(...(await person.locate(200, 220)));
  await mouse.wheel({ deltaY: 1200 });
  await person.sees(BLUE, 50, 50);
});

const ERASE = `<script>answers = []; erase = () => answers.push(confirm('Erase all?'))</script>`;
const untilHeeded = () => page.waitForSelector('#dialog:not([hidden], .early)');

/** Cancels the confirm, and checks that it was the only one and that nothing accepted it before. */
async function cancel(tab) {
  await keyboard.press('Escape');
  await page.waitForSelector('#dialog', { hidden: true });
  await handBack(tab);
  assert.deepEqual(await tab.eval('answers'), [false]);
}

test('a key that is held does not accept the confirm that it caused, and a new press does', async () => {
  for (const key of ['Enter', 'Space']) {
    const tab = await show(`${ERASE}<input ${at(100, 100)} onkeydown="event.repeat || erase()">`);
    await takeControl(tab);
    await clickAt(200, 120);
    await keyboard.down(key);
    await untilHeeded();
    for (let repeats = 0; repeats < 5; repeats++) await keyboard.down(key);
    await keyboard.up(key);
    await cancel(tab);
  }
  const tab = await show(`${ERASE}<input ${at(100, 100)} onkeydown="erase()">`);
  await takeControl(tab);
  await clickAt(200, 120);
  await keyboard.press('Enter');
  await untilHeeded();
  await keyboard.down('Enter');
  await page.waitForSelector('#dialog', { hidden: true });
  await keyboard.down('Enter');
  await keyboard.up('Enter');
  await handBack(tab);
  assert.deepEqual(await tab.eval('answers'), [true]);
});

test('an Enter that is held on a busy page presses its button once', async () => {
  const busy = 'for (const end = Date.now() + 500; Date.now() < end; );';
  const tab = await show(`${ERASE}<button onclick="${busy} erase()">Erase</button>`);
  await tab.eval('document.querySelector("button").focus()');
  await takeControl(tab);
  for (let repeats = 0; repeats < 5; repeats++) await keyboard.down('Enter');
  await keyboard.up('Enter');
  await untilHeeded();
  await cancel(tab);
});

test('typing ahead does not accept a confirm, however slow it is', async () => {
  const tab = await show(`${ERASE}<input ${at(100, 100)} onkeydown="erase()">`);
  await takeControl(tab);
  await clickAt(200, 120);
  await keyboard.press('Enter');
  await person.reads('#dialog', 'Erase all?');
  await keyboard.type('next line\n');
  await untilHeeded();
  await keyboard.type(' \n');
  await cancel(tab);
});

test('the second click of a double click does not accept a confirm that came up under it', async () => {
  const tab = await show(`${ERASE}<div style="position: fixed; inset: 0" onclick="erase()"></div>`);
  await takeControl(tab);
  await clickAt(20, 20);
  const { x, y } = await (await page.waitForSelector('#dialog-accept', { visible: true })).clickablePoint();
  await page.click('#dialog-dismiss');
  await page.waitForSelector('#dialog', { hidden: true });
  await mouse.click(x, y);
  await untilHeeded();
  const input = await page.createCDPSession();
  for (const type of ['mousePressed', 'mouseReleased']) await input.send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 2 });
  await page.click('#dialog-dismiss');
  await page.waitForSelector('#dialog', { hidden: true });
  await handBack(tab);
  assert.deepEqual(await tab.eval('answers'), [false, false]);
});

test('a popup that the person opens is shown and held, and its opener comes back', async () => {
  const login = site.page('<title>Login</title><body style="background: red" onkeydown="window.close()">');
  const tab = await show(`<button ${at(100, 100)} onclick="window.open('${login}')">Log in</button>`);
  await takeControl(tab);
  await clickAt(200, 120);
  await person.sees(RED);
  await person.reads('.tab.held', 'Login');
  await keyboard.press('Enter');
  await person.sees(GREEN);
});

test('the address bar navigates, goes back, and gives the reason for a refusal', async () => {
  const tab = await show('');
  const enter = async (text) => {
    await page.focus('#address');
    await keyboard.type(`${text}\n`);
  };
  await enter(site.page('<body style="background: blue">').replace('http://', ''));
  await person.sees(BLUE);
  await page.click('#back');
  await person.sees(GREEN);
  await page.click('#forward');
  await person.sees(BLUE);
  await enter(`blocked.localhost:${site.port}`);
  await person.reads('#notice', 'blockedHostnames');
  await page.click('#notice-action');
  await person.sees(BLUE);
  await handBack(tab);

  await tab.post('/navigate', { url: site.crossSite(site.page('<body style="background: red">')) });
  await person.sees(RED);
  home.configure({ browser: { ssrfPolicy: { blockedHostnames: ['localhost'] } } });
  await person.reads('#notice', 'This page is blocked');
  assert.ok(await page.$('#sheet[hidden]'));
  home.configure(config);
  await person.sees(RED);
});

test('Reload asks before it sends a form again', async () => {
  const answer = site.page('<body style="background: blue"><script>report("ordered")</script>');
  const orders = () => site.reports.filter((report) => report === 'ordered').length;
  const tab = await show(`<form method=post action="${answer}"><button>Order</button></form>`);
  await tab.click('Order');
  await person.sees(BLUE);
  await page.waitForFunction((url) => document.querySelector('#address').value === url, {}, answer);
  await page.click('#reload');
  await person.reads('#notice', 'Send the form again?');
  assert.equal(orders(), 1);
  await page.click('#notice-other');
  await eventually('the form is sent again', () => orders() === 2);
});

test('Inspect freezes the picture, and gives refs that the agent can use, in frames too', async () => {
  const frame = site.crossSite(site.page(`<button ${at(10, 10)} onclick="report('inner')">Inner</button>`));
  const tab = await show(`<button ${at(100, 100)}>Covered</button><button ${at(100, 100)}>Save</button>
    <iframe src="${frame}" ${at(400, 300, 'width: 300px; height: 100px; border: 0')}></iframe>`);
  await page.click('#inspect');
  await person.reads('#hint', 'Point at');
  await mouse.move(...(await person.locate(200, 120)));
  assert.match(await person.reads('#tip', 'Save'), /^button “Save” e\d+ 200 × 40$/);
  await mouse.move(...(await person.locate(500, 330)));
  await tab.act('click', { ref: /f\d+e\d+/.exec(await person.reads('#tip', 'Inner'))[0] });
  assert.ok(site.reports.includes('inner'));

  const frozenUrl = await tab.eval('location.href');
  await tab.post('/navigate', { url: site.page('<title>Moved on</title><body style="background: blue">') });
  await person.reads('.tab', 'Moved on');
  await person.sees(GREEN);
  assert.equal(await page.$eval('#address', (field) => field.value), frozenUrl);
  await keyboard.press('Escape');
  await person.sees(BLUE);
});

test('an annotation reaches the agent with its picture, URL, note and refs', async () => {
  const tab = await show(`<button ${at(100, 100)}>Keep</button><button ${at(400, 100)}>Circled</button><a href=# ${at(100, 300)}>Keyed</a>`);
  await page.click('#annotate');
  await person.reads('#hint', 'Draw around');
  await trace([390, 90], [610, 90], [610, 150], [390, 150], [390, 95]);
  for (const key of ['ArrowLeft', 'Enter']) await keyboard.press(key);
  await page.type('#note', 'These two\n');
  await person.reads('#toast', 'Saved');
  const [{ path, url, note, refs }] = (await api.get('/annotations')).annotations;
  assert.deepEqual([url, note], [await tab.eval('location.href'), 'These two']);
  assert.deepEqual(refs.map(({ ref }) => ref), [await tab.refOf('Circled'), await tab.refOf('Keyed')]);
  assert.equal(readFileSync(path).readUInt32BE(16), await tab.eval('innerWidth'));
  assert.match(await home.cli('annotations'), /note: These two\n {2}- button "Circled" \[ref=e\d+\]/);
});

/** Circles a button on a green page and writes a note. Gives the tab, and a check that saves just that. */
async function beginAnnotation(note) {
  const tab = await show(`<button ${at(400, 100)}>Circled</button>`);
  const [url, ref] = [await tab.eval('location.href'), await tab.refOf('Circled')];
  await page.click('#annotate');
  await person.reads('#hint', 'Draw around');
  await trace([390, 90], [610, 90], [610, 150], [390, 150], [390, 95]);
  await page.type('#note', note);
  const save = async () => {
    await person.reads('#marked', ref);
    await person.sees(GREEN);
    await page.click('#save');
    await page.waitForSelector('#markup', { hidden: true });
    const [saved] = (await api.get('/annotations')).annotations;
    assert.deepEqual([saved.url, saved.targetId, saved.note, saved.refs.map((it) => it.ref)], [url, tab.id, note, [ref]]);
  };
  return { tab, save };
}

/** Waits until the view would let the person leave without asking. */
const untilKept = () => page.waitForFunction("dispatchEvent(new Event('beforeunload', { cancelable: true }))");

test('Esc and another tab set an annotation aside, and the live picture goes on', async () => {
  const { save } = await beginAnnotation('Set aside');
  await keyboard.press('Escape');
  await person.reads('#annotate', 'Resume');
  await page.click('#annotate');
  await person.reads('#hint', 'Draw around');
  await open('<title>Other</title><body style="background: blue">');
  await person.reads('.tab', 'Other');
  await page.click('.tab:last-child .choose');
  await person.sees(BLUE);
  assert.notEqual((await api.get('/annotations')).annotations[0]?.note, 'Set aside');
  await page.click('#annotate');
  await save();
  await person.sees(BLUE);
  await person.reads('#annotate', 'Annotate');
});

test('an annotation outlasts its tab, a reload and its view', async () => {
  const { tab, save } = await beginAnnotation('Still here');
  await tab.act('close');
  await page.waitForFunction((url) => !document.querySelector(`.tab .choose[title*="${url}"]`), {}, await page.$eval('#address', (it) => it.value));
  await person.sees(GREEN);
  await untilKept();
  await page.reload();
  await person.sees(GREEN);
  await untilKept();
  await page.goto('about:blank');
  await person.follow(await viewLink(home));
  await save();
});

test('an isolated session gets the annotations of its own tabs alone', async () => {
  await (await beginAnnotation('Outside')).save();
  const apart = ['--session', 'apart', '--isolated'];
  await home.cli(...apart, 'open', site.page('<body style="background: red">'));
  await person.sees(RED);
  await page.click('#annotate');
  await person.reads('#hint', 'Draw around');
  await page.type('#note', 'Inside');
  await page.click('#save');
  await page.waitForSelector('#markup', { hidden: true });
  assert.deepEqual((await home.cli(...apart, 'annotations')).match(/note: .*/g), ['note: Inside']);
  await home.cli('end-session', 'apart');
});

test('a discarded annotation does not come back', async () => {
  await beginAnnotation('Never mind');
  await page.click('#discard');
  await page.click('#annotate');
  await person.reads('#hint', 'Draw around');
  assert.deepEqual(await page.$$eval('#note, #marked', (all) => all.map((it) => it.value)), ['', '']);
  await page.reload();
  await person.sees(GREEN);
  await person.reads('#status', 'Live');
});

test('a stroke means what it surrounds, and a line what it ends at', () => {
  const box = (ref, x, y, width, height) => ({ ref, x, y, width, height });
  const features = [box('form', 0, 0, 300, 100), box('name', 10, 10, 100, 20), box('send', 150, 10, 100, 20)];
  const meant = (...points) => featuresMeant(features, points.map(([x, y]) => ({ x, y }))).map(({ ref }) => ref);
  assert.deepEqual(meant([0, 0], [300, 0], [300, 100], [0, 100], [0, 5]), ['name', 'send']);
  assert.deepEqual(meant([500, 400], [200, 35]), ['send']);
  assert.deepEqual(meant([500, 400], [600, 400]), []);
});

test('an address without a scheme gets the likely one', () => {
  const typed = [' a.example/x ', 'a.example:8443', 'localhost:3000', '10.0.0.1', 'localhost.a.example', 'about:blank'];
  const meant = ['https://a.example/x', 'https://a.example:8443', 'http://localhost:3000', 'http://10.0.0.1'];
  assert.deepEqual(typed.map(urlOf), [...meant, 'https://localhost.a.example', 'about:blank']);
});

test('a narrow window has every control in reach', async () => {
  await show('');
  await page.setViewport({ width: 360, height: 640 });
  const outside = await page.$$eval('header button:not(.tab *, [hidden]), #address, #screen, #feed', (all) =>
    all.filter((it) => it.getBoundingClientRect().right > 360 || it.offsetWidth < 24).map((it) => it.id),
  );
  assert.deepEqual(outside, []);
  await page.setViewport({ width: 1280, height: 800 });
});

test('through a tunnel that drops, it frees the tab, reconnects and takes it again', async (t) => {
  const lines = new Set();
  let isUp = true;
  const tunnel = net.createServer((near) => {
    if (!isUp) return near.destroy();
    const far = net.connect(port, '127.0.0.1');
    for (const end of [near, far]) lines.add(end.on('error', () => {}));
    return near.pipe(far).pipe(near);
  });
  await once(tunnel.listen(0, '127.0.0.1'), 'listening');
  t.after(() => tunnel.close().unref());
  await person.follow((await viewLink(home)).replace(port, tunnel.address().port));
  const tab = await show('');
  await takeControl(tab);
  isUp = false;
  for (const line of lines) line.destroy();
  await person.reads('#status', 'Reconnecting');
  await eventually('the agent can act', async () => (await tab.tryAct('evaluate', { fn: 'document.body.style.background = "red"' })).status === 200);
  isUp = true;
  await person.sees(RED);
  assert.equal((await tab.tryAct('evaluate', { fn: '1' })).status, 409);
  await handBack(tab);

  const { save } = await beginAnnotation('Through a gap');
  isUp = false;
  for (const line of lines) line.destroy();
  await person.reads('#status', 'Reconnecting');
  await page.type('#note', '!');
  await keyboard.press('Backspace');
  assert.equal(await page.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))"), false);
  isUp = true;
  await untilKept();
  await save();
  await person.follow(await viewLink(home));
});

test('a browser that allows no screencast is shown by screenshots', async (t) => {
  const userDataDir = `${home.path}/own-browser`;
  const own = await Person.arrive(home, { userDataDir, pipe: false });
  t.after(() => own.browser.close());
  home.configure({ browser: { ...config.browser, profiles: { own: { driver: 'existing-session', userDataDir } } } });
  const tab = await api.inProfile('own').open(site.page(`<body style="background: blue"><button ${at(100, 100)} onclick="document.body.style.background = 'red'">`));
  await person.reads('#status', 'by screenshots');
  await person.sees(BLUE);
  await takeControl(tab);
  await clickAt(290, 135);
  await person.sees(RED);
});

test('it says so when the daemon ends, and an unsaved annotation can be downloaded, or resumed later', async () => {
  await beginAnnotation('Last words');
  await untilKept();
  await daemon.stop();
  await person.reads('#status', 'Disconnected');
  await (await page.createCDPSession()).send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath: home.path });
  await page.click('#save');
  await eventually('the picture is downloaded', () => existsSync(`${home.path}/annotation.png`));
  await person.reads('#notice', 'was shut down');

  await page.goto('about:blank');
  await person.follow(await viewLink(home));
  await person.sees(GREEN);
  await page.click('#save');
  await eventually('it is saved', async () => (await home.cli('annotations')).includes('Last words'));
});
