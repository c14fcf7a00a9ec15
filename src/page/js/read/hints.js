// A guess at what an unnamed control is for, from what its author left in the markup.

import { attributeOf, childrenOf, firstMatch, isElement, isMatch, parentOf, propertyOf, tagOf, textContentOf } from '../dom.js';
import { clip, setOf, tidy } from './words.js';

const MOST_PARTS = 12;
const LONGEST_HINT = 40;
const TOOLTIPS = ['title', 'aria-label', 'alt', 'data-tooltip', 'data-tooltip-content', 'data-tip', 'data-title',
  'data-original-title', 'data-bs-title', 'data-bs-original-title'];
const NAMING = ['name', 'data-action', 'data-testid', 'id'];
/** The surer comes first. Two letters before "icon" are a library's prefix. */
const ICON_CLASSES = [/^(?:fa|bi|mdi|ri|ti|pi|ph|bx|la|lucide|feather|codicon|[a-z-]*icons?)[-_]+(.+)/i, /^(\w{3}.*?)[-_]?(?<!oct|glyph|cod|dash)icon$/i];
/** Words that tell how a thing looks, not what it does. */
const STYLING = setOf(`btn button icon icons svg img ui js fa fas far solid regular light outline outlined filled round
  rounded circle primary secondary default small medium large mini tiny xs sm md lg xl fw only basic compact flex inline
  block item link wrapper container root base mui material symbols text form control input field active disabled
  focus focused focusable hover hovered visible is has ripple el id`);
/** Icons that are filled in to say "on". */
const TOGGLES = /\b(?:star|heart|bookmark|flag|bell|thumbs|pin)\b/;
const FILLED = /\b(?:fas|solid|filled)\b/;
/** What is in these has a line of its own. */
const SEPARATE = 'a[href], button, input, select, option, [role=option], [role=treeitem], [role=menuitem], [role=tab], [role=row]';

const MOST_KNOWN_ICONS = 500;

/** @type {Map<string, string>} By their classes, as every row of a list has the same few. */
const knownIcons = new Map();

/**
 * @param {Element} control
 * @returns {string}
 */
export function hintFor(control) {
  const parts = partsOf(control);
  if (isMatch(control, ':empty:not([title]):has(+ [role=treeitem][aria-expanded]):not([role=treeitem])')) return 'expand or collapse';
  for (const source of [tooltipOf, iconNameOf, ligatureOf]) {
    const hint = parts.map(source).find(Boolean);
    if (hint) return clip(hint, LONGEST_HINT);
  }
  const named = NAMING.map((name) => wordsIn(attributeOf(control, name)));
  const classes = parts.map((part) => wordsIn(attributeOf(part, 'class')));
  return clip([destinationOf(control), ...named, ...classes].find(Boolean) ?? '', LONGEST_HINT);
}

/** @type {(control: Element, name: string) => string} Its tooltip, unless that is said by its name. */
export function tooltipHint(control, name) {
  const tooltip = tidy(attributeOf(control, 'title') ?? '');
  return name.toLowerCase().includes(tooltip.toLowerCase()) ? '' : clip(tooltip, LONGEST_HINT * 2);
}

/** @type {(control: Element) => string[]} All that its author called it, its parts, and a wrapper of its own. */
export function wordsAbout(control) {
  const parent = parentOf(control);
  const parts = [...partsOf(control), ...(parent && propertyOf(parent, 'childElementCount') === 1 ? [parent] : [])];
  const names = parts.flatMap((part) => [...NAMING, 'class'].flatMap((name) => attributeOf(part, name)?.split(/\s+/) ?? []));
  return [...new Set(names.flatMap((name) => wordsIn(name).split(' ')).filter(Boolean))];
}

/** @type {(control: Element) => Element[]} */
function partsOf(control) {
  const parts = [control];
  for (const part of parts) {
    const inner = childrenOf(part).filter(isElement).slice(0, MOST_PARTS - parts.length);
    parts.push(...inner.filter((each) => !isMatch(each, SEPARATE)));
  }
  return parts;
}

/** @type {(part: Element) => string} */
export function tooltipOf(part) {
  if (tagOf(part) === 'title') return tidy(textContentOf(part));
  return tidy(TOOLTIPS.map((name) => attributeOf(part, name)).find(Boolean) ?? '');
}

/** @type {(part: Element) => string} Empty if nothing in its markup makes it an icon. */
export function iconNameOf(part) {
  const tag = tagOf(part);
  const named = attributeOf(part, 'data-icon') ?? attributeOf(part, 'icon') ?? (tag.endsWith('-icon') ? attributeOf(part, 'name') : null);
  if (named) return wordsIn(named);
  if (tag === 'use') return wordsIn((attributeOf(part, 'href') ?? attributeOf(part, 'xlink:href'))?.split('#').pop());
  const classes = `${attributeOf(part, 'class') ?? ''} ${attributeOf(part, 'data-testid') ?? ''}`.slice(0, 500);
  const icon = iconIn(classes);
  if (icon) return icon;
  const use = tag === 'svg' ? firstMatch(part, 'use') : null;
  if (use) return iconNameOf(use);
  return tag === 'img' ? wordsIn(/^(?!data:)(?:.*\/)?([^/.?#]+)/.exec(attributeOf(part, 'src') ?? '')?.[1]) : '';
}

/** @type {(classes: string) => string} */
function iconIn(classes) {
  let icon = knownIcons.get(classes);
  if (icon === undefined) {
    icon = ICON_CLASSES.flatMap((form) => classes.split(/\s+/).map((name) => wordsIn(form.exec(name)?.[1]))).find(Boolean) ?? '';
    if (TOGGLES.test(icon) && FILLED.test(classes)) icon += ' filled';
    if (knownIcons.size === MOST_KNOWN_ICONS) knownIcons.clear();
    knownIcons.set(classes, icon);
  }
  return icon;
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
