// The completion scripts, each in its own shell.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { BINARY } from './support/index.mjs';

// Each prints what is offered after the words of $LINE. zsh completes only in a terminal, so its two outlets are stand-ins.
const DRIVERS = {
  bash: `source <("$TABHAND" completions bash)
    COMP_WORDS=($LINE) COMP_CWORD=$(tr -cd ' ' <<<"$LINE" | wc -c)
    _tabhand; printf '%s\\n' "\${COMPREPLY[@]}"`,
  zsh: `compdef() {}; _files() {}; _describe() { print -l -- \${(M)\${offered%%:*}:#$PREFIX*} }
    source <($TABHAND completions zsh)
    words=("\${(@s: :)LINE}"); CURRENT=$#words; PREFIX=$words[-1]; _tabhand`,
  fish: `$TABHAND completions fish | source; complete -C $LINE | cut -f1`,
};

for (const [shell, driver] of Object.entries(DRIVERS)) {
  test(`${shell} offers commands, subcommands and flags`, () => {
    const offered = (line) => {
      const env = { ...process.env, TABHAND: BINARY, LINE: line };
      return execFileSync(shell, ['-c', driver], { env, encoding: 'utf8' }).split('\n').filter(Boolean).sort();
    };
    assert.deepEqual(offered('tabhand navi'), ['navigate']);
    assert.deepEqual(offered('tabhand --browser-profile open tab '), ['close', 'label', 'new', 'select']);
    assert.deepEqual(offered('tabhand click e1 --doub'), ['--double']);
    assert.deepEqual(offered('tabhand tab new --js'), ['--json']);
  });
}
