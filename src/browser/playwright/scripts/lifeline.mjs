// Ends this process when its parent exits. The check has its own thread, so a stuck script cannot block it.
import { rmSync } from 'node:fs';
import { Worker, isMainThread, workerData } from 'node:worker_threads';

const INTERVAL_MS = 250;

/** @param {string} [scratch] a folder to delete before exiting */
export function dieWithParent(scratch) {
  new Worker(new URL(import.meta.url), { workerData: { parent: process.ppid, scratch } }).unref();
}

/** @param {string} [scratch] */
export function die(scratch) {
  try {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  } finally {
    process.kill(process.pid, 'SIGKILL');
  }
}

if (!isMainThread) {
  setInterval(() => process.ppid === workerData.parent || die(workerData.scratch), INTERVAL_MS);
}
