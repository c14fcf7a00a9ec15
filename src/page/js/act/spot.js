// Finds what a click at a point would hit, for the reply to name.

import { isMatch } from '../dom.js';
import { adopt, keyOf } from '../refs.js';
import { selfAndAncestors } from './elements.js';
import { toChild } from './frames.js';
import { FRAMES, elementAt } from './hit.js';
import { viewport } from './points.js';

/** @typedef {import('./hit.js').Point} Point */

/**
 * The refs of the element at a point and of those around it, innermost first. For a frame, also the point inside it.
 * @param {Point} point
 * @returns {{ keys: number[], frame: [ownerKey: number, inside: Point] | null }}
 */
export function spotAt({ x, y }) {
  const { left, top } = viewport();
  const point = { x: x + left, y: y + top };
  const hit = elementAt(point, document.documentElement);
  if (!hit) return { keys: [], frame: null };
  const keys = selfAndAncestors(hit).map(keyOf).filter((key) => key !== undefined);
  const inside = isMatch(hit, FRAMES) ? toChild(hit, point) : null;
  return { keys, frame: inside && [adopt(hit), inside] };
}
