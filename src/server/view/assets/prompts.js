// The cards that stand in front of the page or in its place: the page's dialogs, and our own notices.

import { find, setText } from './dom.js';

/** @typedef {{ title: string, text: string, action?: [label: string, run: () => void] }} Notice */

/** @param {Notice | undefined} notice */
export function drawNotice(notice) {
  find('section', 'notice').hidden = !notice;
  if (!notice) return;
  const button = find('button', 'notice-action');
  setText(find('h1', 'notice-title'), notice.title);
  setText(find('p', 'notice-text'), notice.text);
  setText(button, notice.action?.[0] ?? '');
  Object.assign(button, { hidden: !notice.action, onclick: notice.action?.[1] ?? null });
}

export class DialogCard {
  #form = find('form', 'dialog');
  #text = find('input', 'dialog-text');
  /** @type {string | undefined} */
  #shown;
  #id = '';

  /** @param {(answer: { id: string, accept: boolean, text: string }) => void} onAnswer */
  constructor(onAnswer) {
    const answer = (/** @type {boolean} */ accept) => onAnswer({ id: this.#id, accept, text: this.#text.value });
    this.#form.addEventListener('submit', (event) => {
      event.preventDefault();
      answer(true);
    });
    this.#form.addEventListener('keydown', ({ key }) => key === 'Escape' && answer(false));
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
    setText(find('h1', 'dialog-title'), asksToLeave ? 'Leave this page?' : `${URL.parse(tab.url)?.host || 'The page'} says`);
    setText(find('p', 'dialog-message'), asksToLeave ? 'Changes that you made may not be saved.' : message);
    setText(accept, asksToLeave ? 'Leave' : 'OK');
    Object.assign(this.#text, { hidden: type !== 'prompt', value: defaultValue });
    find('button', 'dialog-dismiss').hidden = type === 'alert';
    if (!mayTakeFocus) return;
    (type === 'prompt' ? this.#text : accept).focus();
    this.#text.select();
  }
}
