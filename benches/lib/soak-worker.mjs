// One tab's share of the soak run: random operations, each held to its deadline and to what the page itself reports.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';

import { Tab, refIn } from '../../tests/interop/support/index.mjs';

const TIMEOUT_MS = 15_000;
/** Opening a tab may have to launch the browser first. */
const OPEN_TIMEOUT_MS = 35_000;
/** For the reply's way back, on a busy machine. */
const GRACE_MS = 2000;

/** An error reply, which is right when the page was killed. Anything else that is thrown is a broken promise. */
export class Refused extends Error {}

export class Worker {
  /** @type {Tab | undefined} */
  tab;
  openedAt = 0;
  slowestMs = 0;
  #api;
  #site;
  #random;
  /** Names the current document in its reports. */
  #visit = '';
  #snapshot = '';
  #size = 0;

  /**
   * @param {import('../../tests/interop/support/index.mjs').Api} api
   * @param {import('../../tests/interop/support/index.mjs').Site} site
   * @param {(below: number) => number} random
   */
  constructor(api, site, random) {
    this.#api = api;
    this.#site = site;
    this.#random = random;
  }

  /** @type {[weight: number, operation: () => Promise<unknown>][]} */
  #mix = [
    [8, () => this.#act('click', { kind: 'click', ref: this.#ref('Press') })],
    [4, () => this.#act('frame click', { kind: 'click', ref: this.#ref('Inner') })],
    [6, (text = randomUUID()) => this.#act(`type ${text}`, { kind: 'type', ref: this.#ref('Note'), text })],
    [3, () => this.#act('press F9', { kind: 'press', key: 'F9' })],
    [3, () => this.#select()],
    [6, () => this.evaluate()],
    [6, () => this.#read()],
    [1, () => this.#answerDialog()],
    [1, () => this.#screenshot()],
    [1, () => this.#navigate()],
    [1, () => this.reopen()],
  ];

  /** Does one operation. After a refusal, that is to start again in a new tab. */
  async step() {
    const choices = this.#mix.flatMap(([weight, operation]) => Array(weight).fill(operation));
    try {
      await (this.#snapshot ? choices[this.#random(choices.length)]() : this.reopen());
    } catch (error) {
      this.#snapshot = '';
      throw error;
    }
  }

  async reopen() {
    const old = this.tab;
    this.tab = undefined;
    this.#snapshot = '';
    this.openedAt = performance.now();
    // The old tab may have gone with its browser.
    if (old) await this.#call('DELETE', `/tabs/${old.id}`).catch(ignoreRefusal);
    const { targetId } = await this.#call('POST', '/tabs/open', { url: this.#newVisit() }, OPEN_TIMEOUT_MS);
    this.tab = new Tab(this.#api, targetId);
    await this.#act('load', { kind: 'wait', loadState: 'load' });
    await this.#read();
  }

  async evaluate() {
    const { result } = await this.#call('POST', '/act', { kind: 'evaluate', fn: '() => visit' });
    confirm(result === this.#visit, `evaluate gave ${result} in ${this.#visit}`);
  }

  #newVisit() {
    [this.#visit, this.#size] = [randomUUID(), 0];
    return this.#site.url(`/soak?visit=${this.#visit}`);
  }

  async #navigate() {
    await this.#call('POST', '/navigate', { url: this.#newVisit() });
    this.#expectReport('load');
    await this.#read();
  }

  async #read() {
    this.#snapshot = (await this.#call('GET', '/snapshot')).snapshot;
    confirm(this.#snapshot.includes('"Note"'), `the snapshot lacks the page: ${this.#snapshot}`);
    // The frame has a renderer of its own, and the page is rightly read without it once that is killed.
    if (!this.#snapshot.includes('"Inner"')) throw new Refused('the frame is missing from the snapshot');
  }

  #select() {
    this.#size = (this.#size + 1) % 20;
    return this.#act(`select ${this.#size}`, { kind: 'select', ref: this.#ref('Size'), values: [`${this.#size}`] });
  }

  async #answerDialog() {
    await this.#call('POST', '/hooks/dialog', { accept: true });
    await this.#act('confirm true', { kind: 'click', ref: this.#ref('Ask') });
  }

  async #screenshot() {
    const { path } = await this.#call('POST', '/screenshot');
    confirm(readFileSync(path).includes('IEND'), `${path} is not a whole PNG`);
  }

  /** @param {string} name */
  #ref(name) {
    return refIn(this.#snapshot, name);
  }

  /**
   * @param {string} report what the page must have said by the time that the action succeeds
   * @param {Record<string, unknown>} body
   */
  async #act(report, body) {
    await this.#call('POST', '/act', body);
    this.#expectReport(report);
  }

  /** @param {string} what */
  #expectReport(what) {
    const at = this.#site.reports.lastIndexOf(`${this.#visit} ${what}`);
    confirm(at >= 0, `a success that the page never saw: ${what}`);
    this.#site.reports.splice(at, 1);
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {Record<string, unknown>} [fields]
   */
  async #call(method, path, fields, timeoutMs = TIMEOUT_MS) {
    const asked = `${method} ${path} ${fields?.kind ?? ''}`;
    const began = performance.now();
    let timer;
    /** @type {Promise<never>} */
    const overdue = new Promise((_, reject) => {
      timer = setTimeout(() => reject(new Error(`${asked} outlived its deadline`)), timeoutMs + GRACE_MS);
    });
    try {
      const reply = (this.tab ?? this.#api).request(method, path, { timeoutMs, ...fields });
      const { status, body } = await Promise.race([reply, overdue]);
      if (status !== 200) throw new Refused(`${asked}: ${status} ${body.error}`);
      return body;
    } finally {
      clearTimeout(timer);
      this.slowestMs = Math.max(this.slowestMs, performance.now() - began);
    }
  }
}

/** @param {unknown} error */
function ignoreRefusal(error) {
  if (!(error instanceof Refused)) throw error;
}

/**
 * @param {boolean} holds
 * @param {string} otherwise
 */
function confirm(holds, otherwise) {
  if (!holds) throw new Error(otherwise);
}
