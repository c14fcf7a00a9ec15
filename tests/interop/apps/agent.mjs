// Carries out a job through an MCP server by one fixed policy, and counts what that costs. docs/benchmarks.md has the method.
import assert from 'node:assert/strict';

import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

import { eventually } from '../support/index.mjs';
import { textOf } from '../support/mcp.mjs';

/**
 * @typedef {object} Sought Something to see in a reply.
 * @property {string} role empty for any
 * @property {string} words what to search for
 * @property {RegExp} line
 *
 * @typedef {object} Move A click, unless it has `text`.
 * @property {Sought} on
 * @property {string} [text]
 * @property {boolean} [submit]
 *
 * @typedef {object} Step One of `go`, `moves`, `accept` and `see`.
 * @property {string} [go] a path in the app
 * @property {Move[]} [moves] on elements that are all there beforehand
 * @property {boolean} [leaves] the moves lead to another page
 * @property {boolean} [accept] answers a dialog
 * @property {Sought} [see]
 *
 * @typedef {{ name: string, steps: Step[], check: (app: import('./server.mjs').AppServer) => Promise<unknown> }} Job
 * @typedef {{ name: string, arguments: Record<string, unknown> }} Call
 *
 * @typedef {object} Dialect How to say each thing to one server. `next` is what the next step will look for.
 * @property {(url: string, next: Sought[]) => Call} go
 * @property {(moves: (Move & { ref: string })[], next: Sought[]) => Call[]} act
 * @property {(next: Sought[]) => Call} accept
 * @property {(sought: Sought[]) => Call} find
 */

/** @param {string} text */
export const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** @type {(role: string, name: string) => Sought} An element by its role and its whole name. */
export const the = (role, name) => ({ role, words: name, line: new RegExp(`${role} "\\W*${escaped(name)}\\W*"`) });

/** @type {(title: string) => Sought} As a snapshot writes it, or a view. */
export const heading = (title) => ({ role: 'heading', words: title, line: new RegExp(`(heading "\\W*|# )${escaped(title)}\\b`) });

/** @type {(words: string, line?: RegExp) => Sought} */
export const words = (words, line = new RegExp(escaped(words))) => ({ role: '', words, line });

/** @type {(step: Step | undefined) => Sought[]} */
const soughtBy = (step) => step?.moves?.map(({ on }) => on) ?? (step?.see ? [step.see] : []);

/** @type {(call: Call, result: Parameters<typeof textOf>[0] & { isError?: boolean }) => string} */
function successOf(call, result) {
  assert.ok(!result.isError, `${JSON.stringify(call)}: ${textOf(result)}`);
  return textOf(result);
}

export class Agent {
  calls = 0;
  tokens = 0;
  /** @type {string[]} The calls and replies of the job. */
  transcript = [];
  /** @type {string[]} The lines of the replies about the present page, newest reply first. */
  #seen = [];

  /**
   * @param {import('@modelcontextprotocol/client').Client} client
   * @param {Dialect} dialect
   */
  constructor(client, dialect) {
    this.client = client;
    this.dialect = dialect;
  }

  /**
   * @param {Job} job
   * @param {import('./server.mjs').AppServer} app
   */
  async perform({ steps, check }, app) {
    for (const [index, step] of steps.entries()) {
      await this.#lookFor(soughtBy(step));
      const next = soughtBy(steps[index + 1]).filter((sought) => step.go || step.leaves || !this.#lineOf(sought));
      const calls = this.#callsFor(step, app.url, next);
      if (step.go || step.leaves) this.#seen = [];
      for (const call of calls) this.#record(call, await (step.go ? this.#arrive(call) : this.#send(call)));
    }
    await check(app);
  }

  /** @type {(step: Step, origin: string, next: Sought[]) => Call[]} */
  #callsFor({ go, moves, accept }, origin, next) {
    if (go) return [this.dialect.go(origin + go, next)];
    if (accept) return [this.dialect.accept(next)];
    const refOf = (/** @type {Sought} */ on) => {
      const line = this.#lineOf(on) ?? '';
      // A line of a view may have several controls.
      return /\[ref=(\w+)/.exec(line.slice(line.search(on.line)))?.[1] ?? assert.fail(`no ref on: ${line}`);
    };
    return moves ? this.dialect.act(moves.map((move) => ({ ...move, ref: refOf(move.on) })), next) : [];
  }

  /** @param {Sought} sought */
  #lineOf({ line }) {
    // The remark after a line describes other elements.
    return this.#seen.find((seen) => line.test(seen.replace(/\] \(.*/, ']')));
  }

  /**
   * A search that comes before the page is ready is repeated for free, so that a slow machine changes no figure.
   * @param {Sought[]} sought
   */
  async #lookFor(sought) {
    const missing = sought.filter((one) => !this.#lineOf(one));
    if (missing.length === 0) return;
    const call = this.dialect.find(missing);
    let reply = '';
    await eventually('it is found', async () => {
      reply = await this.#send(call);
      return missing.every(({ line }) => line.test(reply.replace(/^Found .*/m, '')));
    }).catch((cause) => assert.fail(`${cause}: ${missing.map(({ line }) => line)} in:\n${reply}`));
    this.#record(call, reply);
  }

  /**
   * If the last job's page is still saving, it asks before it is left. That is no cost of this job.
   * @param {Call} call
   */
  async #arrive(call) {
    const result = await this.client.callTool(call);
    if (!textOf(result).includes('beforeunload')) return successOf(call, result);
    await this.#send(this.dialect.accept([]));
    return this.#send(call);
  }

  /** @param {Call} call */
  async #send(call) {
    return successOf(call, await this.client.callTool(call));
  }

  /** @type {(call: Call, reply: string) => void} */
  #record(call, reply) {
    const said = `${call.name} ${JSON.stringify(call.arguments)}`;
    this.calls += 1;
    this.tokens += countTokens(said) + countTokens(reply);
    this.transcript.push(said, reply);
    // What a reply lists as removed has no ref.
    this.#seen = [...reply.replace(/^removed:\n(?:[-(].*\n)*/m, '').split('\n'), ...this.#seen];
  }
}

/**
 * @param {{ looksAhead: boolean }} options whether an action asks for the next step's elements, in place of the view
 * @returns {Dialect}
 */
export function tabhand({ looksAhead }) {
  const queryFor = (/** @type {Sought[]} */ sought) => sought.map(({ role, words }) => `${role} ${words}`.trim()).join('|');
  /** @type {(args: object, next: Sought[]) => Call} */
  const call = (args, next) => ({
    name: 'browser',
    arguments: { ...args, ...(looksAhead && next.length > 0 && { query: queryFor(next) }) },
  });
  return {
    go: (url, next) => call({ action: 'navigate', url }, next),
    act(moves, next) {
      const actions = moves.map(({ ref, text, submit }) => ({ kind: text ? 'type' : 'click', ref, text, submit }));
      const [{ kind, ...only }] = actions;
      return [call(actions.length === 1 ? { action: kind, ...only } : { action: 'batch', actions }, next)];
    },
    accept: (next) => call({ action: 'dialog', accept: true }, next),
    find: (sought) => call({ action: 'find', query: queryFor(sought) }, []),
  };
}
