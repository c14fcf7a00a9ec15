// `table` on grids from npm. What it gives must be the data that each grid was given.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { fixture } from './support/index.mjs';
import { widgetOpener } from './support/widget.mjs';

const open = widgetOpener(await fixture({ after }));

for (const [name, what, hash, request] of [
  ['ag-grid', 'virtual rows and columns', '#45x12', { all: true }],
  ['ag-grid', 'pages', '#50x1paged', { next: '"Next Page"' }],
  ['tabulator', 'virtual rows', '#300x1', { all: true }],
  ['tabulator', 'virtual columns', '#45x12', { all: true }],
  ['tabulator', 'pages', '#50x1paged', { next: '"Next Page"' }],
  ['react-window', 'virtual rows', '#300x1', { all: true }],
]) {
  test(`${name}: its ${what} are read whole, and only then called complete`, async (t) => {
    const { tab } = await open(t, `${name}-stock`, hash);
    assert.equal((await tab.get('/table')).complete, false);
    const { columns, rows, complete } = await tab.post('/table', request);
    assert.deepEqual({ columns, rows, complete }, { ...(await tab.eval('state()')), complete: true });
  });
}
