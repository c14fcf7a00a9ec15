// A throwaway TABHAND_HOME, and the command line run in it.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, renameSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';

export const ROOT = resolve(import.meta.dirname, '../../..');
export const BINARY = resolve(process.env.TABHAND_BIN ?? join(ROOT, 'target/debug/tabhand'));
export const TOKEN = 'a-secret-for-tests-only';

const DEFAULTS = {
  gateway: { auth: { mode: 'token', token: TOKEN } },
  browser: { headless: true, ssrfPolicy: { dangerouslyAllowPrivateNetwork: true } },
};

// Cleans up when its stdin closes, so that even a test process that is killed leaves no daemon or folder behind.
const JANITOR = `trap '' INT TERM HUP; read -r _; "$0" shutdown; rm -rf "$TABHAND_HOME"`;

/**
 * @typedef {object} HomeOptions
 * @property {object} [config] laid on: headless, token auth, private networks allowed. A null removes a key.
 * @property {Record<string, string>} [env]
 * @property {string} [binary]
 */

export class Home {
  #janitor;

  /** @param {HomeOptions} [options] */
  constructor({ config = {}, env = {}, binary = BINARY } = {}) {
    this.binary = binary;
    this.path = mkdtempSync(join(tmpdir(), 'tabhand-test-'));
    this.tempRoot = join(this.path, 'tmp');
    const inherited = Object.entries(process.env).filter(([name]) => !/^(TABHAND|OPENCLAW)_/.test(name));
    /** The whole environment of a command run here. */
    this.env = { ...Object.fromEntries(inherited), TABHAND_HOME: this.path, TABHAND_TEMP_ROOT: this.tempRoot, ...env };
    this.#janitor = spawn('sh', ['-c', JANITOR, binary], { env: this.env, stdio: ['pipe', 'ignore', 'ignore'] });
    this.#janitor.unref();
    this.configure(config);
  }

  /**
   * Replaces the config, as the constructor writes it.
   * @param {object} overrides
   */
  configure(overrides) {
    const draft = join(this.path, 'config.draft');
    writeFileSync(draft, JSON.stringify(merged(DEFAULTS, overrides)));
    renameSync(draft, join(this.path, 'config.json'));
  }

  /**
   * Runs a command that must succeed, and returns what it printed.
   * @param {...string} args
   */
  async cli(...args) {
    const { code, stdout, stderr } = await this.tryCli(...args);
    assert.equal(code, 0, `tabhand ${args.join(' ')}: ${stderr}${stdout}`);
    return stdout;
  }

  /**
   * @param {...string} args
   * @returns {Promise<{ code: number | null, stdout: string, stderr: string }>}
   */
  async tryCli(...args) {
    const child = spawn(this.binary, args, { env: this.env, stdio: ['ignore', 'pipe', 'pipe'] });
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { code, stdout, stderr };
  }

  /**
   * Stores a secret, as the user would.
   * @param {string} name @param {string} value @param {...string} flags
   */
  storeSecret(name, value, ...flags) {
    execFileSync(this.binary, ['secret', 'set', name, ...flags], { env: this.env, input: value, stdio: 'pipe' });
  }

  /** Ends this home's daemon, if it has one, and deletes the folder. */
  async close() {
    if (this.#janitor.exitCode !== null) return;
    this.#janitor.ref();
    this.#janitor.stdin.end();
    await once(this.#janitor, 'exit');
  }
}

/**
 * @param {any} base
 * @param {any} over
 * @returns {any}
 */
function merged(base, over) {
  if (base?.constructor !== Object || over?.constructor !== Object) return over;
  const changes = Object.entries(over).map(([key, value]) => [key, merged(base[key], value)]);
  return Object.fromEntries(Object.entries({ ...base, ...Object.fromEntries(changes) }).filter(([, v]) => v !== null));
}
