// A client for the HTTP API. It keeps its connections alive.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';

import { PATIENCE_MS, eventually } from './wait.mjs';

/** @typedef {Record<string, unknown>} Fields */
/** @typedef {{ status: number, body: any }} Reply */

const agent = new http.Agent({ keepAlive: true, timeout: 4000 });

class Client {
  /** @param {(method: string, path: string, fields?: Fields) => Promise<Reply>} request */
  constructor(request) {
    /** Sends the fields as the body of a POST, or else as the query. The reply may be an error. */
    this.request = request;
  }

  /** @type {(path: string, query?: Fields) => Promise<any>} */
  get = (path, query) => this.#succeed('GET', path, query);

  /** @type {(path: string, body?: Fields) => Promise<any>} */
  post = (path, body) => this.#succeed('POST', path, body);

  /**
   * @param {string} method
   * @param {string} path
   * @param {Fields} [fields]
   */
  async #succeed(method, path, fields) {
    const { status, body } = await this.request(method, path, fields);
    if (status !== 200) assert.fail(`${method} ${path} ${JSON.stringify(fields)}: ${status} ${JSON.stringify(body)}`);
    return body;
  }
}

export class Api extends Client {
  /**
   * @param {number} port
   * @param {string} token
   * @param {string} [profile]
   */
  constructor(port, token, profile) {
    super((method, path, fields = {}) => this.#send(method, path, fields));
    this.port = port;
    this.token = token;
    this.profile = profile;
  }

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  /** @param {string} name */
  inProfile(name) {
    return new Api(this.port, this.token, name);
  }

  /**
   * Opens a tab and waits for its load event.
   * @param {string} url
   */
  async open(url) {
    const tab = new Tab(this, (await this.post('/tabs/open', { url })).targetId);
    await tab.act('wait', { loadState: 'load', timeoutMs: PATIENCE_MS });
    return tab;
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {Fields} fields
   * @returns {Promise<Reply>}
   */
  async #send(method, path, fields) {
    const url = new URL(path, this.url);
    const query = { profile: this.profile, ...(method === 'POST' ? {} : fields) };
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' };
    const request = http.request(url, { method, headers, agent });
    request.end(method === 'POST' ? JSON.stringify(fields) : undefined);
    const [response] = await once(request, 'response');
    return { status: response.statusCode, body: await json(response) };
  }
}

export class Tab extends Client {
  /**
   * @param {Api} api
   * @param {string} id any handle of the tab
   */
  constructor(api, id) {
    super((method, path, fields) => api.request(method, path, { targetId: id, ...fields }));
    this.id = id;
  }

  /** @type {(kind: string, fields?: Fields) => Promise<any>} */
  act = (kind, fields) => this.post('/act', { kind, ...fields });

  /** @type {(kind: string, fields?: Fields) => Promise<Reply>} */
  tryAct = (kind, fields) => this.request('POST', '/act', { kind, ...fields });

  /** @type {(name: string) => Promise<any>} */
  click = async (name) => this.act('click', { ref: await this.refOf(name) });

  /** @type {(expression: string) => Promise<any>} */
  eval = async (expression) => (await this.act('evaluate', { fn: `() => (${expression})` })).result;

  /** @type {(expression: string) => Promise<any>} */
  eventually = (expression) => eventually(expression, () => this.eval(expression));

  /** @type {(options?: Fields) => Promise<string>} */
  snapshot = async (options) => (await this.get('/snapshot', { timeoutMs: 60_000, ...options })).snapshot;

  /** @type {(name: string) => Promise<string>} */
  refOf = async (name) => refIn(await this.snapshot(), name);
}

/**
 * The ref on the first line that has exactly this name in quotes, or else holds this text, such as `button "Save"`. A
 * line of a view may have several, and then it is the one that follows the name.
 * @param {string} snapshot
 * @param {string} name
 */
export function refIn(snapshot, name) {
  const lines = snapshot.split('\n').filter((line) => /\bref=\w/.test(line));
  const line = lines.find((line) => line.includes(`"${name}"`)) ?? lines.find((line) => line.includes(name));
  const rest = line?.slice(line.indexOf(line.includes(`"${name}"`) ? `"${name}"` : name)) ?? '';
  return (/\bref=(\w+)/.exec(rest) ?? /\bref=(\w+)/.exec(line ?? ''))?.[1] ?? assert.fail(`no ref for ${name} in:\n${snapshot.slice(0, 4000)}`);
}
