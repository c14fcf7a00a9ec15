// The benchmark. Start it with benches/run, which builds and installs what it needs.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

import { ROOT, Site, pythonManual } from '../tests/interop/support/index.mjs';
import { commonBrowser } from './lib/browser.mjs';
import { PEERS, TABHAND, versionOf } from './lib/contenders.mjs';
import { COSTS } from './lib/costs.mjs';
import { figure, markdownTable, median } from './lib/figures.mjs';
import { FLOOR } from './lib/floor.mjs';
import { COLD_START, OPERATIONS, PAGES } from './lib/operations.mjs';
import { inTurns, race } from './lib/race.mjs';
import { racePlot, raceTable } from './lib/report.mjs';
import { Stopwatch } from './lib/stopwatch.mjs';

const { values: options } = parseArgs({
  options: {
    runs: { type: 'string', default: '20' },
    only: { type: 'string', multiple: true, default: [''] },
    'no-peers': { type: 'boolean', default: false },
    out: { type: 'string', default: join(ROOT, 'target/bench') },
  },
});
const runs = Number(options.runs);
const names = [...[...OPERATIONS, COLD_START].map(({ name }) => name), ...Object.keys(COSTS)];
const wanted = (/** @type {string} */ name) => options.only.some((text) => name.includes(text));
if (!Number.isInteger(runs) || runs < 1 || !names.some(wanted)) {
  console.error(`--runs takes a count, and --only a part of one of these:\n  ${names.join('\n  ')}`);
  process.exit(1);
}

const folder = mkdtempSync(join(tmpdir(), 'tabhand-bench-'));
const site = await Site.start();
try {
  site.folder = pythonManual();
  const form = readFileSync(join(import.meta.dirname, 'pages', PAGES.small));
  site.route(PAGES.small, (_, response) => response.end(form));
  await measure();
} finally {
  await site.close();
  rmSync(folder, { recursive: true });
}

async function measure() {
  const browser = await commonBrowser(folder);
  const peers = options['no-peers'] ? [] : PEERS;
  const setting = { entrants: [TABHAND, ...peers, FLOOR], browser: browser.path, site, runs, wanted };
  const entrants = setting.entrants.map(({ name }) => name);
  const conditions = [
    `${availableParallelism()} cores of ${cpus()[0].model}`,
    browser.version,
    ...peers.map((peer) => `${peer.name} ${versionOf(peer)}`),
    `${runs} runs`,
    `an empty command takes ${figure(await emptyCommandMs())} ms`,
  ];
  mkdirSync(options.out, { recursive: true });
  const reportFile = join(options.out, 'results.md');
  writeFileSync(reportFile, '');
  function report(/** @type {string} */ text) {
    console.log(`${text}\n`);
    writeFileSync(reportFile, `${text}\n\n`, { flag: 'a' });
  }
  report(`${conditions.join('; ')}.\n\nFlags: \`${browser.flags.join(' ')}\``);

  const results = await race(setting);
  if (results.length > 0) {
    report(raceTable(results, entrants));
    writeFileSync(join(options.out, 'benchmark.svg'), racePlot(results, entrants));
  }
  const rows = [];
  for (const [name, cost] of Object.entries(COSTS).filter(([name]) => wanted(name))) {
    console.error(`measuring ${name}`);
    rows.push(...(await cost(setting)));
  }
  if (rows.length > 0) report(markdownTable(['Measure', 'Result'], rows));
  console.error(`saved in ${options.out}`);
}

/** What starting any process costs. It is part of every command line's time, and of no floor. */
async function emptyCommandMs() {
  const stopwatch = new Stopwatch(folder, process.env);
  const times = await inTurns(new Map([['true', () => stopwatch.run(['/bin/true'])]]), runs);
  stopwatch.close();
  return median([...times.values()].flat());
}
