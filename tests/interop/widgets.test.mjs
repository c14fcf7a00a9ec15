// Widgets from npm, driven by snapshots and refs alone. Each page's `state()` asks the widget itself what it holds.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { PATIENCE_MS, fixture } from './support/index.mjs';
import { widgetOpener } from './support/widget.mjs';

const open = widgetOpener(await fixture({ after }));

test('a React controlled form', async (t) => {
  const { tab, ref, act, holds } = await open(t, 'react-form');
  const values = { Code: 42, Day: '2031-03-09', Level: 70, Size: 'Large', Gift: true };
  const fields = [];
  for (const [name, value] of Object.entries(values)) fields.push({ ref: await ref(name), value });
  await tab.act('fill', { fields });
  await act('type', 'Name', { text: 'Zoë 🙂', submit: true });
  await holds({ name: 'Zoë 🙂', code: '42', day: '2031-03-09', level: '70', size: 'l', gift: true, sent: 1 });
  await assert.rejects(act('type', 'Code', { text: 'letters' }), /holds/);
});

test('react-select, by clicks and by search', async (t) => {
  const { act, holds } = await open(t, 'react-select');
  await act('click', 'From');
  await act('click', 'option "Port 31"');
  await act('type', 'Stops', { text: 'port 17', submit: true });
  await act('type', 'Stops', { text: '2', slowly: true });
  await act('click', 'option "Port 29"');
  await holds({ from: 31, stops: [17, 29] });
});

test('select works the drawn lists of three libraries, by name', async (t) => {
  const choose = (tab, name, ...values) => tab.act('select', { ref: `"${name}"`, values, timeoutMs: PATIENCE_MS });
  const ports = await open(t, 'react-select');
  await choose(ports.tab, 'From', 'Port 31');
  await choose(ports.tab, 'Stops', 'Port 2', 'Port 29', 'Port 2');
  await assert.rejects(choose(ports.tab, 'Stops', 'Port'), /no option \\"Port\\"/);
  await ports.holds({ from: 31, stops: [2, 29] });

  const woods = await open(t, 'tom-select');
  await choose(woods.tab, 'Wood', 'Walnut');
  await woods.holds({ drawn: 'Walnut', sent: 'Walnut', uses: [] });

  const rooms = await open(t, 'shoelace');
  await rooms.tab.post('/run', { script: 'click Book\ntype Guest Ada\nselect Room Double\ncheck Cot\nclick Confirm', timeoutMs: PATIENCE_MS });
  await rooms.holds({ guest: 'Ada', room: 'two', cot: 'on' });
});

test('react-datepicker, by its calendar and by text', async (t) => {
  const { act, holds } = await open(t, 'react-datepicker');
  await act('click', 'Arrival');
  await act('click', 'Next Month');
  await act('click', 'February 14th');
  await holds('Fri Feb 14 2031');
  await act('type', 'Arrival', { text: '07/04/2032' });
  await holds('Sun Jul 04 2032');
});

for (const [name, hash] of [['sortablejs', '#html'], ['sortablejs', '#pointer'], ['dnd-kit', '']]) {
  test(`a sortable list: ${name}${hash}`, async (t) => {
    const { tab, ref, holds } = await open(t, name, hash);
    const drag = async (start, position, end) =>
      tab.act('drag', { startRef: await ref(start), endRef: await ref(end), position, timeoutMs: PATIENCE_MS });
    await drag('Ash', 'after', 'Cedar');
    await holds(['Birch', 'Cedar', 'Ash', 'Damson']);
    await drag('Birch', 'before', 'Damson');
    await holds(['Cedar', 'Ash', 'Birch', 'Damson']);
    await drag('Damson', 'after', 'Cedar');
    await holds(['Cedar', 'Damson', 'Ash', 'Birch']);
    await drag('Birch', undefined, 'Cedar');
    await holds(['Birch', 'Cedar', 'Damson', 'Ash']);
  });
}

test('a virtual list', async (t) => {
  const { tab, ref, act, holds } = await open(t, 'react-window');
  const early = await ref('Open order 2');
  await tab.act('scroll', { ref: early, direction: 'down', amount: 30_000 });
  await act('click', 'Open order 1004');
  assert.equal((await tab.tryAct('click', { ref: early })).status, 500);
  await tab.act('scroll', { direction: 'bottom' });
  await act('click', 'Open order 4999');
  await holds([1004, 4999]);
});

