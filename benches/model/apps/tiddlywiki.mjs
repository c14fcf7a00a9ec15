// TiddlyWiki: one page that redraws itself, with icon buttons, an editor in a frame and native dialogs.
import { pathOf, start } from '../../../tests/interop/apps/tiddlywiki.mjs';
import { same } from '../same.mjs';

/** @typedef {import('../jobs.mjs').AppServer} AppServer */

const COMMON = { start, path: '/', passwords: [] };

/** @type {(app: AppServer, title: string) => Promise<string | undefined>} */
const textOf = async (app, title) => (await app.api(pathOf(title)))?.text?.trim();

/** @type {(app: AppServer) => Promise<string[]>} An unsaved draft is among them. */
async function titlesOf(app) {
  /** @type {{ title: string }[]} */
  const notes = await app.api('/recipes/default/tiddlers.json');
  return notes.map(({ title }) => title).sort();
}

/** @type {import('../jobs.mjs').Job[]} */
export const jobs = [
  {
    ...COMMON,
    id: 'wiki-note',
    request: `Add a note "Trip to Bergen" to my TiddlyWiki, with the text "Pack the tent and the stove." Tag it Travel
      and Home, and give it two fields: budget, which is 900, and month, which is June.`,
    async check(app) {
      same('the notes', await titlesOf(app), ['Meeting notes', 'Old plan', 'Router manual', 'Shopping', 'Trip to Bergen']);
      const { text, tags, fields } = await app.api(pathOf('Trip to Bergen'));
      same('the text', text?.trim(), 'Pack the tent and the stove.');
      same('the tags', tags?.split(' ').sort(), ['Home', 'Travel']);
      same('the budget and month', [fields?.budget, fields?.month], ['900', 'June']);
    },
  },
  {
    ...COMMON,
    id: 'wiki-tidy',
    request: `In my TiddlyWiki, rename the note "Meeting notes" to "Launch plan". Its text says March, which should be
      May, and its tag Work should be replaced with Projects. Then delete the note "Old plan".`,
    async check(app) {
      same('the notes', await titlesOf(app), ['Launch plan', 'Router manual', 'Shopping']);
      const { text, tags } = await app.api(pathOf('Launch plan'));
      same('the text', text?.trim(), 'The launch is in May.');
      same('the tags', tags, 'Projects');
    },
  },
  {
    ...COMMON,
    id: 'wiki-settings',
    request: `Set up my TiddlyWiki for guests. Its title should be "House notes", and its subtitle just the name of our
      guest network, which is in one of the notes. It should open with only the Shopping note, use the colour palette
      Nord, and show the home button in the page toolbar.`,
    async check(app) {
      same('the title', await textOf(app, '$:/SiteTitle'), 'House notes');
      same('the subtitle', await textOf(app, '$:/SiteSubtitle'), 'Heron');
      same('the default notes', (await textOf(app, '$:/DefaultTiddlers'))?.replace(/^\[\[(.*)\]\]$/, '$1'), 'Shopping');
      same('the palette', await textOf(app, '$:/palette'), '$:/palettes/Nord');
      same('the home button', await textOf(app, '$:/config/PageControlButtons/Visibility/$:/core/ui/Buttons/home'), 'show');
    },
  },
];
