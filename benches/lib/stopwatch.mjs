// Runs commands as a shell user would, and times each from before its fork until after its exit.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

/** @typedef {{ ms: number, output: string }} Timed */

export class Stopwatch {
  #shell;
  #lines;
  #outputFile;

  /**
   * @param {string} folder the commands' working folder
   * @param {NodeJS.ProcessEnv} env
   */
  constructor(folder, env) {
    this.#outputFile = join(folder, 'output');
    const script = join(import.meta.dirname, 'stopwatch.sh');
    this.#shell = spawn('bash', [script, this.#outputFile], { cwd: folder, env, stdio: ['pipe', 'pipe', 'inherit'] });
    this.#lines = createInterface(this.#shell.stdout);
  }

  /**
   * @param {string[]} command which must succeed
   * @returns {Promise<Timed>}
   */
  async run(command) {
    this.#shell.stdin.write([command.length, ...command, ''].join('\0'));
    const [line] = await once(this.#lines, 'line');
    const [code, microseconds] = line.split(' ').map(Number);
    const output = readFileSync(this.#outputFile, 'utf8');
    if (code !== 0) throw new Error(`${command.join(' ').slice(0, 300)} exited with ${code}: ${output}`);
    return { ms: microseconds / 1000, output };
  }

  close() {
    this.#shell.stdin.end();
  }
}

/**
 * Times work in this process.
 * @param {() => Promise<unknown>} work
 * @returns {Promise<Timed>}
 */
export async function timed(work) {
  const began = performance.now();
  const result = await work();
  return { ms: performance.now() - began, output: String(result) };
}
