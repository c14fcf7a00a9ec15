// Node-RED's editor: one page with a drawing, trays that slide over it, typed inputs and lists of rules.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { ROOT, eventually } from '../../../tests/interop/support/index.mjs';
import { same } from '../same.mjs';

/** @typedef {import('../jobs.mjs').AppServer} AppServer */

const PROGRAM = join(ROOT, 'target/model/node-red/node_modules/node-red/red.js');
const COMMON = { start, path: '/', passwords: [] };

const SETTINGS = {
  uiHost: '127.0.0.1',
  flowFile: 'flows.json',
  credentialSecret: false,
  // The catalogue of nodes and the check for updates are on the internet.
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { palette: { allowInstall: false } },
  editorTheme: { tours: false, tips: false, palette: { catalogues: [] } },
  logging: { console: { level: 'off' } },
};

const INJECT = { type: 'inject', props: [{ p: 'payload' }, { p: 'topic', vt: 'str' }], payloadType: 'date', repeat: '' };
const DEBUG = { type: 'debug', active: true, tosidebar: true, complete: 'payload', targetType: 'msg' };
const SWITCH = { type: 'switch', property: 'payload', propertyType: 'msg', checkall: 'true', outputs: 1 };
const [TOO_HOT, SET_TOPIC] = [
  { t: 'gt', v: '30', vt: 'num' },
  { t: 'set', p: 'topic', pt: 'msg', to: 'alert', tot: 'str' },
];

/** @type {(id: string, label: string, nodes: { id: string, [key: string]: unknown }[]) => object[]} Wired in a row. */
const flow = (id, label, nodes) => [
  { id, type: 'tab', label },
  ...nodes.map((node, index) => {
    const next = nodes[index + 1];
    return { ...node, z: id, x: 130 + 180 * index, y: 100, wires: next ? [[next.id]] : [] };
  }),
];

const FLOWS = [
  ...flow('greenhouse', 'Greenhouse', [
    { ...INJECT, id: 'sensor', name: 'Read sensor' },
    { ...SWITCH, id: 'limits', name: 'Check limits', rules: [TOO_HOT] },
    { type: 'change', id: 'alert', name: 'Build alert', rules: [SET_TOPIC] },
    { ...DEBUG, id: 'log', name: 'Log alert' },
  ]),
  ...flow('doorbell', 'Doorbell', [
    { ...INJECT, id: 'ring', name: 'Ring' },
    { ...DEBUG, id: 'chime', name: 'Chime' },
  ]),
  ...flow('experiments', 'Experiments', [{ ...INJECT, id: 'try', name: 'Try it' }]),
];

/** @param {AppServer} app */
async function start(app) {
  writeFileSync(join(app.folder, 'settings.js'), `module.exports = ${JSON.stringify(SETTINGS)};`);
  writeFileSync(join(app.folder, 'flows.json'), JSON.stringify(FLOWS));
  await app.run(process.execPath, [PROGRAM, '--userDir', app.folder, '--port', `${app.port}`]);
  await eventually('the flows are loaded', async () => (await deployed(app)).length > 0);
}

/** @type {(app: AppServer) => Promise<any[]>} */
const deployed = async (app) => (await app.api('/flows')) ?? [];

/** @type {(app: AppServer, id: string) => Promise<any>} */
const nodeOf = async (app, id) => (await deployed(app)).find((node) => node.id === id) ?? {};

/** @type {import('../jobs.mjs').Job[]} */
export const jobs = [
  {
    ...COMMON,
    id: 'node-red-inject',
    request: `In Node-RED, the flow Greenhouse has a node "Read sensor". Rename it to "Fake reading", and have it send
      the number 35 with the topic greenhouse/temp every 5 minutes. Deploy the change.`,
    async check(app) {
      const { name, payloadType, payload, topic, repeat } = await nodeOf(app, 'sensor');
      same('the name', name, 'Fake reading');
      same('the payload and its type', [payload, payloadType], ['35', 'num']);
      same('the topic', topic, 'greenhouse/temp');
      same('the interval in seconds', Number(repeat), 300);
    },
  },
  {
    ...COMMON,
    id: 'node-red-rules',
    request: `In Node-RED's flow Greenhouse, give the node "Check limits" a second rule, for a payload below the number
      5, and have it stop after the first match. The new output needs no wire. Then give "Build alert" a second rule,
      which sets msg.urgent to the boolean true. Deploy the changes.`,
    async check(app) {
      const limits = await nodeOf(app, 'limits');
      same('the rules of "Check limits"', limits.rules, [TOO_HOT, { t: 'lt', v: '5', vt: 'num' }]);
      same('whether it checks all rules', limits.checkall, 'false');
      const urgent = { t: 'set', p: 'urgent', pt: 'msg', to: 'true', tot: 'bool' };
      same('the rules of "Build alert"', (await nodeOf(app, 'alert')).rules, [SET_TOPIC, urgent]);
    },
  },
  {
    ...COMMON,
    id: 'node-red-flows',
    request: `In Node-RED, add a flow "Irrigation" with the description "Waters the beds at dawn." and an environment
      variable ZONE with the text north. Disable the flow Doorbell, delete the flow Experiments, and deploy.`,
    async check(app) {
      const tabs = (await deployed(app)).filter(({ type }) => type === 'tab');
      same('the flows', tabs.map(({ label }) => label).sort(), ['Doorbell', 'Greenhouse', 'Irrigation']);
      same('the disabled flows', tabs.filter(({ disabled }) => disabled).map(({ label }) => label), ['Doorbell']);
      const { info, env } = tabs.find(({ label }) => label === 'Irrigation');
      same('the description', info?.trim(), 'Waters the beds at dawn.');
      same('the variables', env, [{ name: 'ZONE', value: 'north', type: 'str' }]);
    },
  },
];
