// The least that can speak CDP to a Chromium over its pipe.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';

export class Cdp {
  /** Emits each event by its method, and each reply by its id. */
  messages = new EventEmitter();
  /** @type {string | undefined} Where commands go. */
  sessionId;
  #process;
  #lastId = 0;

  /**
   * @param {string} browser
   * @param {string} dataFolder
   */
  constructor(browser, dataFolder) {
    const flags = ['--remote-debugging-pipe', `--user-data-dir=${dataFolder}`, '--no-startup-window'];
    this.#process = spawn(browser, flags, { detached: true, stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
    /** @type {Buffer[]} */
    let parts = [];
    this.#process.stdio[4]?.on('data', (/** @type {Buffer} */ chunk) => {
      for (let end; (end = chunk.indexOf(0)) >= 0; chunk = chunk.subarray(end + 1)) {
        this.#announce(Buffer.concat([...parts, chunk.subarray(0, end)]));
        parts = [];
      }
      parts.push(chunk);
    });
  }

  /**
   * Gives the reply undecoded, so that Node's JSON parser stays out of a measurement.
   * @param {string} method
   * @param {object} [params]
   * @returns {Promise<Buffer>}
   */
  async exchange(method, params) {
    const id = ++this.#lastId;
    const pipe = /** @type {import('node:stream').Writable} */ (this.#process.stdio[3]);
    pipe.write(`${JSON.stringify({ id, method, params, sessionId: this.sessionId })}\0`);
    const [reply] = await once(this.messages, `${id}`);
    if (reply.subarray(0, 30).includes('"error"')) throw new Error(`${method}: ${reply}`);
    return reply;
  }

  /**
   * @param {string} method
   * @param {object} [params]
   */
  async send(method, params) {
    return JSON.parse(String(await this.exchange(method, params))).result;
  }

  async close() {
    // The whole group, since a helper that outlives the browser still writes to its folder.
    process.kill(-Number(this.#process.pid), 'SIGKILL');
    await once(this.#process, 'close');
  }

  /** @param {Buffer} message */
  #announce(message) {
    this.messages.emit(/^{"(?:id|method)":"?([\w.]+)/.exec(message.toString('latin1', 0, 100))?.[1] ?? '', message);
  }
}
