// Converts an element's visible content to Markdown.

import { attributeOf, childrenOf, closestMatch, firstMatch, isElement, isMatch, isText, parentOf, tagOf, textContentOf } from '../dom.js';
import { separatorBetween } from './breaks.js';
import { isCollapsed } from './clipping.js';
import { Decorations } from './decorations.js';
import { flowText } from './flow.js';
import { nameOf } from './names.js';
import { inDrawnOrder } from './order.js';
import { isHiddenFromText } from './presence.js';
import { roleOf } from './roles.js';
import { mayBeStruck, maySkipContent } from './sheets.js';
import { signIn } from './signs.js';
import { styleOf } from './styles.js';
import { isSecret, withoutSecrets } from './values.js';
import { setOf } from './words.js';

const UNREAD = setOf('head script style template noscript svg select textarea input iframe video audio canvas');
const MARKS = new Map(Object.entries({ b: '**', strong: '**', i: '*', em: '*' }));
const CELLS = setOf('cell gridcell columnheader rowheader');
/** Deeper content becomes plain text, because rendering is recursive. */
const DEEPEST = 500;
const WIDEST_SPAN = 50;
/** Placeholders for the spaces and line breaks in code and indents, so that tidying leaves them alone. */
const [KEPT_SPACE, KEPT_BREAK] = ['\u0001', '\u0002'];
/** These are always rendered in full, because how they start depends on all their content. */
const RENDERED_IN_FULL = 'table, [role=table], [role=grid], a, b, strong, i, em';
const NOT_BLANK = /\S/;
const BLANKS = /[\s\p{Cc}]+/gu;
const MONOSPACE = /mono|courier|consol|menlo/i;
/** A monospace block that contains any of these is ordinary content, not code. */
const NO_CODE = 'a[href], h1, h2, h3, p, ul, ol, table, pre';

/** @type {Text | null} The last text written, as long as the next one could join it on the same line. */
let lastText = null;
let decorations = new Decorations();
/** How many more characters are wanted. */
let room = 0;

/** @type {(root: Element, most: number) => string} It may stop anywhere after `most` characters. */
export function markdownOf(root, most) {
  room = most;
  decorations = new Decorations();
  const written = render(root, 0);
  lastText = null;
  return tidied(written).replaceAll(KEPT_SPACE, ' ').replaceAll(KEPT_BREAK, '\n');
}

/** @type {(text: string) => string} */
const tidied = (text) => text.replace(/ +/g, ' ').replace(/ ?\n ?/g, '\n').replace(/\n{3,}/g, '\n\n').trim();
/** @type {(text: string) => string} */
const oneLine = (text) => text.replaceAll(KEPT_BREAK, ' ').replace(/\s+/g, ' ').trim();
/** @type {(text: string) => string} */
const block = (text) => `\n\n${text}\n\n`;

/** @type {(text: string) => string} Page text must not turn into markup. */
const escaped = (text) =>
  text.replace(BLANKS, ' ').replace(/[\\`*]|\](?=\()|<(?=[a-z/!])|(?<=^ ?)(#(?=#* )|>)/gi, '\\$&');

/** @type {(element: Element, depth: number) => string} */
function render(element, depth) {
  if (room < 0 && !closestMatch(element, RENDERED_IN_FULL)) return '';
  const tag = tagOf(element);
  const style = styleOf(element);
  const { display, visibility } = style;
  if (tag === 'svg' && !depth) return flowText(element).split('\n').map(escaped).join('\n');
  if (UNREAD.has(tag) || display === 'none' || (display !== 'inline' && maySkipContent() && style.contentVisibility === 'hidden') || isSecret(element)) return '';
  const isPhrase = display === 'inline' || display === 'contents' || display.startsWith('ruby') || display === 'math';
  if (depth && (isHiddenFromText(element, style, isPhrase) || (!isPhrase && isShut(element, style)))) return '';
  if (depth > DEEPEST) return escaped(withoutSecrets(element, textContentOf(element)));
  if (visibility !== 'visible') return shownChildren(element).filter(isElement).map((child) => render(child, depth + 1)).join('');
  if (!isPhrase || tag === 'br') lastText = null;
  const written = !isPhrase && isStyledAsCode(element, style) ? codeBlock(element) : marked(element, tag, depth + 1);
  const text = written && isStruck(style) ? struck(written) : written;
  if (isPhrase) return text;
  lastText = null;
  return display.startsWith('inline') && !text.includes(KEPT_BREAK) ? ` ${text} ` : block(text);
}

/**
 * Whether it is collapsed, and none of its text is drawn outside it.
 * @type {(element: Element, style: CSSStyleDeclaration) => boolean}
 */
const isShut = (element, style) => isCollapsed(element, style) && !flowText(element, { most: 0, clipsRoot: true });

/** @type {(element: Element, style: CSSStyleDeclaration) => boolean} */
function isStyledAsCode(element, style) {
  if (!keepsSpaces(style) || !MONOSPACE.test(style.fontFamily) || firstMatch(element, NO_CODE)) return false;
  return codeIn(element).trim().includes('\n');
}

/** @type {(style: CSSStyleDeclaration) => boolean} */
const keepsSpaces = ({ whiteSpaceCollapse }) => whiteSpaceCollapse === 'preserve' || whiteSpaceCollapse === 'break-spaces';

/** @type {(style: CSSStyleDeclaration) => boolean} */
const isStruck = (style) => mayBeStruck() && style.textDecorationLine.includes('line-through');

/** @type {(text: string) => string} Strikes out each line separately, after any heading, list or quote marker. */
const struck = (text) => text.replaceAll('~~', '').replace(/^( *(?:(?:#+|-|>|\d+\.) )?)([^\s|`](?:.*\S)?)/gm, '$1~~$2~~');

