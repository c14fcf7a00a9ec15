// A Playwright trace in which each of tabhand's operations is a named step.

/** @typedef {import('playwright-core').Page} Page */

export class Trace {
  #tracing;
  /** @type {number | undefined} */
  #openStep;

  /** @param {import('playwright-core').BrowserContext} context */
  constructor(context) {
    this.#tracing = context.tracing;
  }

  /** @param {{ screenshots: boolean, snapshots: boolean, sources: boolean }} options */
  async start(options) {
    // If the caller of an earlier start disconnected, its trace is still running.
    await this.#tracing.stop();
    await this.#tracing.start({ title: 'tabhand', ...options });
  }

  /** @param {string} path */
  async stop(path) {
    await Promise.all([this.end(this.#openStep), this.#tracing.stop({ path })]);
  }

  /**
   * Playwright nests steps that overlap, so a new one ends the one before it.
   * @param {number} step
   * @param {string} name
   */
  async begin(step, name) {
    const ended = this.end(this.#openStep);
    this.#openStep = step;
    await Promise.all([ended, this.#tracing.group(name, { location: { file: 'tabhand' } })]);
  }

  /** @param {number | undefined} step */
  async end(step) {
    if (step === undefined || step !== this.#openStep) return;
    this.#openStep = undefined;
    await this.#tracing.groupEnd();
  }

  /**
   * Playwright snapshots the DOM only around its own calls, so this makes a call that does nothing.
   * @param {Page} page
   */
  async capture(page) {
    await page.evaluate('0');
  }
}
