// Playwright scripts as people save them.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { fixture } from './support/index.mjs';

const env = { TABHAND_PLAYWRIGHT: fileURLToPath(new URL('../../node_modules/playwright-core', import.meta.url)) };
const { home, open } = await fixture({ after }, { env });

function saved(name, bytes) {
  writeFileSync(join(home.path, name), bytes);
  return join(home.path, name);
}

test('a script runs in UTF-16 or in a fence, as a body or a module, and keeps its line numbers', async () => {
  await open('<title>Växjö</title>');
  saved('beside.mjs', 'export const sign = "ö\u2028!";');
  const body = 'return `${await page.title()} ö\u2028!`;';
  const module = 'import { sign } from "./beside.mjs";\r\nexport default `${await page.title()} ${sign}`;';
  for (const source of [body, module]) {
    for (const bytes of [Buffer.from(`\ufeff${source}`, 'utf16le'), `\`\`\`js\n${source}\n\`\`\`\n`]) {
      assert.equal(JSON.parse(await home.cli('playwright', 'run', saved('saved.js', bytes), '--json')).output, 'Växjö ö\u2028!\n');
    }
  }
  assert.match((await home.tryCli('playwright', 'run', saved('fails.js', '```\nthrow new Error();\n```'))).stderr, /fails\.js:2/);
  assert.match((await home.tryCli('playwright', 'run', saved('old.js', Buffer.from('return "ö"', 'latin1')))).stderr, /line 1 is not UTF-8/);
});
