// Prepares trials: a running app, a wrapped tool and a prompt for each job.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, openSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

import { quoted } from '../lib/browser.mjs';
import { identify } from './processes.mjs';
import { promptFor } from './prompt.mjs';
import { TOOLS } from './tools.mjs';
import { Trial } from './trial.mjs';

/**
 * @param {string} tool
 * @param {string} run the folder
 * @param {import('./jobs.mjs').Job[]} jobs
 */
export async function start(tool, run, jobs) {
  if (!Object.hasOwn(TOOLS, tool)) throw new Error(`the tool must be ${Object.keys(TOOLS).join(' or ')}`);
  const taken = jobs.find(({ id }) => existsSync(join(run, id, 'started.json')));
  if (taken) throw new Error(`${join(run, taken.id)} is already a trial. Stop and delete it, or name another folder`);
  const bin = await install(tool, run);
  for (const job of jobs) {
    const trial = new Trial(join(run, job.id));
    mkdirSync(trial.folder, { recursive: true });
    const { keeper, app } = await keepApp(trial);
    const setup = TOOLS[tool].setUp(bin, mkdtempSync(join(tmpdir(), 'tabhand-trial-')), app.port);
    trial.started = { tool, setup, keeper, app };

    const wrapper = [process.execPath, join(import.meta.dirname, 'wrapper.mjs'), trial.folder].map(quoted).join(' ');
    writeFileSync(trial.path(tool), `#!/bin/sh\nexec ${wrapper} "$@"\n`, { mode: 0o755 });

    const guide = execFileSync(setup.binary, TOOLS[tool].guide, { env: setup.env, encoding: 'utf8' });
    const prompt = promptFor(job, trial);
    writeFileSync(join(run, 'guide.md'), guide);
    writeFileSync(trial.path('job.md'), prompt);
    writeFileSync(trial.path('prompt.md'), `${prompt}\n# The tool's guide\n\n${guide}`);
    console.log(trial.path('prompt.md'));
  }
}

/**
 * Once for a run, so that jobs that are started later get the same build.
 * @param {string} tool
 * @param {string} run
 */
async function install(tool, run) {
  const bin = resolve(run, 'bin');
  const other = Object.keys(TOOLS).find((name) => name !== tool && existsSync(join(bin, name)));
  if (other) throw new Error(`${run} is a run of ${other}. Name another folder`);
  mkdirSync(bin, { recursive: true });
  if (!existsSync(join(bin, tool))) await TOOLS[tool].install(bin);
  return bin;
}

/** @param {Trial} trial */
async function keepApp(trial) {
  const log = trial.path('app.log');
  const child = spawn(process.execPath, [join(import.meta.dirname, 'keeper.mjs'), trial.id], {
    detached: true,
    stdio: ['ignore', 'ignore', openSync(log, 'w'), 'ipc'],
  });
  /** @type {import('./trial.mjs').Started['app']} */
  const app = await new Promise((resolve, reject) => {
    child.once('message', (message) => resolve(/** @type {any} */ (message)));
    child.once('exit', () => reject(new Error(`the app of ${trial.id} did not start. See ${log}`)));
  });
  child.disconnect();
  child.unref();
  return { keeper: identify(Number(child.pid)), app };
}
