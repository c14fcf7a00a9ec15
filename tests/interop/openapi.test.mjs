// `tabhand openapi`, held to the OpenAPI 3.1 schema by one outside validator, and to real calls by another.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';

import { eventually, fixture, refIn } from './support/index.mjs';

const { api, home, site } = await fixture({ after }, { env: { SSH_CONNECTION: 'no desktop' } });
const document = JSON.parse(await home.cli('openapi'));
const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ method: method.toUpperCase(), path, ...operation })),
);

/**
 * The document allows unknown fields, so that clients survive a newer tabhand. Here each object is closed, so that a
 * field which the document lacks fails the test. A kind of action is only a part of its object, and stays open.
 */
function closed(schema, name = '') {
  if (Array.isArray(schema)) return schema.map((part) => closed(part));
  if (!schema || typeof schema !== 'object') return schema;
  const copy = Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, closed(value, key)]));
  const isWhole = schema.type === 'object' && schema.properties && !name.endsWith('Action');
  return isWhole ? { ...copy, unevaluatedProperties: false } : copy;
}

const ajv = new Ajv2020({ strict: false, allErrors: true, validateFormats: false });
ajv.addSchema({ $id: 'api', components: { schemas: closed(document.components.schemas) } });

function assertMatches(schema, value, what) {
  const isValid = ajv.validate(schema.$ref ? { $ref: `api${schema.$ref}` } : schema, value);
  assert.ok(isValid, `${what}: ${ajv.errorsText()} in ${JSON.stringify(value).slice(0, 2000)}`);
}

const jsonSchemaOf = (part) => part.content['application/json'].schema;
const called = new Set();
const kindsCalled = new Set();

/** Makes a call as a generated client would, and checks the request and the reply against the document. */
async function call(operationId, fields = {}, expectedStatus = 200) {
  const { method, path, parameters, requestBody, responses } = operations.find((it) => it.operationId === operationId);
  const body = { ...fields };
  const query = new URLSearchParams();
  let target = path;
  for (const listed of parameters) {
    const { name, in: place, schema } = listed.$ref ? document.components.parameters[listed.$ref.split('/').pop()] : listed;
    if (!(name in body)) continue;
    assertMatches(schema, body[name], `${operationId}'s ${name}`);
    if (place === 'path') target = target.replace(`{${name}}`, body[name]);
    else query.set(name, body[name]);
    delete body[name];
  }
  if (requestBody) assertMatches(jsonSchemaOf(requestBody), body, `the request of ${operationId}`);
  else assert.deepEqual(body, {}, `${operationId} has no such parameter`);

  const reply = await api.request(method, `${target}?${query}`, body);
  assert.equal(reply.status, expectedStatus, `${operationId}: ${JSON.stringify(reply.body)}`);
  const response = reply.status === 200 ? responses[200] : document.components.responses.Failure;
  assertMatches(jsonSchemaOf(response), reply.body, `the reply of ${operationId}`);
  called.add(operationId);
  return reply.body;
}

function act(kind, fields, expectedStatus) {
  kindsCalled.add(kind);
  return call('act', { kind, ...fields }, expectedStatus);
}

const file = site.route('/file', (_, response) => response.writeHead(200, { 'content-disposition': 'attachment; filename=a.txt' }).end('a'));
const guarded = site.route('/guarded', (_, response) => response.writeHead(401, { 'www-authenticate': 'Basic', 'content-type': 'text/html' }).end('No'));
const url = site.page(`
  <title>Form</title><h1>Form</h1><input aria-label=Name><input type=checkbox aria-label=Gift><input type=file aria-label=Picture>
  <select aria-label=Size><option>S<option>M</select><button onclick="confirm('Sure?')">Ask</button>
  <button onclick="this.after('More'); console.log('said'); fetch('/none'); null.x">Add</button>
  <a href="${file}">File</a><a href="${guarded}">Away</a><table><tr><th>Tree<tr><td>Oak<tr><td>Ash</table><div style="height: 3000px"></div>`);

async function openForm() {
  const { tabId } = await call('openTab', { url, waitUntil: 'load', label: 'form' });
  const { snapshot } = await call('snapshot');
  return { tabId, ref: (name) => refIn(snapshot, name) };
}

test('the document is valid OpenAPI 3.1', async () => {
  const validator = new Validator();
  assert.deepEqual(await validator.validate(structuredClone(document)), { valid: true });
  assert.equal(validator.version, '3.1');
  validator.resolveRefs();
  for (const [name, schema] of Object.entries(document.components.schemas)) assert.ok(ajv.validateSchema(schema), name);
  assert.equal(new Set(operations.map((it) => it.operationId)).size, operations.length);
  assert.deepEqual(operations.filter((it) => !it.summary), []);
});

