// Applies `text-transform` to text.

const FIRST_LETTER = /(?<![\p{L}\p{N}\p{M}'’])\p{L}/gu;

/**
 * @param {string} text
 * @param {string} transform
 * @param {string} before The preceding text, because `text` may continue a word.
 * @returns {string}
 */
export function cased(text, transform, before) {
  if (transform === 'uppercase') return text.toUpperCase();
  if (transform === 'lowercase') return text.toLowerCase();
  if (transform !== 'capitalize') return text;
  const continues = /\p{L}/u.test(before.slice(-1));
  return text.replace(FIRST_LETTER, (letter, at) => (at === 0 && continues ? letter : letter.toUpperCase()));
}
