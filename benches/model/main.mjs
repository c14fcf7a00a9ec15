// The subcommands of ./run, which lists them.
import { check } from './check.mjs';
import { JOBS, jobNamed } from './jobs.mjs';
import { flowOf, replay } from './replay.mjs';
import { report } from './report.mjs';
import { start } from './start.mjs';
import { stop } from './stop.mjs';
import { Trial } from './trial.mjs';

const USAGE = `Usage: benches/model/run jobs | start TOOL DIR [JOB...] | check DIR [JOB...] | report DIR...
                         | stop DIR [JOB...] | replay FLOWS [JOB...]`;

/** @param {string[]} ids */
const jobsNamed = (ids) => (ids.length > 0 ? [...new Set(ids)].map(jobNamed) : JOBS);

/** @type {Record<string, (...args: string[]) => unknown>} */
const COMMANDS = {
  jobs() {
    for (const { id, request } of JOBS) console.log(`${id}: ${request.replace(/\s+/g, ' ')}`);
  },
  start: (tool, run, ...ids) => start(tool, run, jobsNamed(ids)),
  async check(run, ...ids) {
    for (const trial of Trial.in(run, ids)) await check(trial);
  },
  report(run, ...more) {
    console.log([run, ...more].map(report).join('\n\n'));
  },
  async stop(run, ...ids) {
    for (const trial of Trial.in(run, ids)) await stop(trial);
  },
  async replay(folder, ...ids) {
    const jobs = jobsNamed(ids).filter((job) => ids.length > 0 || flowOf(folder, job));
    if (jobs.length === 0) throw new Error(`${folder} has no flows`);
    for (const job of jobs) {
      const file = flowOf(folder, job);
      if (!file) throw new Error(`${folder} has no flow for ${job.id}`);
      const { code, output, ms, fault } = await replay(job, file);
      const passed = code === 0 && fault === null;
      console.log(`${job.id}: ${passed ? 'passed' : 'FAILED'} in ${(ms / 1000).toFixed(1)} s`);
      if (passed) continue;
      console.log(`exit code ${code}; ${fault ?? 'the check passes'}\n${output}`.trimEnd().replace(/^/gm, '  '));
      process.exitCode = 1;
    }
  },
};

const [name, ...args] = process.argv.slice(2);
try {
  if (!Object.hasOwn(COMMANDS, name) || args.length < COMMANDS[name].length) throw new Error(USAGE);
  await COMMANDS[name](...args);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
}
