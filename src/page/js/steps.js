// Keeps the steps of an action that was given up from running beside those of the next.
// Such a step would otherwise stop the next action's guard, or undo its value.

/** Every other step ends by itself. This one waits for a press, which may never come. */
const ENDLESS = 'act/pointer.nextPress';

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
  const ended = Promise.allSettled(running);
  abandoned = ended;
  ended.then(() => {
    if (abandoned === ended) abandoned = null;
  });
}
