// Tidies and shortens page text for display.

/** @type {(text: string) => Set<string>} */
export const setOf = (text) => new Set(text.trim().split(/\s+/));

const LONGEST_WORD = 64;
const UNTIDY = /[^\x20-\x7e]| {2}/;
const ODD_SPACE = /\s{2,}|[^\S ]/g;
/** A much faster first test than `UNREADABLE`. */
const MAY_BE_UNREADABLE = /[\u00ad\u200b\ud800-\uf8ff\ufeff]/;
// Soft hyphens, zero-width spaces, and the private-use characters that icon fonts draw.
const UNREADABLE = /[\u00ad\u200b\ufeff\p{Co}]/gu;

/** @type {(text: string) => string} A stored secret has to go before a text is changed, cut or searched. */
export const hidden = (text) => globalThis.tabhandSecrets?.hide(text) ?? text;

/**
 * One line of well-formed text with single spaces.
 * @param {string} text
 * @returns {string}
 */
export function tidy(text) {
  const trimmed = hidden(text).trim();
  if (!trimmed || !UNTIDY.test(trimmed)) return trimmed;
  if (!MAY_BE_UNREADABLE.test(trimmed)) return trimmed.replace(ODD_SPACE, ' ');
  return trimmed.replace(UNREADABLE, '').replace(ODD_SPACE, ' ').trim().toWellFormed();
}

/** @type {(text: string, most: number) => string} */
export function clip(whole, most) {
  const text = hidden(whole);
  return text.length > most ? text.slice(0, cutAt(text, most)).trimEnd().toWellFormed() : text;
}

/** @type {(text: string, most: number) => string} */
export function abridged(whole, most) {
  const text = hidden(whole);
  return text.length > most ? `${clip(text, most)}…` : text.toWellFormed();
}

/**
 * Cuts before the word that `most` falls in, because half a secret could not be masked.
 * @type {(text: string, most: number) => number}
 */
function cutAt(text, most) {
  const earliest = most - Math.min(LONGEST_WORD, Math.floor(most / 2));
  for (let at = most; at >= earliest; at--) {
    if (' \n=/'.includes(text[at])) return at;
  }
  return most;
}
