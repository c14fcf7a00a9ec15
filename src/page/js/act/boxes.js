// Finds the boxes in which a node itself is drawn.

import { boxOf, imageOf, isVisible, propertyOf } from '../dom.js';

/**
 * One box for each line that the node runs over.
 * @param {Element | Text} node
 * @returns {DOMRect[]}
 */
export function ownBoxes(node) {
  if (node instanceof Text) return [...rangeOver(node).getClientRects()].filter(hasArea);
  if (node instanceof HTMLAreaElement) return areaBoxes(node);
  if (!isVisible(node)) return [];
  const boxes = [...Element.prototype.getClientRects.call(node)];
  // The box of a straight SVG line leaves out its stroke.
  if (node instanceof SVGGeometryElement) return boxes.map(box => new DOMRect(box.x, box.y, box.width || 1, box.height || 1));
  return (boxes.some(hasArea) || !(node instanceof HTMLElement) ? boxes : generatedBoxes(node)).filter(hasArea);
}

/** @param {DOMRect} box */
function hasArea({ width, height }) {
  return width > 0 && height > 0;
}

/** @param {Text} text */
function rangeOver(text) {
  const range = new Range();
  range.selectNodeContents(text);
  return range;
}

/** @param {HTMLAreaElement} area */
function areaBoxes(area) {
  const image = imageOf(area);
  if (!image) return [];
  const whole = boxOf(image);
  const shape = area.shape.toLowerCase();
  if (shape === 'default') return [whole];
  const given = area.coords.trim().split(/[\s,;]+/).map(Number);
  const [x, y, radius] = given;
  const corners = shape.startsWith('circ') ? [x - radius, y - radius, x + radius, y + radius] : given;
  const [xs, ys] = [0, 1].map(axis => corners.filter((_, index) => index % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [new DOMRect(whole.x + left, whole.y + top, Math.max(...xs) - left, Math.max(...ys) - top)].filter(hasArea);
}

/**
 * The boxes of positioned pseudo-elements. Sites stretch an empty link over its card with an `::after`.
 * @param {HTMLElement} element
 */
function generatedBoxes(element) {
  return ['::before', '::after'].flatMap(pseudo => {
    const { content, position, left, top, width, height } = getComputedStyle(element, pseudo);
    if (content === 'none' || position !== 'absolute') return [];
    const holder = getComputedStyle(element).position === 'static' ? propertyOf(element, 'offsetParent') : element;
    const { x, y } = boxOf(holder ?? document.documentElement);
    return [new DOMRect(x + parseFloat(left), y + parseFloat(top), parseFloat(width), parseFloat(height))];
  });
}
