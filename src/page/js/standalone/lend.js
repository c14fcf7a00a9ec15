// Leaves an element where another client of the browser can pick it up, without touching the DOM.

/* exported lend */
/**
 * @this {Element}
 * @param {string} name
 */
function lend(name) {
  Object.defineProperty(globalThis, name, { value: this, configurable: true });
}
