// Guesses what an unnamed control is for, from its markup.

import {
  attributeOf, childrenOf, closestMatch, firstMatch, isElement, isMatch, parentOf, propertyOf, tagOf, textContentOf,
} from '../dom.js';
import { wordsIn, wordsInClasses, wordsInIcon } from './vocabulary.js';
import { clip, tidy } from './words.js';

const MOST_PARTS = 12;
const LONGEST_HINT = 40;
const TOOLTIPS = ['title', 'aria-label', 'alt', 'data-tooltip', 'data-tooltip-content', 'data-tip', 'data-title',
  'data-original-title', 'data-bs-title', 'data-bs-original-title'];
const SHOWN_TOOLTIPS = TOOLTIPS.filter((name) => name !== 'aria-label' && name !== 'alt');
const NAMING = ['name', 'data-action', 'data-testid', 'id'];
const ICON_CLASS = /^(?:fa|bi|mdi|ri|ti|pi|ph|bx|la|lucide|feather|codicon|[a-z-]*icons?)[-_]+(.+)/i;
/**
 * A class such as `search-icon`, which may name the icon's place instead. Library prefixes, as in `octicon`, are
 * excluded.
 */
const SLOT_CLASS = /^(\w{3}.*?)[-_]?(?<!oct|glyph|cod|dash)icon$/i;
/** Icons that are filled in to say "on". */
const TOGGLES = /\b(?:star|heart|bookmark|flag|bell|thumbs|pin)\b/;
const FILLED = /\b(?:fas|solid|filled)\b/;
/** These get their own snapshot line, so their content gives no hint for a control around them. */
const SEPARATE = 'a[href], button, input, select, optgroup, option, [role=option], [role=treeitem], [role=menuitem], [role=tab], [role=row]';

const FIELDS = 'input:not([type=button], [type=image], [type=submit]), select, textarea';
const MOST_KNOWN_ICONS = 500;

/** @type {Map<string, string>} Cached by class string, because every row of a list has the same few icons. */
const knownIcons = new Map();

/**
 * @param {Element} control
 * @returns {string}
 */
export function hintFor(control) {
  const parts = partsOf(control);
  if (isMatch(control, ':empty:not([title]):has(+ [role=treeitem][aria-expanded]):not([role=treeitem])')) return 'expand or collapse';
  for (const source of [tooltipOf, columnOf, iconNameOf, slotNameOf, ligatureOf]) {
    const hint = parts.map(source).find(Boolean);
    if (hint) return clip(hint, LONGEST_HINT);
  }
  const named = NAMING.map((name) => (name === 'id' ? wordsInClasses : wordsIn)(attributeOf(control, name)));
  const classes = () => variantOf(control) || parts.map((part) => wordsInClasses(attributeOf(part, 'class'))).find(Boolean);
  return clip([destinationOf(control), ...named].find(Boolean) ?? classes() ?? '', LONGEST_HINT);
}

/**
 * The class of its wrapper may say which kind it is, as with `port-input` around `port`.
 * @type {(control: Element) => string}
 */
function variantOf(control) {
  const [own, parent] = [attributeOf(control, 'class')?.split(' ', 1)[0], parentOf(control)];
  if (!own || !parent || propertyOf(parent, 'childElementCount') !== 1 || !wordsInClasses(own)) return '';
  const variant = wordsInIcon(attributeOf(parent, 'class')?.split(' ').find((name) => name.startsWith(`${own}-`))?.slice(own.length));
  return variant && `${wordsInClasses(own)} ${variant}`;
}

/** @type {(attribute: string) => boolean} */
export const isTooltip = (attribute) => SHOWN_TOOLTIPS.includes(attribute);

/** @type {(control: Element, name: string) => string} Its tooltip, unless its name already contains it. */
export function tooltipHint(control, name) {
  const tooltip = tidy(SHOWN_TOOLTIPS.map((each) => attributeOf(control, each)).find(Boolean) ?? '');
  return name.toLowerCase().includes(tooltip.toLowerCase()) ? '' : clip(tooltip, LONGEST_HINT * 2);
}

