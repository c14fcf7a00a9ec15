// What the model runs in place of the tool: refuses page scripts, and logs every command.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';

import { callersGroup } from './processes.mjs';
import { TOOLS } from './tools.mjs';
import { Trial } from './trial.mjs';

const [folder, ...args] = process.argv.slice(2);
const trial = new Trial(folder);
const { tool, setup } = trial.started;
const [began, group] = [new Date(), callersGroup()];

// Stdin is read only for a command that wants it, as a shell's may be open and never end.
const source = TOOLS[tool].inputOf(args);
const stdin = source === '-' ? await text(process.stdin) : '';
const input = source && source !== '-' && existsSync(source) ? readFileSync(source, 'utf8') : stdin;

const forbidden = TOOLS[tool].forbidden.exec([...args, input].join(' '));
const { output, code } = forbidden ? refuse(forbidden[0]) : await run();
trial.log({ args, input, output, code, at: began.toISOString(), ms: Date.now() - began.getTime(), group });
process.exitCode = code;

/** @param {string} word */
function refuse(word) {
  const output = `Refused: "${word}" is not allowed in this job. Use the page's controls, with no page scripts.\n`;
  process.stderr.write(output);
  return { output, code: 2 };
}

async function run() {
  const child = spawn(setup.binary, args, { env: setup.env });
  // A command that is cut short is still logged.
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => child.kill());
  child.stdin.on('error', () => {}).end(stdin);
  let output = '';
  for (const name of /** @type {const} */ (['stdout', 'stderr'])) {
    process[name].on('error', () => {});
    child[name].setEncoding('utf8').on('data', (chunk) => {
      output += chunk;
      process[name].write(chunk);
    });
  }
  const [code] = await once(child, 'close');
  return { output, code: code ?? 1 };
}