test('a reply that differs from the document is noticed', async () => {
  const status = await call('status');
  const schema = { $ref: '#/components/schemas/StatusReply' };
  for (const wrong of [{ running: 'yes' }, { running: undefined }, { extra: 1 }]) {
    assert.throws(() => assertMatches(schema, { ...status, ...wrong }, 'status'));
  }
});

test('flows match it', async () => {
  const script = 'open ${url}\nclick Add\ntext\nscreenshot\nclick Ask\ndialog --accept';
  assert.equal((await call('runFlow', { script, vars: { url }, observe: 'list' })).output.length, 4);
  assert.equal((await call('runFlow', { script: 'click Nothing' })).stopped.line, 1);
  assert.match((await call('getHistory', { clear: true })).script, /^click Add$/m);
  await call('runFlow', { script: 'close' });
});

test('actions match it', async () => {
  const { ref } = await openForm();
  await act('type', { ref: ref('Name'), text: 'Ada', observe: true });
  await act('insertText', { text: '!' });
  await act('paste', { ref: ref('Name'), text: '?' });
  assert.ok((await call('readClipboard')).note);
  await act('evaluate', { fn: "document.modelContext.registerTool({ name: 'sum', description: 'Adds', execute: ({ a }) => a + 1 })" });
  assert.equal((await call('listPageTools')).tools[0].name, 'sum');
  assert.equal((await call('callPageTool', { name: 'sum', input: { a: 1 } })).result, 2);
  await act('press', { key: 'End', ref: '"Name"' });
  assert.equal((await act('selectText', { ref: '"Name"', text: 'Ada' })).selected, 'Ada');
  await act('check', { ref: '"Gift"' });
  await act('uncheck', { ref: '"Gift"' });
  await act('wait', { ref: '"Gift"', state: 'unchecked' });
  await act('select', { ref: ref('Size'), values: ['M'] });
  await act('fill', { fields: [{ ref: ref('Name'), value: 'Grace' }] });
  await act('hover', { ref: ref('Add') });
  assert.ok((await act('click', { ref: ref('Add'), observe: 'list' })).changeList.length);
  await act('drag', { startRef: ref('heading "Form"'), offsetX: 20 });
  assert.ok((await act('scroll', { direction: 'down' })).scroll);
  await act('scrollIntoView', { ref: ref('Name') });
  await act('clickCoords', { x: 1, y: 1 });
  await act('mouse', { event: 'move', x: 2, y: 2 });
  await act('wait', { text: 'More' });
  await act('evaluate', { fn: '({ a: [1, null] })' });
  await act('resize', { width: 900, height: 700 });
  assert.ok((await act('click', { ref: ref('File'), observe: 'list' })).downloads);

  const click = (name) => ({ kind: 'click', ref: ref(name), timeoutMs: 5000 });
  assert.ok((await act('batch', { actions: [{ kind: 'click', ref: 'e999' }] })).results[0].failure.remedy);
  assert.ok((await act('batch', { actions: [click('Ask'), click('Add')] })).interrupted);
  assert.ok((await call('snapshot')).blockedByDialog);
  await call('listDialogs');
  await call('answerDialog', { accept: true, observe: true });
  await call('answerDialog', { accept: false });
  const left = await act('batch', { actions: [click('Away'), click('Add')], observe: 'list' });
  assert.ok(left.aborted && left.authChallenge);
  await act('close');
});

test('reading, pictures, logs and files match it', async () => {
  const { ref } = await openForm();
  await call('snapshot', { labels: true, interactive: true });
  assert.ok((await call('snapshot', { limit: 2 })).leftOut);
  for (const fields of [{ format: 'aria' }, { query: 'Add' }, { diff: true }]) await call('snapshot', fields);
  await call('look', { maxChars: 100 });
  await call('readText', { maxChars: 3 });
  assert.ok((await call('readTable', { ref: '"Oak"', maxRows: 1 })).note);
  assert.ok((await call('collectTable', { all: true })).complete);
  await call('getElement', { ref: ref('Name') });
  await call('screenshot', { labels: true, type: 'jpeg' });
  await call('pdf');
  await call('highlight', { ref: ref('Add') });
  await call('screencast');
  await call('listAnnotations');

  await act('click', { ref: ref('Add'), observe: true });
  assert.ok((await call('console')).messages.length && (await call('errors')).errors.length);
  assert.ok((await call('readRequest', { id: (await call('requests')).requests[0].id })).request.url);
  assert.ok((await call('requests', { clear: true })).requests.length);
  await call('addRoute', { url: '/mocked', method: 'GET', status: 503, body: 'down', delayMs: 1 });
  assert.equal((await call('listRoutes')).routes.length, 1);
  await call('removeRoutes', { url: '/mocked' });

  mkdirSync(join(home.tempRoot, 'uploads'), { recursive: true });
  writeFileSync(join(home.tempRoot, 'uploads/a.txt'), 'a');
  await call('upload', { paths: ['a.txt'], ref: ref('Picture') });
  await call('download', { ref: ref('File'), path: 'b.txt' });

  // Each of these must begin before what it waits for, so that is repeated until the wait has ended.
  for (const [operationId, fields, fn] of [
    ['responseBody', { url: '/none' }, 'fetch("/none").then(() => 1)'],
    ['waitForDownload', {}, `location = ${JSON.stringify(file)}`],
  ]) {
    let hasEnded = false;
    const waiting = call(operationId, fields).finally(() => (hasEnded = true));
    await Promise.all([waiting, eventually(operationId, async () => hasEnded || (await act('evaluate', { fn }), false))]);
  }
});

