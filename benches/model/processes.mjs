// Tells shell calls apart, and ends processes by their ids.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** @typedef {{ pid: number, born: string | undefined }} Identity An id alone may since have gone to another process. */

/** @param {number} pid */
function statOf(pid) {
  try {
    const [, name, rest] = /\((.*)\) (.*)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? [];
    const fields = rest.split(' ');
    return { name, state: fields[0], parent: Number(fields[1]), group: Number(fields[2]), born: fields[19] };
  } catch {
    return undefined;
  }
}

/** The process group of the shell call that this process is part of. */
export function callersGroup() {
  const group = statOf(process.pid)?.group ?? 0;
  const leader = statOf(group);
  // `timeout` moves into a group of its own.
  return leader?.name === 'timeout' ? leader.parent : group;
}

/** @type {(pid: number) => Identity} */
export const identify = (pid) => ({ pid, born: statOf(pid)?.born });

/** @param {Identity} identity */
export function isAlive({ pid, born }) {
  const stat = statOf(pid);
  return stat !== undefined && stat.born === born && stat.state !== 'Z';
}

/**
 * Asks first, and insists after five seconds.
 * @param {Identity} identity
 */
export async function end(identity) {
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    try {
      if (isAlive(identity)) process.kill(identity.pid, signal);
    } catch (error) {
      if (isAlive(identity)) throw error;
    }
    for (let tries = 0; tries < 100 && isAlive(identity); tries++) await sleep(50);
  }
}
