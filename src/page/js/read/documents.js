// Recognises documents that have no text in their markup: a PDF, an image, a video or a sound.

import { tidy } from './words.js';

const NOTES = new Map([
  ['pdf', 'This is a PDF; `text` reads it'],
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

/** @returns {string} Why the reader finds no text in the document; empty if it may find some. */
export function unreadableNote() {
  return NOTES.get(mediumOfDocument()) ?? '';
}

/** @returns {string} For an image, the browser's title is the file's name and size. */
export function nameOfFile() {
  return tidy(document.title) || (location.protocol === 'data:' ? '' : (location.pathname.split('/').pop() ?? ''));
}
