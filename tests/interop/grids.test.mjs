// Data grids from npm. What a snapshot says of each must agree with what the grid itself holds.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { fixture } from './support/index.mjs';
import { widgetOpener } from './support/widget.mjs';

const open = widgetOpener(await fixture({ after }));
const ROWS = ['Larch 30', 'Alder 20', 'Yew 10'];

const treesIn = (snapshot) => snapshot.match(/Larch|Alder|Yew/g);

for (const [name, editing] of [['ag-grid', { doubleClick: true }], ['tabulator-grid', {}]]) {
  test(`${name}: a sort is told, and the rows are read in their new order`, async (t) => {
    const { tab, act, holds } = await open(t, name);
    for (const [order, rows] of [['ascending', ['Alder 20', 'Larch 30', 'Yew 10']], ['descending', ['Yew 10', 'Larch 30', 'Alder 20']]]) {
      const { changes } = await act('click', 'Tree', { observe: true });
      assert.match(changes, new RegExp(`sorted=${order}[^]*moved:`));
      await holds({ rows, selected: [] });
      assert.deepEqual(treesIn(await tab.snapshot()), rows.map((row) => row.split(' ')[0]));
    }
  });

  test(`${name}: a selected row is told`, async (t) => {
    const { act, holds } = await open(t, name);
    const { changes } = await act('click', 'Alder', { observe: true });
    assert.match(changes, /- row .*\[(looks )?selected\].*: Alder/);
    await holds({ rows: ROWS, selected: ['Alder'] });
  });

  test(`${name}: a cell is edited`, async (t) => {
    const { tab, act } = await open(t, name);
    await act('click', '"20"', { ...editing, observe: true });
    await act('type', 'spinbutton', { text: '25', submit: true });
    await tab.eventually('state().rows[1] === "Alder 25"');
  });
}

test('tabulator-grid: ticks and crosses are read', async (t) => {
  const { tab, ref } = await open(t, 'tabulator-grid');
  await ref('Yew');
  assert.deepEqual((await tab.snapshot()).match(/\b(tick|cross)\b/g), ['cross', 'tick', 'tick']);
});