/** @type {(node: Text, parent: Element) => string} */
function prose(node, parent) {
  const data = withoutSecrets(parent, node.data);
  const lead = lastText ? separatorBetween(lastText, node) : '';
  if (data) lastText = node;
  if (!NOT_BLANK.test(data) && (!data.includes('\n') || styleOf(parent).whiteSpaceCollapse === 'collapse')) return data && `${lead} `;
  room -= data.replace(BLANKS, '').length;
  if (!data.includes('\n') || styleOf(parent).whiteSpaceCollapse === 'collapse') return lead + escaped(data);
  const keepsIndents = keepsSpaces(styleOf(parent));
  const lines = data.split('\n').map((line, index) => {
    const indent = keepsIndents && index && line.trim() ? line.length - line.trimStart().length : 0;
    return KEPT_SPACE.repeat(indent) + escaped(line.slice(indent));
  });
  return lead + lines.join('\n');
}

/** @type {(element: Element) => Node[]} */
function shownChildren(element) {
  const all = childrenOf(element);
  const children = all.length > 1 ? inDrawnOrder(all, styleOf(element)) : all;
  return tagOf(element) === 'details' && attributeOf(element, 'open') === null ? children.filter((child) => isElement(child) && tagOf(child) === 'summary') : children;
}

/** @type {(element: Element, depth: number) => string} */
function content(element, depth) {
  const parts = shownChildren(element).map((child) => (isText(child) ? prose(child, element) : isElement(child) ? render(child, depth) : ''));
  const around = decorations.of(element, tagOf(element), parentOf(element) ?? element);
  return around ? escaped(around[0]) + parts.join('') + escaped(around[1]) : parts.join('');
}

/** @type {(element: Element, tag: string, depth: number) => string} */
function marked(element, tag, depth) {
  const role = roleOf(element);
  if (tag === 'br') return '\n';
  if (tag === 'math') return escaped(flowText(element));
  if (tag === 'hr') return '---';
  if (tag === 'pre') return codeBlock(element);
  if (tag === 'code' || tag === 'kbd') return isStyledAsCode(element, styleOf(element)) ? block(codeBlock(element)) : codeSpan(element);
  if (tag === 'img') return image(/** @type {HTMLImageElement} */ (element));
  if (role === 'list') return list(element, depth);
  const grid = role === 'table' || role === 'grid' ? table(element, depth) : '';
  if (grid) return grid;
  const text = content(element, depth);
  if (element instanceof HTMLAnchorElement && /^(https?|mailto|tel):/.test(element.href)) return link(element, text);
  if (!text.trim()) return text;
  if (role === 'heading') return block(`${'#'.repeat(headingLevel(element, tag))} ${oneLine(text)}`);
  if (role === 'blockquote') return prefixed(tidied(text), '> ', `>${KEPT_SPACE}`);
  const mark = MARKS.get(tag);
  return mark && !text.includes('\n') ? text.replace(/\S(.*\S)?/, `${mark}$&${mark}`) : text;
}

/** @type {(heading: Element, tag: string) => number} */
function headingLevel(heading, tag) {
  const level = Number.parseInt(attributeOf(heading, 'aria-level') ?? tag.slice(1), 10);
  return level >= 1 && level <= 6 ? level : 2;
}

/** @type {(text: string, first: string, rest: string) => string} */
const prefixed = (text, first, rest) => first + text.replaceAll('\n', `\n${rest}`).replaceAll(KEPT_BREAK, KEPT_BREAK + rest);

/** @type {(url: string) => string} */
const target = (url) => url.replaceAll('(', '%28').replaceAll(')', '%29').replaceAll(' ', '%20');

