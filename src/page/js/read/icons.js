// Finds standalone icons, such as the tick in a cell or the bin or drag handle in a row.

import {
  allMatches, attributeOf, boxOf, closestMatch, isElement, isMatch, isText, nextSiblingOf, parentOf, previousElementOf,
  propertyOf, textContentOf,
} from '../dom.js';
import { drawnText } from './generated.js';
import { hintFor, iconNameOf, slotNameOf, tooltipOf } from './hints.js';
import { clip, hidden, setOf, tidy } from './words.js';

const [SMALLEST, LARGEST] = [4, 64];
const MOST_WRAPPERS = 3;
const LONGEST_TOOLTIP = 40;
const ACTIONS = setOf(`edit pencil pen trash bin delete remove close dismiss clear copy clone duplicate download upload
  share ellipsis kebab more dots cog gear settings plus minus add expand collapse toggle toggler expander refresh
  archive rename`);
const GRIPS = setOf('grip gripper handle drag dragger grabber reorder');
const STATUS_ICONS = setOf('check checkmark tick ok cross x xmark times ban star heart lock');
/** These only show a status, even in a clickable row. */
const SIGNS = setOf('check checkmark tick ok ban lock asc desc sort');
const ARROWS = setOf('caret chevron triangle angle arrow dropdown');
const GLYPHS = new Map(Object.entries({ '×': 'close', '✕': 'close', '⠿': 'grip', '⣿': 'grip', '⋮⋮': 'grip', '✎': 'edit', '🗑': 'trash' }));
const BLANK_OR_SYMBOL = /^\s*[\p{Co}\p{So}\ufe0f×⨯⋮⋯≡]{0,3}\s*$/u;
const LIGATURE = /^\s*[a-z][a-z\d_]+\s*$/;
const LIGATURE_CLASS = /\bmaterial-(?:icons|symbols)/;
const BY_A_FIELD = ':has(+ input:not([type=checkbox], [type=radio], [type=hidden]))';
const TEXT_BLOCKS = 'td, th, li, p, [role=cell], [role=gridcell], [role=columnheader]';

/**
 * @typedef {object} Icon
 * @property {string} hint
 * @property {'grip' | 'action' | 'sign'} use
 */

/**
 * @typedef {object} Setting
 * @property {boolean} inRow
 * @property {boolean} inClickable
 * @property {boolean} inControl
 */

/** @type {(element: Element, text: string) => boolean} A quick test of an element with no more than a short text. */
export function mayBeIcon(element, text) {
  if (text === ' ') return iconNameOf(element) !== '';
  return BLANK_OR_SYMBOL.test(text) || (LIGATURE.test(text) && LIGATURE_CLASS.test(attributeOf(element, 'class') ?? ''));
}

/**
 * Judges an icon by its name and position, as the markup may not say that it matters or takes clicks. Null if the
 * element is not an icon, or only decorates the text beside it.
 * @param {Element} element
 * @param {string | null} text The element's whole text, or null for a picture.
 * @param {Setting} setting
 * @returns {Icon | null}
 */
export function iconAt(element, text, { inRow, inClickable, inControl }) {
  const { width, height } = boxOf(element);
  const drawnName = Math.min(width, height) < SMALLEST || Math.max(width, height) > LARGEST ? null : nameOfDrawing(element, text);
  if (drawnName === null) return null;
  const wrapper = wrapperOf(element);
  const name = drawnName || (wrapper ? iconNameOf(wrapper) : '');
  const guess = name || slotNameOf(element) || (wrapper ? slotNameOf(wrapper) : '') || hintFor(element) || (wrapper ? hintFor(wrapper) : '');
  const tooltip = clip(tooltipOf(element) || (wrapper ? tooltipOf(wrapper) : ''), LONGEST_TOOLTIP);
  const hint = tooltip || guess;
  const words = guess.toLowerCase().split(' ');
  /** @type {(names: Set<string>) => boolean} */
  const isAmong = (names) => words.some((word) => names.has(word));
  if (isAmong(GRIPS)) return { hint, use: 'grip' };
  const caption = captionOf(element);
  if (isAmong(ACTIONS)) {
    const decoratesCaption = caption !== '' && (ACTIONS.has(caption.split(' ', 1)[0].toLowerCase()) || !(inRow || previousElementOf(element)));
    return decoratesCaption || (inControl && caption !== '') ? null : { hint, use: 'action' };
  }
  if (inControl) return !caption && /^(?:x|times|xmark|cancel)\b/.test(guess) ? { hint, use: 'action' } : null;
  if (isAmong(ARROWS) && (inClickable ? !inRow || !caption : caption !== '' && !inRow)) return null;
  if (isMatch(wrapper ?? element, BY_A_FIELD) && !isAmong(STATUS_ICONS)) return null;
  if (caption && !isAmong(STATUS_ICONS) && !isAmong(ARROWS)) return null;
  // An image's file name is a weaker sign than an icon's name.
  const isGuessed = (!name || element instanceof HTMLImageElement) && !isAmong(STATUS_ICONS) && !(inRow && tooltip);
  if (isGuessed && !isAloneInCell(element) && !(inRow && inClickable && element instanceof SVGElement)) return null;
  return { hint: hint || shapeOf(element), use: inClickable && !caption && !isAmong(SIGNS) ? 'action' : 'sign' };
}

