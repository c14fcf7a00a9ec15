// Text in the case that `text-transform` draws it in.

const FIRST_LETTER = /(?<![\p{L}\p{N}\p{M}'’])\p{L}/gu;

/**
 * @param {string} text
 * @param {string} transform
 * @param {string} before What it follows, as it may go on with a word.
 * @returns {string}
 */
export function cased(text, transform, before) {
  if (transform === 'uppercase') return text.toUpperCase();
  if (transform === 'lowercase') return text.toLowerCase();
  if (transform !== 'capitalize') return text;
  const goesOn = /\p{L}/u.test(before.slice(-1));
  return text.replace(FIRST_LETTER, (letter, at) => (at === 0 && goesOn ? letter : letter.toUpperCase()));
}
