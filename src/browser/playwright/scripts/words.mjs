// Playwright's errors, as one line.
import { stripVTControlCharacters } from 'node:util';

const OBSTACLE = /intercepts pointer events|element is (not|outside)|did not find/;

/**
 * The error's first line, and the last obstacle in its call log. The rest of the log would repeat typed text.
 * @param {unknown} error
 */
export function describe(error) {
  const [first, ...log] = stripVTControlCharacters(error instanceof Error ? error.message : String(error)).split('\n');
  const obstacle = log.findLast((line) => OBSTACLE.test(line))?.replace(/^[\s-]+/, '');
  return obstacle ? `${first} (${obstacle})` : first;
}
