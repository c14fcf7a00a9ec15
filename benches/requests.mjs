// Has a page make 10,000 requests of each kind, each time with a new daemon, and gives that daemon's peak memory.
import assert from 'node:assert/strict';

import { Daemon, Site } from '../tests/interop/support/index.mjs';
import { figure, markdownTable } from './lib/figures.mjs';
import { memory } from './lib/processes.mjs';

const COUNT = 10_000;
const AT_ONCE = 20;
const MOST_MEGABYTES = 40;
const body = (/** @type {number} */ bytes) => JSON.stringify({ text: 'word '.repeat(bytes / 5) });

const KINDS = [
  { name: 'GETs of 20 kB', status: 200, sent: 0, received: 20_000, isMocked: false },
  { name: 'Failed POSTs, 20 kB up and 60 kB down', status: 422, sent: 20_000, received: 60_000, isMocked: false },
  { name: 'The same, mocked', status: 422, sent: 20_000, received: 60_000, isMocked: true },
];

const rows = [];
for (const kind of KINDS) rows.push([kind.name, `${figure(await peakMemory(kind))} MB`]);
console.log(markdownTable(['10,000 requests', "The daemon's peak memory"], rows));
if (rows.some(([, peak]) => parseFloat(peak) >= MOST_MEGABYTES)) throw new Error(`the daemon took ${MOST_MEGABYTES} MB or more`);

/** @param {typeof KINDS[number]} kind */
async function peakMemory({ status, sent, received, isMocked }) {
  const [daemon, site, answer] = [await Daemon.start(), await Site.start(), body(received)];
  try {
    site.route('/api', (request, response) => request.resume().on('end', () => response.writeHead(status).end(answer)));
    if (isMocked) await daemon.api.post('/routes', { url: '/api', status, body: answer });
    const tab = await daemon.api.open(site.page('<link rel=icon href=data:,>'));
    const options = JSON.stringify(sent ? { method: 'POST', body: body(sent) } : {});
    const fn = `() => Promise.all(Array.from({ length: ${AT_ONCE} }, async () => {
      for (let n = 0; n < ${COUNT / AT_ONCE / 10}; n++) await (await fetch('/api?' + Math.random(), ${options})).text();
    }))`;
    for (let round = 0; round < 10; round++) await tab.act('evaluate', { fn, timeoutMs: 120_000 });
    const last = await tab.get('/request', { id: `r${COUNT + 1}`, maxChars: 100_000 });
    assert.equal(last.body, answer);
    return memory(daemon.process.pid, 'VmHWM');
  } finally {
    await Promise.all([daemon.close(), site.close()]);
  }
}
