// Page text as it is shown to a reader.

/** @type {(text: string) => Set<string>} */
export const setOf = (text) => new Set(text.trim().split(/\s+/));

const UNTIDY = /[^\x20-\x7e]| {2}/;
// Soft hyphens, zero-width spaces, and the private-use characters that icon fonts draw.
const UNREADABLE = /[\u00ad\u200b\ufeff\p{Co}]/gu;

/**
 * One line of well-formed text with single spaces.
 * @param {string} text
 * @returns {string}
 */
export function tidy(text) {
  if (!UNTIDY.test(text)) return text.trim();
  return text.replace(UNREADABLE, '').replace(/\s+/g, ' ').trim().toWellFormed();
}

/** @type {(text: string, most: number) => string} */
export const clip = (text, most) => (text.length > most ? text.slice(0, most).trimEnd().toWellFormed() : text);

/** @type {(text: string, most: number) => string} */
export const abridged = (text, most) => (text.length > most ? `${clip(text, most)}…` : text.toWellFormed());
