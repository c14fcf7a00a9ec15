// Clicks in the live view, and measures how long the picture takes to show the effect.
import { readFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';

import { Daemon, Site } from '../tests/interop/support/index.mjs';
import { Person, viewLink } from '../tests/interop/support/person.mjs';
import { figure, markdownTable, percentile } from './lib/figures.mjs';

const STOPWATCH = readFileSync(new URL('pages/click-to-frame.js', import.meta.url), 'utf8').replace('export ', '');
const WARM_UP_CLICKS = 4;
/** A person's clicks fall anywhere between two frames. */
const pause = (/** @type {number} */ click) => sleep(150 + ((click * 7) % 50));

const TOGGLE = `<p>${'Text, so that the picture is not trivial to compress. '.repeat(250)}
  <div style="position: fixed; inset: 35%; background: blue" onclick="style.background = (this.on = !this.on) ? 'red' : 'blue'"></div>`;
const SPINNER = '<style>@keyframes spin { to { rotate: 1turn } }</style><b style="position: fixed; top: 0; animation: spin 1s infinite">X</b>';
const PAGES = { 'a still page': TOGGLE, 'a page with an animation': TOGGLE + SPINNER };

const clicks = Number(parseArgs({ options: { clicks: { type: 'string', default: '100' } } }).values.clicks);
if (!Number.isInteger(clicks) || clicks < 1) throw new Error('--clicks takes a whole number, from 1');

const [daemon, site] = [await Daemon.start(), await Site.start()];
const person = await Person.arrive(daemon.home);
try {
  console.log(`${await person.browser.version()}, ${cpus().length} × ${cpus()[0].model}, load ${figure(loadavg()[0])}\n`);
  await person.follow(await viewLink(daemon.home));
  await person.page.evaluate(STOPWATCH);
  const rows = [];
  for (const [name, html] of Object.entries(PAGES)) {
    const times = await measure(html);
    rows.push([name, String(times.length), ...[0.5, 0.95, 1].map((share) => `${figure(percentile(times, share))} ms`)]);
  }
  console.log(markdownTable(['Click to frame on', 'Clicks', 'Median', '95th percentile', 'Slowest'], rows));
} finally {
  await Promise.all([person.browser.close(), daemon.close(), site.close()]);
}

/** @param {string} html */
async function measure(html) {
  const { page } = person;
  const tab = await daemon.api.open(site.page(html));
  await tab.act('resize', { width: 1280, height: 720 });
  await person.reads('#zoom', '1280 × 720');
  await person.sees([0, 0, 255], 640, 360);
  await page.click('#control');
  await page.mouse.move(...(await person.locate(640, 360)));
  const times = [];
  for (let click = 0; click < WARM_UP_CLICKS + clicks; click++) {
    await page.evaluate(`void (globalThis.time = clickToFrame(${click % 2 ? 0 : 255}))`);
    await pause(click);
    await Promise.all([page.mouse.down(), page.mouse.up()]);
    times.push(Number(await page.evaluate('time')));
  }
  await page.click('.tab .close');
  await person.reads('#notice', 'No tab is open');
  return times.slice(WARM_UP_CLICKS);
}
