// Ends a trial's tool and app. Its log and result stay.
import { existsSync, rmSync } from 'node:fs';

import { end } from './processes.mjs';
import { TOOLS } from './tools.mjs';

/** @param {import('./trial.mjs').Trial} trial */
export async function stop(trial) {
  const { tool, setup, keeper } = trial.started;
  // Without its wrapper, a late command can't start another daemon.
  rmSync(trial.path(tool), { force: true });
  if (existsSync(setup.home)) await TOOLS[tool].stop(setup);
  await end(keeper);
  rmSync(setup.home, { recursive: true, force: true, maxRetries: 5 });
}
