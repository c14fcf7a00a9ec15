// Reads a virtual grid of 1,000 rows and one of 10,000 with `table --all`, each time with a new daemon.
import assert from 'node:assert/strict';
import { cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';

import { Daemon, Site } from '../tests/interop/support/index.mjs';
import { figure, markdownTable, percentile } from './lib/figures.mjs';
import { memory } from './lib/processes.mjs';

const SIZES = [1000, 10_000];

/** It draws 20 rows at a time, and neither numbers nor counts them. */
const grid = (/** @type {number} */ count) => `
  <div id=pane role=grid style="height: 600px; overflow: auto"><div id=room style="height: ${count * 30}px; position: relative"></div></div>
  <script>(pane.onscroll = () => {
    const first = Math.floor(pane.scrollTop / 30);
    const cells = (n) => ['Order ' + n, 'Customer ' + (n % 97), n % 3 ? 'Paid' : 'Due', (n * 1.37).toFixed(2)];
    room.innerHTML = Array.from({ length: Math.min(20, ${count} - first) }, (_, at) => first + at).map((n) =>
      '<div role=row style="position: absolute; height: 30px; top: ' + n * 30 + 'px"><span role=gridcell>' + cells(n).join('</span> <span role=gridcell>') + '</span></div>').join('');
  })()</script>`;

const runs = Number(parseArgs({ options: { runs: { type: 'string', default: '3' } } }).values.runs);
if (!Number.isInteger(runs) || runs < 1) throw new Error('--runs takes a whole number, from 1');

const site = await Site.start();
try {
  console.log(`${cpus().length} × ${cpus()[0].model}, load ${figure(loadavg()[0])}, median of ${runs}\n`);
  const medians = [];
  for (const count of SIZES) {
    const results = [];
    for (let run = 0; run < runs; run++) results.push(await measure(count));
    medians.push({ seconds: percentile(results.map((it) => it.seconds), 0.5), peak: percentile(results.map((it) => it.peak), 0.5) });
  }
  const [small, large] = medians;
  const rows = medians.map(({ seconds, peak }, at) => [SIZES[at].toLocaleString('en'), `${figure(seconds)} s`, `${figure(peak)} MB`]);
  const ratio = ['Ratio', figure(large.seconds / small.seconds), figure(large.peak / small.peak)];
  console.log(markdownTable(['Virtual rows', 'Time', "The daemon's peak memory"], [...rows, ratio]));
} finally {
  await site.close();
}

/** @param {number} count */
async function measure(count) {
  const daemon = await Daemon.start();
  try {
    await daemon.api.open(site.page(grid(count)));
    const began = performance.now();
    const csv = await daemon.home.cli('table', '--all');
    const seconds = (performance.now() - began) / 1000;
    const orders = csv.trimEnd().split('\n').slice(1).map((line) => line.split(',')[0]);
    assert.deepEqual(orders, Array.from({ length: count }, (_, n) => `Order ${n}`));
    return { seconds, peak: memory(daemon.process.pid, 'VmHWM') };
  } finally {
    await daemon.close();
  }
}
