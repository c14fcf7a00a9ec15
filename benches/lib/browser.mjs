// One Chromium with one set of flags for every contender: those that tabhand gives it.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Home } from '../../tests/interop/support/index.mjs';

/** What each tool needs in order to reach its browser, and may therefore choose. As shell patterns. */
const OWN_FLAGS = ['--remote-debugging-*', '--user-data-dir=*', '--no-startup-window', 'about:blank'];

/**
 * Writes a program that stands in for the browser and swaps its caller's flags for the common ones.
 * @param {string} folder
 */
export async function commonBrowser(folder) {
  const home = new Home();
  try {
    const executable = JSON.parse(await home.cli('status', '--json')).detectedExecutablePath;
    const record = join(folder, 'flags');
    const recorder = script(join(folder, 'recorder'), [
      `printf '%s\\n' "$@" >${quoted(record)}`,
      `exec ${quoted(executable)} "$@"`,
    ]);
    home.configure({ browser: { executablePath: recorder } });
    await home.cli('start');
    const given = readFileSync(record, 'utf8').trimEnd().split('\n');
    const flags = given.filter((flag) => !OWN_FLAGS.some((own) => flag.startsWith(own.replace('*', ''))));
    const path = script(join(folder, 'chromium'), [
      'for flag; do',
      '  shift',
      `  case $flag in --version | ${OWN_FLAGS.join(' | ')}) set -- "$@" "$flag" ;; esac`,
      'done',
      `exec ${[executable, ...flags].map(quoted).join(' ')} "$@"`,
    ]);
    return { path, flags, version: execFileSync(executable, ['--version'], { stdio: 'pipe' }).toString().trim() };
  } finally {
    await home.close();
  }
}

/**
 * @param {string} path
 * @param {string[]} lines
 */
function script(path, lines) {
  writeFileSync(path, ['#!/bin/sh', ...lines, ''].join('\n'), { mode: 0o755 });
  return path;
}

/** @param {string} text */
export function quoted(text) {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
