// A guess at what an unnamed control is for, from what its author left in the markup.

import { attributeOf, childrenOf, isElement, tagOf, textContentOf } from '../dom.js';
import { clip, setOf, tidy } from './words.js';

const MOST_PARTS = 12;
const LONGEST_HINT = 40;
const TOOLTIPS = ['title', 'aria-label', 'alt', 'data-tooltip', 'data-tooltip-content', 'data-tip', 'data-title',
  'data-original-title', 'data-bs-title', 'data-bs-original-title'];
const ICON_CLASS = /^(?:fa|bi|mdi|ri|ti|pi|ph|bx|la|lucide|feather|codicon|[a-z-]*icons?)[-_]+(.+)|(.+?)[-_]?icon$/i;
/** Words that tell how a thing looks, not what it does. */
const STYLING = setOf(`btn button icon icons svg img ui js fa fas far solid regular light outline outlined filled round
  rounded circle primary secondary default small medium large mini tiny xs sm md lg xl fw only basic compact flex inline
  block item link wrapper container root base mui material symbols text form control input field active`);

/**
 * @param {Element} control
 * @returns {string}
 */
export function hintFor(control) {
  const parts = partsOf(control);
  for (const source of [tooltipOf, iconOf, ligatureOf]) {
    const hint = parts.map(source).find(Boolean);
    if (hint) return clip(hint, LONGEST_HINT);
  }
  const named = ['name', 'data-action', 'data-testid', 'id'].map((name) => wordsIn(attributeOf(control, name)));
  const classes = parts.map((part) => wordsIn(attributeOf(part, 'class')));
  return clip([destinationOf(control), ...named, ...classes].find(Boolean) ?? '', LONGEST_HINT);
}

/** @type {(control: Element) => Element[]} */
function partsOf(control) {
  const parts = [control];
  for (const part of parts) parts.push(...childrenOf(part).filter(isElement).slice(0, MOST_PARTS - parts.length));
  return parts;
}

/** @type {(part: Element) => string} */
function tooltipOf(part) {
  if (tagOf(part) === 'title') return tidy(textContentOf(part));
  return tidy(TOOLTIPS.map((name) => attributeOf(part, name)).find(Boolean) ?? '');
}

/** @type {(part: Element) => string} */
function iconOf(part) {
  const tag = tagOf(part);
  const named = attributeOf(part, 'data-icon') ?? attributeOf(part, 'icon') ?? (tag.endsWith('-icon') ? attributeOf(part, 'name') : null);
  if (named) return wordsIn(named);
  if (tag === 'use') return wordsIn((attributeOf(part, 'href') ?? attributeOf(part, 'xlink:href'))?.split('#').pop());
  const classes = `${attributeOf(part, 'class') ?? ''} ${attributeOf(part, 'data-testid') ?? ''}`.split(/\s+/);
  const icon = classes.map((name) => wordsIn(ICON_CLASS.exec(name)?.slice(1).join(''))).find(Boolean);
  return icon ?? (tag === 'img' ? wordsIn(/^(?!data:)(?:.*\/)?([^/.?#]+)/.exec(attributeOf(part, 'src') ?? '')?.[1]) : '');
}

/** @type {(part: Element) => string} Some icon fonts draw a word, hidden from names, as a picture. */
const ligatureOf = (part) => (attributeOf(part, 'aria-hidden') === 'true' ? tidy(textContentOf(part)) : '');

/** @type {(control: Element) => string} */
function destinationOf(control) {
  const address = attributeOf(control, 'href') ?? attributeOf(control, 'formaction') ?? '';
  if (/^(#?$|javascript:|data:)/i.test(address)) return '';
  return tidy(address.replace(/^https?:\/\/(www\.)?|\?.*/g, '').slice(-LONGEST_HINT));
}

/** @type {(identifier: string | null | undefined) => string} Generated names and styling left out. */
function wordsIn(identifier) {
  const words = (identifier ?? '').slice(0, 200).replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase().split(/[^a-z\d]+/);
  return [...new Set(words.filter((word) => /^([a-z]{2,}|[qx])$/.test(word) && !STYLING.has(word)))].slice(0, 4).join(' ');
}
