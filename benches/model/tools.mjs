// The two tools: how each is set up for a trial, what it may not be asked, and how it is ended.
import { spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { BINARY, ROOT } from '../../tests/interop/support/home.mjs';
import { commonBrowser } from '../lib/browser.mjs';
import { descendants } from '../lib/processes.mjs';
import { end, identify } from './processes.mjs';

/**
 * @typedef {object} Setup One job's copy of a tool.
 * @property {string} binary
 * @property {string} home a short path, as sockets go there
 * @property {Record<string, string | undefined>} env the whole environment
 *
 * @typedef {object} Tool
 * @property {(bin: string) => Promise<void>} install puts the program into that folder, under the tool's name
 * @property {string[]} guide the arguments that make it print its guide
 * @property {(bin: string, home: string, port: number) => Setup} setUp starts nothing
 * @property {(args: string[]) => string | undefined} inputOf the file that a command reads, or - for stdin
 * @property {RegExp} forbidden matches the words that run a page script or loosen the trial's limits
 * @property {(setup: Setup) => Promise<void>} stop
 */

/** @param {string} home */
const baseEnv = (home) => ({ PATH: process.env.PATH, HOME: home, TMPDIR: home });

/** @param {...RegExp} words each between spaces or quotes, as in a command line, a flow or JSON */
const anyWordOf = (...words) => new RegExp(`(?<![^\\s"'])(${words.map(({ source }) => source).join('|')})(?![^\\s"'=])`);

/** @param {number} port */
export const tabhandConfig = (port) => ({
  browser: { headless: true, evaluateEnabled: false, ssrfPolicy: { allowedHostnames: [`127.0.0.1:${port}`] } },
});

/** @type {Tool} */
const TABHAND = {
  install: async (bin) => copyFileSync(BINARY, join(bin, 'tabhand')),
  guide: ['skill'],
  setUp(bin, home, port) {
    writeFileSync(join(home, 'config.json'), JSON.stringify(tabhandConfig(port)));
    const env = { ...baseEnv(home), TABHAND_HOME: home, TABHAND_TEMP_ROOT: join(home, 'tmp') };
    return { binary: join(bin, 'tabhand'), home, env };
  },
  inputOf(args) {
    if (args.includes('-') || args.includes('/dev/stdin')) return '-';
    return args.find((_, index) => /^(run|--\w+-file)$/.test(args[index - 1]));
  },
  forbidden: anyWordOf(/evaluate|--fn|fn(?="\s*:)/, /playwright|cdp-url|allow|javascript:\S*/),
  async stop({ binary, env }) {
    // It reaches only the daemon on this home's socket, which ends its own browser.
    spawnSync(binary, ['shutdown'], { env });
  },
};

/** @type {Tool} */
const AGENT_BROWSER = {
  async install(bin) {
    await commonBrowser(bin);
    const native = `benches/node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`;
    chmodSync(join(ROOT, native), 0o755);
    // A link, as the program finds its guides beside itself.
    symlinkSync(join(ROOT, native), join(bin, 'agent-browser'));
  },
  guide: ['skills', 'get', 'core'],
  setUp(bin, home) {
    const env = {
      ...baseEnv(home),
      AGENT_BROWSER_SOCKET_DIR: home,
      AGENT_BROWSER_EXECUTABLE_PATH: join(bin, 'chromium'),
      AGENT_BROWSER_NO_VERSION_CHECK: '1',
    };
    return { binary: join(bin, 'agent-browser'), home, env };
  },
  inputOf(args) {
    if (args.some((arg) => /^--(\w+-)?stdin$/.test(arg))) return '-';
    // A batch with only options after it takes its commands from stdin.
    return /(^| )batch( --session \S+| --(?!help)\S+)*$/.test(args.join(' ')) ? '-' : undefined;
  },
  forbidden: anyWordOf(
    /eval|addinitscript|addscript|--init-script|--extension/,
    /--([\w-]+-)?fn|wait\W+-f/,
    /connect|--auto-connect|--cdp|cdp-url|javascript:\S*/,
  ),
  async stop({ home }) {
    // Each session's daemon records its id here.
    for (const file of readdirSync(home).filter((name) => name.endsWith('.pid'))) {
      const pid = parseInt(readFileSync(join(home, file), 'utf8'));
      if (!runsIn(pid, home)) continue;
      const family = [pid, ...descendants(pid).map(({ pid }) => pid)].map(identify);
      for (const member of family) await end(member);
    }
  },
};

/** @type {(pid: number, home: string) => boolean} False if the id has since gone to another process. */
function runsIn(pid, home) {
  try {
    return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`HOME=${home}`);
  } catch {
    return false;
  }
}

/** @type {Record<string, Tool>} */
export const TOOLS = { tabhand: TABHAND, 'agent-browser': AGENT_BROWSER };
