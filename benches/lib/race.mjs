// Runs the contenders in turns.
import { setTimeout as sleep } from 'node:timers/promises';

import { COLD_START, OPERATIONS, PAGES, VIEWPORT, showing } from './operations.mjs';

/**
 * @typedef {object} Setting
 * @property {import('./contenders.mjs').Entrant[]} entrants
 * @property {string} browser
 * @property {import('../../tests/interop/support/index.mjs').Site} site
 * @property {number} runs
 * @property {(name: string) => boolean} wanted
 */

/** @typedef {{ name: string, times: Map<string, number[]> }} Result milliseconds by entrant */

export const WARM_UP_RUNS = 2;
/** Lets one tool's leftover work end before the next is timed. */
const BREATHER_MS = 50;

/**
 * @param {Setting} setting
 * @returns {Promise<Result[]>}
 */
export async function race(setting) {
  const results = [];
  const operations = OPERATIONS.filter(({ name }) => setting.wanted(name));
  if (operations.length > 0) {
    await withWarmTools(setting, async (tools) => {
      for (const operation of operations) results.push(await timeWarm(setting, tools, operation));
    });
  }
  if (setting.wanted(COLD_START.name)) results.push(await timeCold(setting));
  return results;
}

/**
 * @template T
 * @param {Pick<Setting, 'entrants' | 'browser' | 'site'>} setting
 * @param {(tools: Map<string, import('./contenders.mjs').Contender>) => Promise<T>} work
 */
export async function withWarmTools({ entrants, browser, site }, work) {
  const tools = new Map(entrants.map(({ name, create }) => [name, create(browser)]));
  try {
    for (const tool of tools.values()) {
      await tool.start(site.url(PAGES.small));
      await tool.resize(...VIEWPORT);
    }
    return await work(tools);
  } finally {
    await Promise.all([...tools.values()].map((tool) => tool.close()));
  }
}

/**
 * Gives each trial a turn per run, and a different one the first turn each time.
 * @param {Map<string, import('./operations.mjs').Trial>} trials
 * @param {number} runs
 */
export async function inTurns(trials, runs) {
  const order = [...trials];
  const times = new Map(order.map(([name]) => [name, /** @type {number[]} */ ([])]));
  for (let run = 0; run < WARM_UP_RUNS + runs; run++) {
    for (const [name, trial] of order) {
      await sleep(BREATHER_MS);
      const { ms } = await trial(run).catch((cause) => Promise.reject(new Error(`${name} failed`, { cause })));
      if (run >= WARM_UP_RUNS) times.get(name)?.push(ms);
    }
    order.push(...order.splice(0, 1));
  }
  return times;
}

/**
 * @param {Setting} setting
 * @param {Map<string, import('./contenders.mjs').Contender>} tools
 * @param {import('./operations.mjs').Operation} operation
 */
async function timeWarm({ site, runs }, tools, { name, page, prepare }) {
  console.error(`timing ${name}`);
  const trials = new Map();
  for (const [entrant, tool] of tools) {
    await tool.navigate(site.url(page));
    const trial = await prepare(tool, site.url(page));
    if (trial) trials.set(entrant, trial);
  }
  return { name, times: await inTurns(trials, runs) };
}

/** @param {Setting} setting */
async function timeCold({ entrants, browser, site, runs }) {
  console.error(`timing ${COLD_START.name}`);
  const trialOf = (/** @type {import('./contenders.mjs').Entrant} */ entrant) => async () => {
    const tool = entrant.create(browser);
    try {
      const started = await tool.start(site.url(PAGES.small));
      const read = showing(await tool.snapshot(), 'Start again');
      return { ms: started.ms + read.ms, output: read.output };
    } finally {
      await tool.close();
    }
  };
  const trials = new Map(entrants.map((entrant) => [entrant.name, trialOf(entrant)]));
  return { ...COLD_START, times: await inTurns(trials, Math.ceil(runs / 2)) };
}
