// Adds hints to controls that would otherwise look the same in a snapshot.

import { tooltipHint, wordsAbout } from './hints.js';
import { styleOf } from './styles.js';

/** @typedef {import('./item.js').Item} Item */

/** More repeats of one icon than this are a list's column, and the rows already tell them apart. */
const MOST_NEIGHBOURS = 4;

/** @param {Item[]} controls In document order. */
export function addDistinguishingHints(controls) {
  const titled = controls.filter(({ name, url, hasTooltip }) => hasTooltip && name && url.length < 2);
  for (const twins of Map.groupBy(titled, ({ role, name }) => `${role} ${name}`).values()) {
    const tooltips = twins.map(({ element, name }) => tooltipHint(element, name));
    if (new Set(tooltips).size > 1) twins.forEach((twin, index) => twin.describe({ hint: tooltips[index] }));
  }
  for (let start = 0, end = 1; start < controls.length; start = end++) {
    if (controls[start].name || controls[start].text || !controls[start].details?.hint) continue;
    while (end < controls.length && readAlike(controls[start], controls[end])) end++;
    if (end - start > 1 && end - start <= MOST_NEIGHBOURS) addDifferences(controls.slice(start, end));
  }
}

/** @type {(one: Item, other: Item) => boolean} */
const readAlike = (one, other) => one.role === other.role && !other.name && one.details?.hint === other.details?.hint;

/** @param {Item[]} twins */
function addDifferences(twins) {
  const words = twins.map(({ element }) => wordsAbout(element));
  const own = words.map((each) => each.filter((word) => !words.every((other) => other.includes(word))).slice(0, 2).join(' '));
  const rotations = own.some(Boolean) ? [] : twins.map(({ element }) => rotationOf(element));
  const differences = new Set(rotations).size > 1 ? rotations : own;
  twins.forEach((twin, index) => twin.describe({ hint: `${twin.details?.hint} ${differences[index]}`.trim() }));
}

/** @type {(control: Element) => string} */
function rotationOf(control) {
  for (const part of [control, Reflect.get(control, 'firstElementChild')].filter((each) => each instanceof Element)) {
    const { rotate, transform } = styleOf(part);
    const { a, b, d } = new DOMMatrix(transform);
    if (a * d < 0) return 'flipped';
    const degrees = Math.round((Math.atan2(b, a) * 180) / Math.PI + (Number.parseFloat(rotate) || 0));
    if (degrees) return `turned ${degrees}°`;
  }
  return '';
}
