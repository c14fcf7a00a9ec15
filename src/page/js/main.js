// The entry point through which Rust calls the bundle's exports.

import { nextNumber, numberFrom } from './refs.js';
import { Refusal } from './refusal.js';
import { runStep } from './steps.js';

/**
 * @param {Record<string, Record<string, Function>>} modules
 * @param {number} firstNumber
 */
export function install(modules, firstNumber) {
  numberFrom(firstNumber);
  // Otherwise an element with this id would stand in for it.
  if (!Object.hasOwn(globalThis, 'tabhandSecrets')) globalThis.tabhandSecrets = undefined;
  globalThis.tabhandCall = (form, name, args) => {
    const [module, exported] = name.split('.');
    if (!modules[module]) return null;
    const run = () => {
      try {
        const result = modules[module][exported](...args);
        if (form === 'object') return result ?? undefined;
        return result instanceof Promise ? result.then(answer, refuse) : answer(result);
      } catch (error) {
        return refuse(error);
      }
    };
    return module.startsWith('act/') ? runStep(name, run) : run();
  };
}

/**
 * CDP returns one JSON string many times faster than the same data as objects.
 * @param {unknown} value
 */
function answer(value) {
  return JSON.stringify({ answer: [nextNumber(), value ?? null] });
}

/** @param {unknown} error */
function refuse(error) {
  if (error instanceof Refusal) return JSON.stringify({ refusal: { cause: error.message, remedy: error.remedy } });
  throw error;
}
