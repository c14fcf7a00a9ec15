// TiddlyWiki: one page that redraws itself, with icon buttons, an editor in a frame and native dialogs.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { ROOT, eventually } from '../support/index.mjs';
import { heading, the, words } from './agent.mjs';
import { AppServer } from './server.mjs';

const NOTES = {
  Shopping: { text: 'Flour and eggs.', tags: 'Home' },
  'Old plan': { text: 'No longer needed.', tags: 'Work' },
  'Meeting notes': { text: 'The launch is in March.', tags: 'Work' },
  'Router manual': { text: 'The guest network is called Heron.', tags: 'Home' },
};

/** @param {string} title */
export const pathOf = (title) => `/recipes/default/tiddlers/${encodeURIComponent(title)}`;

/** @param {AppServer} [app] where to run it */
export async function start(app) {
  app ??= await AppServer.onFreePort();
  const edition = { plugins: ['tiddlywiki/tiddlyweb', 'tiddlywiki/filesystem'], themes: ['tiddlywiki/vanilla'] };
  writeFileSync(join(app.folder, 'tiddlywiki.info'), JSON.stringify(edition));
  await app.run(process.execPath, [join(ROOT, 'node_modules/tiddlywiki/tiddlywiki.js'), '--listen', `port=${app.port}`]);
  app.headers['X-Requested-With'] = 'TiddlyWiki';
  for (const [title, fields] of Object.entries(NOTES)) await app.api(pathOf(title), 'PUT', { title, ...fields });
  return app;
}

/**
 * The page saves in the background.
 * @type {(app: AppServer, title: string, isAsWanted: (note: any) => unknown) => Promise<unknown>}
 */
const saved = (app, title, isAsWanted) =>
  eventually(`${title} is saved`, async () => isAsWanted(await app.api(pathOf(title))));

/** @type {(value: string) => import('./agent.mjs').Sought} A field with no name. */
const holding = (value) => ({ role: 'textbox', words: value, line: new RegExp(`textbox .*(?:value="|: )${value}`) });

const EDIT = { on: the('button', 'Edit this tiddler') };
const CONFIRM = { on: the('button', 'Confirm changes to this tiddler') };
const BODY = the('textbox', 'Type the text for this tiddler');

/** @type {(title: string) => import('./agent.mjs').Step} The query makes it a new document, with just that note. */
const visit = (title) => ({ go: `/?${encodeURIComponent(title)}#:${encodeURIComponent(`[[${title}]]`)}` });

/** @type {import('./agent.mjs').Job[]} */
export const jobs = [
  {
    name: 'Write a tagged note',
    steps: [
      { go: '/' },
      { moves: [{ on: the('button', 'new tiddler') }] },
      {
        moves: [
          { on: holding('New Tiddler'), text: 'Trip' },
          { on: BODY, text: 'Pack the tent.' },
          { on: the('textbox', 'tag name'), text: 'Travel', submit: true },
          CONFIRM,
        ],
      },
      { see: heading('Trip') },
    ],
    check: (app) => saved(app, 'Trip', (note) => note?.text === 'Pack the tent.' && note.tags === 'Travel'),
  },
  {
    name: 'Search for a fact, and open its note',
    steps: [
      { go: '/?search' },
      { moves: [{ on: { role: '', words: 'searchbox', line: /- searchbox/ }, text: 'guest network' }] },
      { moves: [{ on: the('link', 'Router manual') }] },
      { see: words('is called', /is called Heron/) },
    ],
    check: (app) => saved(app, 'Router manual', (note) => note.text.includes('Heron')),
  },
  {
    name: 'Rename and rewrite a note',
    steps: [
      visit('Meeting notes'),
      { moves: [EDIT] },
      { moves: [{ on: holding('Meeting notes'), text: 'Launch' }, { on: BODY, text: 'The launch is in May.' }, CONFIRM] },
      { see: heading('Launch') },
    ],
    async check(app) {
      await saved(app, 'Launch', (note) => note?.text === 'The launch is in May.');
      await saved(app, 'Meeting notes', (note) => note === null);
    },
  },
  {
    name: 'Delete a note, and confirm the dialog',
    steps: [visit('Old plan'), { moves: [EDIT] }, { moves: [{ on: the('button', 'Delete this tiddler') }] }, { accept: true }],
    check: (app) => saved(app, 'Old plan', (note) => note === null),
  },
  {
    name: "Change the wiki's title in its control panel",
    steps: [
      { go: '/?settings' },
      { moves: [{ on: the('button', 'control panel') }] },
      { moves: [{ on: holding('My TiddlyWiki'), text: 'Field notes' }] },
      { see: heading('Field notes') },
    ],
    check: (app) => saved(app, '$:/SiteTitle', (note) => note?.text === 'Field notes'),
  },
];
