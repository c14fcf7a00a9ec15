// Holds the names in snapshots to the accname cases of the Web Platform Tests. docs/benchmarks.md describes the method.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { ROOT, fixture } from './support/index.mjs';

const FOLDER = join(process.env.WPT ?? join(ROOT, 'target/wpt'), 'accname/name');
const MOST_MISSED = 3;
const CASES = `[...document.querySelectorAll('[data-expectedlabel]:is(.ex, .ex-label, .labelled)')]`;

/** Snapshots write all white space as plain spaces. */
const plain = (name = '') => name.replace(/\s+/g, ' ').trim();

/** Each case of the page, with the name that a snapshot gives its element; null if that has no ref. */
async function namesOn(tab) {
  const { refs } = await tab.get('/snapshot', { maxChars: 0, timeoutMs: 60_000 });
  const cases = await tab.eval(`${CASES}.map(({ dataset }) => ({ title: dataset.testname, expected: dataset.expectedlabel, name: null }))`);
  for (const [ref, { name }] of Object.entries(refs)) {
    const { result } = await tab.act('evaluate', { ref, fn: `(element) => ${CASES}.indexOf(element)` });
    if (result >= 0) cases[result].name = plain(name);
  }
  return cases;
}

const skip = !existsSync(FOLDER) && 'run scripts/fetch-wpt, or set WPT to a checkout';

test('names are those that the Web Platform Tests expect', { skip }, async (t) => {
  const { api, site } = await fixture(t);
  site.folder = FOLDER;
  // A tentative case is a proposal that the specification does not have.
  const files = readdirSync(FOLDER, { recursive: true }).filter((file) => file.endsWith('.html') && !file.includes('.tentative.'));
  const cases = [];
  for (const file of files) {
    const tab = await api.open(site.url(`/${file}`));
    cases.push(...(await namesOn(tab)).map((each) => ({ file, ...each })));
    await tab.act('close');
  }
  // What should have no name is rightly left out.
  const missed = cases.filter(({ name, expected }) => (name ?? '') !== plain(expected));
  const unlisted = missed.filter(({ name }) => name === null).length;
  t.diagnostic(`of ${cases.length} cases in ${files.length} files, ${missed.length - unlisted} are wrong and ${unlisted} have no ref`);
  for (const each of missed) t.diagnostic(JSON.stringify(each));
  assert.ok(cases.length > 300, `${FOLDER} is incomplete`);
  assert.ok(missed.length <= MOST_MISSED, `${missed.length} cases are missed`);
});
