// What the tests of the Playwright sidecar share.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

import { ROOT } from './home.mjs';

export const WITH_PLAYWRIGHT = { env: { TABHAND_PLAYWRIGHT: join(ROOT, 'node_modules/playwright-core') } };

/**
 * The process id of a daemon's sidecar, if one runs.
 * @param {import('./daemon.mjs').Daemon} daemon
 */
export function sidecarOf(daemon) {
  const found = spawnSync('pgrep', ['-P', String(daemon.process.pid), '-f', 'sidecar.mjs'], { encoding: 'utf8' });
  return Number(found.stdout) || undefined;
}

/**
 * A process that has ended and that nobody has waited for counts as gone.
 * @param {number} pid
 */
export function isGone(pid) {
  return /^Z?$/.test(spawnSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());
}
