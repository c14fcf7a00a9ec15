// A differential test: each action is done once by tabhand and once by Playwright, and the page must not tell them apart.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { fixture, refIn } from './support/index.mjs';
import { WITH_PLAYWRIGHT } from './support/playwright.mjs';

const { open, site } = await fixture({ after }, WITH_PLAYWRIGHT);
const tab = await open('');

// Moves and `dragover` are left out: how many there are is nobody's business.
const RECORDER = `<script>
  window.seen = [];
  const note = (entry) => top === window ? seen.push(entry) : top.postMessage(entry, '*');
  addEventListener('message', ({ data }) => seen.push(data));
  const types = 'pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu keydown keyup input change ' +
    'submit dragstart drop dragend';
  for (const type of types.split(' ')) addEventListener(type, (event) => {
    const held = ['alt', 'ctrl', 'meta', 'shift'].filter((key) => event[key + 'Key']);
    const target = event.composedPath()[0];
    note([type, target.id, event.key, event.code, event.button, event.detail, ...held].filter(Boolean).join(' '));
    if (type === 'submit' || type === 'contextmenu') event.preventDefault();
  }, true);
</script>`;
const STATE = `({
  values: [...document.querySelectorAll('input, textarea, select, [contenteditable]')].map((it) =>
    it.selectedOptions ? [...it.selectedOptions].map((option) => option.value) : [it.value ?? it.innerText, it.checked]),
  hovered: document.querySelector('.hover:hover')?.id,
  title: document.title,
})`;
const BUTTON = '<button id=go>Go</button>';
const FIELD = '<form id=form><input id=name aria-label=Name value=old></form>';
const inFrame = (html) => `<iframe src="${site.crossSite(site.page(RECORDER + html))}"></iframe>`;
const onGo = (more) => (ref) => ({ kind: 'click', ref: ref('Go'), ...more });
const typing = (more) => (ref) => ({ kind: 'type', ref: ref('Name'), ...more });
const thenDo = (first, second) => (ref) => ({ kind: 'batch', actions: [first(ref), second] });

/**
 * `only` narrows the comparison to those events, where the two rightly differ in others. With `inserts`, we follow the
 * first `input` with the release of a nameless key, for filters that wait for `keyup`.
 */
