// Runs a caller's script in the page's own world, and copies its result.

/* exported evaluate */
/**
 * @param {(element?: Element) => Promise<unknown>} script Already compiled, because the page may have replaced `eval`.
 * @param {{ isExpression: boolean, wantsTruth: boolean }} options
 * @param {Element} [element]
 */
async function evaluate(script, { isExpression, wantsTruth }, element) {
  const DEEPEST = 100;
  /** @type {unknown[]} The objects that are being copied, by depth. */
  const open = [];

  /**
   * @param {any} value
   * @param {number} depth
   * @returns {unknown} Copied by syntax alone, as the page may have replaced any built-in method.
   */
  function plain(value, depth) {
    if (typeof value === 'number') return value - value === 0 ? value + 0 : null;
    if (typeof value === 'bigint') return `${value}`;
    if (typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value !== 'object' || value === null) return null;
    if (value.window === value) return 'ref: <Window>';
    if (typeof value.nodeType === 'number' && typeof value.cloneNode === 'function') return 'ref: <Node>';
    if (value instanceof Error) return { name: value.name, message: value.message };
    for (let outer = 0; outer < depth; outer++) if (open[outer] === value) return '[Circular]';
    if (depth === DEEPEST) throw new RangeError(`the result nests more than ${DEEPEST} deep`);
    open[depth] = value;
    return copyOf(value, depth + 1);
  }

  /** @param {any} object @param {number} depth */
  function copyOf(object, depth) {
    if (typeof object[Symbol.iterator] === 'function') {
      const items = [...object];
      for (let index = 0; index < items.length; index++) items[index] = plain(items[index], depth);
      return items;
    }
    const isFromObjectPrototype = object.toJSON === /** @type {any} */ ({}).toJSON;
    if (!isFromObjectPrototype && typeof object.toJSON === 'function') return plain(object.toJSON(), depth);
    const copy = { __proto__: null, ...object };
    for (const key in copy) {
      if (copy[key] === undefined) delete copy[key];
      else copy[key] = plain(copy[key], depth);
    }
    return copy;
  }

  /** @param {unknown} error Anything can be thrown, and its conversions may throw in turn. */
  function described(error) {
    try {
      const text = typeof error === 'object' && error !== null && !('toString' in error) ? null : `${error}`;
      return text === null || (typeof error === 'object' && text === '[object Object]') ? plain(error, 0) : text;
    } catch {
      return 'a value that cannot be shown';
    }
  }

  try {
    let value = await script(element);
    if (isExpression && typeof value === 'function') value = await (element ? value(element) : value());
    if (wantsTruth) return { value: !!value };
    return value === undefined ? {} : { value: plain(value, 0) };
  } catch (error) {
    return { thrown: described(error) };
  }
}
