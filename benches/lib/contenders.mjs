// tabhand and its peers, each driven through its own command line.
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { Home, ROOT, refIn } from '../../tests/interop/support/index.mjs';
import { Stopwatch } from './stopwatch.mjs';

/** @typedef {import('./stopwatch.mjs').Timed} Timed */

/**
 * @typedef {object} Contender
 * @property {(url: string) => Promise<Timed>} start starts the daemon and browser, and opens a page
 * @property {(width: number, height: number) => Promise<Timed>} resize
 * @property {(url: string) => Promise<Timed>} navigate
 * @property {(expression: string) => Promise<Timed>} evaluate
 * @property {(name: string) => Promise<string>} find a handle for `click` and `type`
 * @property {(handle: string) => Promise<Timed>} click
 * @property {(handle: string, text: string) => Promise<Timed>} type
 * @property {() => Promise<Timed>} screenshot whose output names a PNG file
 * @property {() => Promise<Timed>} snapshot
 * @property {() => Promise<Timed>} [interactiveSnapshot]
 * @property {() => Promise<Timed>} [accessibilityTree]
 * @property {() => Promise<void>} close
 */

/** @typedef {{ name: string, create: (browser: string) => Contender }} Entrant */

const PACKAGES = join(ROOT, 'benches/node_modules');

/** @type {Entrant} */
export const TABHAND = {
  name: 'tabhand',
  create(browser) {
    const home = new Home({ config: { browser: { executablePath: browser } } });
    const stopwatch = new Stopwatch(home.path, home.env);
    const run = (/** @type {string[]} */ ...args) => stopwatch.run([home.binary, ...args]);
    // The peers print whole pages, so ours is not cut either.
    const snapshot = (/** @type {string[]} */ ...flags) => run('snapshot', '--max-chars', '0', ...flags);
    return {
      start: (url) => run('open', url),
      resize: (width, height) => run('resize', `${width}`, `${height}`),
      navigate: (url) => run('navigate', url),
      evaluate: (expression) => run('evaluate', '--fn', expression),
      find: async (name) => refIn((await snapshot()).output, name),
      click: (ref) => run('click', ref),
      type: (ref, text) => run('type', ref, text),
      screenshot: () => run('screenshot'),
      snapshot,
      interactiveSnapshot: () => snapshot('--interactive'),
      async close() {
        stopwatch.close();
        await home.close();
      },
    };
  },
};

/** @type {Entrant} */
const AGENT_BROWSER = {
  name: 'agent-browser',
  create(browser) {
    // The native binary, as a global install links it. The package's Node launcher would add its start-up.
    const binary = join(PACKAGES, `agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
    chmodSync(binary, 0o755);
    const env = { AGENT_BROWSER_EXECUTABLE_PATH: browser, AGENT_BROWSER_NO_VERSION_CHECK: '1' };
    const { run, folder, close } = peer([binary], env);
    return {
      start: (url) => run('open', url),
      resize: (width, height) => run('set', 'viewport', `${width}`, `${height}`),
      navigate: (url) => run('open', url),
      evaluate: (expression) => run('eval', expression),
      find: async (name) => `@${refIn((await run('snapshot')).output, name)}`,
      click: (ref) => run('click', ref),
      type: (ref, text) => run('fill', ref, text),
      screenshot: () => run('screenshot', join(folder, 'shot.png')),
      snapshot: () => run('snapshot'),
      interactiveSnapshot: () => run('snapshot', '--interactive'),
      close,
    };
  },
};

/** @type {Entrant} */
const PLAYWRIGHT_CLI = {
  name: '@playwright/cli',
  create(browser) {
    const program = [process.execPath, join(PACKAGES, '@playwright/cli/playwright-cli.js'), '--raw'];
    const { run, folder, close } = peer(program, { NO_UPDATE_NOTIFIER: '1' });
    const config = { browser: { browserName: 'chromium', launchOptions: { executablePath: browser, headless: true } } };
    writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
    const shot = join(folder, 'shot.png');
    return {
      start: (url) => run('open', url, '--config', 'config.json'),
      resize: (width, height) => run('resize', `${width}`, `${height}`),
      navigate: (url) => run('goto', url),
      evaluate: (expression) => run('eval', `() => ${expression}`),
      find: async (name) => refIn((await run('snapshot')).output, name),
      click: (ref) => run('click', ref),
      type: (ref, text) => run('fill', ref, text),
      screenshot: async () => ({ ...(await run('screenshot', '--filename', shot)), output: shot }),
      snapshot: () => run('snapshot'),
      close,
    };
  },
};

export const PEERS = [AGENT_BROWSER, PLAYWRIGHT_CLI];

/** @param {Entrant} peer */
export function versionOf(peer) {
  return JSON.parse(readFileSync(join(PACKAGES, peer.name, 'package.json'), 'utf8')).version;
}

/**
 * A peer's command line in a home folder of its own, so that it meets none of the user's sessions or settings.
 * @param {string[]} program
 * @param {Record<string, string>} env
 */
function peer(program, env) {
  const folder = mkdtempSync(join(tmpdir(), 'tabhand-peer-'));
  const stopwatch = new Stopwatch(folder, { PATH: process.env.PATH, HOME: folder, TMPDIR: folder, ...env });
  const run = (/** @type {string[]} */ ...args) => stopwatch.run([...program, ...args]);
  async function close() {
    await run('close').finally(() => stopwatch.close());
    rmSync(folder, { recursive: true, maxRetries: 5 });
  }
  return { run, folder, close };
}
