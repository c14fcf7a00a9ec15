// An MCP server on stdio, through the official client.
import assert from 'node:assert/strict';

import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

/**
 * @param {string} command
 * @param {string[]} args
 * @param {Record<string, string | undefined>} env
 * @param {import('@modelcontextprotocol/client').ClientOptions} [options]
 */
export async function connect(command, args, env, options) {
  const client = new Client({ name: 'tabhand-tests', version: '1' }, options);
  await client.connect(new StdioClientTransport({ command, args, env: /** @type {Record<string, string>} */ (env) }));
  return client;
}

/**
 * All that a model would read of a result.
 * @param {{ content?: { type: string, text?: string }[] }} result
 */
export function textOf({ content = [] }) {
  return content.flatMap((block) => block.text ?? []).join('\n');
}

/** `tabhand mcp`, speaking the revision that has no handshake. */
export class BrowserTool {
  /**
   * @param {import('./home.mjs').Home} home
   * @param {...string} flags
   */
  static async start(home, ...flags) {
    const options = { versionNegotiation: { mode: { pin: '2026-07-28' } } };
    return new BrowserTool(await connect(home.binary, ['mcp', ...flags], home.env, options));
  }

  /** @param {Client} client */
  constructor(client) {
    this.client = client;
  }

  /**
   * @param {Record<string, unknown>} args
   * @param {{ signal?: AbortSignal }} [options]
   */
  call(args, options) {
    return this.client.callTool({ name: 'browser', arguments: args }, options);
  }

  /**
   * The text of a call that must succeed.
   * @param {string} action
   * @param {Record<string, unknown>} [args]
   */
  async do(action, args) {
    const result = await this.call({ action, ...args });
    assert.ok(!result.isError, `${action}: ${textOf(result)}`);
    return textOf(result);
  }

  /**
   * The text of a call that must be a tool error.
   * @param {string} action
   * @param {Record<string, unknown>} [args]
   */
  async fail(action, args) {
    const result = await this.call({ action, ...args });
    assert.ok(result.isError, `${action} succeeded: ${textOf(result)}`);
    return textOf(result);
  }

  close() {
    return this.client.close();
  }
}