for (const [name, hash] of [['prosemirror', ''], ['lexical', ''], ['codemirror', ''], ['monaco', ''], ['monaco', '#textarea']]) {
  test(`an editor: ${name}${hash}`, async (t) => {
    const { act, holds } = await open(t, name, hash);
    await act('type', 'Editor', { text: 'first (line)\nsecond 行' });
    await holds('first (line)\nsecond 行');
    await act('type', 'Editor', { text: ' and more', slowly: true });
    await holds('first (line)\nsecond 行 and more');
    await act('type', 'Editor', { text: '' });
    await holds('');
    await act('paste', 'Editor', { text: 'if (a) {\nb 行' });
    await act('paste', 'Editor', { text: ' }' });
    await holds('if (a) {\nb 行 }');
    for (const key of ['ControlOrMeta+a', 'ControlOrMeta+x']) await act('press', 'Editor', { key });
    await holds('');
    await act('press', 'Editor', { key: 'ControlOrMeta+v' });
    await holds('if (a) {\nb 行 }');
  });
}

test('an input mask', async (t) => {
  const { act, holds } = await open(t, 'imask');
  assert.equal((await act('type', 'Phone', { text: '5550100123' })).value, '(555) 010-0123');
  await holds('5550100123');
  await assert.rejects(act('type', 'Phone', { text: '555010012399' }), /holds/);
  await act('type', 'Phone', { text: '' });
  assert.equal((await act('paste', 'Phone', { text: '5550100199' })).value, '(555) 010-0199');
  await holds('5550100199');
});

test('Shoelace web components in a dialog', async (t) => {
  const { tab, ref, act, holds } = await open(t, 'shoelace');
  await act('click', 'button "Book"');
  await act('type', 'textbox "Guest"', { text: 'Ada' });
  await act('click', 'combobox "Room"');
  await act('click', 'option "Double"');
  await act('click', 'checkbox "Cot"');
  await tab.act('fill', { fields: [{ ref: await ref('switch "Late arrival"'), type: 'checkbox', value: true }] });
  await act('click', 'button "Confirm"');
  await holds({ guest: 'Ada', room: 'two', cot: 'on', late: 'on' });
});

test('Tabulator gets one right click, and its menu can be used', async (t) => {
  const { act, holds } = await open(t, 'tabulator');
  assert.equal((await act('click', 'link "Rowan"', { button: 'right' })).note, undefined);
  await act('click', 'Fell');
  await holds(['menu Rowan', 'fell Rowan']);
});

test('flatpickr has its say on a field that is left', async (t) => {
  const { tab, ref, holds } = await open(t, 'flatpickr');
  const [arrival, guests] = [await ref('Arrival'), { ref: await ref('Guests'), value: '2' }];
  const fill = (value, ...others) => tab.act('fill', { fields: [{ ref: arrival, value }, ...others] });
  await assert.rejects(fill('2020-05-06', guests), /is empty/);
  await assert.rejects(fill('2020-05-06'), /is empty/);
  await fill('2031-5-6');
  await holds(['Tue May 06 2031']);
});

test('Tom Select never sends what it does not show', async (t) => {
  const { tab, act, holds } = await open(t, 'tom-select');
  // The hidden select and the drawn one both lead to the drawn list.
  const refs = [...(await tab.snapshot()).matchAll(/combobox "Wood".*?\[ref=(\w+)\]/g)].map(([, ref]) => ref);
  assert.notEqual(refs.length, 0);
  for (const ref of refs) {
    for (const wood of ['Walnut', 'Larch']) {
      await tab.act('select', { ref, values: [wood], timeoutMs: PATIENCE_MS });
      await holds({ drawn: wood, sent: wood, uses: [] });
    }
  }
  await act('type', 'combobox "Uses"', { text: 'oars', submit: true });
  await act('type', 'combobox "Uses"', { text: 'masts,', slowly: true });
  await holds({ drawn: 'Larch', sent: 'Larch', uses: ['oars', 'masts'] });
});

test('an amount that a mask turns into another is not submitted', async (t) => {
  const { act, holds } = await open(t, 'imask-number');
  await assert.rejects(act('type', 'Amount', { text: '12,50', submit: true }), /holds \\"1,250/);
  assert.equal((await act('type', 'Amount', { text: '1250.5', submit: true })).value, '1,250.5');
  await holds([1250.5]);
});

test('xterm runs each line by itself', async (t) => {
  const { act, holds } = await open(t, 'xterm');
  const long = `echo ${'Wrapped 行 '.repeat(5)}end`;
  assert.equal((await act('type', 'textbox', { text: `cd /tmp\n${long}`, submit: true })).note, undefined);
  assert.equal((await act('type', 'textbox', { text: 'ls', slowly: true, submit: true })).note, undefined);
  await holds(['cd /tmp', long, 'ls', '']);
  assert.equal((await act('paste', 'textbox', { text: 'pwd' })).note, undefined);
  await holds(['cd /tmp', long, 'ls', 'pwd']);
});
