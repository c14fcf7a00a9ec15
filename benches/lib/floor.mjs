// The floor: only the CDP calls that an operation can't do without, sent from this process with no checks.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { Cdp } from './cdp.mjs';
import { timed } from './stopwatch.mjs';

const WALK = readFileSync(new URL('../pages/walk.js', import.meta.url), 'utf8').replace('export ', '');

/** @type {import('./contenders.mjs').Entrant} */
export const FLOOR = { name: 'floor', create: (browser) => new Floor(browser) };

class Floor {
  #folder = mkdtempSync(join(tmpdir(), 'tabhand-floor-'));
  #browser;
  /** @type {Cdp | undefined} */
  #connection;
  #frameId = '';
  /** @type {number | undefined} The isolated world of the current document. */
  #world;

  /** @param {string} browser */
  constructor(browser) {
    this.#browser = browser;
  }

  get #cdp() {
    return (this.#connection ??= new Cdp(this.#browser, this.#folder));
  }

  /** @param {string} url */
  start(url) {
    return timed(async () => {
      const { targetId } = await this.#cdp.send('Target.createTarget', { url: 'about:blank' });
      this.#cdp.sessionId = (await this.#cdp.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
      await this.#cdp.send('Page.enable');
      await this.navigate(url);
    });
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    const metrics = { width, height, deviceScaleFactor: 1, mobile: false };
    return timed(() => this.#cdp.send('Emulation.setDeviceMetricsOverride', metrics));
  }

  /** @param {string} url */
  navigate(url) {
    return timed(async () => {
      const loaded = once(this.#cdp.messages, 'Page.loadEventFired');
      this.#frameId = (await this.#cdp.send('Page.navigate', { url })).frameId;
      this.#world = undefined;
      await loaded;
    });
  }

  /** @param {string} expression */
  evaluate(expression) {
    return timed(() => this.#value(expression));
  }

  /** @param {string} name */
  async find(name) {
    return `document.getElementById(${JSON.stringify(name.toLowerCase())})`;
  }

  /** @param {string} element */
  click(element) {
    return timed(async () => {
      const box = await this.#value(`${element}.getBoundingClientRect().toJSON()`);
      const at = { x: box.x + box.width / 2, y: box.y + box.height / 2, button: 'left', clickCount: 1 };
      const send = (/** @type {string} */ type) => this.#cdp.exchange('Input.dispatchMouseEvent', { type, ...at });
      await Promise.all([send('mousePressed'), send('mouseReleased')]);
    });
  }

  /**
   * @param {string} element
   * @param {string} text
   */
  type(element, text) {
    return timed(async () => {
      await this.#value(`${element}.focus(), ${element}.select()`);
      await this.#cdp.exchange('Input.insertText', { text });
    });
  }

  screenshot() {
    return timed(async () => {
      const { data } = await this.#cdp.send('Page.captureScreenshot', { optimizeForSpeed: true });
      const path = join(this.#folder, 'shot.png');
      writeFileSync(path, data, 'base64');
      return path;
    });
  }

  snapshot() {
    return timed(() => this.#walk('*'));
  }

  interactiveSnapshot() {
    return timed(() => this.#walk('a, button, input, select, textarea'));
  }

  async accessibilityTree() {
    const tree = await timed(async () => (await this.#cdp.exchange('Accessibility.getFullAXTree')).length);
    await this.#cdp.send('Accessibility.disable');
    return tree;
  }

  async close() {
    await this.#connection?.close();
    rmSync(this.#folder, { recursive: true, maxRetries: 5 });
  }

  /** @param {string} selector */
  async #walk(selector) {
    this.#world ??= (await this.#cdp.send('Page.createIsolatedWorld', { frameId: this.#frameId })).executionContextId;
    const call = { functionDeclaration: WALK, arguments: [{ value: selector }], executionContextId: this.#world };
    return (await this.#cdp.send('Runtime.callFunctionOn', call)).result.value;
  }

  /** @param {string} expression */
  async #value(expression) {
    const call = { expression, returnByValue: true, awaitPromise: true };
    return (await this.#cdp.send('Runtime.evaluate', call)).result.value;
  }
}
