// The soak run. Start it with benches/soak, which builds and installs what it needs.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';

import { Daemon, Site } from '../tests/interop/support/index.mjs';
import { figure, markdownTable } from './lib/figures.mjs';
import { descendants, descriptors, memory } from './lib/processes.mjs';
import { Refused, Worker } from './lib/soak-worker.mjs';

const TABS = 8;
const MOST_GROWTH = 1.1;
const MOST_MEGABYTES = 40;
/** A tab that is opened this soon after a kill may still be handed the dying process. */
const AFTERSHOCK_MS = 2000;

const { values: options } = parseArgs({
  options: { operations: { type: 'string', default: '10000' }, seed: { type: 'string', default: '1' } },
});
const total = Number(options.operations);
if (!Number.isInteger(total) || total < 10) throw new Error('--operations takes a count of at least 10');

let draws = 0;
const random = (/** @type {number} */ below) =>
  createHash('sha256').update(`${options.seed} ${draws++}`).digest().readUInt32BE() % below;

const tally = { begun: 0, confirmed: 0, refused: 0, renderers: 0, browsers: 0 };
/** @type {string[]} */
const faults = [];
let [nextKill, lastKillAt] = [killGap(), -Infinity];

// The default policy, so that every connection also passes through the daemon's proxy.
const ssrfPolicy = { dangerouslyAllowPrivateNetwork: null, allowedHostnames: ['127.0.0.1', 'localhost'] };
const daemon = await Daemon.start({ config: { browser: { ssrfPolicy } } });
const site = await Site.start();
const workers = Array.from({ length: TABS }, () => new Worker(daemon.api, site, random));
try {
  const read = (/** @type {string} */ name) => readFileSync(join(import.meta.dirname, 'pages', name), 'utf8');
  site.page(read('soak.html'), '/soak');
  site.page(read('soak-frame.html'), '/frame');
  const early = await runUntil(Math.round(total / 10));
  report(early, await runUntil(total));
} finally {
  await daemon.close();
  await site.close();
}

/**
 * Works up to this count, and then measures the daemon at rest with all its tabs in order.
 * @param {number} count
 */
async function runUntil(count) {
  await Promise.all(workers.map((worker) => work(worker, count)));
  // Long enough for a last kill to take effect, and below for this client's idle connections to close.
  await sleep(AFTERSHOCK_MS);
  for (const worker of workers) await worker.evaluate().catch(() => worker.reopen());
  await sleep(5000);
  const { pid } = daemon.process;
  const atRest = { 'resident MB': memory(pid), descriptors: descriptors(pid) };
  return { ...atRest, tasks: Number((await daemon.api.get('/doctor')).daemon.tasks) };
}

/**
 * @param {Worker} worker
 * @param {number} count
 */
async function work(worker, count) {
  while (tally.begun < count) {
    if (++tally.begun % 1000 === 0) console.error(`${tally.begun} operations`);
    if (tally.begun >= nextKill) kill();
    try {
      await worker.step();
      tally.confirmed++;
    } catch (error) {
      if (error instanceof Refused && lastKillAt > worker.openedAt - AFTERSHOCK_MS) tally.refused++;
      else fault(`operation ${tally.begun}: ${error}`);
    }
  }
}

/** Kills the daemon's own browser one time in three, and else one of its renderers. */
function kill() {
  const family = descendants(daemon.process.pid);
  const isBrowser = random(3) === 0;
  const victims = family.filter(({ parent, command }) =>
    isBrowser ? parent === daemon.process.pid : command.includes('--type=renderer'),
  );
  if (victims.length === 0) return;
  try {
    process.kill(victims[random(victims.length)].pid, 'SIGKILL');
  } catch {
    return; // It had just ended by itself. The next operation picks another.
  }
  tally[isBrowser ? 'browsers' : 'renderers']++;
  [nextKill, lastKillAt] = [tally.begun + killGap(), performance.now()];
}

function killGap() {
  return 200 + random(200);
}

/** @param {string} what */
function fault(what) {
  faults.push(what);
  console.error(`fault: ${what}`);
  process.exitCode = 1;
}

/**
 * @param {Record<string, number>} early
 * @param {Record<string, number>} late
 */
function report(early, late) {
  const rows = Object.keys(early).map((name) => {
    if (!(late[name] <= early[name] * MOST_GROWTH)) fault(`${name} grew by more than a tenth`);
    return [name, ...[early, late].map((figures) => `${Number(figures[name].toFixed(1))}`)];
  });
  if (late['resident MB'] >= MOST_MEGABYTES) fault(`the daemon holds ${MOST_MEGABYTES} MB or more`);
  console.log(markdownTable(['daemon', `after ${Math.round(total / 10)}`, `after ${total}`], rows));
  console.log(
    `\n${tally.confirmed} operations confirmed by the page, ${tally.refused} refused after a kill, ${faults.length} faults.`,
    `${tally.renderers} renderers and ${tally.browsers} browsers killed.`,
    `Slowest call: ${figure(Math.max(...workers.map(({ slowestMs }) => slowestMs)))} ms.`,
    `In all: ${figure(process.uptime())} s.`,
  );
}
