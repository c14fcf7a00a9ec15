// A web app's server, with its data in a folder of its own.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { eventually } from '../support/index.mjs';

export class AppServer {
  /** @type {Record<string, string>} For the app's own API. */
  headers = {};
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #process;

  /** Not every app can be given port 0 and then asked for its address. */
  static async onFreePort() {
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const { port } = /** @type {import('node:net').AddressInfo} */ (probe.address());
    await once(probe.close(), 'close');
    return new AppServer(port);
  }

  /**
   * @param {number} port
   * @param {string} [folder] that of a server that already runs
   */
  constructor(port, folder = mkdtempSync(join(tmpdir(), 'tabhand-app-'))) {
    this.port = port;
    this.folder = folder;
    this.url = `http://127.0.0.1:${port}`;
  }

  /**
   * @param {string} command
   * @param {string[]} args
   */
  async run(command, args) {
    const child = spawn(command, args, { cwd: this.folder, stdio: ['ignore', 'ignore', 'inherit'] });
    this.#process = child;
    const kill = () => child.kill('SIGKILL');
    process.once('exit', kill);
    child.once('exit', () => process.off('exit', kill));
    await eventually(`${command} answers`, () => {
      assert.equal(child.exitCode, null, `${command} ended`);
      return fetch(this.url, { method: 'HEAD' }).catch(() => false);
    });
  }

  /**
   * Calls the app's own API. Gives null for 404 and for an empty reply.
   * @param {string} path
   * @param {string} [method]
   * @param {object} [body]
   * @returns {Promise<any>}
   */
  async api(path, method = 'GET', body = undefined) {
    const headers = { ...this.headers, 'Content-Type': 'application/json' };
    const response = await fetch(this.url + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (response.status === 404 && method === 'GET') return null;
    assert.ok(response.ok, `${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : null;
  }

  async close() {
    if (this.#process?.kill('SIGKILL')) await once(this.#process, 'exit');
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
