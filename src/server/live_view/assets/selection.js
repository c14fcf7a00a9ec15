// Tracks which tab is shown and which tabs the person controls, as tabs come and go. It does not touch the DOM.

/** @typedef {import('./connection.js').Profile} Profile */
/** @typedef {import('./connection.js').Tab} Tab */
/** @typedef {{ tab?: string, held: string[], isFollowing: boolean }} Place */

export class Selection {
  /** @type {Profile[]} */
  profiles = [];
  /** @type {Profile | undefined} */
  profile;
  /** @type {Tab | undefined} */
  tab;
  /** @type {string | null} */
  agentTab = null;
  isFollowing = true;
  /** @type {Set<string>} Every tab that the person has been on since taking control. */
  held = new Set();
  /** @type {string | undefined} A tab to show as soon as it is listed. */
  #awaited;
  /** @type {string | null} Where the agent goes on if its latest tab has closed. */
  #agentsNextTab = null;
  /** Whether the place from before a reload still waits for the first list of tabs. */
  #isRestoring = false;

  get isInControl() {
    return this.held.size > 0;
  }

  get allTabs() {
    return this.profiles.flatMap(({ tabs }) => tabs ?? []);
  }

  /** The tab that the agent last worked on, or else the one that it will. */
  get followedTab() {
    return this.allTabs.some(({ targetId }) => targetId === this.agentTab) ? this.agentTab : this.#agentsNextTab;
  }

  /** @returns {Place} */
  get place() {
    return { tab: this.#awaited ?? this.tab?.targetId, held: [...this.held], isFollowing: this.isFollowing };
  }

  /** @param {Place} place From before a reload. */
  set place({ tab, held, isFollowing }) {
    [this.held, this.isFollowing] = [new Set(held), isFollowing];
    if (this.isInControl || !isFollowing) this.#awaited = tab;
    this.#isRestoring = true;
  }

  /** @param {import('./connection.js').Overview} overview */
  update({ profiles, currentTab }) {
    const known = new Set(this.allTabs.map(({ targetId }) => targetId));
    [this.profiles, this.#agentsNextTab] = [profiles, currentTab];
    if (this.#isRestoring && !this.allTabs.some(({ targetId }) => targetId === this.#awaited)) this.#awaited = undefined;
    this.#isRestoring = false;
    // A login often goes on in a popup.
    const popup = this.allTabs.find(({ targetId, opener }) => !known.has(targetId) && !this.held.has(targetId) && this.held.has(opener ?? ''));
    this.#awaited = popup?.targetId ?? this.#awaited;
  }

  /** @param {string} id */
  chooseTab(id) {
    this.#awaited = id;
    this.isFollowing &&= this.isInControl || id === this.followedTab;
  }

  /** @param {string} name */
  chooseProfile(name) {
    [this.profile, this.tab, this.isFollowing] = [this.profiles.find((it) => it.name === name), undefined, false];
  }

  takeControl(id = this.tab?.targetId) {
    if (id) this.held.add(id);
  }

  /** @param {boolean} mayFollow */
  settle(mayFollow) {
    if (this.#isRestoring) return;
    const { profiles, allTabs } = this;
    const listed = (/** @type {string | null | undefined} */ id) => allTabs.find(({ targetId }) => targetId === id);
    const follows = mayFollow && this.isFollowing && !this.isInControl;
    const awaited = listed(this.#awaited);
    const tab = awaited ?? listed(follows ? this.followedTab : null) ?? listed(this.tab?.targetId) ?? listed(this.tab?.opener);
    const busiest = follows ? profiles.find(({ tabs }) => tabs?.length) : undefined;
    this.profile =
      profiles.find(({ tabs }) => tab && tabs?.includes(tab)) ??
      busiest ??
      profiles.find(({ name }) => name === this.profile?.name) ??
      profiles.find(({ isDefault }) => isDefault);
    this.tab = tab ?? this.profile?.tabs?.at(-1);
    if (awaited) this.#awaited = undefined;

    // A browser that does not answer for a moment has not lost its tabs.
    const isGone = (/** @type {string} */ id) => !listed(id) && id !== this.#awaited && profiles.every(({ tabs }) => tabs);
    for (const id of [...this.held].filter(isGone)) this.held.delete(id);
    if (this.isInControl) this.takeControl();
  }
}