/** @type {(anchor: HTMLAnchorElement, text: string) => string} */
function link(anchor, text) {
  const label = oneLine(text).replace(/^#+ /, '') || escaped(nameOf(anchor, 'link'));
  const isOnThisPage = anchor.hash !== '' && anchor.href.split('#')[0] === document.URL.split('#')[0];
  const [before, after] = [/^\s/, /\s$/].map((edge) => (edge.test(text) ? ' ' : ''));
  const heading = /^\s*(#+ )/.exec(text)?.[1];
  const written = label && `[${label}](${target(isOnThisPage ? anchor.hash : anchor.href)})`;
  return heading ? block(heading + written) : before + written + after;
}

/** @type {(img: HTMLImageElement) => string} */
function image({ alt, src }) {
  return alt.trim() ? `![${escaped(alt).trim()}](${src.startsWith('http') ? target(src) : ''})` : '';
}

/** @type {(code: string, least: number) => string} More backticks than `code` has in a row. */
const fenceFor = (code, least) => '`'.repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

/** @type {(element: Element) => string} */
const codeIn = (element) => flowText(element, { joins: true });

/** @type {(element: Element) => string} */
function codeSpan(element) {
  const code = oneLine(codeIn(element));
  lastText = null;
  const fence = fenceFor(code, 1);
  const padding = fence.length > 1 ? ' ' : '';
  return code && fence + padding + code + padding + fence;
}

/** @type {(element: Element) => string} */
function codeBlock(element) {
  const code = codeIn(element).trimEnd();
  const fence = fenceFor(code, 3);
  return `${fence}\n${code}\n${fence}`.replaceAll(' ', KEPT_SPACE).replaceAll('\n', KEPT_BREAK);
}

/** @type {(element: Element, depth: number) => string} */
function list(element, depth) {
  let number = element instanceof HTMLOListElement ? element.start : null;
  const entries = shownChildren(element).map((child) => tidied(isElement(child) ? render(child, depth) : isText(child) ? escaped(withoutSecrets(element, child.data)) : ''));
  const lines = entries.filter(Boolean).map((entry) => {
    const marker = number === null ? '- ' : `${number++}. `;
    return prefixed(entry.replace(/\n+/g, '\n'), marker, KEPT_SPACE.repeat(marker.length));
  });
  return lines.join('\n');
}

/** @type {(element: Element, isWanted: (role: string) => boolean) => Element[]} The topmost shown elements of some roles. */
function partsOf(element, isWanted) {
  const shown = shownChildren(element).filter(isElement).filter((child) => styleOf(child).display !== 'none');
  return shown.flatMap((child) => (isWanted(roleOf(child)) ? [child] : partsOf(child, isWanted)));
}

/** @type {(element: Element, depth: number) => string} Empty for a table that only lays the page out. */
function table(element, depth) {
  if (isMatch(element, ':has(table, h1, h2, pre)')) return '';
  const shown = partsOf(element, (role) => role === 'row');
  /** @type {string[][]} */
  const rows = shown.map(() => []);
  shown.forEach((row, y) => {
    const isRowStruck = isStruck(styleOf(row));
    for (const cell of partsOf(row, (role) => CELLS.has(role))) {
      const text = cellText(cell, depth);
      place(rows, y, cell, isRowStruck || isStruck(styleOf(cell)) ? struck(text) : text);
    }
  });
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  if (!width) return '';
  const lines = rows.map((row) => `| ${Array.from({ length: width }, (_, x) => row[x] ?? '').join(' | ')} |`);
  lines.splice(1, 0, `|${' --- |'.repeat(width)}`);
  const [caption] = childrenOf(element).filter(isElement).filter((child) => tagOf(child) === 'caption');
  return (caption ? block(content(caption, depth)) : '') + lines.join('\n');
}

/** @type {(cell: Element, depth: number) => string} */
function cellText(cell, depth) {
  lastText = null;
  return oneLine(content(cell, depth)).replaceAll('|', '\\|') || signIn(cell);
}

/** @type {(rows: string[][], y: number, cell: Element, text: string) => void} The rest of a spanning cell stays empty. */
function place(rows, y, cell, text) {
  const [columns, lines] = cell instanceof HTMLTableCellElement ? [Math.min(cell.colSpan, WIDEST_SPAN), cell.rowSpan || 1] : ariaSpansOf(cell);
  let x = 0;
  while (rows[y][x] !== undefined) x++;
  for (const row of rows.slice(y, y + lines)) for (let column = x; column < x + columns; column++) row[column] = '';
  rows[y][x] = text;
}

/** @type {(cell: Element) => number[]} */
const ariaSpansOf = (cell) =>
  ['aria-colspan', 'aria-rowspan'].map((name) => Math.min(Math.max(Number.parseInt(attributeOf(cell, name) ?? '', 10) || 1, 1), WIDEST_SPAN));
