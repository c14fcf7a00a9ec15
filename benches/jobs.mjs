// The jobs of tests/interop/apps, done by each contender in fresh apps. Prints a Markdown table.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

import { Agent, escaped, tabhand } from '../tests/interop/apps/agent.mjs';
import * as gitea from '../tests/interop/apps/gitea.mjs';
import * as tiddlywiki from '../tests/interop/apps/tiddlywiki.mjs';
import { Home, ROOT } from '../tests/interop/support/index.mjs';
import { connect } from '../tests/interop/support/mcp.mjs';
import { commonBrowser } from './lib/browser.mjs';

/** @typedef {import('../tests/interop/apps/agent.mjs').Dialect} Dialect */
/** @typedef {{ name: string, dialect: Dialect, command: (home: Home) => string[] }} Contender */

const { values: options } = parseArgs({
  options: { only: { type: 'string', default: '' }, app: { type: 'string' }, transcripts: { type: 'string' } },
});
const folder = mkdtempSync(join(tmpdir(), 'tabhand-jobs-'));
process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
const browser = await commonBrowser(folder);

/** @type {Dialect} Fields that follow each other are filled in one call, and one search serves a whole step. */
const PLAYWRIGHT = {
  go: (url) => ({ name: 'browser_navigate', arguments: { url } }),
  act(moves) {
    const calls = [];
    for (const { on, ref: target, text, submit } of moves) {
      const isCheckbox = on.role === 'checkbox';
      if (submit) {
        calls.push({ name: 'browser_type', arguments: { target, text, submit } });
      } else if (text || isCheckbox) {
        if (calls.at(-1)?.name !== 'browser_fill_form') calls.push({ name: 'browser_fill_form', arguments: { fields: [] } });
        const { fields } = /** @type {{ fields: object[] }} */ (calls[calls.length - 1].arguments);
        fields.push({ target, name: '', type: isCheckbox ? 'checkbox' : 'textbox', value: text ?? 'true' });
      } else {
        calls.push({ name: 'browser_click', arguments: { target } });
      }
    }
    return calls;
  },
  accept: () => ({ name: 'browser_handle_dialog', arguments: { accept: true } }),
  find(sought) {
    const regex = sought.map(({ role, words }) => (role ? `${role}.*` : '') + escaped(words)).join('|');
    return { name: 'browser_find', arguments: { regex } };
  },
};

/** @type {Contender[]} */
const CONTENDERS = [
  { name: 'tabhand', dialect: tabhand({ looksAhead: true }), command: (home) => [home.binary, 'mcp'] },
  { name: 'tabhand without `query`', dialect: tabhand({ looksAhead: false }), command: (home) => [home.binary, 'mcp'] },
  {
    name: '@playwright/mcp',
    dialect: PLAYWRIGHT,
    command: (home) => [
      ...[process.execPath, join(ROOT, 'benches/node_modules/@playwright/mcp/cli.js')],
      ...['--headless', '--isolated', '--executable-path', browser.path, '--output-dir', home.path],
      ...['--snapshot-mode', 'none', '--codegen', 'none'],
    ],
  },
];

/**
 * @param {Contender} contender
 * @returns {Promise<Map<string, string>>} a cell for each row
 */
async function measure({ name, dialect, command }) {
  const home = new Home({ config: { browser: { executablePath: browser.path } } });
  const [program, ...args] = command(home);
  const client = await connect(program, args, home.env);
  const [cells, total, transcript] = [new Map(), { calls: 0, tokens: 0 }, /** @type {string[]} */ ([])];
  const cell = (/** @type {typeof total} */ { calls, tokens }) => `${calls} / ${tokens.toLocaleString('en')}`;
  try {
    for (const [appName, { start, jobs }] of Object.entries({ Gitea: gitea, TiddlyWiki: tiddlywiki })) {
      if (options.app && options.app !== appName) continue;
      const app = await start();
      try {
        for (const job of jobs) {
          const agent = new Agent(client, dialect);
          await agent.perform(job, app).finally(() => transcript.push(`# ${job.name}`, ...agent.transcript));
          cells.set(`${appName}: ${job.name}`, cell(agent));
          total.calls += agent.calls;
          total.tokens += agent.tokens;
        }
      } finally {
        await app.close();
      }
    }
    cells.set('All jobs', cell(total));
    return cells.set('`tools/list`, in tokens', countTokens(JSON.stringify(await client.listTools())).toLocaleString('en'));
  } finally {
    await client.close();
    await home.close();
    if (options.transcripts) {
      mkdirSync(options.transcripts, { recursive: true });
      writeFileSync(join(options.transcripts, `${name.replace(/\W+/g, '-')}.txt`), transcript.join('\n'));
    }
  }
}

const chosen = CONTENDERS.filter(({ name }) => name.includes(options.only));
const columns = [];
for (const contender of chosen) columns.push(await measure(contender));

const printRow = (/** @type {unknown[]} */ ...cells) => console.log(`| ${cells.join(' | ')} |`);
console.log(`${browser.version}\n`);
printRow('Calls / tokens', ...chosen.map(({ name }) => name));
printRow('---', ...chosen.map(() => '--:'));
for (const row of columns[0]?.keys() ?? []) printRow(row, ...columns.map((cells) => cells.get(row)));
