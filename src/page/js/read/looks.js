// Describes how an element is drawn, so that it can be compared with its siblings.

import { alphaOf } from './colours.js';
import { pseudoStyleOf, styleOf } from './styles.js';

/** @typedef {Record<string, string[]>} Look For each aspect, what is drawn. An empty list is plain. */

const BOLD = 600;

/** @type {(element: Element) => Look} */
export function lookOf(element) {
  const style = styleOf(element);
  const edges = ['bottom', 'left'].map((side) => {
    const width = parseFloat(style.getPropertyValue(`border-${side}-width`));
    const colour = style.getPropertyValue(`border-${side}-color`);
    return width > 0 && alphaOf(colour) > 0 && `${Math.round(width)} ${colour}`;
  });
  const hasOutline = style.outlineStyle !== 'none' && style.outlineStyle !== 'auto' && alphaOf(style.outlineColor) > 0;
  const drawn = {
    fill: [alphaOf(style.backgroundColor) > 0 && style.backgroundColor],
    ring: [style.boxShadow !== 'none' && style.boxShadow, hasOutline && style.outlineColor],
    edge: edges,
    weight: [Number(style.fontWeight) >= BOLD && 'bold', style.textDecorationLine.includes('underline') && 'underline'],
    mark: [drawsMark(element) && 'mark'],
    ink: [style.color],
  };
  return Object.fromEntries(Object.entries(drawn).map(([aspect, values]) => [aspect, values.flatMap((value) => value || [])]));
}

/** @type {(element: Element) => boolean} Whether `::before` or `::after` draws a tick, a dot or a bar. */
export function drawsMark(element) {
  return /** @type {const} */ (['::before', '::after']).some((side) => {
    const style = pseudoStyleOf(element, side);
    if (style.content === 'none' || style.display === 'none' || style.opacity === '0' || style.visibility !== 'visible') return false;
    const isPainted = alphaOf(style.backgroundColor) > 0 || style.backgroundImage !== 'none' || parseFloat(style.borderBottomWidth) > 0;
    return !style.transform.startsWith('matrix(0, 0,') && (/[^"\s]/.test(style.content) || (isPainted && style.width !== '0px'));
  });
}
