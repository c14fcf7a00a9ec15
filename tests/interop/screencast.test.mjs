// The screencast, as a WebSocket client sees it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, test } from 'node:test';

import WebSocket from 'ws';

import { Operator } from './support/gateway.mjs';
import { eventually, fixture } from './support/index.mjs';

const config = { browser: { ssrfPolicy: { dangerouslyAllowPrivateNetwork: null, allowedHostnames: ['127.0.0.1'] } } };
const { api, site, open } = await fixture({ after }, { config });
const TALL = '<title>Tall</title><body style="height: 9000px">Top';

const dial = (path) => new WebSocket(`ws://127.0.0.1:${api.port}${path}`);
const refusal = async (path) => (await once(dial(path), 'error'))[0].message;

/** Collects text messages and frame headers alike. */
function watch(path) {
  const [socket, seen] = [dial(path), []];
  socket.on('message', (data, isFrame) => {
    if (!isFrame) return seen.push(JSON.parse(data));
    const end = 4 + data.readUInt32BE();
    assert.equal(data.readUInt16BE(end), 0xffd8);
    return seen.push(JSON.parse(data.subarray(4, end)));
  });
  const has = (fields) => (message) => Object.entries(fields).every(([name, value]) => message[name] === value);
  const until = (fields) => eventually(`${JSON.stringify(fields)} comes`, () => seen.find(has(fields)));
  return { socket, seen, until, closed: once(socket, 'close').then(([code]) => code) };
}

const viewerOf = async (tab) => watch((await tab.post('/screencast')).wsPath);

test('a ticket opens one stream, which ends with its tab', async () => {
  const tab = await open(TALL);
  const { wsPath, url } = await tab.post('/screencast', { quality: '1000', maxWidth: -1.5 });
  const viewer = watch(wsPath);
  await viewer.until({ scrollY: 0, url });
  assert.deepEqual(viewer.seen[0], { type: 'ready', targetId: tab.id, url, title: 'Tall' });
  assert.match(await refusal(wsPath), /401/);
  await tab.act('close');
  assert.equal(await viewer.closed, 4004);
});

test('the address is masked in the ticket, the messages and the frames', async () => {
  const page = site.page('Untitled');
  const tab = await api.open(`${page}?password=vole`);
  const { wsPath, url } = await tab.post('/screencast');
  const viewer = watch(wsPath);
  await viewer.until({ scrollY: 0 });
  assert.equal(url, `${page}?password=REDACTED`);
  assert.doesNotMatch(JSON.stringify(viewer.seen), /vole/);
});

test('the frame in which a page comes to rest arrives, also for a viewer who joins later', async () => {
  const tab = await open(TALL);
  const first = await viewerOf(tab);
  await first.until({ scrollY: 0 });
  await tab.eval(`(async () => { for (let y = 1; y <= 40; y++) await new Promise(requestAnimationFrame), scrollTo(0, y) })()`);
  await first.until({ scrollY: 40 });
  const second = await viewerOf(tab);
  await second.until({ scrollY: 40 });
  first.socket.send(Buffer.from('input'));
  assert.equal(await first.closed, 1003);
  await tab.eval('scrollTo(0, 700)');
  await second.until({ scrollY: 700 });
  await tab.act('close');
});

test('a viewer who stops reading skips frames, and holds nobody up', async () => {
  const tab = await open(`<body style="margin: 0"><canvas width=1280 height=760></canvas><p style="height: 9000px"><script>
    const pen = document.querySelector('canvas').getContext('2d'), noise = pen.createImageData(1280, 760);
    noise.data.forEach((_, index) => (noise.data[index] = index % 4 === 3 ? 255 : Math.random() * 256));
    pen.putImageData(noise, 0, 0);
  </script>`);
  const [slow, quick] = [watch((await tab.post('/screencast', { quality: 90 })).wsPath), await viewerOf(tab)];
  await slow.until({ scrollY: 0 });
  slow.socket.pause();
  for (let scrollY = 1; scrollY <= 25; scrollY++) {
    await tab.eval(`scrollTo(0, ${scrollY})`);
    await quick.until({ scrollY });
  }
  slow.socket.resume();
  await slow.until({ scrollY: 25 });
  assert.ok(new Set(slow.seen.map(({ scrollY }) => scrollY)).size < 25);
  await tab.act('close');
});

test('each frame has the URL of the page that it shows, and a denied page ends the stream', async () => {
  const tab = await open(TALL);
  const viewer = await viewerOf(tab);
  await tab.eval('scrollTo(0, 300)');
  await viewer.until({ scrollY: 300 });
  const url = site.page('<title>Next</title>Next');
  await tab.post('/navigate', { url });
  await viewer.until({ type: 'meta', url, title: 'Next' });
  await viewer.until({ url, scrollY: 0 });
  assert.ok(!viewer.seen.some((message) => message.url === url && message.scrollY === 300));
  await tab.tryAct('evaluate', { fn: `() => { location = '${site.crossSite(url)}' }` });
  assert.equal(await viewer.closed, 4003);
});

test('tickets and streams end with the gateway connection that asked for them', async () => {
  const tab = await open(TALL);
  const operator = await Operator.open(api.port);
  await operator.connect();
  const ticket = async () => (await operator.request('POST', '/screencast', { body: { targetId: tab.id } })).payload;
  const [tied, unused, free] = [watch((await ticket()).wsPath), await ticket(), await viewerOf(tab)];
  await tied.until({ type: 'ready' });
  operator.socket.close();
  assert.equal(await tied.closed, 4006);
  assert.match(await refusal(unused.wsPath), /401/);
  await tab.eval('scrollTo(0, 50)');
  await free.until({ scrollY: 50 });
});
