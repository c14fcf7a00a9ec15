// The profile menu and the tab strip.

import { find, make, setText } from './dom.js';

/** @typedef {import('./connection.js').Tab} Tab */

/** @param {Tab} tab */
export function titleOf({ blocked, title, url }) {
  if (blocked) return 'Blocked page';
  return url === 'about:blank' ? 'New tab' : title || url.replace(/^https?:\/\//, '');
}

export class TabStrip {
  #menu = find('select', 'profiles');
  #strip = find('nav', 'tabs');
  /** @type {Map<string, HTMLElement>} Reused between redraws, so that the keyboard focus is not lost. */
  #drawn = new Map();
  #on;

  /** @param {{ profile(name: string): void, choose(id: string): void, close(id: string): void }} on */
  constructor(on) {
    this.#on = on;
    this.#menu.addEventListener('change', () => on.profile(this.#menu.value));
  }

  /**
   * @param {import('./connection.js').Profile[]} profiles
   * @param {{ profile?: string, tab?: string, agentTab: string | null }} chosen
   */
  draw(profiles, chosen) {
    const options = profiles.map(({ name, isRunning }) => make('option', { value: name }, isRunning ? name : `${name} (stopped)`));
    if (options.map(({ text }) => text).join('') !== this.#menu.textContent) this.#menu.replaceChildren(...options);
    if (this.#menu.value !== chosen.profile) this.#menu.value = chosen.profile ?? '';

    const tabs = profiles.find(({ name }) => name === chosen.profile)?.tabs ?? [];
    for (const [id, element] of this.#drawn) {
      if (!tabs.some(({ targetId }) => targetId === id) && this.#drawn.delete(id)) element.remove();
    }
    for (const tab of tabs) this.#drawTab(tab, tab.targetId === chosen.tab, tab.targetId === chosen.agentTab);
  }

  /** @type {(tab: Tab, isChosen: boolean, isAgents: boolean) => void} */
  #drawTab(tab, isChosen, isAgents) {
    const element = this.#drawn.get(tab.targetId) ?? this.#add(tab.targetId);
    const [choose, handle, title, close] = /** @type {NodeListOf<HTMLElement>} */ (element.querySelectorAll('*'));
    setText(handle, tab.suggestedTargetId);
    setText(title, titleOf(tab));
    choose.title = [titleOf(tab), tab.url, isAgents && 'The agent’s tab', tab.isHeld && 'A person has control'].filter(Boolean).join('\n');
    close.ariaLabel = `Close ${titleOf(tab)}`;
    if (isChosen && choose.ariaCurrent !== 'true') element.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    choose.ariaCurrent = String(isChosen);
    element.classList.toggle('agents', isAgents);
    element.classList.toggle('held', tab.isHeld);
    element.classList.toggle('loading', tab.isLoading);
  }

  /** @param {string} id */
  #add(id) {
    const label = [make('code', { className: 'handle' }), make('span', { className: 'title' })];
    const choose = make('button', { className: 'choose', onclick: () => this.#on.choose(id) }, ...label);
    const close = make('button', { className: 'close', onclick: () => this.#on.close(id) }, '×');
    const element = this.#strip.appendChild(make('div', { className: 'tab' }, choose, close));
    this.#drawn.set(id, element);
    return element;
  }
}
