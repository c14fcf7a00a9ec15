// Detects boxes that are laid out, but clipped or scaled to nothing.

import { boxOf, isMatch, propertyOf } from '../dom.js';

const LENGTH = /-?[\d.]+(?:px|%)/g;

/**
 * Whether it has no size and hides its overflow, like a closed accordion panel.
 * @type {(element: Element, style: { overflowY: string, display: string }) => boolean}
 */
export function isCollapsed(element, style) {
  if (style.overflowY === 'visible' || style.display === 'contents') return false;
  const { width, height } = boxOf(element);
  // Fields are often shrunk to nothing behind a styled label, and the page's own overflow belongs to the viewport.
  return (width === 0 || height === 0) && innerWidth > 0 && !isMatch(element, 'html, body, input, select, textarea, [role=textbox]');
}

/** @type {(element: Element, style: CSSStyleDeclaration) => boolean} Whether it is drawn outside a collapsed box around it. */
export function escapesClip(element, { position }) {
  if (position !== 'absolute' || !(element instanceof HTMLElement)) return position === 'fixed';
  const container = propertyOf(element, 'offsetParent');
  return container !== null && (container === document.body || boxOf(container).height > 0) && !isMatch(element, ':empty');
}

/** @type {(element: Element) => boolean} */
export function isScaledAway(element) {
  const { width, height } = boxOf(element);
  return width * height === 0 && propertyOf(element, 'clientWidth') * propertyOf(element, 'clientHeight') > 0;
}

/** @type {(style: CSSStyleDeclaration) => boolean} Whether the older `clip` property hides it. */
export const isClippedAway = ({ clip, position }) => /^rect\(([01]px)(, \1){3}\)$/.test(clip) && /absolute|fixed/.test(position);

/** @type {(element: Element, style: CSSStyleDeclaration) => boolean} Whether its `clip-path` encloses nothing. */
export function hasEmptyShape(element, { clipPath }) {
  if (clipPath === 'none' || clipPath.includes('calc')) return false;
  if (/^(?:circle|ellipse)\(0(?:px|%)/.test(clipPath)) return true;
  const { width, height } = boxOf(element);
  const lengths = clipPath.split(' round ')[0].match(LENGTH) ?? [];
  /** @type {(length: string, whole: number) => number} */
  const shareOf = (length, whole) => parseFloat(length) / (length.endsWith('%') ? 100 : whole);
  if (clipPath.startsWith('inset(')) {
    const [top = '', right = top, bottom = top, left = right] = lengths;
    return shareOf(top, height) + shareOf(bottom, height) >= 1 || shareOf(left, width) + shareOf(right, width) >= 1;
  }
  if (!clipPath.startsWith('polygon(')) return false;
  return [width, height].some((whole, axis) => new Set(lengths.filter((_, at) => at % 2 === axis).map((each) => shareOf(each, whole))).size === 1);
}
