// The WebSocket to the daemon, which reconnects whenever it drops. `../session.rs` is the other side.

const UNKNOWN_KEY = 4001;
const SHUTTING_DOWN = 1012;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;

/**
 * @typedef {object} Tab
 * @property {string} targetId
 * @property {string} suggestedTargetId
 * @property {string} title
 * @property {string} url
 * @property {string | null} opener
 * @property {string | null} blocked
 * @property {{ id: string, type: string, message: string, defaultValue?: string } | null} dialog
 * @property {import('./sign-in.js').Prompt | null} signIn
 * @property {boolean} needsPassword
 * @property {boolean} isLoading
 * @property {boolean} hasCrashed
 * @property {boolean} isHeld
 * @property {number} denials
 * @property {string | null} denial
 */

/** @typedef {{ name: string, isDefault: boolean, isRunning: boolean, tabs: Tab[] | null }} Profile */
/**
 * @typedef {object} Overview
 * @property {Profile[]} profiles
 * @property {string | null} currentTab Where the agent's next call goes.
 * @property {import('./approvals.js').Approval[]} approvals
 */
/** @typedef {{ targetId: string, url: string, width: number, height: number, isStreamed: boolean }} Header */
/** @typedef {'connecting' | 'open' | 'dropped' | 'locked' | 'ended'} Phase */

/**
 * @typedef {object} Listener
 * @property {(phase: Phase) => void} phase
 * @property {(overview: Overview) => void} overview
 * @property {(error: string) => void} trouble Called instead of `overview` while the config cannot be read.
 * @property {(feed: import('./feed.js').Feed) => void} feed
 * @property {(news: import('./asking.js').News) => void} asking
 * @property {(header: Header, jpeg: Blob) => Promise<void>} picture
 */

export class Connection {
  /** Whether the browser's shortcuts go with the Command key. */
  isMac = false;
  /** @type {WebSocket | undefined} Set only once the daemon has accepted the key. */
  #socket;
  #listener;
  #retryMs = FIRST_RETRY_MS;
  #lastId = 0;
  /** @type {Map<number, PromiseWithResolvers<any>>} */
  #asked = new Map();

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  dial() {
    const socket = new WebSocket(`ws://${location.host}/socket`);
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => socket.send(sessionStorage.getItem('key') ?? '');
    socket.onmessage = ({ data }) => (typeof data === 'string' ? this.#onMessage(JSON.parse(data), socket) : this.#onPicture(data));
    socket.onclose = ({ code }) => this.#onClose(code);
  }

  /** @param {object} message Dropped while there is no connection. */
  send(message) {
    this.#socket?.send(JSON.stringify(message));
  }

  /**
   * @param {object} command
   * @returns {Promise<any>}
   */
  async ask(command) {
    if (!this.#socket) throw new Error('There is no connection to tabhand.');
    const answer = Promise.withResolvers();
    this.#asked.set(++this.#lastId, answer);
    this.send({ type: 'ask', id: this.#lastId, command });
    return answer.promise;
  }

  /**
   * @param {any} message
   * @param {WebSocket} socket
   */
  #onMessage(message, socket) {
    if (message.type === 'welcome') {
      [this.#socket, this.isMac, this.#retryMs] = [socket, message.isMac, FIRST_RETRY_MS];
      this.#listener.phase('open');
    } else if (message.type === 'overview') {
      this.#listener.overview(message);
    } else if (message.type === 'trouble') {
      this.#listener.trouble(message.error);
    } else if (message.type === 'asking') {
      this.#listener.asking(message);
    } else if (message.type === 'feed') {
      this.#listener.feed(message.feed);
    } else {
      const answer = this.#asked.get(message.id);
      this.#asked.delete(message.id);
      if ('error' in message) answer?.reject(new Error(message.error));
      else answer?.resolve(message.result);
    }
  }

  /** @param {ArrayBuffer} data */
  async #onPicture(data) {
    const end = 4 + new DataView(data).getUint32(0);
    const header = JSON.parse(new TextDecoder().decode(data.slice(4, end)));
    try {
      await this.#listener.picture(header, new Blob([new Uint8Array(data, end)], { type: 'image/jpeg' }));
    } finally {
      this.send({ type: 'drawn' });
    }
  }

  /** @param {number} code */
  #onClose(code) {
    this.#socket = undefined;
    for (const { reject } of this.#asked.values()) reject(new Error('The connection to tabhand was lost.'));
    this.#asked.clear();
    if (code === UNKNOWN_KEY || code === SHUTTING_DOWN) {
      sessionStorage.removeItem('key');
      this.#listener.phase(code === UNKNOWN_KEY ? 'locked' : 'ended');
      return;
    }
    this.#listener.phase('dropped');
    setTimeout(() => this.dial(), this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
  }
}
