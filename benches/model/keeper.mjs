// Keeps one job's app running after `start` has returned, and deletes it on SIGTERM.
import { jobNamed, startApp } from './jobs.mjs';

const app = await startApp(jobNamed(process.argv[2]));
process.once('SIGTERM', () => app.close());
process.send?.({ port: app.port, folder: app.folder, headers: app.headers });
