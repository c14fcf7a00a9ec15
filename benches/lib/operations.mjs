// What is timed. Each operation also checks, off the clock, that it really happened.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';

/** @typedef {import('./contenders.mjs').Contender} Contender */
/** @typedef {import('./stopwatch.mjs').Timed} Timed */
/** @typedef {(run: number) => Promise<Timed>} Trial */

/**
 * @typedef {object} Operation
 * @property {string} name
 * @property {string} page
 * @property {(tool: Contender, url: string) => Promise<Trial | undefined>} prepare gives nothing if the tool lacks it
 */

export const VIEWPORT = /** @type {const} */ ([1280, 720]);
export const PAGES = { small: '/form.html', medium: '/library/json.html', large: '/library/stdtypes.html' };

/** @type {Operation[]} */
export const OPERATIONS = [
  { name: 'evaluate', page: PAGES.small, prepare: evaluating },
  { name: 'click', page: PAGES.small, prepare: clicking },
  { name: 'type into a field', page: PAGES.small, prepare: typing },
  { name: 'navigate', page: PAGES.small, prepare: navigating },
  { name: 'screenshot, medium', page: PAGES.medium, prepare: capturing },
  { name: 'snapshot, small', page: PAGES.small, prepare: reading('snapshot') },
  { name: 'snapshot, medium', page: PAGES.medium, prepare: reading('snapshot') },
  { name: 'snapshot, large', page: PAGES.large, prepare: reading('snapshot') },
  { name: 'interactive snapshot, large', page: PAGES.large, prepare: reading('interactiveSnapshot') },
];

export const COLD_START = { name: 'cold start to first snapshot' };

/**
 * Puts a new button at the end of the page, and waits until it has been laid out. No cache can know of it, and a
 * snapshot that shows it was not cut short.
 * @param {(expression: string) => Promise<unknown>} evaluate
 * @param {number} run
 */
export async function changePage(evaluate, run) {
  const name = `Marker ${run}.`;
  await evaluate(`new Promise((done) => {
    document.getElementById('marker')?.remove();
    document.body.insertAdjacentHTML('beforeend', '<button id="marker">${name}</button>');
    requestAnimationFrame(() => requestAnimationFrame(() => done(true)));
  })`);
  return name;
}

/**
 * @param {Timed} result
 * @param {string} expected
 */
export function showing(result, expected) {
  assert.ok(result.output.includes(expected), `expected ${expected} in: ${result.output.slice(-500)}`);
  return result;
}

/** @type {Operation['prepare']} */
async function evaluating(tool) {
  return async (run) => showing(await tool.evaluate(`document.title + ${run}`), `Order${run}`);
}

/** @type {Operation['prepare']} */
async function clicking(tool) {
  const button = await tool.find('Add');
  return async (run) => {
    const result = await tool.click(button);
    showing(await tool.evaluate('"(" + count.value + ")"'), `(${run + 1})`);
    return result;
  };
}

/** @type {Operation['prepare']} */
async function typing(tool) {
  const field = await tool.find('Name');
  return async (run) => {
    const result = await tool.type(field, `Customer number ${run}`);
    showing(await tool.evaluate('"(" + document.getElementById("name").value + ")"'), `(Customer number ${run})`);
    return result;
  };
}

/** @type {Operation['prepare']} */
async function navigating(tool, url) {
  return async (run) => {
    const result = await tool.navigate(`${url}?run=${run}`);
    showing(await tool.evaluate('location.search + document.readyState'), `?run=${run}complete`);
    return result;
  };
}

/** @type {Operation['prepare']} */
async function capturing(tool) {
  return async (run) => {
    await changePage((expression) => tool.evaluate(expression), run);
    const result = await tool.screenshot();
    const path = /\/\S+\.png/.exec(result.output)?.[0] ?? assert.fail(`no PNG named in: ${result.output}`);
    const png = readFileSync(path);
    assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], VIEWPORT);
    rmSync(path);
    return result;
  };
}

/**
 * @param {'snapshot' | 'interactiveSnapshot'} style
 * @returns {Operation['prepare']}
 */
function reading(style) {
  return async (tool) => {
    const read = tool[style]?.bind(tool);
    if (!read) return undefined;
    return async (run) => {
      const marker = await changePage((expression) => tool.evaluate(expression), run);
      return showing(await read(), marker);
    };
  };
}
