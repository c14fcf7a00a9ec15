// What the model is told. Between the tools, only the name differs.

/**
 * @param {import('./jobs.mjs').Job} job
 * @param {import('./trial.mjs').Trial} trial
 */
export function promptFor(job, trial) {
  const { tool, app } = trial.started;
  const login = job.user ? ` Sign in as ${job.user}, with the password ${job.passwords[0]}` : '';
  return `# Job

${job.request.replace(/\s+/g, ' ')}

Start at http://127.0.0.1:${app.port}${job.path}${login && `\n${login.trim()}`}

# Rules

- Do the job in a browser, with the command-line tool ${tool}, through your shell. Wherever its guide says
  \`${tool}\`, run \`${trial.path(tool)}\`. That path is for this job only.
- The tool is installed, and its browser is yours alone. Name no session, and leave the browser and its tabs open when
  you finish.
- Use the app's pages as a person would. Run no page scripts, and don't use curl, the app's API or its database.
- Read no files other than these instructions and the guide, and so no screenshots. The tool's own help is allowed.
- Make one shell call per reply. You may chain as many commands in a call as you like. Don't pipe, filter or redirect
  what the tool prints.
- Get the job right, in as few shell calls as you can.
- End by writing DONE or FAILED, and one sentence, to \`${trial.path('verdict')}\`, in the same call as your last
  command or in one more. A call that doesn't run the tool isn't counted. Write DONE only if the whole job is done.
`;
}
