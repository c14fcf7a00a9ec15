// The one assertion of the jobs' checks, with a message that fits on a line of the report.
import { isDeepStrictEqual } from 'node:util';

/** The app's state is not what the job asked for. Any other error means that the check itself broke. */
export class Unsolved extends Error {}

/** @type {(what: string, found: unknown, wanted: unknown) => void} */
export function same(what, found, wanted) {
  if (isDeepStrictEqual(found, wanted)) return;
  throw new Unsolved(`${what}: found ${JSON.stringify(found) ?? 'nothing'}, wanted ${JSON.stringify(wanted)}`);
}
