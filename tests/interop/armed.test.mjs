// What an agent has armed does not answer for a person at the live view.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { eventually, fixture } from './support/index.mjs';
import { Person, viewLink } from './support/person.mjs';

const { home, open } = await fixture({ after });
const person = await Person.arrive(home);
after(() => person.browser.close());

test('a person who takes the tab is asked, whatever the agent had armed', async () => {
  const tab = await open(`<body style="background: green; height: 100vh" onclick="confirm('Erase?')">`);
  await tab.post('/hooks/dialog', { accept: true });
  await person.follow(await viewLink(home));
  await person.sees([0, 128, 0]);
  await person.page.click('#control');
  await eventually('the answer has lapsed', async () => (await tab.get('/dialogs')).lapsed === 'a person used the tab');
  await person.page.mouse.click(...(await person.locate(100, 100)));
  const asked = await eventually('the dialog waits', async () => (await tab.get('/dialogs')).browserState.dialogs.pending[0]);
  assert.equal(asked.message, 'Erase?');
});
