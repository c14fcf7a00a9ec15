import { setTimeout as sleep } from 'node:timers/promises';

/** How long to wait for something that should happen. Only a failing test waits this long. */
export const PATIENCE_MS = 90_000;

/**
 * Waits until `probe` gives something truthy, and returns that.
 * @template T
 * @param {string} what
 * @param {() => T | Promise<T>} probe
 * @returns {Promise<NonNullable<T>>}
 */
export async function eventually(what, probe) {
  const began = performance.now();
  for (;;) {
    const value = await probe();
    if (value) return value;
    const waited = performance.now() - began;
    if (waited > PATIENCE_MS) throw new Error(`gave up waiting until ${what}`);
    await sleep(Math.min(5 + waited / 4, 250));
  }
}
