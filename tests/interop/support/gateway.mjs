// A client for the gateway socket.
import { EventEmitter, once } from 'node:events';

import WebSocket from 'ws';

import { TOKEN } from './home.mjs';

export class Operator {
  #responses = new EventEmitter();
  #sent = 0;

  /**
   * Opens the socket, and waits for its challenge.
   * @param {number} port
   */
  static async open(port) {
    const operator = new Operator(new WebSocket(`ws://127.0.0.1:${port}`));
    await once(operator.socket, 'message');
    return operator;
  }

  /** @param {WebSocket} socket */
  constructor(socket) {
    this.socket = socket;
    /** @type {Promise<number>} the close code */
    this.closed = new Promise((resolve) => socket.on('close', resolve));
    socket.on('message', (data) => {
      const frame = JSON.parse(String(data));
      if (frame.type === 'res') this.#responses.emit(frame.id, frame);
    });
  }

  /**
   * @param {string} method
   * @param {object} params
   * @returns {Promise<any>} the whole response frame
   */
  async call(method, params) {
    const id = String(++this.#sent);
    this.socket.send(JSON.stringify({ type: 'req', id, method, params }));
    return (await once(this.#responses, id))[0];
  }

  /** @param {object} [overrides] */
  connect(overrides) {
    const client = { id: 'gateway-client', version: '1', platform: 'linux', mode: 'backend' };
    const params = { minProtocol: 4, maxProtocol: 4, client, role: 'operator', scopes: ['operator.admin'] };
    return this.call('connect', { ...params, auth: { token: TOKEN }, ...overrides });
  }

  /** @type {(method: string, path: string, more?: object) => Promise<any>} */
  request = (method, path, more) => this.call('browser.request', { method, path, ...more });
}
