// Runs Playwright for the daemon. It reads one request per line, and answers each with `{id}` or `{id, error}`.
// The requests are defined in `browser/playwright/protocol.rs`.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

import { perform } from './actions.mjs';
import { attach, pageOf } from './attach.mjs';
import { die, dieWithParent } from './lifeline.mjs';
import { Trace } from './trace.mjs';
import { describe } from './words.mjs';

const [playwright, scratch] = process.argv.slice(2);
const reply = process.stdout.write.bind(process.stdout);
/** @type {Map<number, AbortController>} */
const running = new Map();
/** @type {import('playwright-core').Browser} */
let browser;
/** @type {Trace} */
let trace;

/** @type {Record<string, (request: any, limits: import('./actions.mjs').Limits) => Promise<unknown>>} */
const METHODS = {
  async connect({ url }, { timeout }) {
    browser = await attach(playwright, url, timeout);
    browser.on('disconnected', () => die(scratch));
    const [context] = browser.contexts();
    // Playwright dismisses every dialog that has no listener, but tabhand answers dialogs itself.
    context.on('dialog', () => {});
    trace = new Trace(context);
  },
  act: async ({ targetId, action, elements }, limits) =>
    perform(await pageOf(browser, targetId, limits.timeout), action, elements, limits),
  startTrace: ({ screenshots, snapshots, sources }) => trace.start({ screenshots, snapshots, sources }),
  stopTrace: ({ path }) => trace.stop(path),
  beginStep: ({ step, name }) => trace.begin(step, name),
  endStep: ({ step }) => trace.end(step),
  capture: async ({ targetId }, { timeout }) => trace.capture(await pageOf(browser, targetId, timeout)),
  cancel: async ({ call }) => running.get(call)?.abort(),
};

/** Some Playwright calls take no timeout, so we add one. It fires later than Playwright's, whose message is better. */
const TIMEOUT_MARGIN_MS = 1000;

/** @param {{ id: number, method: string, timeoutMs: number }} request */
async function answer(request) {
  const { id, method, timeoutMs } = request;
  const control = new AbortController();
  running.set(id, control);
  const { signal } = control;
  const late = sleep(timeoutMs + TIMEOUT_MARGIN_MS, undefined, { signal }).then(() => {
    throw new Error(`the page did not answer within ${timeoutMs} ms`);
  });
  const work = METHODS[method](request, { timeout: timeoutMs, signal });
  const error = await Promise.race([work, late]).then(() => undefined, describe);
  running.delete(id);
  control.abort();
  reply(`${JSON.stringify({ id, error })}\n`);
}

// Stdout is only for replies, so any other output goes to stderr.
process.stdout.write = process.stderr.write.bind(process.stderr);
dieWithParent(scratch);
for await (const line of createInterface({ input: process.stdin })) {
  answer(JSON.parse(line, (_, value) => value ?? undefined));
}
die(scratch);
