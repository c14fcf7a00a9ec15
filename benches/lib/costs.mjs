// The figures that are not a race between command lines: tokens, memory, overhead and scaling.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

import { Daemon, pythonManual } from '../../tests/interop/support/index.mjs';
import { TABHAND } from './contenders.mjs';
import { figure, median, percentile } from './figures.mjs';
import { FLOOR } from './floor.mjs';
import { PAGES, changePage, showing } from './operations.mjs';
import { cpuTimes, memory } from './processes.mjs';
import { inTurns, withWarmTools } from './race.mjs';
import { timed } from './stopwatch.mjs';

/** @typedef {import('./race.mjs').Setting} Setting */
/** @typedef {import('../../tests/interop/support/index.mjs').Tab} Tab */
/** @typedef {[measure: string, result: string]} Row */
/** @typedef {(setting: Setting) => Promise<Row[]>} Measure */

const INVENTORY = readFileSync(new URL('../pages/inventory.js', import.meta.url), 'utf8').replace('export ', '');
const WHOLE = { maxChars: 0 };

/** @type {Record<string, Measure>} */
export const COSTS = {
  tokens,
  'accessibility tree': accessibilityTree,
  'keep-alive': keepAlive,
  idle,
  tenfold,
  'busy tabs': busyTabs,
};

