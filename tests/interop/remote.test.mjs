// A browser behind a service: TLS, a token in the query and Basic auth.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import https from 'node:https';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

import { eventually, fixture } from './support/index.mjs';

const [KEY, PASSWORD] = ['key-1234567890', 'p@ss word'];
const BASIC = `Basic ${Buffer.from(`ada:${PASSWORD}`).toString('base64')}`;

function certificate(folder) {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost'];
  const fresh = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', key, '-out', cert];
  execFileSync('openssl', ['req', '-x509', ...fresh, ...subject, '-addext', 'basicConstraints=critical,CA:FALSE'], {
    stdio: 'ignore',
  });
  return { key: readFileSync(key), cert: readFileSync(cert), path: cert };
}

/** It is on a pipe too, so it ends with this process. */
async function startBrowser(program, folder) {
  const flags = ['--headless=new', '--no-sandbox', '--disable-background-networking', '--disable-dev-shm-usage'];
  const ways = ['--remote-debugging-pipe', '--remote-debugging-port=0', `--user-data-dir=${folder}`];
  const child = spawn(program, [...flags, ...ways], { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
  const file = join(folder, 'DevToolsActivePort');
  const lines = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []);
  await eventually('the browser has a port', () => lines()[1]);
  const [port, path] = lines();
  return { port: Number(port), path, close: () => (child.stdio[3].end(), once(child, 'exit')) };
}

/** Like hosted services, it names its socket by an address that only it can reach. */
async function startService(identity, browser) {
  const admits = ({ url, headers }) => url.includes(`token=${KEY}`) && headers.authorization === BASIC;
  const server = https.createServer(identity, (request, response) => {
    response.statusCode = !admits(request) ? 401 : request.url.startsWith('/json/version') ? 200 : 404;
    response.end(JSON.stringify({ webSocketDebuggerUrl: `ws://127.0.0.1:${browser.port}/session`, asked: request.url }));
  });
  server.on('upgrade', (request, client) => {
    if (!admits(request)) return client.end('HTTP/1.1 401 Unauthorized\r\n\r\n');
    const upstream = net.connect(browser.port, '127.0.0.1');
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${browser.path} HTTP/1.1\r\n${headers.join('')}\r\n`);
    client.on('error', () => upstream.destroy()).pipe(upstream);
    upstream.on('error', () => client.destroy()).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.unref();
}

test('a remote profile works over TLS, and its secrets are never shown', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'tabhand-test-'));
  const identity = certificate(folder);
  const { api, home, site, daemon } = await fixture(t, { env: { SSL_CERT_FILE: identity.path, TABHAND_LOG: 'debug' } });
  const browser = await startBrowser((await api.get('/')).detectedExecutablePath, join(folder, 'data'));
  t.after(async () => {
    await browser.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  const { port } = (await startService(identity, browser)).address();
  const login = `ada:${encodeURIComponent(PASSWORD)}`;
  const urls = {
    https: `https://${login}@localhost:${port}?token=${KEY}`,
    wss: `wss://${login}@localhost:${port}/session?token=${KEY}`,
    'wrong-password': `https://ada:wrong@localhost:${port}?token=${KEY}`,
    'wrong-name': `https://${login}@127.0.0.1:${port}?token=${KEY}`,
  };
  const shown = [];
  const run = async (name, ...args) => {
    const { stdout, stderr } = await home.tryCli('--browser-profile', name, ...args);
    shown.push(stdout, stderr);
    return stdout + stderr;
  };
  for (const [name, url] of Object.entries(urls)) await run('default', 'create-profile', '--name', name, '--cdp-url', url);

  for (const name of ['https', 'wss']) {
    const tab = await api.inProfile(name).open(site.page(`<button onclick="report('${name}')">Go</button>`));
    await tab.click('Go');
  }
  assert.deepEqual(await site.waitForReports(2), ['https', 'wss']);
  assert.match(await run('wrong-password', 'start'), /check the token or password/);
  assert.match(await run('wrong-name', 'start'), /TLS failed/);

  for (const name of Object.keys(urls)) {
    for (const command of ['status', 'doctor', 'tabs', 'profiles']) await run(name, command, '--json');
  }
  shown.push(daemon.output, readFileSync(join(home.path, 'tabhand.log'), 'utf8'));
  assert.doesNotMatch(shown.join('\n'), /key-123|p%40ss|p@ss|ada:/);
});
