// Reads custom sliders and steppers, which take no text but respond to the arrow keys.

import { attributeOf, deepQuery, isMatch, isVisible } from '../dom.js';
import { resolve } from '../refs.js';
import { Refusal, advice } from '../refusal.js';
import { selfAndAncestors } from './elements.js';
import { REDRAW_WAIT_MS, waitUntil } from './motion.js';
import { TEXT_FIELDS, isUnseen } from './standins.js';

const DRAWN = ':is([role=slider], [role=spinbutton]):not(input, :read-write)';

/**
 * The custom slider that is `element` or is close around it. Null if the slider has a visible text field.
 * @param {Element} element
 */
export function sliderFor(element) {
  const slider = selfAndAncestors(element).slice(0, 3).find(each => isMatch(each, DRAWN));
  if (!(slider instanceof HTMLElement)) return null;
  const hasOwnField = deepQuery(slider, TEXT_FIELDS).some(field => isVisible(field) && !isUnseen(field));
  return hasOwnField ? null : slider;
}

/**
 * Reads the slider's value, after waiting briefly for it to differ from `from`.
 * @param {number} key @param {number | null} from
 */
export async function read(key, from) {
  const numberIn = (/** @type {string} */ name) => {
    const slider = sliderFor(resolve(key));
    const number = parseFloat((slider && attributeOf(slider, name)) ?? '');
    return Number.isFinite(number) ? number : null;
  };
  await waitUntil(() => from === null || numberIn('aria-valuenow') !== from, REDRAW_WAIT_MS);
  const now = numberIn('aria-valuenow');
  const slider = sliderFor(resolve(key));
  if (!slider || now === null) throw new Refusal('it is a slider that does not tell its value', advice('drag it, or press the arrow keys'));
  const isUpright = isMatch(slider, '[aria-orientation=vertical], [role=spinbutton]');
  return { now, least: numberIn('aria-valuemin'), most: numberIn('aria-valuemax'), isUpright };
}
