// What a person types into a password field in the live view is masked for the agent, and so is the address on an annotation.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { eventually, fixture } from './support/index.mjs';
import { Person, viewLink } from './support/person.mjs';

const { api, home, open, site } = await fixture({ after });

test('a password that a person shows and then types is in no log', async (t) => {
  const box = 'position: absolute; left: 50px; width: 200px; height: 40px';
  const tab = await open(`<body style="background: green">
    <button style="${box}; top: 50px" onclick="mot.type = 'text'; mot.focus()">Show</button>
    <input style="${box}; top: 150px" id=mot type=password onchange="console.warn('sending', value)">`);
  const person = await Person.arrive(home);
  t.after(() => person.browser.close());
  const { page } = person;
  await person.follow(await viewLink(home));
  await person.sees([0, 128, 0]);
  await page.click('#control');
  await eventually('the tab is held', async () => (await tab.tryAct('evaluate', { fn: '1' })).status === 409);
  await page.mouse.click(...(await person.locate(100, 70)));
  await page.keyboard.type('vole-6120\n');
  const warning = async () => (await tab.get('/console', { level: 'warn' })).messages.find((it) => it.type === 'warning');
  assert.equal((await eventually('the page has the password', warning)).text, 'sending REDACTED');
});

test('an annotation is made of the masked address', async (t) => {
  const url = site.page('<body style="background: blue"><button>Keep</button>');
  const person = await Person.arrive(home);
  t.after(() => person.browser.close());
  await api.open(`${url}?password=vole`);
  await person.follow(await viewLink(home));
  await person.sees([0, 0, 255]);
  await person.page.click('#annotate');
  await person.reads('#hint', 'Draw around');
  assert.equal(await person.page.$eval('#address', (field) => field.value), `${url}?password=REDACTED`);
});
