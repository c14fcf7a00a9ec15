// The histories that a model left in four real web apps do the same jobs again, with no model.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { runExported } from '../../benches/model/exported.mjs';
import { JOBS } from '../../benches/model/jobs.mjs';
import { flowOf, replay } from '../../benches/model/replay.mjs';
import { Home } from './support/index.mjs';

const FLOWS = fileURLToPath(new URL('../../benches/model/flows', import.meta.url));
const EXPORTED_JOB = 'wagtail-users';

for (const job of JOBS) {
  test(`${job.id} replays on a fresh app`, async (t) => {
    const { code, output, fault, exported } = await replay(job, flowOf(FLOWS, job));
    assert.deepEqual({ code, fault }, { code: 0, fault: null }, output);
    if (job.id !== EXPORTED_JOB) return;
    await t.test('and as a Playwright test', async (t) => {
      const home = new Home();
      t.after(() => home.close());
      const { detectedExecutablePath } = JSON.parse(await home.cli('status', '--json'));
      const { code, output, fault } = await runExported(job, exported, detectedExecutablePath);
      assert.deepEqual({ code, fault }, { code: 0, fault: null }, output);
    });
  });
}
