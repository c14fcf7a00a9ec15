// Finds the elements that a click or a stroke marks, and draws the marks.

import { make } from './dom.js';

/** @typedef {import('./screen.js').Point} Point */
/** @typedef {Point & { width: number, height: number }} Box */
/** @typedef {Box & { ref: string, role: string, name: string }} Feature */
/** @typedef {{ stroke: Point[], features: Feature[] }} Mark A click on an element makes one with no stroke. */

const INK = '#e5195e';
/** How many pixels a stroke may be off its target. */
const SLACK = 10;
/** A stroke surrounds an element if its bounds hold this much of it. */
const SURROUNDED = 0.6;
const MOST_MARKED = 100;
const CAPTION_LINE = 22;
const CAPTION_MARGIN = 10;
const CAPTION_FONT = '15px sans-serif';
/** A canvas cannot be much taller. */
const MOST_CAPTION_LINES = 600;

/** @type {(box: Box) => number} */
const areaOf = ({ width, height }) => width * height;

/** @type {(box: Box, by: number) => Box} */
const grown = ({ x, y, width, height }, by) => ({ x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by });

/** @type {(a: Box, b: Box) => Box} */
export function overlap(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [right, bottom] = [Math.min(a.x + a.width, b.x + b.width), Math.min(a.y + a.height, b.y + b.height)];
  return { x, y, width: Math.max(0, right - x), height: Math.max(0, bottom - y) };
}

/** @type {(points: Point[]) => Box} */
export function boundsOf(points) {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/**
 * The smallest element at a point. If two have the same size, the inner one.
 * @type {(features: Feature[], point: Point, slack?: number) => Feature | undefined}
 */
export function featureAt(features, point, slack = 0) {
  const spot = grown({ ...point, width: 0, height: 0 }, slack + 0.5);
  return features.filter((feature) => areaOf(overlap(feature, spot)) > 0).sort((a, b) => areaOf(b) - areaOf(a)).at(-1);
}

/**
 * The innermost elements that a stroke surrounds. If there are none, the one at a line's end or a loop's middle.
 * @type {(features: Feature[], stroke: Point[]) => Feature[]}
 */
export function featuresMeant(features, stroke) {
  const bounds = grown(boundsOf(stroke), SLACK);
  const [start, end] = [stroke[0], stroke[stroke.length - 1]];
  const isLine = Math.hypot(end.x - start.x, end.y - start.y) > 0.7 * Math.max(bounds.width, bounds.height);
  const inside = isLine ? [] : features.filter((it) => areaOf(overlap(it, bounds)) >= SURROUNDED * areaOf(it));
  const holdsAnother = (/** @type {Feature} */ outer, /** @type {number} */ index) =>
    inside.slice(index + 1).some((inner) => areaOf(overlap(inner, outer)) >= 0.95 * areaOf(inner));
  if (inside.length) return inside.filter((feature, index) => !holdsAnother(feature, index));
  const middle = { x: bounds.x + bounds.width / 2, y: bounds.y + bounds.height / 2 };
  const pointedAt = featureAt(features, isLine ? end : middle, SLACK);
  return pointedAt ? [pointedAt] : [];
}

/** @type {(marks: Mark[]) => Feature[]} */
export const markedBy = (marks) => [...new Set(marks.flatMap(({ features }) => features))].slice(0, MOST_MARKED);

/**
 * @param {CanvasRenderingContext2D} pen Scaled to the page's pixels.
 * @param {Mark[]} marks
 */
export function drawMarks(pen, marks) {
  Object.assign(pen, { strokeStyle: INK, lineWidth: 4, lineCap: 'round', lineJoin: 'round', font: 'bold 13px sans-serif' });
  for (const { stroke } of marks) {
    pen.beginPath();
    for (const { x, y } of stroke) pen.lineTo(x, y);
    pen.stroke();
  }
  pen.lineWidth = 2;
  for (const { ref, x, y, width, height } of markedBy(marks)) {
    const [left, top] = [Math.max(0, x - 1), Math.max(0, y - 18)];
    pen.strokeRect(x, y, width, height);
    pen.fillStyle = INK;
    pen.fillRect(left, top, pen.measureText(ref).width + 10, 18);
    pen.fillStyle = '#fff';
    pen.fillText(ref, left + 5, top + 13);
  }
}

/**
 * The picture with its marks and a caption below, as the Base64 of a PNG.
 * @param {HTMLCanvasElement} picture
 * @param {number} pageWidth
 * @param {Mark[]} marks
 * @param {string[]} caption
 */
export function flatten(picture, pageWidth, marks, caption) {
  const scale = picture.width / pageWidth;
  const canvas = make('canvas', { width: picture.width });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.font = CAPTION_FONT;
  const fits = (/** @type {string} */ line) => pen.measureText(line).width <= canvas.width - 2 * CAPTION_MARGIN;
  const lines = caption.flatMap((part) => part.split('\n')).flatMap((paragraph) => wrapped(paragraph, fits));
  if (lines.length > MOST_CAPTION_LINES) lines.splice(MOST_CAPTION_LINES, Infinity, '… “tabhand annotations” has the rest.');
  canvas.height = picture.height + CAPTION_LINE * (lines.length + 0.5);
  pen.drawImage(picture, 0, 0);
  pen.scale(scale, scale);
  drawMarks(pen, marks);
  pen.resetTransform();
  pen.fillStyle = '#1a1d24';
  pen.fillRect(0, picture.height, canvas.width, canvas.height);
  Object.assign(pen, { fillStyle: '#fff', font: CAPTION_FONT });
  lines.forEach((line, index) => pen.fillText(line, CAPTION_MARGIN, picture.height + CAPTION_LINE * (index + 1)));
  return canvas.toDataURL('image/png').split(',')[1];
}

/**
 * Breaks a text between words, and inside a word that is longer than a line.
 * @type {(text: string, fits: (line: string) => boolean) => string[]}
 */
export function wrapped(text, fits) {
  const pieces = text.split(/(?<=\s)/).flatMap((word) => (fits(word.trimEnd()) ? word : [...word]));
  const lines = [''];
  for (const piece of pieces) {
    if (fits((lines[lines.length - 1] + piece).trimEnd())) lines[lines.length - 1] += piece;
    else lines.push(piece);
  }
  return lines;
}
