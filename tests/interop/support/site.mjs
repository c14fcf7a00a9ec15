// A web server on loopback. 127.0.0.1 and localhost reach it as two sites, which Chromium keeps in two processes.
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import http from 'node:http';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';

import { eventually } from './wait.mjs';

const REPORT = readFileSync(new URL('../../fixtures/report.js', import.meta.url), 'utf8');
const HTML = 'text/html; charset=utf-8';
/** @type {Record<string, string>} */
const TYPES = { '.html': HTML, '.css': 'text/css', '.js': 'text/javascript', '.svg': 'image/svg+xml' };

/**
 * A document whose scripts can call `report(value)`.
 * @param {string} html
 */
export function page(html) {
  return `<!doctype html><script>${REPORT}</script>${html}`;
}

/** The folder of the Python manual, whose pages are the real ones that tests and benchmarks read. */
export function pythonManual() {
  if (process.env.PYTHON_MANUAL) return process.env.PYTHON_MANUAL;
  const folders = readdirSync('/usr/share/doc').map((name) => join('/usr/share/doc', name, 'html'));
  const found = folders.find((folder) => existsSync(join(folder, 'library/stdtypes.html')));
  if (!found) throw new Error('no Python manual: install python3-doc, or set PYTHON_MANUAL to its html folder');
  return found;
}

export class Site {
  /** @type {unknown[]} What pages have passed to `report`, in order. */
  reports = [];
  /** @type {http.IncomingMessage[]} */
  requests = [];
  /** @type {string | undefined} Answers paths that have no route. */
  folder;
  /** @type {Map<string, http.RequestListener>} */
  #routes = new Map();
  // A browser may hang up at any point, and that is no fault.
  #server = http.createServer((request, response) => this.#answer(request, response).catch(() => response.destroy()));

  static async start() {
    const site = new Site();
    await once(site.#server.listen(0, '127.0.0.1'), 'listening');
    return site;
  }

  get port() {
    return /** @type {import('node:net').AddressInfo} */ (this.#server.address()).port;
  }

  /** @param {string} path */
  url(path) {
    return `http://127.0.0.1:${this.port}${path}`;
  }

  /**
   * The same address on the other site.
   * @param {string} url
   */
  crossSite(url) {
    return url.replace('127.0.0.1', 'localhost');
  }

  /**
   * Serves a page, and returns its URL.
   * @param {string} html
   */
  page(html, path = `/page-${this.#routes.size}`) {
    return this.route(path, (_, response) => response.end(page(html)));
  }

  /**
   * Answers a path with `handler`, as HTML unless it says otherwise, and returns its URL.
   * @param {string} path
   * @param {http.RequestListener} handler
   */
  route(path, handler) {
    this.#routes.set(path, handler);
    return this.url(path);
  }

  /** @param {number} count */
  async waitForReports(count) {
    await eventually(`pages have made ${count} reports`, () => this.reports.length >= count);
    return this.reports;
  }

  async close() {
    this.#server.close().closeAllConnections();
    await once(this.#server, 'close');
  }

  /**
   * @param {http.IncomingMessage} request
   * @param {http.ServerResponse} response
   */
  async #answer(request, response) {
    this.requests.push(request);
    const path = new URL(request.url ?? '/', 'http://site').pathname;
    const handler = this.#routes.get(path);
    if (handler) return handler(request, response.setHeader('content-type', HTML));
    if (path === '/report') this.reports.push(JSON.parse(await text(request)));
    // A 404 for the icon would show up in the console log.
    if (path === '/report' || path === '/favicon.ico') {
      return response.writeHead(204, { 'access-control-allow-origin': '*' }).end();
    }
    const file = this.folder && (await readFile(join(this.folder, path)).catch(() => undefined));
    if (!file) return response.writeHead(404).end('Not here');
    return response.writeHead(200, { 'content-type': TYPES[extname(path)] ?? 'application/octet-stream' }).end(file);
  }
}
