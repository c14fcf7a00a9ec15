// The bar in which an agent asks for a hand, and the warning that a page may hold an agent's script.
// `ops/live_view/asking.rs` is the other side.

import { make, setText, toast } from './dom.js';

/** @typedef {{ id: string, targetId: string, text: string, session: string | null, endsAtMs: number }} Request */
/** @typedef {{ requests: Request[], exposed: Record<string, 'script' | 'client'> }} News */

const WARNINGS = {
  script: 'An agent’s script has run on this site, and could read what you type. Before you enter a password, load it afresh. That loses what is entered in its tabs.',
  client: 'A program is connected to this browser, and can read what you type. Before you enter a password, end it with “tabhand cdp-url --close”.',
};

/**
 * @typedef {object} Host
 * @property {import('./selection.js').Selection} selection
 * @property {(message: object) => void} send
 * @property {(tab: string) => void} take Shows the tab and takes control of it.
 * @property {() => void} handBack
 * @property {() => Promise<unknown>} freshen
 */

export class Asking {
  /** @type {News} */
  #news = { requests: [], exposed: {} };
  /** @type {Request | undefined} */
  #shown;
  #host;
  #title = make('h1', { id: 'ask-title' });
  #words = make('blockquote', { id: 'ask-words', tabIndex: 0 });
  #about = make('p', { id: 'ask-about' });
  #decline = make('button', { id: 'ask-decline' }, 'Decline');
  #done = make('button', { id: 'ask-done' });
  #take = make('button', { id: 'ask-take', className: 'primary' }, 'Take control');
  #bar = make('section', { id: 'ask', role: 'alert', hidden: true });
  #warningText = make('p', {});
  #freshen = make('button', { id: 'freshen' }, 'Load afresh');
  #warning = make('section', { id: 'exposed', role: 'alert', hidden: true }, this.#warningText, this.#freshen);

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
    const buttons = make('div', { className: 'row' }, this.#decline, this.#done, this.#take);
    this.#bar.append(make('div', {}, this.#title, this.#words, this.#about), buttons);
    document.querySelector('main')?.prepend(this.#bar, this.#warning);
    this.#take.addEventListener('click', () => this.#shown && host.take(this.#shown.targetId));
    this.#done.addEventListener('click', () => this.#answer(false));
    this.#decline.addEventListener('click', () => this.#answer(true));
    this.#freshen.addEventListener('click', async () => {
      this.#freshen.disabled = true;
      await host.freshen().catch(toast);
      this.#freshen.disabled = false;
    });
  }

  /** @param {News} news */
  update(news) {
    const { selection } = this.#host;
    const arrived = news.requests.find(({ id }) => this.#news.requests.every((known) => known.id !== id));
    // The tab must not change under the hands of a person who is at work.
    if (arrived && !selection.isInControl) {
      const { isFollowing } = selection;
      selection.chooseTab(arrived.targetId);
      selection.isFollowing = isFollowing;
    }
    const isLost = this.#shown && !news.requests.some(({ id }) => id === this.#shown?.id);
    if (isLost && selection.isInControl) toast('The agent has stopped waiting. You keep the tab until you hand it back.');
    this.#news = news;
  }

  /** @param {string | undefined} tab */
  isAskedIn(tab) {
    return this.#news.requests.some(({ targetId }) => targetId === tab);
  }

  /** @param {boolean} isDeclined */
  #answer(isDeclined) {
    if (!this.#shown) return;
    this.#host.send({ type: 'reply', id: this.#shown.id, isDeclined });
    if (this.#host.selection.held.has(this.#shown.targetId)) this.#host.handBack();
  }

  /** @param {boolean} isOpen Whether the view is connected. */
  draw(isOpen) {
    const { held, tab, allTabs, isInControl } = this.#host.selection;
    const requests = isOpen ? this.#news.requests : [];
    const request = requests.find(({ targetId }) => held.has(targetId)) ?? requests.find(({ targetId }) => targetId === tab?.targetId) ?? requests[0];
    const exposure = isOpen && isInControl && tab ? this.#news.exposed[tab.targetId] : undefined;
    this.#shown = request;
    this.#bar.hidden = !request;
    this.#warning.hidden = !exposure;
    this.#freshen.hidden = exposure !== 'script';
    setText(this.#warningText, exposure ? WARNINGS[exposure] : '');
    if (!request) return;

    const isTaken = held.has(request.targetId);
    const asked = allTabs.find(({ targetId }) => targetId === request.targetId);
    const until = new Date(request.endsAtMs).toLocaleTimeString([], { hour: 'numeric', minute: '2-digit' });
    const facts = [
      asked && `Tab ${asked.suggestedTargetId} is at ${URL.parse(asked.url)?.host || 'no site'}`,
      request.session && `Session ${request.session}`,
      `It waits until ${until}`,
      requests.length > 1 && `${requests.length - 1} more waiting`,
    ];
    setText(this.#title, 'The agent asks for a hand. In its own words:');
    setText(this.#words, request.text);
    setText(this.#about, facts.filter(Boolean).join(' · '));
    setText(this.#done, isTaken ? 'Done, hand back' : 'Already done');
    this.#done.classList.toggle('primary', isTaken);
    this.#take.hidden = isTaken;
    if (!isTaken) document.title = 'The agent asks for a hand – tabhand';
  }
}
