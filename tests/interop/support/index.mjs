// What the interop tests and the benchmarks start from. docs/testing.md has an example.
import { Daemon } from './daemon.mjs';
import { Site } from './site.mjs';

export { Api, Tab, refIn } from './api.mjs';
export { Daemon } from './daemon.mjs';
export { BINARY, Home, ROOT, TOKEN } from './home.mjs';
export { Site, page, pythonManual } from './site.mjs';
export { PATIENCE_MS, eventually } from './wait.mjs';

/**
 * A daemon and a site that end with the test.
 * @param {{ after(cleanUp: () => Promise<void>): void }} t a test's context, or `{ after }` from node:test for a file
 * @param {import('./home.mjs').HomeOptions} [options]
 */
export async function fixture(t, options) {
  const daemon = await Daemon.start(options);
  const site = await Site.start();
  t.after(async () => {
    await daemon.close();
    await site.close();
  });
  const { api, home } = daemon;
  return { daemon, api, home, site, open: (/** @type {string} */ html) => api.open(site.page(html)) };
}
