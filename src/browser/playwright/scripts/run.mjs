// `tabhand playwright run`: runs a user's script on one tab. The job is on stdin.
import { createRequire, register } from 'node:module';
import { dirname } from 'node:path';
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { format } from 'node:util';
import vm from 'node:vm';

import { attach, pageOf } from './attach.mjs';
import { dieWithParent } from './lifeline.mjs';
import { describe } from './words.mjs';

const CONNECT_MS = 30_000;

/** @typedef {{ file: string, source: string, isPlain: boolean }} Script `isPlain` if Node can read the file itself. */

/**
 * A file without `import` or `export` is the body of an async function, so it may both `await` and `return`.
 * @param {Script} script
 * @returns {Promise<unknown>} what it returned or exported
 */
async function load({ file, source: text, isPlain }) {
  const source = text.replace(/^(\s*)#!.*/, '$1');
  const wrapped = `(async (require, module, exports, __filename, __dirname) => {${source}\n})`;
  let body;
  try {
    const importModuleDynamically = vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
    body = vm.runInThisContext(wrapped, { filename: file, importModuleDynamically });
  } catch {
    const url = pathToFileURL(file).href;
    // Node loads a module only if it knows the file's extension.
    if (!isPlain || !/\.[cm]?[jt]s$/.test(file)) register('./source.mjs', import.meta.url, { data: { url, source } });
    return (await import(url)).default;
  }
  const module = { exports: {} };
  const returned = await body(createRequire(file), module, module.exports, file, dirname(file));
  return typeof module.exports === 'function' ? module.exports : returned;
}

/**
 * Exits once what was printed has been written.
 * @param {number} code
 * @param {string} [errorText]
 * @returns {Promise<never>}
 */
async function exit(code, errorText) {
  await new Promise((written) => process.stdout.write('', written));
  await new Promise((written) => process.stderr.write(errorText ? `${errorText}\n` : '', written));
  process.exit(code);
}

dieWithParent();
const { url, targetId, script, args } = /** @type {{ url: string, targetId: string, script: Script, args: string[] }} */ (
  await json(process.stdin)
);
/** @param {unknown} error */
const unattached = (error) => exit(1, `Playwright could not attach: ${describe(error)}`);
const browser = await attach(process.argv[2], url, CONNECT_MS).catch(unattached);
const page = await pageOf(browser, targetId, CONNECT_MS).catch(unattached);
const given = { page, context: page.context(), browser, args };

// Playwright dismisses every dialog that has no listener. The script must not dismiss those of other tabs.
for (const other of given.context.pages()) if (other !== page) other.on('dialog', () => {});
// `browser.close()` only disconnects from an attached browser, so a script that calls it has not failed.
let isLeaving = false;
const leave = browser.close.bind(browser);
browser.close = (options) => ((isLeaving = true), leave(options));
browser.on('disconnected', () => isLeaving || exit(1, 'The browser or the daemon has stopped.'));

Object.assign(globalThis, given);
process.argv = [process.execPath, script.file, ...args];
try {
  const loaded = await load(script);
  const result = typeof loaded === 'function' ? await loaded(given) : loaded;
  if (result !== undefined) console.log(typeof result === 'string' ? result : JSON.stringify(result, null, 2));
  await exit(Number(process.exitCode ?? 0));
} catch (error) {
  await exit(1, format(error));
}
