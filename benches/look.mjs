// Whole views against default snapshots, on pages that others wrote. Prints a Markdown table.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

import { Daemon, ROOT, Site, pythonManual } from '../tests/interop/support/index.mjs';
import { figure, markdownTable, median } from './lib/figures.mjs';
import { PAGES } from './lib/operations.mjs';
import { jobNamed, startApp } from './model/jobs.mjs';

/** Each app is that of a model's job, or a folder of pages. A page is a path, and the steps of a flow after `;`. */
const APPS = [
  {
    name: 'Gitea',
    job: 'gitea-triage',
    pages: ['/user/login; type Username* ${user}; type Password ${password} --submit', '/explore/repos', '/tester/shop',
      '/tester/shop/issues', '/tester/shop/issues/3', '/tester/shop/issues/new', '/tester/shop/labels',
      '/tester/shop/settings', '/user/settings', '/tester/shop/commits/branch/main'],
  },
  {
    name: 'Wagtail',
    job: 'wagtail-users',
    pages: ['/admin/; type Username ${user}; type Password ${password} --submit', '/admin/pages/3/', '/admin/pages/3/edit/',
      '/admin/users/', '/admin/groups/edit/1/', '/admin/reports/site-history/', '/admin/account/', '/django-admin/auth/user/'],
  },
  {
    name: 'TiddlyWiki',
    job: 'wiki-tidy',
    pages: ['/; click \'tab "Recent"\'', '/; click \'button "control panel"\'', '/; click \'button "new tiddler"\'', '/; click \'tab "Tools"\''],
  },
  { name: 'Node-RED', job: 'node-red-rules', pages: ['/; click \'link "Greenhouse"\'', '/; click \'link "Greenhouse"\'; click \'Check limits\' --double'] },
  {
    name: 'AdminLTE',
    folder: join(ROOT, 'target/pages/admin-lte'),
    pages: ['index', 'pages/tables/data', 'pages/mailbox/mailbox', 'pages/forms/general', 'pages/kanban', 'pages/examples/invoice',
      'pages/examples/projects', 'pages/examples/contacts', 'pages/examples/e-commerce'].map((page) => `/${page}.html`),
  },
  { name: 'SB Admin 2', folder: join(ROOT, 'target/pages/startbootstrap-sb-admin-2'), pages: ['/index.html', '/tables.html', '/cards.html'] },
];
const CONTROL = /^\s*- '?(?:button|checkbox|combobox|link|listbox|menuitem\w*|option|radio|searchbox|slider|spinbutton|switch|tab|textbox|treeitem)\b|\[(?:clickable|cursor=pointer)\]/;
const VISIBLE_WORDS = readFileSync(new URL('pages/visible-words.js', import.meta.url), 'utf8').replace('export ', '');
const TIMED_RUNS = 31;

const { values: options } = parseArgs({ options: { only: { type: 'string', default: '' }, save: { type: 'string' } } });
const daemon = await Daemon.start();
const site = await Site.start();

/** @param {import('../tests/interop/support/api.mjs').Tab} tab */
async function compare(tab) {
  const { snapshot } = await tab.get('/snapshot', { maxChars: 0 });
  const { view } = await tab.get('/look', { maxChars: 0 });
  /** @type {string[]} */
  const words = (await tab.post('/act', { kind: 'evaluate', fn: VISIBLE_WORDS })).result;
  const controls = /** @type {string} */ (snapshot).split('\n').filter((line) => CONTROL.test(line) && !/\[(?:transparent|offscreen)\]/.test(line));
  const lowered = view.toLowerCase();
  return {
    snapshot,
    view,
    words: words.length,
    controls: controls.length,
    missingWords: words.filter((word) => !lowered.includes(word)),
    missingControls: controls.filter((line) => !view.includes(/\[ref=\w+\]/.exec(line)?.[0] ?? '')).map((line) => line.trim()),
  };
}

/** @param {typeof APPS[number]} app */
async function measure({ name, job: id, folder, pages }) {
  const job = id ? jobNamed(id) : null;
  const app = job && (await startApp(job));
  site.folder = folder;
  const results = [];
  try {
    for (const page of pages) {
      const [path, ...steps] = page.split('; ');
      const tab = await daemon.api.open('about:blank');
      const script = [`navigate ${app ? app.url + path : site.url(path)}`, ...steps].join('\n');
      const vars = script.includes('${') ? { user: job?.user, password: job?.passwords[0] } : {};
      const run = await tab.post('/run', { script, vars });
      if (!run.ok) throw new Error(`${name} ${page}: ${run.stopped.error}`);
      const result = await compare(tab);
      for (const kind of options.save ? /** @type {const} */ (['view', 'snapshot']) : []) {
        mkdirSync(String(options.save), { recursive: true });
        writeFileSync(join(String(options.save), `${name.replace(' ', '')}-${results.length}.${kind}`), result[kind]);
      }
      for (const missing of [...result.missingWords, ...result.missingControls]) console.error(`${name} ${path} lacks ${missing}`);
      results.push(result);
      await tab.post('/act', { kind: 'close' });
    }
  } finally {
    await app?.close();
  }
  return results;
}

/** @type {(name: string, results: Awaited<ReturnType<typeof compare>>[]) => string[]} */
function rowOf(name, results) {
  const sum = (/** @type {(result: typeof results[number]) => number} */ of) => results.reduce((total, result) => total + of(result), 0);
  const [view, snapshot] = [sum(({ view }) => countTokens(view)), sum(({ snapshot }) => countTokens(snapshot))];
  return [
    name,
    String(results.length),
    figure(snapshot),
    figure(view),
    `${Math.round((view / snapshot) * 100)}%`,
    `${sum(({ missingWords }) => missingWords.length)} of ${figure(sum(({ words }) => words))}`,
    `${sum(({ missingControls }) => missingControls.length)} of ${sum(({ controls }) => controls).toLocaleString('en')}`,
  ];
}

/** The two take turns, and the page changes before each, so that neither can reuse anything. */
async function timeLargePage() {
  site.folder = pythonManual();
  const tab = await daemon.api.open(site.url(PAGES.large));
  /** @type {Record<string, number[]>} */
  const times = { look: [], snapshot: [] };
  for (let run = 0; run < TIMED_RUNS; run++) {
    for (const command of Object.keys(times)) {
      await tab.post('/act', { kind: 'evaluate', fn: `() => { document.querySelector('h1').append('${run}') }` });
      const began = performance.now();
      await daemon.home.cli(command, '--max-chars', '0', '--target-id', tab.id);
      times[command].push(performance.now() - began);
    }
  }
  const [look, snapshot] = Object.values(times).map(median);
  return `The large page: view ${figure(look)} ms ÷ snapshot ${figure(snapshot)} ms = ${(look / snapshot).toFixed(2)}`;
}

try {
  const measured = new Map();
  for (const app of APPS.filter(({ name }) => name.includes(options.only))) measured.set(app.name, await measure(app));
  const rows = [...measured, ['All', [...measured.values()].flat()]].map(([name, results]) => rowOf(name, results));
  if (measured.size) console.log(markdownTable(['App', 'Pages', 'Snapshot', 'View', 'Share', 'Words missing', 'Controls missing'], rows));
  if ('time'.includes(options.only)) console.log(`\n${await timeLargePage()}`);
} finally {
  await daemon.close();
  await site.close();
}
