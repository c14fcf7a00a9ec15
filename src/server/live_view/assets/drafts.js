// Keeps a copy of the unsaved annotation in the daemon, where it outlasts this page.

/**
 * @typedef {object} Scene The frozen picture and its elements.
 * @property {string} profile
 * @property {import('./connection.js').Header} header
 * @property {import('./marks.js').Feature[]} features
 * @property {string} jpeg In Base64.
 */

/**
 * @typedef {object} Work The person's marks and note.
 * @property {{ stroke: import('./screen.js').Point[], refs: string[] }[]} marks
 * @property {string} note
 * @property {boolean} isOpen
 */

/** @typedef {{ id: string, scene: Scene, work: Work }} Draft */

export class Drafts {
  #ask;
  /** @type {Draft | undefined} */
  #wanted;
  /** @type {Draft | undefined} What the daemon is known to have. */
  #kept;
  #isSending = false;

  /** @param {(command: object) => Promise<any>} ask */
  constructor(ask) {
    this.#ask = ask;
    addEventListener('beforeunload', (event) => this.#wanted && this.#wanted !== this.#kept && event.preventDefault());
  }

  /** @param {Draft | undefined} draft None once it is saved or discarded. */
  keep(draft) {
    this.#wanted = draft;
    void this.#send();
  }

  /**
   * Call after connecting. Sends our draft to the daemon. If we have none, returns one that an earlier view left.
   * @returns {Promise<Draft | undefined>}
   */
  async catchUp() {
    await this.#send();
    /** @type {Draft | null} */
    const left = this.#wanted ? null : await this.#ask({ name: 'newestDraft' });
    return left && !this.#wanted ? (this.#wanted = this.#kept = left) : undefined;
  }

  /** One message at a time, so that fast typing does not pile them up. The picture goes only once. */
  async #send() {
    if (this.#isSending) return;
    this.#isSending = true;
    try {
      while (this.#wanted !== this.#kept) {
        const [wanted, kept] = [this.#wanted, this.#kept];
        if (kept && kept.id !== wanted?.id) {
          await this.#ask({ name: 'dropDraft', id: kept.id });
          this.#kept = undefined;
        } else if (wanted) {
          const isWhole = await this.#ask({ name: 'keepDraft', ...wanted, scene: wanted.scene === kept?.scene ? null : wanted.scene });
          this.#kept = isWhole ? wanted : undefined;
        }
      }
    } catch {
      // The next change or connection retries. Until then, closing the page asks for confirmation.
    } finally {
      this.#isSending = false;
    }
  }
}