const CASES = {
  click: { html: BUTTON, act: onGo() },
  'double click': { html: BUTTON, act: onGo({ doubleClick: true }) },
  'right click': { html: BUTTON, act: onGo({ button: 'right' }) },
  'click with modifiers': { html: BUTTON, act: onGo({ modifiers: ['Shift'] }) },
  'click far below': { html: `<div style="height:5000px"></div>${BUTTON}`, act: onGo() },
  'click in a shadow root': { html: `<div><template shadowrootmode=open>${BUTTON}</template></div>`, act: onGo() },
  'click in a closed shadow root': {
    html: `<x-a id=host><template shadowrootmode=closed>${BUTTON}</template></x-a>`,
    act: onGo(),
  },
  'click in a frame of another site': { html: inFrame(BUTTON), act: onGo(), until: 'click' },
  'click on a checkbox': { html: '<label><input id=box type=checkbox>Go</label>', act: onGo() },
  'click at a point': { html: BUTTON, act: () => ({ kind: 'clickCoords', x: 20, y: 18 }) },
  hover: { html: '<button id=go class=hover>Go</button>', act: onGo({ kind: 'hover' }) },
  type: { html: FIELD, inserts: true, act: typing({ text: 'Ådä 😀' }) },
  'type nothing': { html: FIELD, act: typing({ text: '' }) },
  'type and submit': { html: FIELD, inserts: true, act: typing({ text: 'Ada', submit: true }) },
  'type slowly': { html: '<input id=name aria-label=Name>', act: typing({ text: 'ab 1', slowly: true }) },
  'type in an editor': {
    html: '<div id=name role=textbox aria-label=Name contenteditable>old</div>',
    act: typing({ text: 'new' }),
    // We select the old text with the keyboard, which editors that keep a selection of their own need.
    only: /^input/,
  },
  'press a chord': { html: FIELD, inserts: true, act: thenDo(typing({ text: 'ab' }), { kind: 'press', key: 'Ctrl+a' }) },
  'press a key': { html: FIELD, inserts: true, act: thenDo(typing({ text: 'ab' }), { kind: 'press', key: 'Backspace' }) },
  'insert text': { html: FIELD, inserts: true, act: thenDo(typing({ text: 'ab' }), { kind: 'insertText', text: 'c' }) },
  select: {
    html: '<select id=size aria-label=Size multiple><option value=s>Small<option value=m>Medium<option value=l>Large</select>',
    act: (ref) => ({ kind: 'select', ref: ref('Size'), values: ['s', 'Large'] }),
  },
  fill: {
    inserts: true,
    html: '<input id=name aria-label=Name><input id=day aria-label=Day type=date><input id=box aria-label=Agree type=checkbox>',
    act: (ref) => ({
      kind: 'fill',
      fields: [
        { ref: ref('Name'), value: 'Ada' },
        { ref: ref('Day'), value: '2026-02-28' },
        { ref: ref('Agree'), type: 'checkbox', value: true },
      ],
    }),
  },
  drag: {
    html: `<div id=card role=button draggable=true>Card</div><div id=bin role=button style="margin-top:80px"
      ondragover="event.preventDefault()" ondrop="document.title = 'dropped'">Bin</div>`,
    act: (ref) => ({ kind: 'drag', startRef: ref('Card'), endRef: ref('Bin') }),
    until: 'dragend',
  },
  'click on what is covered': {
    html: `${BUTTON}<div style="position:fixed;inset:0"></div>`,
    act: onGo({ timeoutMs: 500 }),
    fails: true,
  },
  'click on what is disabled': {
    html: '<button id=go disabled>Go</button>',
    act: onGo({ timeoutMs: 500 }),
    fails: true,
  },
  'type in what is read-only': {
    html: '<input id=name aria-label=Name readonly>',
    act: typing({ text: 'a', timeoutMs: 500 }),
    fails: true,
  },
};

async function outcome(engine, { html, act, until, only = /./, fails }) {
  await tab.post('/navigate', { url: site.page(RECORDER + html) });
  await tab.act('wait', { loadState: 'load' });
  await tab.act('mouse', { event: 'move', x: 600, y: 600, engine });
  const snapshot = await tab.snapshot();
  const patience = fails ? {} : { timeoutMs: 60_000 };
  const { status, body } = await tab.request('POST', '/act', {
    ...patience,
    ...act((name) => refIn(snapshot, name)),
    engine,
  });
  assert.equal(status, fails ? 500 : 200, `${engine}: ${body.error}`);
  assert.ok(body.results?.every((result) => result.ok) ?? true, `${engine}: ${JSON.stringify(body)}`);
  if (until) await tab.eventually(`seen.some((entry) => entry.startsWith('${until}'))`);
  return { ...(await tab.eval(STATE)), events: (await tab.eval('seen')).filter((entry) => only.test(entry)) };
}

for (const [name, sample] of Object.entries(CASES)) {
  test(name, async () => {
    const [ours, theirs] = [await outcome('tabhand', sample), await outcome('playwright', sample)];
    if (sample.inserts) theirs.events.splice(theirs.events.indexOf('input name') + 1, 0, 'keyup name Unidentified');
    assert.deepEqual(ours, theirs);
    assert.equal(ours.events.length > 0 || ours.hovered !== undefined, !sample.fails);
  });
}

test('an unknown engine, a stale ref and what Playwright lacks are refused', async () => {
  assert.equal((await tab.tryAct('press', { key: 'a', engine: 'selenium' })).status, 400);
  assert.equal((await tab.tryAct('scroll', { direction: 'down', engine: 'playwright' })).status, 400);
  assert.match((await tab.tryAct('click', { ref: 'e1', engine: 'playwright' })).body.error, /take a new snapshot/);
});
