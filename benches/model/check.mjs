// Judges a trial by the state of its app, and keeps what tabhand recorded of it.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

import { AppServer, faultIn, jobNamed } from './jobs.mjs';
import { isAlive } from './processes.mjs';

/** @param {import('./trial.mjs').Trial} trial */
export async function check(trial) {
  const { tool, keeper, app } = trial.started;
  if (!isAlive(keeper)) return console.log(`${trial.id}: not checked now, as its app has been stopped`);
  const server = Object.assign(new AppServer(app.port, app.folder), { headers: app.headers });
  const fault = await faultIn(jobNamed(trial.id), server);
  const { verdict } = trial;
  const falseSuccess = fault !== null && /^\W*DONE\b/.test(verdict);
  trial.result = { solved: fault === null, falseSuccess, fault, verdict };
  console.log(`${trial.id}: ${fault === null ? 'solved' : `${falseSuccess ? 'FALSE SUCCESS' : 'not solved'}: ${fault}`}`);
  if (tool === 'tabhand' && trial.calls.length > 0) saveHistory(trial);
}

/** @param {import('./trial.mjs').Trial} trial */
function saveHistory(trial) {
  const { binary, env } = trial.started.setup;
  // The model is told to name no session, but the guide tells it otherwise.
  const args = trial.calls.findLast(({ args }) => args.includes('--session'))?.args ?? [];
  const session = args.slice(args.indexOf('--session')).slice(0, 2);
  const { status, stdout, stderr } = spawnSync(binary, ['history', ...session], { env, encoding: 'utf8' });
  if (status === 0 && stdout.trim()) writeFileSync(trial.path('history.flow'), stdout);
  else console.log(`  no history: ${stderr.split('\n')[0] || 'it is empty'}`);
}
