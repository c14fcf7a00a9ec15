// Shows the oldest write that an agent's session holds, and takes the person's answer.

import { find, make, setText, toast } from './dom.js';

/**
 * @typedef {object} Approval
 * @property {string} id
 * @property {string} method
 * @property {string} url
 * @property {string} session
 * @property {string[]} payload
 * @property {string} [leftOut]
 * @property {string} expiresAt
 */

/** A click that was meant for the page, or for the write before, must not approve this one. */
const GUARD_MS = 700;
const DECISIONS = /** @type {const} */ (['deny', 'always', 'once']);

export class ApprovalPanel {
  /** @type {Approval | undefined} */
  #shown;
  #timer = 0;

  /** @param {(command: object) => Promise<unknown>} ask */
  constructor(ask) {
    for (const decision of DECISIONS) {
      find('button', `approval-${decision}`).addEventListener('click', () => {
        this.#guard();
        ask({ name: 'answerApproval', id: this.#shown?.id, decision }).catch(toast);
      });
    }
  }

  get isShown() {
    return this.#shown !== undefined;
  }

  /** @param {Approval[]} approvals oldest first */
  draw(approvals) {
    const [before, next] = [this.#shown, approvals.at(0)];
    this.#shown = next;
    find('section', 'approval').hidden = !next;
    if (!next) return;
    const more = approvals.length > 1 ? ` ${approvals.length - 1} more after this.` : '';
    const deadline = new Date(next.expiresAt).toLocaleTimeString([], { timeStyle: 'short' });
    setText(find('p', 'approval-terms'), `Session ${next.session}. With no answer by ${deadline}, it is denied.${more}`);
    if (next.id === before?.id) return;
    const url = URL.parse(next.url);
    const place = url ? [`${url.protocol}//`, make('b', {}, url.host), url.pathname, url.search] : [next.url];
    find('p', 'approval-place').replaceChildren(make('b', {}, next.method), ' ', ...place);
    const payload = find('pre', 'approval-payload');
    Object.assign(payload, { textContent: next.payload.join('\n'), hidden: next.payload.length === 0, scrollTop: 0 });
    setText(find('p', 'approval-left-out'), next.leftOut ? `Not shown: ${next.leftOut}.` : '');
    this.#guard();
  }

  #guard() {
    const buttons = DECISIONS.map((decision) => find('button', `approval-${decision}`));
    for (const button of buttons) button.disabled = true;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => buttons.forEach((button) => (button.disabled = false)), GUARD_MS);
  }
}
