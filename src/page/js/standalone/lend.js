// Stores an element in a global, so that Playwright can pick it up without any change to the DOM.

/* exported lend */
/**
 * @this {Element}
 * @param {string} name
 */
function lend(name) {
  Object.defineProperty(globalThis, name, { value: this, configurable: true });
}
