// Keeps the steps of an action that was given up from running beside those of the next.
// Such a step would otherwise stop the next action's guard, or undo its value.

/** Every other step ends by itself. This one waits for a press, which may never come. */
const ENDLESS = 'act/pointer.nextPress';
/** A step that is killed along with a runaway script of the page never ends. */
const LONGEST_WAIT_MS = 3000;

/** @type {Set<Promise<unknown>>} */
const running = new Set();
/** @type {Promise<unknown> | null} Pending until the abandoned steps have ended. */
let abandoned = null;

/**
 * Runs a step at once, or after those that were abandoned.
 * @param {string} name @param {() => unknown} step
 */
export function runStep(name, step) {
  const result = abandoned ? abandoned.then(step) : step();
  if (result instanceof Promise && name !== ENDLESS) {
    const forget = () => running.delete(result);
    running.add(result);
    result.then(forget, forget);
  }
  return result;
}

/** Nobody waits any longer for the steps that are running now. */
export function abandon() {
  if (!running.size) return;
  const ended = Promise.race([Promise.allSettled(running), new Promise(done => setTimeout(done, LONGEST_WAIT_MS))]);
  running.clear();
  abandoned = ended;
  ended.then(() => {
    if (abandoned === ended) abandoned = null;
  });
}
