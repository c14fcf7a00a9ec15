// How a script says that it cannot do what it was asked. `page/script/refusal.rs` reads these.

/** @typedef {{ type: 'advice', text: string } | { type: 'newSnapshot', first?: string }} Remedy */

/**
 * What is in the way of an action for now. Its cause completes "e12 ...".
 * @typedef {string | { cause: string, remedy?: Remedy, isDisabled?: boolean }} Obstacle
 */

/**
 * The remedy for refs that are out of date.
 * @param {string} [first] What has to happen before a new snapshot is of use.
 * @returns {Remedy}
 */
export function newSnapshot(first) {
  return { type: 'newSnapshot', first };
}

/** @param {string} text @returns {Remedy} */
export function advice(text) {
  return { type: 'advice', text };
}

/** Thrown to fail the operation. */
export class Refusal extends Error {
  /** @param {string} cause @param {Remedy} [remedy] */
  constructor(cause, remedy) {
    super(cause);
    this.remedy = remedy;
  }
}
