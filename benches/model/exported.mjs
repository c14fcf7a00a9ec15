// Runs a test that `tabhand history --playwright` wrote, under Playwright's own runner and on a fresh app.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { faultIn, startApp } from './jobs.mjs';
import { movedTo } from './replay.mjs';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const TIMEOUT_MS = 120_000;

/**
 * The test passed if `code` is 0 and `fault` is null.
 * @param {import('./jobs.mjs').Job} job
 * @param {string} source
 * @param {string} executablePath The browser.
 */
export async function runExported(job, source, executablePath) {
  const app = await startApp(job);
  // Inside the project, where the test's import is found.
  mkdirSync(join(ROOT, 'target'), { recursive: true });
  const folder = mkdtempSync(join(ROOT, 'target', 'exported-'));
  try {
    const config = { timeout: TIMEOUT_MS, outputDir: join(folder, 'results'), use: { launchOptions: { executablePath } } };
    writeFileSync(join(folder, 'playwright.config.mjs'), `export default ${JSON.stringify(config)};`);
    writeFileSync(join(folder, 'job.spec.mjs'), movedTo(source, app.port));
    const [PASSWORD, PASSWORD2] = job.passwords;
    const [runner, env] = [join(ROOT, 'node_modules/@playwright/test/cli.js'), { ...process.env, PASSWORD, PASSWORD2 }];
    /** @type {{ code: unknown, output: string }} */
    const { code, output } = await new Promise((resolve) => {
      execFile(process.execPath, [runner, 'test'], { cwd: folder, env }, (error, stdout, stderr) =>
        resolve({ code: error ? error.code : 0, output: stdout + stderr }));
    });
    return { code, output, fault: await faultIn(job, app) };
  } finally {
    rmSync(folder, { recursive: true });
    await app.close();
  }
}
