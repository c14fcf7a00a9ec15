// Guesses which presses will copy. The daemon can see a script's copy only if it watches, which is too slow for all.

import { isMatch } from '../dom.js';

const SIGNS = /cop(y(?!right)|i[aeé])|kopi|clipboard|share|копир|复制|複製|コピー|복사/i;
const MOST_DESCENDANTS = 30;

/**
 * Looks at the markup, as the names of classes and icons are English even where the label is not.
 * @param {Element | null} element
 */
export function noteIfCopier(element) {
  if (!element || isMatch(element, 'body, html')) return;
  const control = Element.prototype.closest.call(element, 'button, a, [role=button], [role=menuitem]') ?? element;
  const isSmall = Element.prototype.getElementsByTagName.call(control, '*').length <= MOST_DESCENDANTS;
  if (isSmall && SIGNS.test(control.outerHTML)) globalThis.tabhandTell?.('copier');
}
