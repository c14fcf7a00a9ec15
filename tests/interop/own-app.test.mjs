// A coding agent checks its own Vite, React and TypeScript app, served over HTTPS, through the MCP tool alone.
// docs/debugging.md walks through the same steps.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { after, test } from 'node:test';

import react from '@vitejs/plugin-react';
import { createServer } from 'vite';

import { Home, ROOT, eventually } from './support/index.mjs';
import { BrowserTool, textOf } from './support/mcp.mjs';

const project = realpathSync(mkdtempSync(join(tmpdir(), 'tabhand-app-')));
const file = (name) => join(project, name);
cpSync(join(import.meta.dirname, 'signup'), project, { recursive: true });
symlinkSync(join(ROOT, 'node_modules'), file('node_modules'));

// An authority and a certificate that it issued, as mkcert makes them.
const certify = (name, ...flags) => {
  const fresh = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`, '-out', `${name}.pem`];
  execFileSync('openssl', ['req', '-x509', '-subj', `/CN=${name}`, ...fresh, ...flags], { cwd: project, stdio: 'pipe' });
};
certify('authority');
certify('localhost', '-CA', 'authority.pem', '-CAkey', 'authority.key', '-addext', 'subjectAltName=DNS:localhost',
  '-addext', 'basicConstraints=CA:FALSE');

const served = [];
async function api(request, response) {
  served.push(request.url);
  const answer = (status, body) => {
    response.writeHead(status, { 'Content-Type': 'application/json', 'Cache-Control': 'no-store' }).end(JSON.stringify(body));
  };
  if (request.url === '/plans') return answer(200, [{ name: 'Basic' }]);
  const { age } = await json(request);
  return typeof age === 'number' ? answer(201, {}) : answer(422, { code: 'WRONG_TYPE', field: 'age', expected: 'number' });
}

const vite = await createServer({
  root: project,
  cacheDir: file('.cache'),
  configFile: false,
  logLevel: 'error',
  plugins: [react(), { name: 'api', configureServer: ({ middlewares }) => void middlewares.use('/api', api) }],
  // Finding one later would reload the page in the middle of a step.
  optimizeDeps: { include: ['react', 'react-dom/client'] },
  server: { host: '127.0.0.1', port: 0, https: { key: readFileSync(file('localhost.key')), cert: readFileSync(file('localhost.pem')) } },
});
await vite.listen();
const host = `localhost:${vite.httpServer.address().port}`;
const url = `https://${host}/`;

const home = new Home({ config: { browser: { ssrfPolicy: null } } });
await home.cli('allow', host);
const tool = await BrowserTool.start(home, '--folder', project);
after(async () => {
  await tool.close();
  await Promise.all([home.close(), vite.close()]);
  rmSync(project, { recursive: true });
});

test('the certificate is refused with the command that trusts it, and then it is trusted', async () => {
  assert.match(await tool.fail('navigate', { url }), /tabhand allow --certificate/);
  await home.cli('allow', '--certificate', file('authority.pem'));
  await tool.do('run', { script: `navigate ${url} --timeout-ms 90000\nwait --text 'Price of Basic' --timeout-ms 90000` });
});

test('it finds why the form is refused, though the app never reads the answer', async () => {
  const told = await tool.do('run', { script: "type Age 34\ntype Password marigold-7 --submit\nwait --text 'went wrong'" });
  assert.match(told, /request failed: POST \/api\/members 422/);
  const [, id] = (await tool.do('requests', { filter: '/api/' })).match(/^(r\d+) POST 422 \/api\/members/m);
  const detail = await tool.do('request', { id });
  assert.match(detail, /^payload:\n {2}\{"age":"34","password":"REDACTED"\}$/m);
  assert.match(detail, /^body:\n {2}\{"code":"WRONG_TYPE","field":"age","expected":"number"\}$/m);
  const logged = "error: Joining failed {request: {fields: ['age', 'password']}, status: 422} (at /src/Signup.tsx:18:";
  const messages = await tool.do('console', { level: 'error' });
  assert.ok(messages.includes(logged), messages);
});

test('it traces an exception to its line in the source', async () => {
  assert.match(await tool.do('click', { ref: 'Price of Basic' }), /exception: .*TypeError/);
  assert.match(await tool.do('errors'), /^uncaught TypeError: .*'monthly'\) \(at yearlyPrice \/src\/price\.ts:12:\d+ < .*\/src\/Signup\.tsx:30:/m);
});

test('it mocks the API to see the error state', async () => {
  const before = served.length;
  await tool.do('route', { url: '/api/plans', status: 503, body: '{"error":"down"}' });
  await tool.do('run', { script: "reload\nwait --text 'The plans are not available'" });
  assert.match(await tool.do('requests', { filter: '/api/plans' }), /GET 503 \/api\/plans fetch \[mocked\]/);
  assert.match(await tool.do('errors'), /^no errors$/m);
  assert.equal(served.length, before);
  await tool.do('run', { script: "unroute\nreload\nwait --text 'Price of Basic'" });
});

test('it catches a change of style by comparing pictures', async () => {
  await tool.do('screenshot', { path: 'shots/signup.png' });
  assert.ok(existsSync(file('shots/signup.png')));
  assert.doesNotMatch(await tool.do('screenshot', { compare: 'shots/signup.png' }), /changed/);
  // Vite sends the change over its WebSocket, which needs the certificate too.
  writeFileSync(file('src/style.css'), readFileSync(file('src/style.css'), 'utf8').replace('#1a56db', '#1a7adb'));
  const result = await eventually('the pictures differ', async () => {
    const result = await tool.call({ action: 'screenshot', compare: 'shots/signup.png' });
    return textOf(result).includes('the look changed') && result;
  });
  assert.match(textOf(result), /^differs at .*: button "/m);
  assert.ok(result.content.some(({ type }) => type === 'image'));
});
