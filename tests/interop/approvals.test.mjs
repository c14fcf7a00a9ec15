// Held writes, answered by a person: in the live view on a real app, and in an MCP host.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import * as gitea from './apps/gitea.mjs';
import { eventually, fixture } from './support/index.mjs';
import { BrowserTool, connect } from './support/mcp.mjs';
import { Person, viewLink } from './support/person.mjs';

const { api, home, site } = await fixture({ after });

test('in Gitea, one write is approved in the live view and another is denied', async (t) => {
  const [app, person] = await Promise.all([gitea.start(), Person.arrive(home)]);
  t.after(() => Promise.all([app.close(), person.browser.close()]));
  const signIn = `open ${app.url}/user/login\ntype 'Username or Email Address' ${gitea.USER}\ntype Password ${gitea.PASSWORD} --submit`;
  assert.ok((await api.post('/run', { script: signIn })).ok);
  await person.follow(await viewLink(home));
  const tool = await BrowserTool.start(home, '--sites', new URL(app.url).host, '--writes', 'ask');
  t.after(() => tool.close());

  const propose = async (title) => {
    const script = `open ${app.url}/${gitea.USER}/shop/milestones/new\ntype 'textbox "Title"' '${title}'\nclick 'Create Milestone'`;
    assert.match(await tool.do('run', { script }), /held until the user approves: POST \S+milestones\/new/);
    await person.reads('#approval-payload', `title = ${title}`);
    assert.equal(await person.reads('#approval-place', 'POST'), `POST ${app.url}/${gitea.USER}/shop/milestones/new`);
  };
  const press = async (decision) => (await person.page.waitForSelector(`#approval-${decision}:enabled`)).click();
  const titles = async () => (await app.api(`${gitea.REPO}/milestones`)).map(({ title }) => title);

  await propose('Spring release');
  assert.deepEqual(await titles(), []);
  const [approved] = await Promise.all([tool.do('waitforapproval'), press('once')]);
  assert.match(approved, /was approved, and sent[^]*Spring release/);

  await propose('Wipe everything');
  const [denied] = await Promise.all([tool.fail('waitforapproval'), press('deny')]);
  assert.match(denied, /was denied by the user/);
  await person.page.waitForSelector('#approval', { hidden: true });
  assert.deepEqual(await titles(), ['Spring release']);
  assert.deepEqual(person.complaints, []);
});

for (const [era, mode] of Object.entries({ 'with a handshake': 'legacy', 'with none': { pin: '2026-07-28' } })) {
  test(`an MCP host ${era} asks its user`, async (t) => {
    const options = { versionNegotiation: { mode }, capabilities: { elicitation: { form: {} } } };
    const client = await connect(home.binary, ['mcp', '--writes', 'ask'], home.env, options);
    t.after(() => client.close());
    const [tool, questions, orders, path] = [new BrowserTool(client), [], [], `/order-${era.length}`];
    site.route(path, (request, response) => orders.push(request.method) && response.end());
    let answer;
    client.setRequestHandler('elicitation/create', ({ params }) => questions.push(params.message) && answer);
    await tool.do('open', { url: site.page(`<button onclick="fetch('${path}', { method: 'POST', body: 'amount=90' })">Buy</button>`) });
    const buy = async (given) => {
      answer = given;
      assert.match(await tool.do('click', { ref: 'Buy' }), /held until|was approved|was denied/);
    };

    await buy({ action: 'decline' });
    assert.match(await tool.fail('waitforapproval'), /denied/);
    assert.match(questions[0], /POST \S+order[^]*amount=90/);

    await buy({ action: 'cancel' });
    assert.match(await tool.fail('waitforapproval', { timeoutMs: 500 }), /still held/);
    await eventually('it was asked', () => questions.length === 2);
    await home.cli('deny', JSON.parse(await home.cli('approvals', '--json')).approvals[0].id);
    await tool.fail('waitforapproval');
    assert.deepEqual(orders, []);

    await buy({ action: 'accept', content: { approve: true } });
    assert.match(await tool.do('waitforapproval'), /approved/);
    assert.deepEqual(orders, ['POST']);

    if (mode === 'legacy') {
      assert.match(await tool.do('run', { script: 'click Buy\nwaitforapproval' }), /was approved/);
      await eventually('it has arrived', () => orders.length === 2);
    }

    for (const way of [{ profile: 'user' }, { node: 'far' }, { writes: 'deny' }]) await tool.fail('tabs', way);
  });
}
