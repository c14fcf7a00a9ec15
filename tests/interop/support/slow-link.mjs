// A TCP proxy on loopback that adds delay, and counts the round trips that are made over a WebSocket through it.
import { once } from 'node:events';
import net from 'node:net';

export class SlowLink {
  /** What a round trip gains. */
  delayMs = 0;
  // Each chunk is one round trip deeper than the deepest answer that its sender had received.
  #deepestSent = 0;
  #deepestAnswered = 0;
  #server = net.createServer({ noDelay: true }).unref();

  /** @param {number} port on loopback */
  static async to(port) {
    const link = new SlowLink();
    link.#server.on('connection', (near) => link.#join(near, net.connect({ port, host: '127.0.0.1', noDelay: true })));
    await once(link.#server.listen(0, '127.0.0.1'), 'listening');
    return link;
  }

  get url() {
    return `http://127.0.0.1:${/** @type {net.AddressInfo} */ (this.#server.address()).port}`;
  }

  /**
   * How many round trips, one after another, `work` waited for, and how long it took.
   * @param {() => Promise<unknown>} work
   */
  async measure(work) {
    const [before, began] = [(this.#deepestAnswered = this.#deepestSent), performance.now()];
    await work();
    return { trips: this.#deepestAnswered - before, ms: performance.now() - began };
  }

  /**
   * @param {net.Socket} near
   * @param {net.Socket} far
   */
  #join(near, far) {
    const later = (/** @type {() => unknown} */ step) => setTimeout(step, this.delayMs / 2);
    let [isCounted, arrived] = [false, 0];
    near.on('data', (chunk) => {
      isCounted ||= chunk.includes('Upgrade: websocket');
      const depth = isCounted ? this.#deepestAnswered + 1 : 0;
      this.#deepestSent = Math.max(this.#deepestSent, depth);
      later(() => ((arrived = depth), far.write(chunk)));
    });
    far.on('data', (chunk) => {
      const depth = arrived;
      later(() => ((this.#deepestAnswered = Math.max(this.#deepestAnswered, depth)), near.write(chunk)));
    });
    near.on('error', () => {}).on('close', () => later(() => far.end()));
    far.on('error', () => {}).on('close', () => later(() => near.end()));
  }
}
