// TiddlyWiki: one page that redraws itself, with icon buttons, an editor in a frame and native dialogs.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { ROOT, eventually } from '../support/index.mjs';
import { AppServer } from './server.mjs';

const NOTES = {
  Shopping: { text: 'Flour and eggs.', tags: 'Home' },
  'Old plan': { text: 'No longer needed.', tags: 'Work' },
  'Meeting notes': { text: 'The launch is in March.', tags: 'Work' },
  'Router manual': { text: 'The guest network is called Heron.', tags: 'Home' },
};

/** @param {string} title */
const pathOf = (title) => `/recipes/default/tiddlers/${encodeURIComponent(title)}`;

export async function start() {
  const app = await AppServer.onFreePort();
  const edition = { plugins: ['tiddlywiki/tiddlyweb', 'tiddlywiki/filesystem'], themes: ['tiddlywiki/vanilla'] };
  writeFileSync(join(app.folder, 'tiddlywiki.info'), JSON.stringify(edition));
  await app.run(process.execPath, [join(ROOT, 'node_modules/tiddlywiki/tiddlywiki.js'), '--listen', `port=${app.port}`]);
  app.headers['X-Requested-With'] = 'TiddlyWiki';
  for (const [title, fields] of Object.entries(NOTES)) await app.api(pathOf(title), 'PUT', { title, ...fields });
  return app;
}