test('tabs, state and settings match it', async () => {
  const { tabId } = await openForm();
  await call('navigate', { url: site.page('Next'), observe: 'list' });
  for (const operationId of ['back', 'forward', 'reload', 'listTabs']) await call(operationId);
  await call('focusTab', { targetId: tabId });
  const { tab } = await call('tabAction', { action: 'new', label: 'blank' });
  await call('tabAction', { action: 'list' });
  await call('tabAction', { action: 'select', targetId: tabId });
  await call('closeTab', { targetId: tab.tabId });

  await call('setCookie', { cookie: { name: 'a', value: '1', url } });
  assert.ok((await call('setCookies', { cookies: [{ name: 'b', url }, { name: 'c' }] })).skipped);
  assert.deepEqual((await call('listSecrets')).secrets, []);
  assert.ok((await call('listCookies')).cookies.length);
  await call('clearCookies');
  await call('writeStorage', { kind: 'local', key: 'a', value: '1' });
  await call('readStorage', { kind: 'local' });
  await call('clearStorage', { kind: 'session' });

  await call('setDevice', { name: 'iPhone 15' });
  await call('setMedia', { colorScheme: 'dark' });
  await call('setTimezone', { timezoneId: 'Europe/Paris' });
  await call('setLocale', { locale: 'de-DE' });
  await call('setOffline', { offline: false });
  await call('setGeolocation', { latitude: 1, longitude: 2 });
  await call('setHeaders', { headers: { 'X-Debug': '1' }, site: [url] });
  await call('setCredentials', { username: 'a', password: 'b' });
  await call('grantPermissions', { origin: url, permissions: ['geolocation'], optionalPermissions: ['none'] });
  assert.ok((await call('navigate', { url: site.crossSite(guarded) })).withheldList);
});

test('recordings, sessions and profiles match it', async () => {
  await call('start');
  await call('startHar');
  await call('startTrace', { engine: 'tabhand' });
  await call('openTab', { url, session: 'other' });
  await call('startVideo');
  for (const operationId of ['stopVideo', 'stopHar', 'stopTrace', 'listSessions', 'listNodes', 'listProfiles', 'status']) await call(operationId);
  await call('endSession', { name: 'other' });
  const bounded = { session: 'bounded', writes: 'ask' };
  await call('openTab', { ...bounded, url, waitUntil: 'load' });
  const { heldWrites: [{ id }] } = await act('evaluate', { ...bounded, fn: 'void fetch(location, { method: "POST" })' });
  await home.cli('approve', id);
  await call('waitForApproval', { ...bounded, id });
  await call('listSessions');
  await call('endSession', { name: 'bounded' });
  await call('openRelay', { tab: true });
  await call('closeRelay');
  await call('doctor', { deep: true });
  await call('extensionStatus', { profile: 'chrome', connect: false });
  await call('createProfile', { name: 'work' });
  await call('resetProfile', { profile: 'work' });
  await call('deleteProfile', { name: 'work' });
  await call('listTabs', { profile: 'chrome' });
  await call('stop');
});

test('failures match it', async () => {
  for (const operationId of ['importProfile', 'systemProfiles', 'importStatus', 'dismissImport']) await call(operationId, {}, 501);
  assert.equal((await call('openTab', { url: 'file:///' }, 400)).kind, 'navigationBlocked');
  await call('openTab', { url });
  assert.deepEqual((await call('focusTab', { targetId: 't99' }, 404)).remedy.step, 'listTabs');
  assert.deepEqual((await act('click', { ref: 'e999' }, 500)).remedy, { type: 'newSnapshot' });
  await act('click', { selector: 'button' }, 400);
  // Only a person can make it succeed, and its reply is that of `look`.
  await call('ask', { text: 'Please sign in', timeoutMs: 1000 }, 500);
});

test('every operation and every kind of action was called', () => {
  assert.deepEqual(operations.map((it) => it.operationId).filter((id) => !called.has(id)), []);
  const kinds = Object.values(document.components.schemas).flatMap((schema) => schema.properties?.kind?.const ?? []);
  assert.deepEqual(kinds.filter((kind) => !kindsCalled.has(kind)), []);
});
