// What the daemon needs to know of a document's WebMCP tools.

import { deepQuery } from './dom.js';
import { isSecret } from './read/values.js';

/** @returns {'offered' | 'insecure' | 'missing'} */
export function support() {
  if ('modelContext' in document || 'modelContext' in navigator) return 'offered';
  return isSecureContext ? 'missing' : 'insecure';
}

/**
 * Has the passwords masked that a form's tool is about to be given, as no key types them.
 * @param {string} name @param {Record<string, unknown>} input
 */
export function notePasswords(name, input) {
  const forms = deepQuery(document.documentElement, 'form[toolname]');
  for (const field of deepQuery(document.documentElement, 'input[name], textarea[name]')) {
    const { form, name: key } = /** @type {HTMLInputElement} */ (field);
    const isOfTool = form && forms.includes(form) && Element.prototype.getAttribute.call(form, 'toolname') === name;
    if (isOfTool && Object.hasOwn(input, key) && isSecret(field)) globalThis.tabhandTyped?.(field, String(input[key]));
  }
}