/** @type {(icon: Element) => boolean} */
function isAloneInCell(icon) {
  const cell = closestMatch(icon, 'td, th, [role=cell], [role=gridcell]');
  return cell !== null && !textContentOf(cell).trim();
}

/** @type {(icon: Element) => Element | null} An element around it that holds nothing else. */
function wrapperOf(icon) {
  const parent = parentOf(icon);
  const isSole = parent !== null && propertyOf(parent, 'childElementCount') === 1 && !textContentOf(parent).trim();
  return isSole && !isMatch(parent, TEXT_BLOCKS) ? parent : null;
}

/** @type {(element: Element, text: string | null) => string | null} Empty if it is drawn but not named; null if not drawn. */
function nameOfDrawing(element, text) {
  if (text === null) return iconNameOf(element);
  const shown = tidy(text);
  if (!shown) return iconNameOf(element) || ((slotNameOf(element) || isPainted(element)) && !drawsWords(element) ? '' : null);
  if (LIGATURE_CLASS.test(attributeOf(element, 'class') ?? '')) return shown.replaceAll('_', ' ');
  const words = hintFor(element).split(' ');
  const isNamed = words.some((word) => ACTIONS.has(word) || GRIPS.has(word));
  // A times sign between two numbers is no button.
  return isNamed ? words.join(' ') : captionOf(element) ? null : (GLYPHS.get(shown) ?? null);
}

/** @type {(element: Element) => boolean} If so, it is read as text and not as an icon. */
const drawsWords = (element) => /[\p{L}\p{N}✓✔✗✘★☆]/u.test(drawnText(element, '::before') + drawnText(element, '::after'));

/** @type {(element: Element) => boolean} */
function isPainted(element) {
  if (attributeOf(element, 'class') === null) return false;
  const { backgroundImage, backgroundColor } = getComputedStyle(element);
  if (backgroundImage !== 'none' || backgroundColor !== 'rgba(0, 0, 0, 0)') return true;
  return ['::before', '::after'].some((side) => getComputedStyle(element, side).content !== 'none');
}

/** @type {(icon: Element) => string} The start of the text that directly follows it. */
function captionOf(icon) {
  /** @type {Element | null} */
  let at = icon;
  for (let level = 0; at && level < MOST_WRAPPERS && !isMatch(at, TEXT_BLOCKS); level++, at = parentOf(at)) {
    let next = nextSiblingOf(at);
    while (next && !isElement(next) && !(isText(next) && next.data.trim())) next = nextSiblingOf(next);
    if (next && isElement(next) && LIGATURE_CLASS.test(attributeOf(next, 'class') ?? '')) return '';
    if (next) return tidy(hidden(textContentOf(next)).trimStart().slice(0, 40));
    if (hasTextBefore(at)) break;
  }
  return '';
}

/** @type {(element: Element) => boolean} */
function hasTextBefore(element) {
  const parent = parentOf(element);
  return parent !== null && textContentOf(parent).trim().length > textContentOf(element).trim().length;
}

/** @type {(icon: Element) => string} A short hash of the drawing, so that a reader can tell unnamed icons apart. */
function shapeOf(icon) {
  const parts = [icon, ...allMatches(icon, '*').slice(0, 8)];
  const outline = parts.flatMap((part) => ['class', 'd', 'points', 'fill', 'src', 'href'].map((name) => attributeOf(part, name)?.slice(0, 400))).join();
  let code = 0;
  for (let at = 0; at < outline.length; at++) code = (code * 31 + outline.charCodeAt(at)) % 997;
  return `shape ${code}`;
}
