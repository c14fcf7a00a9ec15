// Runs a caller's script in the page's own world. The page may have replaced `eval`, `JSON` or `toJSON`, so the script
// arrives compiled, and its result is copied by hand.

/* exported evaluate */
/**
 * @param {(element?: Element) => Promise<unknown>} script
 * @param {{ isExpression: boolean, wantsTruth: boolean }} options
 * @param {Element} [element]
 */
async function evaluate(script, { isExpression, wantsTruth }, element) {
  const DEEPEST = 100;
  /** @type {unknown[]} */
  const open = [];

  /** @param {any} value @returns {unknown} */
  function plain(value) {
    if (typeof value === 'number') return value - value === 0 ? value + 0 : null;
    if (typeof value === 'bigint') return `${value}`;
    if (typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value !== 'object' || value === null) return null;
    if (value.window === value) return 'ref: <Window>';
    if (typeof value.nodeType === 'number' && typeof value.cloneNode === 'function') return 'ref: <Node>';
    if (value instanceof Error) return { name: value.name, message: value.message };
    if (open.includes(value)) return '[Circular]';
    if (open.length === DEEPEST) throw new RangeError(`the result nests more than ${DEEPEST} deep`);
    open.push(value);
    const copy = copyOf(value);
    open.pop();
    return copy;
  }

  /** @param {any} object */
  function copyOf(object) {
    if (Array.isArray(object) || typeof object[Symbol.iterator] === 'function') return [...object].map(plain);
    if (typeof object.toJSON === 'function') return plain(object.toJSON());
    /** @type {Record<string, unknown>} */
    const copy = Object.create(null);
    for (const key of Object.keys(object)) {
      const member = object[key];
      if (member !== undefined) copy[key] = plain(member);
    }
    return copy;
  }

  try {
    let value = await script(element);
    if (isExpression && typeof value === 'function') value = await (element ? value(element) : value());
    if (wantsTruth) return { value: !!value };
    return value === undefined ? {} : { value: plain(value) };
  } catch (error) {
    const isPlainObject = typeof error === 'object' && `${error}` === '[object Object]';
    return { thrown: isPlainObject ? JSON.stringify(plain(error)) : String(error) };
  }
}
