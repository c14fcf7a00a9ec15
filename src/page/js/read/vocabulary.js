// The telling words in the class names and ids that a page's author chose.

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
/** So many different classes start with the prefix of an app or a library. */
const CLASSES_OF_A_PREFIX = 12;

/** @type {Set<string>} */
const prefixes = new Set();
let sampledSize = 0;

export const NO_SENSE = { isLink: false, isNotice: false };
/** @type {Map<string, typeof NO_SENSE>} Most elements of a page share their classes with others. */
const senses = new Map();

/** @type {(element: Element) => typeof NO_SENSE} What its classes call it. */
export function senseOfClasses(element) {
  const classes = attributeOf(element, 'class') ?? '';
  let sense = senses.get(classes);
  if (!sense) {
    if (senses.size === MOST_KNOWN) senses.clear();
    senses.set(classes, (sense = { isLink: LINK_CLASS.test(classes), isNotice: NOTICE_CLASS.test(classes) }));
  }
  return sense;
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

/** @type {(name: string | null | undefined) => string} A circle or a link may be just what an icon shows. */
export const wordsInIcon = (name) => without(split(name), VARIANTS).slice(0, MOST_WORDS).join(' ');

/** @type {(classes: string | null | undefined) => string} After a prefix, a name goes from the general to the particular. */
export function wordsInClasses(classes) {
  if (!classes) return '';
  learnPrefixes();
  const names = classes.slice(0, 400).split(/\s+/).map(split);
  const prefixed = names.filter(([first, second]) => second && prefixes.has(first)).flatMap((words) => words.slice(1));
  const others = names.filter(([first, second]) => !second || !prefixes.has(first)).flat();
  const particular = without(prefixed, STYLING);
  const telling = [...particular, ...(particular.length && prefixed.at(-1) === 'button' ? ['button'] : [])].slice(-MOST_WORDS);
  return [...new Set([...telling, ...without(others, STYLING)])].slice(0, MOST_WORDS).join(' ');
}

/** Looks again only when the page has grown much. */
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
