// A run's results and costs, as a Markdown table.
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

import { quoted } from '../lib/browser.mjs';
import { Trial } from './trial.mjs';

const COLUMNS = ['Solved', 'False successes', 'Turns', 'Commands', 'Tokens written', 'Tokens read'];

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {(string | number)[]} cells */
const row = (cells) => `| ${cells.join(' | ')} |`;

/**
 * A command as one would type it, with the tool's name in place of the wrapper's path.
 * @type {(tool: string, call: import('./trial.mjs').Call) => string}
 */
const typed = (tool, { args, input }) =>
  `${[tool, ...args.map((arg) => (/^[\w@%+=:,./-]+$/.test(arg) ? arg : quoted(arg)))].join(' ')}\n${input}`;

/**
 * In the order of COLUMNS.
 * @param {Trial} trial
 */
function figuresOf({ result, calls, started }) {
  return [
    Number(result?.solved ?? 0),
    Number(result?.falseSuccess ?? 0),
    new Set(calls.map(({ group }) => group)).size,
    calls.length,
    sum(calls.map((call) => countTokens(typed(started.tool, call)))),
    sum(calls.map(({ output }) => countTokens(output))),
  ];
}

/** @param {string} run */
export function report(run) {
  const trials = Trial.in(run);
  if (trials.length === 0) throw new Error(`${run} has no trials`);
  const figures = trials.map(figuresOf);
  const [solved, ...totals] = COLUMNS.map((_, column) => sum(figures.map((ofTrial) => ofTrial[column])));
  return [
    `${trials[0].started.tool}, in ${run}\n`,
    row(['Job', ...COLUMNS]),
    row(['---', ...COLUMNS.map(() => '--:')]),
    ...trials.map(({ id, result }, index) => row([result ? id : `${id} (not checked)`, ...figures[index]])),
    row(['Total', `${solved} of ${trials.length}`, ...totals]),
    '',
    ...trials.flatMap(({ id, result }) => (result?.fault ? [`- ${id}: ${result.fault}`] : [])),
  ].join('\n');
}
