import js from '@eslint/js';
import globals from 'globals';

const node = ['*.js', '**/*.mjs', '**/*.cjs'];

export default [
  { ignores: ['**/target/', 'vendor/'] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-var': 'error',
      'prefer-const': 'error',
      'no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
    },
  },
  // The file's ending says where it runs: .js in a browser, .mjs and .cjs in Node.
  { files: ['*/**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['**/standalone/*.js', 'tests/fixtures/ways-to-send.js'], languageOptions: { sourceType: 'script' } },
  { files: ['**/extension/**/*.js'], languageOptions: { globals: globals.webextensions } },
  { files: node, languageOptions: { globals: globals.node } },
];
