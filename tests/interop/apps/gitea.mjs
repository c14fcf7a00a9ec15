// Gitea: pages from the server, with menus, modals and editors laid over them.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

import { ROOT } from '../support/index.mjs';
import { AppServer } from './server.mjs';

const PROGRAM = process.env.GITEA ?? join(ROOT, 'target/gitea/bin/gitea');
const [USER, PASSWORD] = ['tester', 'a-password-for-tests'];
const REPO = `/api/v1/repos/${USER}/shop`;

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

/** With one repository, three labels and 25 issues, which is more than a page. */
export async function start() {
  const app = await AppServer.onFreePort();
  const config = ['--config', join(app.folder, 'app.ini')];
  writeFileSync(config[1], settings(app));
  await app.run(PROGRAM, ['web', ...config]);
  const account = ['--username', USER, '--password', PASSWORD, '--email', 'tester@example.com', '--access-token'];
  const { stdout } = await promisify(execFile)(PROGRAM, ['admin', 'user', 'create', ...account, ...config]);
  app.headers.Authorization = `token ${/[0-9a-f]{40}/.exec(stdout)?.[0]}`;
  await app.api('/api/v1/user/repos', 'POST', { name: 'shop', auto_init: true });
  for (const name of ['bug', 'docs', 'urgent']) await app.api(`${REPO}/labels`, 'POST', { name, color: '#336699' });
  const titles = ['Basket', 'Search', 'Invoice', 'Coupon', 'Login'].flatMap((part) =>
    ['is slow', 'shows the wrong total', 'lacks a translation', 'breaks on phones', 'needs tests'].map(
      (fault) => `${part} ${fault}`,
    ),
  );
  for (const title of titles) await app.api(`${REPO}/issues`, 'POST', { title });
  return app;
}
