// Forwards a call from Rust to the bundle.

/* exported call */
/**
 * Calls an export of the bundle. The answer is `null` if its module is not installed.
 * @param {'json' | 'object'} form
 * @param {string} name
 * @param {string} args A JSON array, or null.
 * @param {...unknown} objects Passed ahead of `args`.
 */
function call(form, name, args, ...objects) {
  const dispatch = globalThis.tabhandCall;
  return typeof dispatch === 'function' ? dispatch(form, name, [...objects, ...(JSON.parse(args) ?? [])]) : null;
}
