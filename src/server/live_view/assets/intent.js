// Stops a dialog that pops up mid-typing or mid-click from being answered by input that was meant for the page.

/** Input that goes on without a pause this long is still the same burst. */
const PAUSE_MS = 500;
/** The clicks of a double click are this near each other. */
const SAME_SPOT = 8;
const SAME_SPOT_OF_FINGER = 30;

export class Intent {
  #card;
  /** When the card appeared, or when it last got input that was not meant for it. */
  #pauseStartedAt = 0;
  /** @type {Set<string>} The keys that have gone down since the card came up. */
  #keysSinceShown = new Set();
  #hasTyped = false;
  #isKeyMeant = false;
  #isPressMeant = false;
  #lastPress = { x: Infinity, y: Infinity, reach: SAME_SPOT };
  #pressBefore = this.#lastPress;
  #timer = 0;

  /** @param {HTMLElement} card Gets no key or click that was not meant for it. */
  constructor(card) {
    this.#card = card;
    const refuse = (/** @type {Event} */ event) => {
      event.preventDefault();
      event.stopPropagation();
    };
    const early = { capture: true };
    card.addEventListener('keydown', (event) => (this.#isKeyMeant = this.#meansKey(event)) || refuse(event), early);
    // A button is activated when Space is released.
    card.addEventListener('keyup', (event) => event.key !== ' ' || this.#isKeyMeant || refuse(event), early);
    card.addEventListener('input', () => (this.#hasTyped = true));
    addEventListener('mousedown', (event) => this.#notePress(event), early);
    // A tap on the page raises no mouse event here.
    addEventListener('pointerdown', ({ pointerType, target, clientX: x, clientY: y }) => {
      if (pointerType === 'touch' && target instanceof HTMLCanvasElement) this.#lastPress = { x, y, reach: SAME_SPOT_OF_FINGER };
    }, early);
    // A click with `detail` 0 comes from a key or a screen reader.
    card.addEventListener('click', (event) => !event.detail || this.#isPressMeant || refuse(event), early);
  }

  /** The card has just come up, or asks something new. */
  begin() {
    this.#keysSinceShown.clear();
    [this.#hasTyped, this.#isKeyMeant, this.#isPressMeant, this.#pressBefore] = [false, false, false, this.#lastPress];
    this.#restartPause();
  }

  #restartPause() {
    this.#pauseStartedAt = performance.now();
    this.#card.classList.add('early');
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#card.classList.remove('early'), PAUSE_MS);
  }

  /** @param {Event} event Its timestamp is used, because a busy view handles events late. */
  #followsPause({ timeStamp }) {
    return timeStamp - this.#pauseStartedAt >= PAUSE_MS - 1;
  }

  /** @param {KeyboardEvent} event */
  #meansKey(event) {
    const { key, code, repeat, target } = event;
    if (!repeat) this.#keysSinceShown.add(code);
    const isInField = target instanceof HTMLInputElement;
    const answers = key === 'Enter' || (key === ' ' && !isInField);
    if (repeat && (answers || !this.#keysSinceShown.has(code))) return false;
    if (isInField && (!answers || this.#hasTyped)) return true;
    const isText = [...key].length === 1 && !answers && !event.ctrlKey && !event.metaKey;
    // Someone who types text at a button has not seen the dialog. Move the focus off it, so their Enter cannot press
    // it.
    if (isText) this.#card.focus();
    const isAfterPause = this.#followsPause(event);
    if (isText || !isAfterPause) this.#restartPause();
    return !answers || isAfterPause;
  }

  /** @param {MouseEvent} event */
  #notePress(event) {
    const { x, y, reach } = this.#pressBefore;
    const hasMoved = Math.hypot(event.clientX - x, event.clientY - y) > reach;
    this.#lastPress = { x: event.clientX, y: event.clientY, reach: SAME_SPOT };
    this.#isPressMeant = hasMoved || (event.detail <= 1 && this.#followsPause(event));
    if (!this.#isPressMeant) this.#restartPause();
  }
}
