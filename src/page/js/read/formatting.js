// Writes a rich-text editor's content with marks for its bold, italic, underlined and struck-out words.

import { childrenOf, isElement, isText, tagOf } from '../dom.js';
import { isEditingHost } from './roles.js';
import { styleOf } from './styles.js';
import { isSecret } from './values.js';

/** @typedef {import('./item.js').Item} Item */

const MOST_NODES = 2000;
const MOST_LEVELS = 30;
const BOLD = 600;

/** @param {Item[]} items */
export function describeFormatting(items) {
  for (const item of items) {
    const { element, isControl, text } = item;
    if (!isControl || !text || text.endsWith('…') || !isEditingHost(element) || isSecret(element)) continue;
    // In a code editor, bold is the highlighter's and not the text's.
    if (/mono|courier|consolas/i.test(styleOf(element).fontFamily)) continue;
    const runs = runsIn(element);
    if (runs.some(({ marks }) => marks.length)) item.describe({ formatted: withMarks(text, runs) });
  }
}

/** @type {(editor: Element) => { words: string, marks: string[] }[]} */
function runsIn(editor) {
  /** @type {{ words: string, marks: string[] }[]} */
  const runs = [];
  const usual = marksOf(editor, []);
  /** @type {(element: Element, outer: string[], level: number) => void} */
  const visit = (element, outer, level) => {
    const marks = marksOf(element, outer);
    for (const child of level < MOST_LEVELS ? childrenOf(element) : []) {
      if (runs.length >= MOST_NODES) return;
      if (isText(child) && child.data.trim()) runs.push({ words: child.data.trim(), marks: marks.filter((mark) => !usual.includes(mark)) });
      else if (isElement(child) && styleOf(child).display !== 'none') visit(child, marks, level + 1);
    }
  };
  visit(editor, [], 0);
  return runs;
}

/** @type {(element: Element, outer: string[]) => string[]} A line is drawn through all that is inside, but is not inherited. */
function marksOf(element, outer) {
  const { fontWeight, fontStyle, textDecorationLine } = styleOf(element);
  const marks = [
    Number(fontWeight) >= BOLD && '**',
    fontStyle !== 'normal' && '*',
    (outer.includes('__') || (textDecorationLine.includes('underline') && tagOf(element) !== 'a')) && '__',
    (outer.includes('~~') || textDecorationLine.includes('line-through')) && '~~',
  ];
  return marks.filter((mark) => mark !== false);
}

/** @type {(text: string, runs: { words: string, marks: string[] }[]) => string} The text keeps its own spaces and breaks. */
function withMarks(text, runs) {
  let [written, from, open] = ['', 0, /** @type {string[]} */ ([])];
  for (const { words, marks } of runs) {
    for (const word of words.split(/\s+/)) {
      const at = text.indexOf(word, from);
      if (at < 0) continue;
      const between = text.slice(from, at);
      const goesOn = marks.join() === open.join() && !between.includes('\n');
      written += goesOn ? between + word : open.toReversed().join('') + between + marks.join('') + word;
      [from, open] = [at + word.length, marks];
    }
  }
  return written + open.toReversed().join('') + text.slice(from);
}
