// Decides whether text that the page has reformatted still means what was typed.

/** An amount, with any currency or unit around it. */
const AMOUNT = /^[^\d+(_-]*?([-−]?)[^\d+(_.,-]*([.,]?\d(?:[\d.,'’\s]*\d)?)[^\d)_/:-]*$/u;
const DATE_OR_TIME = /^\d{1,4}([./-])\d{1,2}\1\d{1,4}$|^\d{1,2}[:/]\d{1,2}$/;
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

/**
 * A mask may change case and punctuation, and add a prefix, a unit, zeros or decimals.
 * @param {string} held @param {string} typed
 */
export function saysTheSame(held, typed) {
  const [kept, wanted] = [lettersAndDigits(held), lettersAndDigits(typed)];
  if (!wanted) return !kept && (typed.trim() === '' || held.includes(typed.trim()));
  if (DATE_OR_TIME.test(typed.trim())) return isSameDate(held, typed.trim());
  const [given, shown] = [readingsOf(typed), readingsOf(held)];
  // Digits that start with a zero are a code, and so are digits in spaced groups.
  if (given.length && shown.length && !/^0\d|^[\d ]+ \d+$/.test(typed.trim())) {
    return given.some(number => shown.includes(number)) && lettersOf(held).includes(lettersOf(typed));
  }
  const isFractional = given.length > 0 && given.every(number => number < 0 || !Number.isInteger(number));
  if (isFractional) return given[0] > 0 && digitGroupsOf(held).join() === digitGroupsOf(typed).join();
  const isDoubled = wanted.length > 2 && kept.includes(wanted + wanted);
  return kept.includes(wanted) && !isDoubled;
}

/**
 * Whether punctuation was lost from text with letters, such as an address. Between digits it is only formatting.
 * @param {string} held @param {string} typed
 */
export function losesPunctuation(held, typed) {
  if (!/\p{L}/u.test(typed) || readingsOf(typed).length) return false;
  return (typed.match(/[^\p{L}\p{N}\p{M}\s-]/gu) ?? []).some(sign => !held.includes(sign));
}

/**
 * Whether `held` has extra text after `typed`. A mask adds only a prefix, or decimals and a unit to an amount.
 * @param {string} held @param {string} typed
 */
export function hasMoreThan(held, typed) {
  const isFigure = DATE_OR_TIME.test(typed.trim()) || (readingsOf(held).length > 0 && readingsOf(typed).length > 0);
  return !isFigure && !lettersAndDigits(held).endsWith(lettersAndDigits(typed));
}

/** @param {string} text */
export function lettersAndDigits(text) {
  return text.normalize('NFKC').toLowerCase().replace(/[^\p{L}\p{N}\p{Extended_Pictographic}]/gu, '');
}

/**
 * The numbers that an amount can mean, with a decimal point or comma: 12,50 has one reading, and 1,250 has two.
 * @param {string} text
 */
function readingsOf(text) {
  const [, sign, figure] = (text.length < 60 && AMOUNT.exec(text.trim())) || [];
  if (!figure) return [];
  return ['.', ','].flatMap(point => {
    const [whole, fraction = '', ...more] = figure.split(point);
    const isGrouped = /^\d*$|^[1-9]\d{0,2}(\D\d{2,3})*\D\d{3}$/.test(whole);
    if (more.length || !isGrouped || /\D/.test(fraction)) return [];
    return Number(`${sign && '-'}0${whole.replace(/\D/g, '')}.${fraction}`);
  });
}

/**
 * The date's parts must keep their order, unless a month name or a four-digit year makes them unambiguous.
 * @param {string} held @param {string} typed
 */
function isSameDate(held, typed) {
  const [shown, given] = [digitGroupsOf(held), digitGroupsOf(typed)];
  // Phone numbers and codes can have the shape of a date.
  const isWhole = given.every(group => group.length > 1) && shown.join('') === given.join('');
  if (isWhole && (shown.length === 1 || given.filter(group => group.length > 2).length > 1)) return true;
  const [parts, wanted] = [shown.map(Number), given.map(Number)];
  if (wanted.every((part, index) => part === parts[index])) return true;
  const month = MONTHS.findIndex(name => held.toLowerCase().includes(name)) + 1;
  if (given[0].length === 4 && month) return month === wanted[1] && [wanted[0], wanted[2]].every(part => parts.includes(part));
  if (given[0].length !== 4 && shown[0]?.length !== 4 && !month) return false;
  const sorted = (/** @type {number[]} */ numbers) => numbers.toSorted((a, b) => a - b).join();
  return sorted(month ? [month, ...parts] : parts) === sorted(wanted);
}

/** @param {string} text */
function digitGroupsOf(text) {
  return [...(text.match(/\d+/g) ?? [])];
}

/** @param {string} text */
function lettersOf(text) {
  return lettersAndDigits(text).replace(/\p{N}/gu, '');
}
