// Gitea: pages from the server, with menus, modals and editors laid over them.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

import { ROOT } from '../support/index.mjs';
import { the, words } from './agent.mjs';
import { AppServer } from './server.mjs';

const PROGRAM = process.env.GITEA ?? join(ROOT, 'target/gitea/bin/gitea');
export const [USER, PASSWORD] = ['tester', 'a-password-for-tests'];
export const REPO = `/api/v1/repos/${USER}/shop`;

/** @param {AppServer} app */
const settings = (app) => `
WORK_PATH = ${app.folder}
; Containers, and so CI, run as root.
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${app.port}
ROOT_URL = ${app.url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = error
`;

/**
 * With two repositories, three labels and 25 issues, which is more than a page.
 * @param {AppServer} [app] where to run it
 */
export async function start(app) {
  app ??= await AppServer.onFreePort();
  const config = ['--config', join(app.folder, 'app.ini')];
  writeFileSync(config[1], settings(app));
  await app.run(PROGRAM, ['web', ...config]);
  const account = ['--username', USER, '--password', PASSWORD, '--email', 'tester@example.com', '--access-token'];
  const { stdout } = await promisify(execFile)(PROGRAM, ['admin', 'user', 'create', ...account, ...config]);
  app.headers.Authorization = `token ${/[0-9a-f]{40}/.exec(stdout)?.[0]}`;
  await app.api('/api/v1/user/repos', 'POST', { name: 'shop', auto_init: true });
  await app.api('/api/v1/user/repos', 'POST', { name: 'scratch' });
  for (const name of ['bug', 'docs', 'urgent']) await app.api(`${REPO}/labels`, 'POST', { name, color: '#336699' });
  const titles = ['Basket', 'Search', 'Invoice', 'Coupon', 'Login'].flatMap((part) =>
    ['is slow', 'shows the wrong total', 'lacks a translation', 'breaks on phones', 'needs tests'].map(
      (fault) => `${part} ${fault}`,
    ),
  );
  for (const title of titles) await app.api(`${REPO}/issues`, 'POST', { title });
  return app;
}

/** @type {(name: string) => import('./agent.mjs').Sought} A dropdown shows its name as its value or its text. */
const dropdown = (name) => words(name, new RegExp(`- (combobox|menu|generic|strong)\\b.*(?:"|: )${name}\\b|\\b${name} \\[ref=`));

/** @type {import('./agent.mjs').Job[]} The first signs in for the others. */
export const jobs = [
  {
    name: 'Sign in after a wrong password, and make a private repository',
    steps: [
      { go: '/repo/create' },
      {
        moves: [
          { on: the('textbox', 'Username or Email Address'), text: USER },
          { on: the('textbox', 'Password'), text: 'mistyped', submit: true },
        ],
        leaves: true,
      },
      { see: words('incorrect', /Username or password is incorrect/) },
      { moves: [{ on: the('textbox', 'Password'), text: PASSWORD, submit: true }], leaves: true },
      {
        moves: [
          { on: the('textbox', 'Repository Name'), text: 'garden' },
          { on: the('checkbox', 'Make repository private') },
          { on: the('textbox', 'Description'), text: 'Plans for the beds' },
          { on: the('button', 'Create Repository') },
        ],
        leaves: true,
      },
      { see: words('Quick Guide') },
    ],
    async check(app) {
      const repo = await app.api(`/api/v1/repos/${USER}/garden`);
      assert.deepEqual([repo.private, repo.description], [true, 'Plans for the beds']);
    },
  },
  {
    name: 'File an issue with a label',
    steps: [
      { go: `/${USER}/shop/issues` },
      { moves: [{ on: the('link', 'New Issue') }], leaves: true },
      { moves: [{ on: dropdown('Labels') }] },
      {
        moves: [
          { on: the('link', 'urgent') },
          { on: the('textbox', 'Title'), text: 'Checkout crashes' },
          { on: the('textbox', 'Leave a comment'), text: 'It happens with an empty basket.' },
        ],
      },
      { moves: [{ on: the('textbox', 'Title') }, { on: the('button', 'Create Issue') }], leaves: true },
      { see: words('#26') },
    ],
    async check(app) {
      const { title, body, labels } = await app.api(`${REPO}/issues/26`);
      assert.deepEqual([title, body, labels[0]?.name], ['Checkout crashes', 'It happens with an empty basket.', 'urgent']);
    },
  },
  {
    name: 'Search for an issue, and close it with a comment',
    steps: [
      { go: `/${USER}/shop/issues` },
      { moves: [{ on: the('searchbox', 'Search'), text: 'Basket', submit: true }], leaves: true },
      { moves: [{ on: the('link', 'Basket shows the wrong total') }], leaves: true },
      { moves: [{ on: the('textbox', 'Leave a comment'), text: 'Fixed by the new rounding.' }] },
      { moves: [{ on: the('button', 'Close with Comment') }], leaves: true },
      { see: the('button', 'Reopen') },
    ],
    async check(app) {
      assert.equal((await app.api(`${REPO}/issues/2`)).state, 'closed');
      assert.equal((await app.api(`${REPO}/issues/2/comments`))[0].body, 'Fixed by the new rounding.');
    },
  },
  {
    name: 'Make a milestone with a due date',
    steps: [
      { go: `/${USER}/shop/milestones` },
      { moves: [{ on: the('link', 'New Milestone') }], leaves: true },
      {
        moves: [
          { on: the('textbox', 'Title'), text: 'Spring release' },
          { on: words('Due Date', /textbox "Due Date/), text: '2031-03-20' },
          { on: the('button', 'Create Milestone') },
        ],
        leaves: true,
      },
      { see: words('has been created') },
    ],
    async check(app) {
      const [{ title, due_on: due }] = await app.api(`${REPO}/milestones`);
      assert.deepEqual([title, due.slice(0, 10)], ['Spring release', '2031-03-20']);
    },
  },
  {
    name: 'Delete a repository through its confirmation',
    steps: [
      { go: `/${USER}/scratch` },
      { moves: [{ on: the('link', 'Settings') }], leaves: true },
      { moves: [{ on: the('button', 'Delete This Repository') }] },
      {
        moves: [
          { on: words('Repository Name', /textbox "Repository Name(?!.*scratch)/), text: 'scratch' },
          { on: the('button', 'Delete Repository') },
        ],
        leaves: true,
      },
      { see: words('has been deleted') },
    ],
    check: async (app) => assert.equal(await app.api(`/api/v1/repos/${USER}/scratch`), null),
  },
];
