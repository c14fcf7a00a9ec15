// Computes an element's ARIA role, following WAI-ARIA and HTML-AAM.

import { attributeOf, closestMatch, firstMatch, isMatch, parentOf, propertyOf, tagOf } from '../dom.js';
import { listensForClicks } from './unseen.js';
import { setOf } from './words.js';

export const CONTROL_ROLES = setOf(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option
  radio searchbox slider spinbutton switch tab textbox treeitem`);

const OTHER_ROLES = setOf(`alert alertdialog application article banner blockquote caption cell code columnheader
  complementary contentinfo definition deletion dialog document emphasis feed figure form generic grid gridcell group
  heading img insertion list listitem log main mark marquee math menu menubar meter navigation none note paragraph
  progressbar radiogroup region row rowgroup rowheader scrollbar search separator status strong subscript superscript
  table tablist tabpanel term time timer toolbar tooltip tree treegrid`);

/** @type {(table: Record<string, string>) => Map<string, string>} From `{ role: 'key key' }` to key → role. */
const byKey = (table) =>
  new Map(Object.entries(table).flatMap(([role, keys]) => keys.split(' ').map((key) => [key, role])));

const SYNONYMS = byKey({
  img: 'image graphics-symbol',
  none: 'presentation',
  list: 'directory',
  link: 'doc-backlink doc-biblioref doc-glossref doc-noteref',
  navigation: 'doc-toc doc-index doc-pagelist',
  note: 'doc-footnote doc-notice doc-tip',
});

const TAG_ROLES = byKey({
  article: 'article',
  blockquote: 'blockquote',
  button: 'button',
  caption: 'caption',
  complementary: 'aside',
  definition: 'dd',
  deletion: 'del s',
  dialog: 'dialog',
  figure: 'figure',
  form: 'form',
  group: 'details fieldset optgroup',
  heading: 'h1 h2 h3 h4 h5 h6',
  iframe: 'iframe frame',
  insertion: 'ins',
  list: 'ul ol menu',
  listitem: 'li',
  main: 'main',
  math: 'math',
  meter: 'meter',
  navigation: 'nav',
  option: 'option',
  paragraph: 'p',
  progressbar: 'progress',
  search: 'search',
  separator: 'hr',
  status: 'output',
  table: 'table',
  term: 'dt',
  textbox: 'textarea',
  canvas: 'canvas',
  video: 'video',
  audio: 'audio',
});

const INPUT_ROLES = byKey({
  button: 'button submit reset image file',
  checkbox: 'checkbox',
  radio: 'radio',
  searchbox: 'search',
  slider: 'range',
  spinbutton: 'number',
});

const PHRASE_TAGS = setOf('span div code em strong b i u small sub sup kbd var samp cite mark');
const SECTIONS = 'article, aside, main, nav, section, [role=article], [role=main], [role=region]';
const NAMED = '[aria-label], [aria-labelledby], [title]';
const FOCUSABLE = 'a[href], button, input, select, textarea, summary, [tabindex]';

/** @typedef {(element: Element) => string} RoleRule */

/** @type {RoleRule} */
const linkRole = (link) => (attributeOf(link, 'href') !== null || isMatch(link, '[*|href], [onclick]') || listensForClicks(link) ? 'link' : 'generic');

/** @type {Map<string, RoleRule>} */
const RULES = new Map(
  Object.entries({
    a: linkRole,
    area: linkRole,
    footer: (/** @type {Element} */ footer) => (closestMatch(footer, SECTIONS) ? 'generic' : 'contentinfo'),
    header: (/** @type {Element} */ header) => (closestMatch(header, SECTIONS) ? 'generic' : 'banner'),
    img: (/** @type {Element} */ img) => (attributeOf(img, 'alt') === '' && !isMatch(img, NAMED) ? 'none' : 'img'),
    input: inputRole,
    object: embeddedRole,
    embed: embeddedRole,
    section: (/** @type {Element} */ section) => (isMatch(section, NAMED) ? 'region' : 'generic'),
    select: selectRole,
    summary: (/** @type {Element} */ summary) => (isMatch(summary, 'details > :first-of-type') ? 'button' : 'generic'),
    svg: (/** @type {Element} */ svg) => (firstMatch(svg, 'a, text, foreignObject, [role]') ? 'generic' : 'img'),
    td: (/** @type {Element} */ cell) => tablePartRole(cell, 'cell'),
    th: (/** @type {Element} */ cell) => tablePartRole(cell, headerRole(cell)),
    tr: (/** @type {Element} */ row) => tablePartRole(row, 'row'),
  }),
);

/**
 * `generic` if it has none. `iframe`, `canvas`, `video` and `audio` are ours: ARIA has no word for them.
 * @param {Element} element
 * @param {string} [tag] Pass this and `attributes` if you have them, to save reading them again.
 * @param {string[]} [attributes]
 * @returns {string}
 */
export function roleOf(element, tag = tagOf(element), attributes = undefined) {
  const stated = attributes?.includes('role') === false ? undefined : statedRole(element);
  const isOverruled = tag === 'iframe' || (stated === 'none' && isMatch(element, FOCUSABLE));
  const role = stated && !isOverruled ? stated : (TAG_ROLES.get(tag) ?? RULES.get(tag)?.(element) ?? 'generic');
  if (role === 'generic' || role === 'none') return isEditingHost(element) ? 'textbox' : 'generic';
  return role;
}

/**
 * Whether the tag and attribute names alone prove that it has no role and no name.
 * @type {(tag: string, attributes: string[]) => boolean}
 */
export const isPlainInline = (tag, attributes) => PHRASE_TAGS.has(tag) && attributes.every(isCosmetic);

/** @type {(attribute: string) => boolean} */
export const isCosmetic = (attribute) => attribute === 'class' || attribute === 'style' || attribute === 'id';

/** @type {(element: Element) => boolean} */
export function isEditingHost(element) {
  if (attributeOf(element, 'contenteditable') === null) {
    return tagOf(element) === 'body' && document.designMode === 'on';
  }
  const parent = parentOf(element);
  return isEditable(element) && !(parent && isEditable(parent));
}

/** @type {(element: Element) => boolean} */
const isEditable = (element) => element instanceof HTMLElement && propertyOf(element, 'isContentEditable');

/** @type {(element: Element) => string | undefined} The first word of `role` that is a role. */
function statedRole(element) {
  const stated = attributeOf(element, 'role');
  if (!stated) return undefined;
  return stated
    .toLowerCase()
    .split(/\s+/)
    .map((word) => SYNONYMS.get(word) ?? word)
    .find((role) => CONTROL_ROLES.has(role) || OTHER_ROLES.has(role));
}

/** @type {RoleRule} */
function inputRole(element) {
  const { type, list } = /** @type {HTMLInputElement} */ (element);
  const role = INPUT_ROLES.get(type) ?? 'textbox';
  return list && role !== 'slider' ? 'combobox' : role;
}

/** @type {RoleRule} */
function selectRole(element) {
  const { multiple, size } = /** @type {HTMLSelectElement} */ (element);
  return size > 1 || (multiple && size !== 1) ? 'listbox' : 'combobox';
}

/** @type {RoleRule} */
function embeddedRole(element) {
  return element instanceof HTMLObjectElement && !element.contentWindow ? 'generic' : 'iframe';
}

/** @type {RoleRule} */
function headerRole(cell) {
  const scope = attributeOf(cell, 'scope');
  if (scope) return scope.startsWith('row') ? 'rowheader' : 'columnheader';
  return isMatch(cell, 'thead th') || !isMatch(cell, ':has(~ td), td ~ *') ? 'columnheader' : 'rowheader';
}

/** @type {(part: Element, role: string) => string} */
function tablePartRole(part, role) {
  const table = closestMatch(part, 'table');
  const tableRole = table && statedRole(table);
  if (tableRole === 'none') return 'generic';
  return role === 'cell' && (tableRole === 'grid' || tableRole === 'treegrid') ? 'gridcell' : role;
}
