// Turns what a person types in the address bar into a URL.

const SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i;
/** These rarely have a certificate. */
const LOCAL_HOST = /^(?:(?:[^/?#:]+\.)?localhost|\d+(?:\.\d+){3}|\[[\da-f:.]+\])(?:[:/?#]|$)/i;

/** @param {string} typed */
export function urlOf(typed) {
  const text = typed.trim();
  if (SCHEME.test(text)) return text;
  return `${LOCAL_HOST.test(text) ? 'http' : 'https'}://${text}`;
}
