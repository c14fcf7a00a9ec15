// Recognises documents that have no text of their own: a PDF, an image, a video or a sound.

import { tidy } from './words.js';

const NOTES = new Map([
  ['pdf', 'This is a PDF, whose pages cannot be read as text; take a screenshot, or fetch the file from its URL'],
  ['image', 'This is an image; take a screenshot to see it'],
  ['video', 'This is a video or a sound, and has no text'],
  ['audio', 'This is a sound, and has no text'],
]);

/** @returns {string} `pdf`, `image`, `video` or `audio`; empty for what is read as a page. */
export function mediumOfDocument() {
  const type = document.contentType;
  if (type.endsWith('/pdf')) return 'pdf';
  if (type === 'image/svg+xml') return document.querySelector('text, a, foreignObject, script, [onclick]') ? '' : 'image';
  const [family] = type.split('/');
  return NOTES.has(family) ? family : '';
}

/** @returns {string} Why the document has no text; empty if it may have some. */
export function unreadableNote() {
  return NOTES.get(mediumOfDocument()) ?? '';
}

/** @returns {string} For an image, the browser's title is the file's name and size. */
export function nameOfFile() {
  return tidy(document.title) || (location.protocol === 'data:' ? '' : (location.pathname.split('/').pop() ?? ''));
}
