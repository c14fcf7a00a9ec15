// Reads and writes the local and session storage of this document's origin.

import { Refusal } from './refusal.js';

/** @typedef {'local' | 'session'} Kind */

/**
 * Returns pairs and not an object, because a key may be `__proto__`.
 * @param {Kind} kind @param {string | null} only
 */
export function entries(kind, only) {
  return using(kind, (storage) => {
    const keys = only === null ? Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '') : [only];
    return keys.map((key) => [key, storage.getItem(key)]).filter(([, value]) => value !== null);
  });
}

/** @param {Kind} kind @param {string} key @param {string} value */
export function set(kind, key, value) {
  using(kind, (storage) => storage.setItem(key, value));
}

/** @param {Kind} kind */
export function clear(kind) {
  using(kind, (storage) => storage.clear());
}

/** @type {<T>(kind: Kind, work: (storage: Storage) => T) => T} */
function using(kind, work) {
  try {
    return work(kind === 'local' ? localStorage : sessionStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
    const isFull = error.name === 'QuotaExceededError';
    const cause = isFull ? 'has no room for that value; clear it first' : 'is not available on this page; open a site first';
    throw new Refusal(`${kind}Storage ${cause}`);
  }
}
