// Gitea: pages from the server, with drawn dropdowns, bulk actions and a code editor.
import { PASSWORD, REPO, USER, start } from '../../../tests/interop/apps/gitea.mjs';
import { same } from '../same.mjs';

const COMMON = { start, path: '/', user: USER, passwords: [PASSWORD] };

/** @param {{ name: string }[]} labels */
const namesOf = (labels) => labels.map(({ name }) => name).sort();

/** @type {(app: import('../jobs.mjs').AppServer) => Promise<any[]>} Oldest first. */
const issuesOf = async (app) => (await app.api(`${REPO}/issues?state=all&type=issues&limit=50`)).reverse();

/** @type {import('../jobs.mjs').Job[]} */
export const jobs = [
  {
    ...COMMON,
    id: 'gitea-issue',
    request: `In my Gitea repository "shop", make a milestone "Spring release", due on 20 March 2031. Then file an issue
      "Checkout crashes" with the description "It happens with an empty basket." Give it the labels bug and urgent, put
      it in that milestone, and assign it to me.`,
    async check(app) {
      /** @type {any[]} */
      const milestones = await app.api(`${REPO}/milestones`);
      const deadlines = milestones.map(({ title, due_on: due }) => [title, due?.slice(0, 10)]);
      same('the milestones', deadlines, [['Spring release', '2031-03-20']]);
      const added = (await issuesOf(app)).filter(({ number }) => number > 25);
      same('the new issues', added.map(({ title }) => title), ['Checkout crashes']);
      const [{ body, labels, milestone, assignee }] = added;
      same('the description', body.trim(), 'It happens with an empty basket.');
      same('the labels', namesOf(labels), ['bug', 'urgent']);
      same("the issue's milestone", milestone?.title, 'Spring release');
      same('the assignee', assignee?.login, USER);
    },
  },
  {
    ...COMMON,
    id: 'gitea-triage',
    request: `In my Gitea repository "shop", give the label urgent to every issue that has "Coupon" in its title. Also
      close the issue about the basket's wrong total, with the comment "Fixed by the new rounding."`,
    async check(app) {
      const issues = await issuesOf(app);
      for (const { title, labels } of issues) {
        same(`the labels of "${title}"`, namesOf(labels), title.includes('Coupon') ? ['urgent'] : []);
      }
      const closed = issues.filter(({ state }) => state === 'closed');
      same('the closed issues', closed.map(({ title }) => title), ['Basket shows the wrong total']);
      /** @type {any[]} */
      const comments = await app.api(`${REPO}/issues/${closed[0].number}/comments`);
      same('the comments', comments.map(({ body }) => body.trim()), ['Fixed by the new rounding.']);
    },
  },
  {
    ...COMMON,
    id: 'gitea-pull-request',
    request: `In my Gitea repository "shop", add a file RETURNS.md with the one line "Returns are free for 30 days."
      Commit it to a new branch "returns", open a pull request "Add the returns policy" from there into main, and merge
      it as a squash commit.`,
    async check(app) {
      const file = await app.api(`${REPO}/contents/RETURNS.md?ref=main`);
      same('RETURNS.md on main', file && atob(file.content).trim(), 'Returns are free for 30 days.');
      /** @type {any[]} */
      const pulls = await app.api(`${REPO}/pulls?state=all`);
      const found = pulls.map(({ title, head, merged }) => ({ title, from: head.label, merged }));
      same('the pull requests', found, [{ title: 'Add the returns policy', from: 'returns', merged: true }]);
      // Of the ways to merge, only a squash makes one commit that names the pull request.
      const { parents, commit } = await app.api(`${REPO}/git/commits/${pulls[0].merge_commit_sha}`);
      same('whether it was squashed', parents.length === 1 && commit.message.includes(`#${pulls[0].number}`), true);
    },
  },
];
