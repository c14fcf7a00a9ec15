// What Linux knows about a process.
import { readFileSync, readdirSync } from 'node:fs';

/**
 * In megabytes: resident now, or at its peak.
 * @param {number | undefined} pid
 * @param {'VmRSS' | 'VmHWM'} [field]
 */
export function memory(pid, field = 'VmRSS') {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return (Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) * 1024) / 1e6;
}

/** @param {number | undefined} pid */
export function descriptors(pid) {
  return readdirSync(`/proc/${pid}/fd`).length;
}

/**
 * Milliseconds on a CPU so far, by thread.
 * @param {number | undefined} pid
 */
export function cpuTimes(pid) {
  const spent = (/** @type {string} */ thread) => parseInt(readIfAlive(`/proc/${pid}/task/${thread}/schedstat`)) / 1e6;
  return new Map(readdirSync(`/proc/${pid}/task`).map((thread) => [thread, spent(thread) || 0]));
}

/**
 * A process's children, their children and so on.
 * @param {number | undefined} pid
 * @returns {{ pid: number, parent: number, command: string }[]}
 */
export function descendants(pid) {
  const parents = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((name) => [Number(name), Number(/PPid:\s+(\d+)/.exec(readIfAlive(`/proc/${name}/status`))?.[1])]);
  /** @type {typeof descendants} */
  const below = (ancestor) =>
    parents
      .filter(([, parent]) => parent === ancestor)
      .flatMap(([pid, parent]) => [{ pid, parent, command: readIfAlive(`/proc/${pid}/cmdline`) }, ...below(pid)]);
  return below(pid);
}

/** @param {string} path */
function readIfAlive(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
