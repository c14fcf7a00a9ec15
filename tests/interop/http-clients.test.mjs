// The HTTP API under other people's clients: curl, Python and Node's fetch.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';

import { TOKEN, fixture } from './support/index.mjs';

const { api, home } = await fixture({ after });
const authorization = `Bearer ${TOKEN}`;
const oversized = join(home.path, 'oversized.json');
writeFileSync(oversized, JSON.stringify({ padding: 'x'.repeat(4 << 20) }));

const run = (program, ...args) => promisify(execFile)(program, args);
const curl = (...args) => run('curl', '-qsS', '--noproxy', '*', '-H', `Authorization: ${authorization}`, ...args);

test('curl: a form content type, chunks, 100-continue, reuse and the Unix socket', async () => {
  const create = (name, ...args) => curl(`${api.url}/profiles/create`, '-d', JSON.stringify({ name }), ...args);
  assert.equal(JSON.parse((await create('plain')).stdout).profile, 'plain');
  const chunked = await create('chunked', '-v', '-H', 'Transfer-Encoding: chunked', '-H', 'Expect: 100-continue');
  assert.equal(JSON.parse(chunked.stdout).profile, 'chunked');
  assert.match(chunked.stderr, /< HTTP\/1.1 100/);

  const twice = await curl('--http2', '-w', ' %{num_connects}', `${api.url}/tabs`, `${api.url}/tabs`);
  assert.match(twice.stdout, /} 1{.*} 0$/);
  assert.match((await curl('-w', ' %{http_code}', '-d', `@${oversized}`, `${api.url}/stop`)).stdout, / 413$/);

  const local = await run('curl', '-qsS', '--noproxy', '*', '--unix-socket', join(home.path, 'daemon.sock'), 'http://localhost/');
  assert.equal(JSON.parse(local.stdout).profile, 'default');
});

test('Python: one connection for a chunked body and an error, and a 413 that can be read', async () => {
  const script = `
import http.client, sys
port, authorization, oversized = sys.argv[1:]
client = http.client.HTTPConnection("127.0.0.1", int(port))
def ask(method, path, body=None):
    client.request(method, path, body, {"Authorization": authorization})
    reply = client.getresponse()
    reply.read()
    print(reply.status, "closed" if reply.will_close else "open")
ask("POST", "/profiles/create", iter([b'{"name":', b'"python"}']))
ask("HEAD", "/nowhere")
ask("DELETE", "/profiles/python")
ask("POST", "/stop", open(oversized, "rb").read())
`;
  const { stdout } = await run('python3', '-c', script, api.port, authorization, oversized);
  assert.equal(stdout, '200 open\n404 open\n200 open\n413 closed\n');
});

test('fetch: a streamed body, and many requests at once', async () => {
  const body = new Blob(['{"name":', '"node"}']).stream();
  const headers = { authorization };
  const created = await fetch(`${api.url}/profiles/create`, { method: 'POST', headers, body, duplex: 'half' });
  assert.equal((await created.json()).profile, 'node');
  const status = async () => (await (await fetch(`${api.url}/?profile=node`, { headers })).json()).profile;
  assert.deepEqual(await Promise.all(Array.from({ length: 100 }, status)), Array(100).fill('node'));
});
