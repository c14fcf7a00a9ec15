// The condition of a breakpoint on `navigator.clipboard.writeText` and `write`. It changes nothing in the page.

/* exported onCopyCall */
/**
 * Hands the call's data to copies.js.
 * @param {unknown} written
 * @returns {false} So that the page never pauses.
 */
function onCopyCall(written) {
  /** @param {string[][]} items */
  const send = (items) => dispatchEvent(new CustomEvent('tabhandwrite', { detail: JSON.stringify(items) }));
  const item = Array.isArray(written) ? written[0] : null;
  if (item instanceof ClipboardItem) {
    const types = item.types.filter((type) => type.startsWith('text/'));
    Promise.all(types.map(async (type) => [type, await (await item.getType(type)).text()])).then(send, () => {});
  } else {
    send([['text/plain', String(written)]]);
  }
  return false;
}
