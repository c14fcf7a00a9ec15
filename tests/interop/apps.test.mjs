// Five jobs in each of two real web apps, through MCP alone and with scripts turned off.
import { after, test } from 'node:test';

import { Agent, tabhand } from './apps/agent.mjs';
import * as gitea from './apps/gitea.mjs';
import * as tiddlywiki from './apps/tiddlywiki.mjs';
import { Home } from './support/index.mjs';
import { BrowserTool } from './support/mcp.mjs';

const home = new Home({ config: { browser: { evaluateEnabled: false } } });
after(() => home.close());

for (const [name, { start, jobs }] of Object.entries({ gitea, tiddlywiki })) {
  test(name, async (t) => {
    const app = await start();
    t.after(() => app.close());
    const tool = await BrowserTool.start(home, '--isolated');
    t.after(() => tool.close());
    for (const job of jobs) {
      await t.test(job.name, async (t) => {
        const agent = new Agent(tool.client, tabhand({ looksAhead: true }));
        await agent.perform(job, app).catch((error) => {
          t.diagnostic(agent.transcript.join('\n'));
          throw error;
        });
        t.diagnostic(`${agent.calls} calls, ${agent.tokens} tokens`);
      });
    }
  });
}
