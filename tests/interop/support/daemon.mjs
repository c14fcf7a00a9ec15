// One `tabhand serve` in a home of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

import { Api } from './api.mjs';
import { Home, TOKEN } from './home.mjs';

export class Daemon {
  /** What `serve` has printed, on either stream. */
  output = '';

  /** @param {import('./home.mjs').HomeOptions} [options] */
  static async start(options) {
    const daemon = new Daemon(new Home(options));
    await daemon.listening;
    return daemon;
  }

  /** @param {Home} home */
  constructor(home) {
    this.home = home;
    this.api = new Api(0, TOKEN);
    this.process = spawn(home.binary, ['serve', '--port', '0'], { env: home.env, stdio: ['ignore', 'pipe', 'pipe'] });
    this.exited = once(this.process, 'exit');
    /** @type {Promise<void>} */
    this.listening = new Promise((resolve, reject) => {
      this.exited.then(() => reject(new Error(`tabhand serve ended: ${this.output}`)), reject);
      for (const stream of [this.process.stdout, this.process.stderr]) {
        stream.on('data', (chunk) => {
          this.output += chunk;
          this.api.port ||= Number(/http:\/\/127\.0\.0\.1:(\d+)\D/.exec(this.output)?.[1] ?? 0);
          if (this.api.port) resolve();
        });
      }
    });
  }

  /**
   * Ends the daemon and keeps its home, which `new Daemon(home)` can serve again.
   * @param {NodeJS.Signals} [signal]
   */
  async stop(signal = 'SIGTERM') {
    this.process.kill(signal);
    await this.exited;
  }

  async close() {
    await this.stop();
    await this.home.close();
  }
}
