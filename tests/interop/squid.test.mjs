// tabhand behind a real Squid, which alone knows the sites' names and, as it is installed, tunnels only to TLS.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import https from 'node:https';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { after, test } from 'node:test';

import { eventually, fixture } from './support/index.mjs';

const PASSWORD = 'p@ss/w#rd:9';
const LOGIN = `ada:${encodeURIComponent(PASSWORD)}`;
const SECRETS = new RegExp([PASSWORD, LOGIN, btoa(`ada:${PASSWORD}`).slice(0, 16)].join('|'));
const CONFIG = { browser: { ssrfPolicy: null, extraArgs: ['--ignore-certificate-errors'] } };

// Started by root, Squid reads its files as another user.
const folder = mkdtempSync(join(tmpdir(), 'tabhand-test-'));
chmodSync(folder, 0o755);
after(() => rmSync(folder, { recursive: true }));

/**
 * @param {string} name
 * @param {string} content
 */
function file(name, content) {
  writeFileSync(join(folder, name), content, { mode: 0o644 });
  return join(folder, name);
}

/** @param {net.Server} server */
async function listen(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return /** @type {net.AddressInfo} */ (server.address()).port;
}

async function freePort() {
  const server = net.createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

const fresh = '-x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=localhost -addext subjectAltName=DNS:localhost';
const leaf = ['req', ...fresh.split(' '), '-addext', 'basicConstraints=critical,CA:FALSE'];
const identity = execFileSync('openssl', leaf, { encoding: 'utf8', stdio: 'pipe' });
const identityFile = file('identity.pem', identity);
const bank = https.createServer({ key: identity, cert: identity }, (_, response) => response.end('The bank'));
const bankPort = await listen(bank);
after(() => bank.closeAllConnections());

/**
 * @param {import('node:test').TestContext} t
 * @param {{ wantsPassword: boolean }} options
 */
async function startSquid(t, { wantsPassword }) {
  const [port, tlsPort] = [await freePort(), await freePort()];
  const hash = execFileSync('openssl', ['passwd', '-apr1', PASSWORD], { encoding: 'utf8' });
  const signIn = `auth_param basic program /usr/lib/squid/basic_ncsa_auth ${file('users', `ada:${hash}`)}
    acl staff proxy_auth REQUIRED
    http_access deny !staff`;
  const config = `http_port 127.0.0.1:${port}
    https_port 127.0.0.1:${tlsPort} tls-cert=${identityFile}
    hosts_file ${file('hosts', '127.0.0.1 shop.test bank.test games.test\n')}
    dns_nameservers 127.0.0.1
    visible_hostname squid.test
    pid_filename none
    access_log none
    cache_log /dev/null
    pinger_enable off
    shutdown_lifetime 0 seconds
    acl SSL_ports port ${bankPort}
    acl work dstdomain -n shop.test bank.test
    ${wantsPassword ? signIn : ''}
    http_access deny CONNECT !SSL_ports
    http_access allow work
    http_access deny all\n`;
  const args = ['-N', '-d1', '-n', `test${port}`, '-f', file(`${port}.conf`, config)];
  const squid = spawn('squid', args, { env: { PATH: `${process.env.PATH}:/usr/sbin` }, stdio: 'pipe' });
  const exited = once(squid, 'exit');
  t.after(() => (squid.kill(), exited));
  let output = '';
  squid.stderr.on('data', (chunk) => (output += chunk));
  await eventually('Squid listens', () => (assert.equal(squid.exitCode, null, output), /Accepting HTTPS/.test(output)));
  return { address: `127.0.0.1:${port}`, tlsAddress: `localhost:${tlsPort}` };
}

/**
 * @param {import('node:test').TestContext} t
 * @param {string} proxy
 */
async function behind(t, proxy) {
  const env = { http_proxy: proxy, https_proxy: proxy, no_proxy: 'none.test', SSL_CERT_FILE: identityFile };
  const parts = await fixture(t, { config: CONFIG, env: { ...env, TABHAND_LOG: 'debug' } });
  /** @param {string} url */
  const refusal = async (url) => {
    const { code, stderr } = await parts.home.tryCli('open', url);
    assert.equal(code, 1, url);
    assert.doesNotMatch(stderr, SECRETS);
    return stderr;
  };
  return { ...parts, refusal, shop: (/** @type {string} */ url) => url.replace('127.0.0.1', 'shop.test') };
}

/** @type {Record<string, (squid: { address: string, tlsAddress: string }) => string>} */
const PROXIES = {
  'with no password': ({ address }) => address,
  'with a password': ({ address }) => `http://${LOGIN}@${address}`,
  'with a password, over TLS': ({ tlsAddress }) => `https://${LOGIN}@${tlsAddress}`,
};

for (const [name, urlOf] of Object.entries(PROXIES)) {
  test(`pages load through Squid ${name}, and the policy holds`, async (t) => {
    const squid = await startSquid(t, { wantsPassword: name.includes('a password') });
    const { api, home, site, daemon, refusal, shop } = await behind(t, urlOf(squid));
    const text = 'document.body.innerText';
    assert.equal(await (await api.open(`https://bank.test:${bankPort}/`)).eval(text), 'The bank');

    site.route('/digest', async (request, response) => {
      response.end(createHash('sha1').update(await buffer(request)).digest('hex'));
    });
    site.route('/big', (_, response) => response.end('y'.repeat(5_000_000)));
    const tab = await api.open(shop(site.page('The shop')));
    assert.equal(await tab.eval(text), 'The shop');
    const posted = await tab.eval(`fetch('/digest', { method: 'POST', body: 'x'.repeat(3e6) }).then((it) => it.text())`);
    assert.equal(posted, createHash('sha1').update('x'.repeat(3e6)).digest('hex'));
    const lengths = `Promise.all([1, 2, 3].map(async (n) => (await (await fetch('/big?' + n)).text()).length))`;
    assert.deepEqual(await tab.eval(lengths), [5e6, 5e6, 5e6]);
    assert.equal(await tab.eval(`fetch('/missing').then((it) => it.status)`), 404);
    assert.ok(site.requests.every((request) => !request.headers['proxy-authorization']));

    // Squid's own error page would quote the password to the site's script. The request is not made again either.
    site.route('/drop', (request) => request.socket.destroy());
    assert.equal(await tab.eval(`fetch('/drop', { method: 'POST' }).then((it) => it.text(), () => 'failed')`), 'failed');
    assert.equal(site.requests.filter((request) => request.url === '/drop').length, 1);

    assert.match(await refusal(site.page('Private')), /tabhand allow 127\.0\.0\.1:\d+/);
    assert.match(await refusal(`http://games.test:${site.port}/`), /the proxy at .* refused the request \(HTTP 403\)/);
    assert.match(await refusal(`https://shop.test:${site.port}/`), /refused a tunnel to port \d+ \(HTTP 403\)/);
    assert.match(await refusal(`http://shop.test:${await freePort()}/`), /could not reach the host \(HTTP 503\)/);

    const shown = [await home.cli('status', '--json'), await home.cli('doctor'), daemon.output];
    assert.match(shown[1], /the proxy at .* \(from http_proxy\) listens/);
    assert.doesNotMatch([...shown, readFileSync(join(home.path, 'tabhand.log'), 'utf8')].join('\n'), SECRETS);
  });
}

test('a missing or wrong password is named as the cause', async (t) => {
  const { address } = await startSquid(t, { wantsPassword: true });
  const { home, site, refusal, shop } = await behind(t, address);
  const urls = [shop(site.page('The shop')), `https://bank.test:${bankPort}/`, 'https://bank.test/'];
  for (const url of urls) assert.match(await refusal(url), /wants a password \(HTTP 407\)/);
  home.configure({ browser: { ...CONFIG.browser, proxy: `http://ada:wrong@${address}` } });
  for (const url of urls) assert.match(await refusal(url), /browser\.proxy\) refused the user name or password/);
});
