// The jobs, how to get a fresh app for one, and how to judge it.
import { setTimeout as sleep } from 'node:timers/promises';

import { AppServer } from '../../tests/interop/apps/server.mjs';
import * as gitea from './apps/gitea.mjs';
import * as nodeRed from './apps/node-red.mjs';
import * as tiddlywiki from './apps/tiddlywiki.mjs';
import * as wagtail from './apps/wagtail.mjs';
import { Unsolved } from './same.mjs';

export { AppServer };

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {string} request as a person would put it
 * @property {(app: AppServer) => Promise<unknown>} start runs and seeds the app
 * @property {string} path where in the app to begin
 * @property {string} [user] who signs in, with the first password
 * @property {string[]} passwords in the order in which they are first typed
 * @property {(app: AppServer) => Promise<void>} check throws `Unsolved` unless the job is done
 */

/** @type {Job[]} */
export const JOBS = [gitea, wagtail, tiddlywiki, nodeRed].flatMap(({ jobs }) => jobs);

/** A page may still be saving when its last click returns. */
const GRACE_MS = 4000;

/** @param {string} id */
export function jobNamed(id) {
  const job = JOBS.find((job) => job.id === id);
  if (!job) throw new Error(`there is no job "${id}". The jobs are: ${JOBS.map(({ id }) => id).join(', ')}`);
  return job;
}

/**
 * A fresh copy of the job's app, which the caller closes.
 * @param {Job} job
 * @param {number} [port] by default a free one
 */
export async function startApp(job, port) {
  const app = port ? new AppServer(port) : await AppServer.onFreePort();
  try {
    // Otherwise whatever answers there would be taken for the app, and seeded.
    if (port && (await fetch(app.url, { method: 'HEAD' }).catch(() => false))) throw new Error(`port ${port} is in use`);
    await job.start(app);
    return app;
  } catch (error) {
    await app.close();
    throw error;
  }
}

/**
 * What is wrong with the app's state, or null if the job is done.
 * @param {Job} job
 * @param {AppServer} app
 */
export async function faultIn(job, app) {
  const deadline = performance.now() + GRACE_MS;
  for (;;) {
    try {
      await job.check(app);
      return null;
    } catch (error) {
      if (!(error instanceof Unsolved)) throw error;
      if (performance.now() > deadline) return error.message;
    }
    await sleep(500);
  }
}