/**
 * All words in the ids, classes and names of the control, its parts and its wrapper.
 * @type {(control: Element) => string[]}
 */
export function wordsAbout(control) {
  const parent = parentOf(control);
  const parts = [...partsOf(control), ...(parent && propertyOf(parent, 'childElementCount') === 1 ? [parent] : [])];
  const names = parts.flatMap((part) => [...NAMING, 'class'].flatMap((name) => attributeOf(part, name)?.split(/\s+/) ?? []));
  return [...new Set(names.flatMap((name) => wordsIn(name).split(' ')).filter(Boolean))];
}

/** @type {(control: Element) => Element[]} */
function partsOf(control) {
  const parts = [control];
  if (attributeOf(control, 'role') === 'listbox') return parts;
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
  if (named) return wordsInIcon(named.split(':').pop());
  if (tag === 'use') return wordsInIcon((attributeOf(part, 'href') ?? attributeOf(part, 'xlink:href'))?.split('#').pop());
  const classes = `${attributeOf(part, 'class') ?? ''} ${attributeOf(part, 'data-testid') ?? ''}`.slice(0, 500);
  const icon = iconIn(classes);
  if (icon) return icon;
  const use = tag === 'svg' ? firstMatch(part, 'use') : null;
  if (use) return iconNameOf(use);
  return tag === 'img' ? wordsIn(/^(?!data:)(?:.*\/)?([^/.?#]+)/.exec(attributeOf(part, 'src') ?? '')?.[1]) : '';
}

/** @type {(part: Element) => string} */
export function slotNameOf(part) {
  const classes = `${attributeOf(part, 'class') ?? ''} ${attributeOf(part, 'data-testid') ?? ''}`.slice(0, 500);
  return classes.split(/\s+/).map((name) => wordsInClasses(SLOT_CLASS.exec(name)?.[1])).find(Boolean) ?? '';
}

/** @type {(part: Element) => string} The header over a field in a table, or else the text in the cell before it. */
function columnOf(part) {
  const cell = isMatch(part, FIELDS) ? closestMatch(part, 'td') : null;
  if (!(cell instanceof HTMLTableCellElement)) return '';
  let column = 0;
  for (let at = cell.previousElementSibling; at instanceof HTMLTableCellElement; at = at.previousElementSibling) column += at.colSpan;
  const top = cell.closest('table')?.rows[0];
  const headers = top && !firstMatch(top, 'td ~ td') && top !== cell.parentElement ? [...top.cells] : [];
  const header = headers.find((each) => (column -= each.colSpan) < 0);
  const isOverIt = header && tagOf(header) === 'th' && headers.length > 1 && isMatch(headers[headers.length - 1], 'th');
  const label = isOverIt ? header : cell.previousElementSibling;
  return label instanceof HTMLElement && (isOverIt || !firstMatch(label, SEPARATE)) ? tidy(label.innerText) : '';
}

/** @type {(classes: string) => string} */
export function iconIn(classes) {
  let icon = knownIcons.get(classes);
  if (icon === undefined) {
    icon = classes.split(/\s+/).map((name) => wordsInIcon(ICON_CLASS.exec(name)?.[1])).find(Boolean) ?? '';
    if (TOGGLES.test(icon) && FILLED.test(classes)) icon += ' filled';
    if (knownIcons.size === MOST_KNOWN_ICONS) knownIcons.clear();
    knownIcons.set(classes, icon);
  }
  return icon;
}

/** @type {(part: Element) => string} Some icon fonts draw an `aria-hidden` word as a picture. */
const ligatureOf = (part) => (attributeOf(part, 'aria-hidden') === 'true' ? tidy(textContentOf(part)) : '');

/** @type {(control: Element) => string} */
function destinationOf(control) {
  const address = attributeOf(control, 'href') ?? attributeOf(control, 'formaction') ?? '';
  if (/^(#?$|javascript:|data:)/i.test(address)) return '';
  return tidy(address.replace(/^https?:\/\/(www\.)?|\?.*/g, '').slice(-LONGEST_HINT));
}