/** @type {Measure} */
function tokens(setting) {
  const entrants = setting.entrants.filter((entrant) => entrant !== FLOOR);
  return withWarmTools({ ...setting, entrants }, async (tools) => {
    const snapshots = [];
    for (const [name, tool] of tools) {
      await tool.navigate(setting.site.url(PAGES.medium));
      const { output } = await tool.snapshot();
      snapshots.push({ name, output, count: countTokens(output) });
    }
    const [ours, ...peers] = snapshots;
    const page = JSON.parse((await tools.get(ours.name)?.evaluate(`(${INVENTORY})()`))?.output ?? '');
    const missing = page.words.filter((/** @type {string} */ word) => !ours.output.includes(word));
    const controls = ours.output.match(/\b(link|button|textbox|searchbox|combobox|checkbox)\b.*\[ref=/g)?.length;
    const share = peers.length ? `${figure((100 * ours.count) / Math.min(...peers.map(({ count }) => count)))}%` : '';
    return [
      ['tokens, medium', snapshots.map(({ name, count }) => `${name} ${figure(count)}`).join(', ')],
      ["our tokens as a share of the thriftiest peer's", share],
      ['words of that page missing from ours', `${missing.length} of ${page.words.length} ${missing.slice(0, 9)}`],
      ['controls with a ref, of those that show', `${controls} of ${page.controls}`],
    ];
  });
}

/** @type {Measure} */
function accessibilityTree(setting) {
  return withWarmTools({ ...setting, entrants: [TABHAND, FLOOR] }, async (tools) => {
    const trials = new Map();
    for (const [name, tool] of tools) {
      await tool.navigate(setting.site.url(PAGES.large));
      trials.set(name, async (/** @type {number} */ run) => {
        const marker = await changePage((expression) => tool.evaluate(expression), run);
        return tool.accessibilityTree?.() ?? showing(await tool.snapshot(), marker);
      });
    }
    const [ours, tree] = [...(await inTurns(trials, Math.ceil(setting.runs / 4))).values()].map(median);
    const measured = `${figure(ours)} ms ÷ ${figure(tree)} ms = ${figure(ours / tree)}`;
    return [['large snapshot ÷ `Accessibility.getFullAXTree`', measured]];
  });
}

/** @type {Measure} */
function keepAlive(setting) {
  return withWarmTools({ ...setting, entrants: [FLOOR] }, (tools) =>
    withDaemon(setting, PAGES.small, async ({ api }) => {
      const [floor] = tools.values();
      // Written by hand, as Node's HTTP client would add more than the server does.
      const socket = connect(api.port, '127.0.0.1').setNoDelay();
      const body = JSON.stringify({ kind: 'evaluate', fn: 'document.title' });
      const head = `POST /act HTTP/1.1\r\nHost: 127.0.0.1:${api.port}\r\nAuthorization: Bearer ${api.token}\r\n`;
      const request = `${head}Content-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
      const [ours, bare] = /** @type {number[][]} */ ([[], []]);
      for (let run = 0; run < 25 * setting.runs; run++) {
        ours.push(showing(await timed(() => (socket.write(request), once(socket, 'data'))), 'Order').ms);
        bare.push(showing(await floor.evaluate('document.title'), 'Order').ms);
      }
      socket.destroy();
      const measured = `${figure(median(ours))} − ${figure(median(bare))} = ${figure(median(ours) - median(bare))} ms`;
      return [['evaluate over kept-alive HTTP, less the floor', measured]];
    }),
  );
}

/** @type {Measure} */
function idle(setting) {
  return withDaemon(setting, PAGES.small, async ({ process: { pid } }, tab) => {
    await tab.snapshot();
    await sleep(1000);
    const before = cpuTimes(pid);
    await sleep(10_000);
    const spent = [...cpuTimes(pid)].reduce((sum, [thread, ms]) => sum + ms - (before.get(thread) ?? 0), 0);
    const resting = memory(pid);
    await tab.post('/navigate', { url: setting.site.url(PAGES.large) });
    await timeSnapshots(tab, setting.runs);
    return [
      ["daemon's CPU time in 10 idle seconds", `${figure(spent)} ms`],
      ["daemon's resident memory, idle with a tab open", `${figure(resting)} MB`],
      ['the same after the large snapshots', `${figure(memory(pid))} MB`],
    ];
  });
}

/** @type {Measure} */
async function tenfold(setting) {
  const html = readFileSync(join(pythonManual(), PAGES.large), 'utf8');
  const repeated = html.replace(/(?<=<body>)[^]*(?=<\/body>)/, (body) => body.repeat(10));
  setting.site.route('/library/tenfold.html', (_, response) => response.end(repeated));
  const measure = (/** @type {string} */ page) =>
    withDaemon(setting, page, async (daemon, tab) => ({
      ms: median(await timeSnapshots(tab, Math.ceil(setting.runs / 4))),
      mb: memory(daemon.process.pid, 'VmHWM'),
    }));
  const [one, ten] = [await measure(PAGES.large), await measure('/library/tenfold.html')];
  const growth = (/** @type {'ms' | 'mb'} */ key) =>
    `${figure(ten[key])} ÷ ${figure(one[key])} = ${figure(ten[key] / one[key])}`;
  return [
    ['ten times the large page ÷ the large page: snapshot, ms', growth('ms')],
    ["the same for the daemon's peak memory, MB", growth('mb')],
  ];
}

/** @type {Measure} */
function busyTabs(setting) {
  return withDaemon(setting, PAGES.small, async ({ api }, slowTab) => {
    const tabs = /** @type {Tab[]} */ ([]);
    while (tabs.length < 15) tabs.push(await api.open(setting.site.url(PAGES.small)));
    const spellMs = 3000;
    async function keepBusy() {
      const [times, until] = [/** @type {number[]} */ ([]), performance.now() + spellMs];
      const loop = async (/** @type {Tab} */ tab) => {
        while (performance.now() < until) times.push(showing(await timed(() => tab.snapshot()), 'Start again').ms);
      };
      await Promise.all(tabs.map(loop));
      return `median ${figure(median(times))}, p95 ${figure(percentile(times, 0.95))} ms`;
    }
    await keepBusy();
    const alone = await keepBusy();
    const slowCall = slowTab.eval(`new Promise((done) => setTimeout(done, ${spellMs}, true))`);
    const beside = await keepBusy();
    assert.equal(await slowCall, true);
    return [
      ['snapshots without a pause on 15 tabs', alone],
      ['the same during a 3 s call on a 16th', beside],
    ];
  });
}

/**
 * @param {Tab} tab
 * @param {number} runs
 */
async function timeSnapshots(tab, runs) {
  const trial = async (/** @type {number} */ run) => {
    const marker = await changePage(tab.eval, run);
    return showing(await timed(() => tab.snapshot(WHOLE)), marker);
  };
  return [...(await inTurns(new Map([['tabhand', trial]]), runs)).values()].flat();
}

/**
 * @template T
 * @param {Setting} setting
 * @param {string} page
 * @param {(daemon: Daemon, tab: Tab) => Promise<T>} work
 */
async function withDaemon({ browser, site }, page, work) {
  const daemon = await Daemon.start({ config: { browser: { executablePath: browser } } });
  try {
    return await work(daemon, await daemon.api.open(site.url(page)));
  } finally {
    await daemon.close();
  }
}
