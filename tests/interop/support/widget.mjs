// Opens a page of `widgets/`, bundled with its npm library. Each page's `state()` asks the widget what it holds.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';

import { build } from 'esbuild';

import { PATIENCE_MS, eventually, refIn } from './index.mjs';

/** @typedef {{ api: import('./api.mjs').Api, site: import('./site.mjs').Site }} Fixture */
/** @typedef {import('node:test').TestContext} TestContext */

/**
 * Gives `open(t, name, hash)` for a fixture's daemon and site.
 * @type {(fixture: Fixture) => (t: TestContext, name: string, hash?: string) => ReturnType<typeof open>}
 */
export const widgetOpener = (fixture) => (t, name, hash) => open(fixture, t, name, hash);

/** @param {Fixture} fixture @param {TestContext} t @param {string} name */
async function open({ api, site }, t, name, hash = '') {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(`../widgets/${name}.js`, import.meta.url))],
    bundle: true,
    write: false,
    outdir: '/',
    loader: { '.ttf': 'dataurl' },
    define: { 'process.env.NODE_ENV': '"production"' },
  });
  const tags = outputFiles.map(({ path, text }) => {
    const isStyle = path.endsWith('.css');
    const type = isStyle ? 'text/css' : 'text/javascript; charset=utf-8';
    site.route(path, (_, response) => response.setHeader('content-type', type).end(text));
    return isStyle ? `<link rel=stylesheet href=${path}>` : `<script defer src=${path}></script>`;
  });
  const tab = await api.open(site.page(`<main></main>${tags.join('')}`) + hash);
  t.after(() => tab.act('close'));
  await tab.eventually('"state" in window');

  /** @param {string} name It is looked for until the widget has drawn it. */
  const ref = async (name) => {
    const hasRef = (/** @type {string} */ snapshot) =>
      snapshot.split('\n').some((line) => line.includes(name) && line.includes('ref='));
    await eventually(`a snapshot has a ref for ${name}`, async () => hasRef(await tab.snapshot())).catch(() => {});
    return refIn(await tab.snapshot(), name);
  };
  /** @param {string} kind @param {string} name @param {object} [fields] */
  const act = async (kind, name, fields) => tab.act(kind, { ref: await ref(name), timeoutMs: PATIENCE_MS, ...fields });
  /** @param {unknown} expected */
  const holds = async (expected) => {
    await eventually('the widget has the state', async () => isDeepStrictEqual(await tab.eval('state()'), expected)).catch(() => {});
    assert.deepEqual(await tab.eval('state()'), expected);
  };
  return { tab, ref, act, holds };
}
