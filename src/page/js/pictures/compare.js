// Compares two pictures. Nothing here is fetched or put into the document, so the page and its CSP have no say.

import { focusedElement, isMatch } from '../dom.js';

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */
/** @typedef {{ box: Box, pixels: number, spot: { x: number, y: number } }} Region `spot` is one of its pixels. */

/** Drawing an edge again can change its pixels by this much. In a flat area every change counts. */
const EDGE_NOISE = 2;
/** Changes in neighbouring squares of this side make one region. */
const CELL = 16;
const MOST_REGIONS = 5;

/** Whether a caret may be blinking, here or in a frame. */
export function mayHaveCaret() {
  const focused = focusedElement();
  return Boolean(focused && isMatch(focused, ':read-write, iframe, frame'));
}

/**
 * Lays the pictures over each other at their top left corners. What only one of them has differs.
 * @param {string} earlier @param {string} present Both in base64.
 */
export async function compare(earlier, present) {
  const [before, now] = await Promise.all([decode(earlier).catch(() => null), decode(present)]);
  if (!before) return null;
  const [width, height] = [Math.max(before.width, now.width), Math.max(before.height, now.height)];
  const shared = { width: Math.min(before.width, now.width), height: Math.min(before.height, now.height) };
  const area = before.width * before.height + now.width * now.height - shared.width * shared.height;
  const [old, fresh] = [before, now].map((picture) => pixelsOf(picture, width, height));
  const changed = new Uint8Array(width * height);
  let pixels = 0;
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      const isShared = x < shared.width && y < shared.height;
      // Every pixel of a picture is opaque here, so a clear one is in neither.
      const differs = isShared ? isChanged(old, fresh, at, width) : old[at] !== fresh[at];
      if (differs) pixels += changed[at] = 1;
    }
  }
  const regions = regionsOf(changed, width, height).sort((a, b) => b.pixels - a.pixels);
  const largest = regions.slice(0, MOST_REGIONS);
  return {
    pixels,
    area,
    regions: largest,
    regionCount: regions.length,
    picture: pixels ? await drawn(fresh, changed, width, largest) : '',
  };
}

/** @param {string} base64 */
function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return createImageBitmap(new Blob([bytes]), { colorSpaceConversion: 'none' });
}

/** @param {number} width @param {number} height */
function canvasOf(width, height) {
  return /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true }));
}

/** @param {ImageBitmap} picture @param {number} width @param {number} height */
function pixelsOf(picture, width, height) {
  const canvas = canvasOf(width, height);
  canvas.fillStyle = '#fff';
  canvas.fillRect(0, 0, picture.width, picture.height);
  canvas.drawImage(picture, 0, 0);
  picture.close();
  return new Uint32Array(canvas.getImageData(0, 0, width, height).data.buffer);
}

/** @param {Uint32Array} old @param {Uint32Array} fresh @param {number} at @param {number} width */
function isChanged(old, fresh, at, width) {
  const [was, is] = [old[at], fresh[at]];
  if (was === is) return false;
  for (let shift = 0; shift < 24; shift += 8) {
    if (Math.abs(((was >> shift) & 255) - ((is >> shift) & 255)) > EDGE_NOISE) return true;
  }
  return old[at - 1] === was && old[at + 1] === was && old[at - width] === was && old[at + width] === was;
}

/** @param {Uint8Array} changed @param {number} width @param {number} height @returns {Region[]} */
function regionsOf(changed, width, height) {
  // A spare column keeps the end of a row from touching the start of the next.
  const columns = Math.ceil(width / CELL) + 1;
  /** @type {Map<number, { left: number, top: number, right: number, bottom: number, pixels: number, spot: Region['spot'] }>} */
  const cells = new Map();
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      if (!changed[at]) continue;
      const key = Math.floor(y / CELL) * columns + Math.floor(x / CELL);
      let cell = cells.get(key);
      if (!cell) cells.set(key, (cell = { left: x, top: y, right: x, bottom: y, pixels: 0, spot: { x, y } }));
      cell.left = Math.min(cell.left, x);
      cell.right = Math.max(cell.right, x);
      cell.bottom = y;
      cell.pixels++;
    }
  }
  const regions = [];
  for (const [start, first] of cells) {
    const [keys, members, all] = [[start], [first], { ...first }];
    cells.delete(start);
    for (const key of keys) {
      for (const next of [-columns, 0, columns].flatMap((row) => [key + row - 1, key + row, key + row + 1])) {
        const cell = cells.get(next);
        if (!cell) continue;
        cells.delete(next);
        keys.push(next);
        members.push(cell);
        [all.left, all.right] = [Math.min(all.left, cell.left), Math.max(all.right, cell.right)];
        [all.top, all.bottom] = [Math.min(all.top, cell.top), Math.max(all.bottom, cell.bottom)];
        all.pixels += cell.pixels;
      }
    }
    const box = { x: all.left, y: all.top, width: all.right - all.left + 1, height: all.bottom - all.top + 1 };
    const offCentre = (/** @type {typeof first} */ { spot }) => Math.hypot(spot.x - box.x - box.width / 2, spot.y - box.y - box.height / 2);
    const { spot } = members.reduce((best, cell) => (offCentre(cell) < offCentre(best) ? cell : best));
    regions.push({ box, pixels: all.pixels, spot });
  }
  return regions;
}

/**
 * The present picture in pale grey, with what changed in red. It has nothing of the earlier one. A PNG, in base64.
 * @param {Uint32Array} fresh @param {Uint8Array} changed @param {number} width @param {Region[]} regions
 */
async function drawn(fresh, changed, width, regions) {
  const image = new ImageData(width, changed.length / width);
  const out = new Uint32Array(image.data.buffer);
  for (let at = 0; at < out.length; at++) {
    const pixel = fresh[at] || 0xffffff;
    const grey = ((pixel & 255) + ((pixel >> 7) & 510) + ((pixel >> 16) & 255)) >> 2;
    // Red keeps some of the shade, so that a changed area can still be read.
    out[at] = 0xff000000 | (changed[at] ? 160 + ((grey * 95) >> 8) + (grey >> 2) * 0x10100 : (170 + Math.floor(grey / 3)) * 0x10101);
  }
  const canvas = canvasOf(image.width, image.height);
  canvas.putImageData(image, 0, 0);
  canvas.strokeStyle = '#f00';
  for (const { box } of regions) canvas.strokeRect(box.x - 3.5, box.y - 3.5, box.width + 7, box.height + 7);
  const bytes = new Uint8Array(await (await canvas.canvas.convertToBlob()).arrayBuffer());
  let text = '';
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(text);
}
