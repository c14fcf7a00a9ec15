// Wagtail's admin: choosers in modals, a rich text editor, and tables with a menu in each row.
import { execFileSync } from 'node:child_process';
import { pbkdf2Sync } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';

import { ROOT } from '../../../tests/interop/support/index.mjs';
import { same } from '../same.mjs';

/** @typedef {import('../jobs.mjs').AppServer} AppServer */

const PYTHON = join(ROOT, 'target/model/wagtail/bin/python');
const [PASSWORD, NEW_PASSWORD] = ['a-password-for-tests', 'shelves-and-ladders-7'];
const COMMON = { start, path: '/admin/', user: 'admin', passwords: [PASSWORD] };

/** @param {AppServer} app */
async function start(app) {
  cpSync(join(ROOT, 'target/model/wagtail-site'), app.folder, { recursive: true });
  await app.run(PYTHON, ['manage.py', 'runserver', '--noreload', '--skip-checks', `127.0.0.1:${app.port}`]);
}

/** @type {(app: AppServer, query: string) => any[][]} Through Python, as Node 20 has no SQLite. */
function rows(app, query) {
  const program = 'import json, sqlite3, sys; print(json.dumps(list(sqlite3.connect("db.sqlite3").execute(sys.argv[1]))))';
  return JSON.parse(execFileSync(PYTHON, ['-c', program, query], { cwd: app.folder, encoding: 'utf8' }));
}

/** @type {(password: string, stored: string) => boolean} */
function isHashOf(password, stored) {
  const [, rounds, salt, hash] = stored.split('$');
  return pbkdf2Sync(password, salt, Number(rounds), 32, 'sha256').toString('base64') === hash;
}

/** @type {import('../jobs.mjs').Job[]} */
export const jobs = [
  {
    ...COMMON,
    id: 'wagtail-article',
    request: `On our Wagtail site, publish an article "Poetry evening" under News. It is dated 14 May 2031, is for
      adults, and is by Tom Okafor. Its body has two paragraphs: "Bring a poem to share." and "Doors open at seven."`,
    async check(app) {
      const added = rows(
        app,
        `select title, url_path, live, date, audience, name, body from home_article
         join wagtailcore_page page on page.id = page_ptr_id left join home_author on home_author.id = author_id
         order by page.id limit -1 offset 24`,
      );
      same('the new articles', added.map(([title]) => title), ['Poetry evening']);
      const [[, path, live, date, audience, author, body]] = added;
      same('the section', path.split('/')[2], 'news');
      same('whether it is live', Boolean(live), true);
      same('the date, audience and author', [date, audience, author], ['2031-05-14', 'Adults', 'Tom Okafor']);
      const paragraphs = [...body.matchAll(/<p\b[^>]*>(.*?)<\/p>/gs)].map(([, text]) => text.trim()).filter(Boolean);
      same('the paragraphs', paragraphs, ['Bring a poem to share.', 'Doors open at seven.']);
    },
  },
  {
    ...COMMON,
    id: 'wagtail-users',
    passwords: [PASSWORD, NEW_PASSWORD],
    request: `On our Wagtail site, make an account for Nora Quist, with the username nquist, the email
      nora@example.com and the password ${NEW_PASSWORD}. She is to be a moderator, and nothing else. Tom Berg has left,
      so deactivate his account, but don't delete it.`,
    async check(app) {
      const added = rows(app, 'select username, first_name, last_name, email, is_superuser from auth_user where id > 5');
      same('the new users', added, [['nquist', 'Nora', 'Quist', 'nora@example.com', 0]]);
      const [[stored]] = rows(app, 'select password from auth_user where id > 5');
      same('whether the password is right', isHashOf(NEW_PASSWORD, stored), true);
      const groups = rows(app, 'select name from auth_user_groups join auth_group g on g.id = group_id where user_id > 5');
      same('her groups', groups.flat(), ['Moderators']);
      same('the inactive users', rows(app, 'select username from auth_user where not is_active').flat(), ['tberg']);
    },
  },
  {
    ...COMMON,
    id: 'wagtail-tidy',
    request: `On our Wagtail site, move the article "Spring book sale" from News to Archive, and unpublish "Summer film
      night". Then add a temporary redirect from /hours to the page "Winter opening hours".`,
    async check(app) {
      const archived = rows(app, "select title from wagtailcore_page where url_path like '/home/archive/_%'");
      same('the archived pages', archived.flat(), ['Spring book sale']);
      const hidden = rows(app, 'select title from wagtailcore_page where not live');
      same('the unpublished pages', hidden.flat(), ['Summer film night']);
      const redirects = rows(
        app,
        `select old_path, title, is_permanent from wagtailredirects_redirect
         left join wagtailcore_page page on page.id = redirect_page_id where not automatically_created`,
      );
      same('the redirects, as path, page and permanence', redirects, [['/hours', 'Winter opening hours', 0]]);
    },
  },
];
