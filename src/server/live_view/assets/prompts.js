// Draws the cards that cover the picture: the page's dialogs, and our own notices.

import { find, setText } from './dom.js';
import { Intent } from './intent.js';

/** @typedef {[label: string, run: () => void]} Action */
/** @typedef {{ title: string, text: string, action?: Action, other?: Action }} Notice */

/** @param {Notice | undefined} notice */
export function drawNotice(notice) {
  find('section', 'notice').hidden = !notice;
  if (!notice) return;
  setText(find('h1', 'notice-title'), notice.title);
  setText(find('p', 'notice-text'), notice.text);
  for (const name of /** @type {const} */ (['action', 'other'])) {
    const [button, action] = [find('button', `notice-${name}`), notice[name]];
    setText(button, action?.[0] ?? '');
    Object.assign(button, { hidden: !action, onclick: action?.[1] ?? null });
  }
}

export class DialogCard {
  #form = find('form', 'dialog');
  #intent = new Intent(this.#form);
  #text = find('input', 'dialog-text');
  /** @type {string | undefined} */
  #shown;
  #id = '';

  /** @param {(answer: { id: string, accept: boolean, text?: string }) => void} onAnswer */
  constructor(onAnswer) {
    // A prompt's default text may be masked here, so if it is unchanged the daemon fills it in.
    const typed = () => (this.#text.value === this.#text.defaultValue ? undefined : this.#text.value);
    const answer = (/** @type {boolean} */ accept) => onAnswer({ id: this.#id, accept, text: typed() });
    this.#form.addEventListener('submit', (event) => {
      event.preventDefault();
      answer(true);
    });
    this.#form.addEventListener('keydown', ({ key, isComposing }) => key === 'Escape' && !isComposing && answer(false));
    find('button', 'dialog-dismiss').addEventListener('click', () => answer(false));
  }

  /**
   * @param {import('./connection.js').Tab | undefined} tab
   * @param {boolean} mayTakeFocus
   */
  draw(tab, mayTakeFocus) {
    const shown = tab?.dialog ? `${tab.targetId} ${tab.dialog.id}` : undefined;
    if (shown === this.#shown) return;
    this.#shown = shown;
    this.#form.hidden = !shown;
    if (!tab?.dialog) return;
    const { id, type, message, defaultValue = '' } = tab.dialog;
    const [asksToLeave, accept] = [type === 'beforeunload', find('button', 'dialog-accept')];
    this.#id = id;
    this.#intent.begin();
    setText(find('h1', 'dialog-title'), asksToLeave ? 'Leave this page?' : `${URL.parse(tab.url)?.host || 'The page'} says`);
    setText(find('p', 'dialog-message'), asksToLeave ? 'Changes that you made may not be saved.' : message);
    setText(accept, asksToLeave ? 'Leave' : 'OK');
    Object.assign(this.#text, { hidden: type !== 'prompt', defaultValue, value: defaultValue });
    find('button', 'dialog-dismiss').hidden = type === 'alert';
    if (!mayTakeFocus) return;
    (type === 'prompt' ? this.#text : accept).focus();
    this.#text.select();
  }
}
