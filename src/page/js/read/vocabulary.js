// Picks the meaningful words out of a page's class names and ids.

import { attributeOf } from '../dom.js';
import { setOf } from './words.js';

/** Words that tell how an icon is drawn. */
const VARIANTS = setOf(`icon icons svg img ui js fa fas far solid regular light thin outline outlined filled round rounded
  small medium large mini tiny xs sm md lg xl fw only mui material symbols container wrapper holder root base btn button`);
/** Words that tell how a thing looks or is built, not what it does. */
const STYLING = setOf(`${[...VARIANTS].join(' ')} circle primary secondary default basic compact flex inline block
  item link widget text form control input field active disabled focus focused focusable hover
  hovered visible is has ripple el id`);
const LINK_CLASS = /(?:^| )(?:(?:btn|text|fake|pseudo)-)?link(?: |$)/;
const NOTICE_CLASS = /(?:^|[\s_-])(?:errors?|invalid|danger|alert|flash|toast)(?:$|[\s_-])|[a-z]Error/;
const MOST_KNOWN = 2000;
const MOST_WORDS = 4;
const MOST_SAMPLED = 2000;
/** A first word that this many classes share is taken for an app's or a library's prefix. */
const CLASSES_OF_A_PREFIX = 12;

/** @type {Set<string>} */
const prefixes = new Set();
let sampledSize = 0;

export const NO_KIND = { isLink: false, isNotice: false };
/** @type {Map<string, typeof NO_KIND>} Most elements of a page share their classes with others. */
const classKinds = new Map();

/** @type {(element: Element) => typeof NO_KIND} Whether its classes mark it as a link or a notice. */
export function kindFromClasses(element) {
  const classes = attributeOf(element, 'class') ?? '';
  let kind = classKinds.get(classes);
  if (!kind) {
    if (classKinds.size === MOST_KNOWN) classKinds.clear();
    classKinds.set(classes, (kind = { isLink: LINK_CLASS.test(classes), isNotice: NOTICE_CLASS.test(classes) }));
  }
  return kind;
}

/** @type {(identifier: string | null | undefined) => string[]} Generated names are left out. */
function split(identifier) {
  const words = (identifier ?? '').slice(0, 200).replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase().split(/[^a-z\d]+/);
  return words.filter((word) => /^([a-z]{2,}|[qx])$/.test(word));
}

/** @type {(words: string[], leftOut: Set<string>) => string[]} */
const without = (words, leftOut) => [...new Set(words.filter((word) => !leftOut.has(word)))];

/** @type {(identifier: string | null | undefined) => string} */
export const wordsIn = (identifier) => without(split(identifier), STYLING).slice(0, MOST_WORDS).join(' ');

/**
 * Keeps words such as "circle" and "link", which may be what the icon shows.
 * @type {(name: string | null | undefined) => string}
 */
export const wordsInIcon = (name) => without(split(name), VARIANTS).slice(0, MOST_WORDS).join(' ');

/**
 * For prefixed classes it keeps the last words, which are the most specific.
 * @type {(classes: string | null | undefined) => string}
 */
export function wordsInClasses(classes) {
  if (!classes) return '';
  learnPrefixes();
  const names = classes.slice(0, 400).split(/\s+/).map(split);
  const prefixed = names.filter(([first, second]) => second && prefixes.has(first)).flatMap((words) => words.slice(1));
  const others = names.filter(([first, second]) => !second || !prefixes.has(first)).flat();
  const particular = without(prefixed, STYLING);
  const meaningful = [...particular, ...(particular.length && prefixed.at(-1) === 'button' ? ['button'] : [])].slice(-MOST_WORDS);
  return [...new Set([...meaningful, ...without(others, STYLING)])].slice(0, MOST_WORDS).join(' ');
}

/** Samples the page's classes again only after the page has grown by half. */
function learnPrefixes() {
  const elements = document.getElementsByTagName('*');
  if (elements.length <= sampledSize * 1.5) return;
  sampledSize = elements.length;
  const names = new Set();
  for (let at = 0; at < sampledSize; at += Math.ceil(sampledSize / MOST_SAMPLED)) {
    for (const name of attributeOf(elements[at], 'class')?.split(' ', 8) ?? []) names.add(name);
  }
  for (const [prefix, sharing] of Map.groupBy(names, (name) => /^[a-z]+(?=[-_])|^[A-Z][a-z]+/.exec(name)?.[0])) {
    if (prefix && sharing.length >= CLASSES_OF_A_PREFIX) prefixes.add(prefix.toLowerCase());
  }
}
