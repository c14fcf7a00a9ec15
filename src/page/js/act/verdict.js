// Decides whether typing worked, from what a person would see in the field.

import { firstMatch } from '../dom.js';
import { isSecret } from '../read/values.js';
import { collapse } from './elements.js';
import { drawnTextOf, isEditor, isNative, isPicker, textOf } from './fields.js';
import { lettersAndDigits, hasMoreThan, losesPunctuation, saysTheSame } from './meaning.js';
import { isStandIn, widgetAround } from './standins.js';

/**
 * `page/input/verdict.rs` describes each.
 * @typedef {'same' | 'reformatted' | 'tagged' | 'notEchoed' | 'different' | 'moved' | 'undrawn' | 'joined'} Outcome
 */
/** @typedef {import('./entry.js').Entry} Entry */

/** @type {WeakSet<Element>} Stand-ins that hold our text, although the page did not draw it. */
const undrawn = new WeakSet();

/** @type {(outcome: Outcome) => boolean} Whether the outcome is a success, so that there is no need to wait. */
export const isSettled = outcome => ['same', 'reformatted', 'tagged'].includes(outcome);

/**
 * @param {Entry} entry @param {string} typed
 * @param {string} kept What the field held before, if the text was added to that.
 * @returns {Outcome}
 */
export function judge(entry, typed, kept = '') {
  entry.refresh();
  entry.isJudged = true;
  const { field, surroundings } = entry;
  if (entry.isTerminal) return judgeEcho(entry, typed);
  let outcome = compare(field, kept + typed);
  // Unchanged text that happens to contain the typed text is not a reformatting of it.
  if (outcome === 'reformatted' && !isPicker(field) && textOf(field) === entry.before && hasMoreThan(entry.before, kept + typed)) outcome = 'different';
  // The page may have put the caret elsewhere, or a mask may have made room.
  if (outcome === 'different' && kept && collapse(textOf(field)) !== collapse(kept)) {
    outcome = lettersAndDigits(typed) && lettersAndDigits(textOf(field)).includes(lettersAndDigits(typed)) && !/\d[.,]\d/.test(kept + typed) ? 'reformatted' : outcome;
  }
  if (isStandIn(field)) return judgeStandIn(entry, typed, outcome);
  if (outcome !== 'different' || isSecret(field)) return outcome;
  if (surroundings.hasTagsFor(kept + typed, textOf(field))) return 'tagged';
  return !textOf(field) && surroundings.shows(typed) ? 'moved' : outcome;
}

/**
 * Typing that ran out of time may have left its text in a stand-in. The next try must not take that for drawn.
 * @param {Entry} entry
 */
export function noteIfUndrawn({ field, isJudged, before, drawnBefore, surroundings }) {
  if (isJudged || !isStandIn(field) || textOf(field) === before) return;
  if (drawnTextOf(field) === drawnBefore && !isRestyled(field, surroundings)) undrawn.add(field);
}

/** @param {HTMLElement} field @param {Entry['surroundings']} surroundings */
function isRestyled(field, surroundings) {
  const isDrawnByStyles = isPicker(field) || (isNative(field) && field.maxLength > 0);
  return isDrawnByStyles && surroundings.hasChanged;
}

/**
 * A stand-in's value proves nothing, so this checks that the page drew the text.
 * @param {Entry} entry @param {string} typed @param {Outcome} asHeld
 * @returns {Outcome}
 */
function judgeStandIn({ field, surroundings, drawnBefore, before }, typed, asHeld) {
  const drawn = drawnTextOf(field);
  const lines = typed.split('\n').map(collapse).filter(Boolean);
  if (!lines.length || isSecret(field)) return asHeld;
  if (isEditor(field)) {
    const lastTwo = lines.slice(-2).join('');
    if (lines.length > 1 && drawn.includes(lastTwo) && !typed.includes(lastTwo) && !collapse(drawn).includes(lines.slice(-2).join(' '))) return 'joined';
    const wasThere = lines.length > 1 || drawn.split('\n').map(collapse).includes(lines[0]);
    if (asHeld !== 'different' && (drawn !== drawnBefore || wasThere)) return 'same';
  } else if (asHeld !== 'different') {
    const wasRight = textOf(field) === before && !undrawn.has(field);
    const isDrawn = drawn !== drawnBefore || wasRight || isRestyled(field, surroundings);
    if (isDrawn) undrawn.delete(field);
    else undrawn.add(field);
    if (isDrawn) return asHeld;
  } else if (surroundings.hasTagsFor(typed, textOf(field))) return 'same';
  if (surroundings.shows(typed)) return 'same';
  if (firstMatch(widgetAround(field), 'canvas')) return 'notEchoed';
  return isLeftIn(field, typed) ? 'undrawn' : 'different';
}

/** @param {Entry} entry @param {string} typed @returns {Outcome} */
function judgeEcho({ field, surroundings, drawnBefore }, typed) {
  // Spaces are ignored, because a terminal may wrap a line anywhere.
  const unspaced = (/** @type {string} */ text) => text.replace(/\s/g, '');
  const line = unspaced(typed.split('\n').at(-1) ?? '');
  const timesIn = (/** @type {string} */ screen) => unspaced(screen).split(line).length;
  if (!line || timesIn(drawnTextOf(field)) > timesIn(drawnBefore) || surroundings.shows(line)) return 'same';
  return isLeftIn(field, typed) && !firstMatch(widgetAround(field), 'canvas') ? 'undrawn' : 'notEchoed';
}

/** @param {HTMLElement} field @param {string} typed */
function isLeftIn(field, typed) {
  return isNative(field) && field.value.includes(typed);
}

/**
 * @param {HTMLElement} field @param {string} typed
 * @returns {Outcome}
 */
function compare(field, typed) {
  const held = textOf(field);
  if (isPicker(field)) {
    const isSame = field.type === 'range' ? Number(held) === Number(typed) : held === typed.trim();
    if (isSame) return 'same';
    return field.type === 'range' || !held || !lettersAndDigits(typed).startsWith(lettersAndDigits(held)) ? 'different' : 'reformatted';
  }
  if (isEditor(field)) return compareDrawn(field, held, typed);
  if (held === typed.replace(/\r\n?/g, '\n')) return 'same';
  return !isSecret(field) && !losesPunctuation(held, typed) && saysTheSame(held, typed) ? 'reformatted' : 'different';
}

/**
 * Editors draw white space in their own ways, and code editors add line numbers and draw only the lines in view.
 * @param {HTMLElement} field @param {string} held @param {string} typed
 * @returns {Outcome}
 */
function compareDrawn(field, held, typed) {
  if (collapse(held) === collapse(typed)) return 'same';
  const lastLine = collapse(typed.trim().split('\n').at(-1) ?? '');
  if (isStandIn(field)) return collapse(held).includes(lastLine) ? 'same' : 'different';
  const hasPlaceholder = field.querySelector('[contenteditable=false], [aria-hidden=true]') !== null;
  if (!collapse(typed) && hasPlaceholder) return 'reformatted';
  const isWindowed = typed.split('\n').length > 30 && collapse(held).endsWith(lastLine);
  return isWindowed || saysTheSame(held, typed) ? 'reformatted' : 'different';
}
