// Notes what a document shows while a frame of a video is taken. A secret that comes or goes just then is not covered.

import { attributeOf, isElement, textContentOf } from '../dom.js';
import { ALL_CHANGES, FIELDS, contentOf, rootsNow } from '../secrets/places.js';

/** Ends the watch if the daemon never does. */
const LONGEST_MS = 5000;

/** @type {(() => string | null) | null} */
let endWatch = null;

export function begin() {
  end();
  const roots = rootsNow();
  /** @type {Set<string | null>} */
  const texts = new Set();
  let hasNewCover = false;
  const noteFields = (/** @type {ParentNode} */ root) => {
    for (const field of root.querySelectorAll(FIELDS)) if (attributeOf(field, 'data-tabhand-secret') === null) texts.add(contentOf(field));
  };
  const note = (/** @type {MutationRecord[]} */ records) => {
    for (const { target, attributeName, oldValue, addedNodes, removedNodes, type } of records) {
      hasNewCover ||= Boolean(attributeName?.startsWith('data-tabhand-'));
      texts.add(oldValue);
      if (type === 'characterData') texts.add(textContentOf(target));
      for (const node of [...addedNodes, ...removedNodes]) texts.add(textContentOf(node));
      if (attributeName && isElement(target)) texts.add(attributeOf(target, attributeName));
    }
  };
  const observer = new MutationObserver(note);
  for (const root of roots) observer.observe(root, { ...ALL_CHANGES, characterDataOldValue: true, attributeOldValue: true });
  // A script can set a field's value with no mutation.
  let request = 0;
  const sample = () => {
    roots.forEach(noteFields);
    request = requestAnimationFrame(sample);
  };
  sample();
  const timer = setTimeout(end, LONGEST_MS);
  endWatch = () => {
    note(observer.takeRecords());
    observer.disconnect();
    cancelAnimationFrame(request);
    clearTimeout(timer);
    roots.forEach(noteFields);
    return hasNewCover ? null : [...texts].join('\n').toWellFormed();
  };
}

/** The texts that came or went since `begin`, and those of uncovered fields. Null if a cover changed, or the watch lapsed. */
export function end() {
  const texts = endWatch?.() ?? null;
  endWatch = null;
  return texts;
}
