// One job's folder in a run, and the files in it.
import { appendFileSync, existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';

/**
 * @typedef {object} Started What `start` began.
 * @property {string} tool
 * @property {import('./tools.mjs').Setup} setup
 * @property {import('./processes.mjs').Identity} keeper
 * @property {{ port: number, folder: string, headers: Record<string, string> }} app
 *
 * @typedef {object} Call One command of the model's.
 * @property {string[]} args
 * @property {string} input from stdin, or from the file that the command names
 * @property {string} output
 * @property {number} code
 * @property {string} at
 * @property {number} ms
 * @property {number} group the same for the commands of one shell call
 *
 * @typedef {{ solved: boolean, falseSuccess: boolean, fault: string | null, verdict: string }} Result
 */

export class Trial {
  /**
   * The named trials of a run, or else all of them.
   * @param {string} run
   * @param {string[]} [ids]
   */
  static in(run, ids = []) {
    const started = readdirSync(run).filter((id) => existsSync(join(run, id, 'started.json')));
    const missing = ids.find((id) => !started.includes(id));
    if (missing) throw new Error(`"${missing}" was not started in ${run}`);
    return (ids.length > 0 ? ids : started).map((id) => new Trial(join(run, id)));
  }

  /** @param {string} folder */
  constructor(folder) {
    this.folder = resolve(folder);
    this.id = basename(this.folder);
  }

  /** @param {string} name */
  path(name) {
    return join(this.folder, name);
  }

  /** @param {string} name */
  #read(name) {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8') : '';
  }

  /** @returns {Started} */
  get started() {
    return JSON.parse(this.#read('started.json'));
  }

  set started(started) {
    writeFileSync(this.path('started.json'), JSON.stringify(started, null, 2));
  }

  /** @returns {Result | null} null until it is checked */
  get result() {
    return JSON.parse(this.#read('result.json') || 'null');
  }

  set result(result) {
    writeFileSync(this.path('result.json'), JSON.stringify(result, null, 2));
  }

  get verdict() {
    return this.#read('verdict').trim();
  }

  /** @returns {Call[]} */
  get calls() {
    return this.#read('log.jsonl').split('\n').filter(Boolean).map((line) => JSON.parse(line));
  }

  /** @param {Call} call */
  log(call) {
    appendFileSync(this.path('log.jsonl'), `${JSON.stringify(call)}\n`);
  }
}
