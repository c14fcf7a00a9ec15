// `tabhand playwright run`: runs a user's script on one tab. The job is the first line of stdin.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { format } from 'node:util';
import vm from 'node:vm';

import { attach, pageOf } from './attach.mjs';
import { dieWithParent } from './lifeline.mjs';
import { describe } from './words.mjs';

const CONNECT_MS = 30_000;

/**
 * A file without `import` or `export` is the body of an async function, so it may both `await` and `return`.
 * @param {string} file
 * @returns {Promise<unknown>} what it returned or exported
 */
async function load(file) {
  const source = readFileSync(file, 'utf8').replace(/^\uFEFF?(#!.*)?/, '');
  const wrapped = `(async (require, module, exports, __filename, __dirname) => {${source}\n})`;
  let body;
  try {
    const importModuleDynamically = vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
    body = vm.runInThisContext(wrapped, { filename: file, importModuleDynamically });
  } catch {
    return (await import(pathToFileURL(file).href)).default;
  }
  const module = { exports: {} };
  const returned = await body(createRequire(file), module, module.exports, file, dirname(file));
  return typeof module.exports === 'function' ? module.exports : returned;
}

/**
 * Exits once what was printed has been written.
 * @param {number} code
 * @param {string} [complaint]
 * @returns {Promise<never>}
 */
async function exit(code, complaint) {
  await new Promise((written) => process.stdout.write('', written));
  await new Promise((written) => process.stderr.write(complaint ? `${complaint}\n` : '', written));
  process.exit(code);
}

dieWithParent();
const [line] = await once(createInterface({ input: process.stdin }), 'line');
const { url, targetId, file, args } = JSON.parse(line);
/** @param {unknown} error */
const unattached = (error) => exit(1, `Playwright could not attach: ${describe(error)}`);
const browser = await attach(process.argv[2], url, CONNECT_MS).catch(unattached);
const page = await pageOf(browser, targetId, CONNECT_MS).catch(unattached);
const given = { page, context: page.context(), browser, args };

// Playwright dismisses every dialog that nobody listens for, and those of other tabs are not the script's.
for (const other of given.context.pages()) if (other !== page) other.on('dialog', () => {});
// Closing the browser that Playwright attached to only leaves it, and a script may end that way.
let isLeaving = false;
const leave = browser.close.bind(browser);
browser.close = (options) => ((isLeaving = true), leave(options));
browser.on('disconnected', () => isLeaving || exit(1, 'The browser or the daemon has stopped.'));

Object.assign(globalThis, given);
process.argv = [process.execPath, file, ...args];
try {
  const loaded = await load(file);
  const result = typeof loaded === 'function' ? await loaded(given) : loaded;
  if (result !== undefined) console.log(typeof result === 'string' ? result : JSON.stringify(result, null, 2));
  await exit(Number(process.exitCode ?? 0));
} catch (error) {
  await exit(1, format(error));
}
