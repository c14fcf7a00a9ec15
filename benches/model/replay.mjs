// Runs a recorded flow with no model, on a fresh app and a fresh tabhand.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Home } from '../../tests/interop/support/index.mjs';
import { faultIn, startApp } from './jobs.mjs';
import { tabhandConfig } from './tools.mjs';

/** @typedef {import('./jobs.mjs').Job} Job */

/** @type {(folder: string, job: Job) => string | undefined} */
export const flowOf = (folder, { id }) => [join(folder, `${id}.flow`), join(folder, id, 'history.flow')].find(existsSync);

/** @type {(text: string, port: number) => string} Points a recording at the app on this port. */
export const movedTo = (text, port) => text.replace(/(127(?:\\?\.[01]){3}(?::|%3A))\d+/gi, `$1${port}`);

/**
 * The values of a flow's `${password}`, `${password2}` and so on. Any beyond the job's last confirm that one.
 * @type {(flow: string, job: Job) => Record<string, string>}
 */
export function variablesOf(flow, { passwords }) {
  const uses = [...flow.matchAll(/\$\{(password(\d*))\}/g)];
  return Object.fromEntries(uses.map(([, name, nth]) => [name, passwords[Number(nth || 1) - 1] ?? passwords.at(-1) ?? '']));
}

/**
 * The flow passed if `code` is 0 and `fault` is null. `ms` is the time of the flow alone, with the browser's start.
 * `exported` is the replay's own history as a Playwright test.
 * @param {Job} job
 * @param {string} file
 */
export async function replay(job, file) {
  const app = await startApp(job);
  const home = new Home();
  try {
    // The same limits as in a trial, in place of the tests' own.
    writeFileSync(join(home.path, 'config.json'), JSON.stringify(tabhandConfig(app.port)));
    const flow = movedTo(readFileSync(file, 'utf8'), app.port);
    const copy = join(home.path, `${job.id}.flow`);
    writeFileSync(copy, flow);
    const variables = Object.entries(variablesOf(flow, job)).flatMap(([name, value]) => ['--var', `${name}=${value}`]);
    const began = performance.now();
    const { code, stdout, stderr } = await home.tryCli('run', copy, '--timeout-ms', '60000', ...variables);
    const ms = performance.now() - began;
    const fault = await faultIn(job, app);
    return { code, output: stdout + stderr, ms, fault, exported: await home.cli('history', '--playwright') };
  } finally {
    await home.close();
    await app.close();
  }
}
