// The card that asks for a site's HTTP name and password.

import { find, setText } from './dom.js';
import { Intent } from './intent.js';

/** @typedef {{ id: number, realm: { origin: string, name: string }, wasRefused: boolean }} Prompt */

export class SignInCard {
  #form = find('form', 'sign-in');
  #intent = new Intent(this.#form);
  #name = find('input', 'sign-in-name');
  #password = find('input', 'sign-in-password');
  /** @type {{ tab: string, id: number } | undefined} */
  #shown;
  #lastOrigin = '';

  /** @param {(tab: string, answer: { id: number, username?: string, password?: string }) => void} onAnswer */
  constructor(onAnswer) {
    const answer = (/** @type {object} */ credentials) => {
      if (this.#shown) onAnswer(this.#shown.tab, { id: this.#shown.id, ...credentials });
      this.#password.value = '';
    };
    this.#form.addEventListener('submit', (event) => {
      event.preventDefault();
      answer({ username: this.#name.value.toWellFormed(), password: this.#password.value.toWellFormed() });
    });
    this.#form.addEventListener('keydown', ({ key, isComposing }) => key === 'Escape' && !isComposing && answer({}));
    find('button', 'sign-in-cancel').addEventListener('click', () => answer({}));
  }

  /** @param {import('./connection.js').Tab | undefined} tab */
  draw(tab) {
    const prompt = tab?.signIn ?? undefined;
    if (prompt?.id === this.#shown?.id && (!prompt || tab?.targetId === this.#shown?.tab)) return;
    this.#shown = tab && prompt && { tab: tab.targetId, id: prompt.id };
    this.#form.hidden = !prompt;
    // What was typed for one site must never be sent to the next.
    this.#password.value = '';
    if (!prompt) return;
    const { realm: { origin, name }, wasRefused } = prompt;
    if (!wasRefused || origin !== this.#lastOrigin) this.#name.value = '';
    this.#lastOrigin = origin;
    this.#intent.begin();
    const facts = [name && `The site says: “${name}”`, origin.startsWith('http:') && 'The connection is not encrypted.'];
    setText(find('h1', 'sign-in-title'), `Sign in to ${origin}`);
    setText(find('p', 'sign-in-text'), facts.filter(Boolean).join('\n'));
    find('p', 'sign-in-refusal').hidden = !wasRefused;
    (this.#name.value ? this.#password : this.#name).focus();
  }
}
