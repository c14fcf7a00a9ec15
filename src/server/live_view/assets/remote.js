// Passes the person's mouse, finger, keyboard and clipboard to the tab.

import { ChoiceList } from './choices.js';
import { find, toast } from './dom.js';
import { followFinger } from './touch.js';

/** @typedef {import('./screen.js').Point} Point */

/**
 * @typedef {object} Line The connection to the tab that is shown.
 * @property {() => string | undefined} tab
 * @property {(gesture: object, modifiers: number, tab?: string) => void} send
 * @property {(action: object, tab?: string) => Promise<any>} ask
 * @property {() => boolean} isMac
 */

const BUTTONS = ['left', 'middle', 'right'];
const [ALT, CONTROL, META, SHIFT] = [1, 2, 4, 8];
const PIXELS_PER_DELTA = [1, 40, 800];
/** The key code of a key that an input method has taken. */
const COMPOSING = 229;
/** In characters. Even with each one escaped, the message is within the daemon's limit. */
const LONGEST_PASTE = 4_000_000;
/** When to look at what a tap did. A page that can be zoomed gets its click a third of a second late. */
const TAP_PAUSES_MS = [50, 400];
/** @type {Record<string, { name: string, code: string, virtualCode: number }>} An on-screen keyboard may report only the edit. */
const KEY_OF_EDIT = {
  deleteContentBackward: { name: 'Backspace', code: 'Backspace', virtualCode: 8 },
  insertLineBreak: { name: 'Enter', code: 'Enter', virtualCode: 13 },
};
const IS_MAC = navigator.platform.startsWith('Mac');

export class Remote {
  #screen;
  #connection;
  /** A hidden field that has the focus, because input methods and pasting need one. */
  #keys = find('textarea', 'keys');
  #choices = new ChoiceList((index) => {
    this.#inTurn(() => this.#connection.ask({ name: 'choose', index }).catch(toast));
    this.focus();
  });
  /** @type {Promise<unknown> | undefined} What the next input has to wait for. */
  #backlog;
  /** @type {Promise<import('./choices.js').Choice[] | null>} What the frames said after the last click. */
  #lastLook = Promise.resolve(null);
  #taps = 0;
  /** @type {Set<number>} */
  #buttonsDown = new Set();
  /** @type {Set<string>} */
  #keysDown = new Set();

  /**
   * @param {import('./screen.js').Screen} screen
   * @param {Line} connection
   */
  constructor(screen, connection) {
    this.#screen = screen;
    this.#connection = connection;
    this.#followMouse();
    this.#followKeyboard();
    this.#followTouch();
  }

  get isOn() {
    return !this.#keys.hidden;
  }

  set isOn(isOn) {
    this.#keys.hidden = !isOn;
    this.#choices.element.hidden ||= !isOn;
    find('button', 'keyboard').hidden = !isOn;
  }

  focus() {
    this.#keys.focus({ preventScroll: true });
  }

  /**
   * @param {object} gesture
   * @param {MouseEvent | KeyboardEvent} [event]
   */
  #send(gesture, event) {
    const [modifiers, tab] = [event ? modifiersOf(event, this.#connection.isMac()) : 0, this.#connection.tab()];
    if (this.isOn) this.#inTurn(() => this.#connection.send(gesture, modifiers, tab));
  }

  #followMouse() {
    const { canvas } = this.#screen;
    const click = (/** @type {string} */ kind, /** @type {MouseEvent} */ event) => {
      this.#send({ kind, at: this.#screen.pointOf(event), button: BUTTONS[event.button], count: event.detail || 1 }, event);
    };
    // A double click on one of our buttons must not go on into the page when the button has gone.
    let beganOnPage = true;
    addEventListener('mousedown', (event) => event.detail < 2 && (beganOnPage = event.target === canvas), { capture: true });
    canvas.addEventListener('mousedown', (event) => {
      if (!this.isOn || !BUTTONS[event.button]) return;
      event.preventDefault();
      this.focus();
      if (!beganOnPage) return;
      this.#finishWord();
      this.#buttonsDown.add(event.button);
      click('press', event);
      // An input method opens its window beside the field.
      this.#screen.place(this.#keys, this.#screen.pointOf(event));
    });
    // On the window, since a drag may leave the picture.
    addEventListener('mouseup', (event) => {
      if (!this.#buttonsDown.delete(event.button)) return;
      click('release', event);
      if (event.button === 0) this.#offerChoices(this.#screen.pointOf(event));
    });
    addEventListener('mousemove', (event) => {
      if (event.target === canvas || this.#buttonsDown.size) this.#send({ kind: 'move', at: this.#screen.pointOf(event) }, event);
    });
    canvas.addEventListener('contextmenu', (event) => this.isOn && event.preventDefault());
    const turnWheel = (/** @type {WheelEvent} */ event) => {
      if (!this.isOn) return;
      event.preventDefault();
      const unit = PIXELS_PER_DELTA[event.deltaMode];
      this.#send({ kind: 'wheel', at: this.#screen.pointOf(event), by: { x: event.deltaX * unit, y: event.deltaY * unit } }, event);
    };
    canvas.addEventListener('wheel', turnWheel, { passive: false });
  }

  #followKeyboard() {
    const keys = this.#keys;
    const insert = (/** @type {string} */ text) => {
      this.#send({ kind: text ? 'insert' : 'compose', text });
      keys.value = '';
    };
    keys.addEventListener('keydown', (event) => this.#press(event));
    keys.addEventListener('keyup', (event) => {
      if (!this.#keysDown.delete(event.code)) return;
      this.#send({ kind: 'keyUp', key: keyOf(event) }, event);
      if (event.key === ' ' || event.key === 'Enter' || (event.altKey && event.key === 'ArrowDown')) this.#offerChoices();
    });
    keys.addEventListener('compositionupdate', ({ data }) => this.#send({ kind: 'compose', text: data }));
    keys.addEventListener('compositionend', ({ data }) => insert(data));
    keys.addEventListener('paste', (event) => {
      event.preventDefault();
      this.#paste(event.clipboardData);
    });
    keys.addEventListener('beforeinput', (event) => {
      const key = KEY_OF_EDIT[event.inputType];
      if (!key || event.isComposing) return;
      event.preventDefault();
      for (const kind of ['keyDown', 'keyUp']) this.#send({ kind, key: { ...key, location: 0 } });
    });
    // Text that arrives without a key event: dictated, or from an on-screen keyboard or an emoji picker.
    keys.addEventListener('input', (event) => !(/** @type {InputEvent} */ (event).isComposing) && keys.value && insert(keys.value));
    keys.addEventListener('blur', () => {
      this.#keysDown.clear();
      this.#buttonsDown.clear();
      this.#send({ kind: 'letGo' });
    });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const shortcut = (IS_MAC ? event.metaKey : event.ctrlKey) && !event.altKey ? String.fromCharCode(event.keyCode) : '';
    const isPaste = shortcut === 'V' || (event.shiftKey && event.key === 'Insert');
    if (isPaste || event.isComposing || event.keyCode === COMPOSING || event.key === 'Dead') return;
    event.preventDefault();
    // A key that is still held from answering a dialog would press the button that opened it.
    if (event.repeat && !event.metaKey && !shortcut && !this.#keysDown.has(event.code)) return;
    if (event.key === 'F6') {
      find('button', 'control').focus();
    } else if (shortcut === 'C' || shortcut === 'X') {
      this.#copy(event).catch(toast);
    } else if (event.metaKey && event.key !== 'Meta') {
      // macOS sends no keyup while Command is down.
      this.#pressAndRelease(event);
    } else {
      this.#keysDown.add(event.code);
      this.#send({ kind: 'keyDown', key: keyOf(event) }, event);
    }
  }

  /** @param {KeyboardEvent} event */
  #pressAndRelease(event) {
    for (const kind of ['keyDown', 'keyUp']) this.#send({ kind, key: keyOf(event) }, event);
  }

  /**
   * The tab has a different clipboard, so fetch the selected text. Do that first, because a cut removes it.
   * @param {KeyboardEvent} event
   */
  async #copy(event) {
    await this.#backlog;
    const text = await this.#connection.ask({ name: 'selectedText' });
    this.#pressAndRelease(event);
    if (text) await navigator.clipboard.writeText(text);
  }

  /**
   * Input that follows waits for the paste, which takes a slower way to the page.
   * @param {DataTransfer | null} clipboard
   */
  #paste(clipboard) {
    const [text, html] = ['text/plain', 'text/html'].map((type) => clipboard?.getData(type).toWellFormed() ?? '');
    if (!text && !html) return toast('Only text can be pasted into the page.');
    if (text.length + html.length > LONGEST_PASTE) return toast('That is too much to paste at once.');
    const tab = this.#connection.tab();
    // Until the last click has reached the page and each frame has answered, the frame that it left may still claim the focus.
    const clicked = this.#lastLook;
    return this.#inTurn(() => clicked.then(() => this.#connection.ask({ name: 'paste', text, html }, tab)).catch(toast));
  }

  /** @param {() => Promise<unknown> | void} step Runs at once, unless an earlier step is still under way. */
  #inTurn(step) {
    const running = this.#backlog ? this.#backlog.then(step) : step();
    if (!running) return;
    this.#backlog = running;
    void running.then(() => this.#backlog === running && (this.#backlog = undefined));
  }

  /**
   * Shows the list of the drop-down that has just been opened, if one has.
   * @param {Point} [at]
   */
  async #offerChoices(at = { x: 0, y: 0 }) {
    this.#lastLook = this.#connection.ask({ name: 'openChoices' }).catch(() => null);
    const choices = await this.#lastLook;
    if (!choices?.length || !this.isOn) return false;
    this.#choices.show(choices);
    this.#screen.place(this.#choices.element, at);
    this.#choices.element.focus();
    return true;
  }

  /** @param {Point} at */
  async #followTap(at) {
    const tap = ++this.#taps;
    this.focus();
    this.#screen.place(this.#keys, at);
    let shown;
    for (const pause of TAP_PAUSES_MS) {
      await new Promise((resolve) => void setTimeout(resolve, pause));
      if (tap !== this.#taps || (await this.#offerChoices(at))) return;
      const kind = await this.#connection.ask({ name: 'keyboardKind' }).catch(() => null);
      if (tap !== this.#taps) return;
      if (kind !== shown && (kind || pause === TAP_PAUSES_MS.at(-1))) this.#showKeyboard((shown = kind ?? 'none'));
    }
  }

  /** @param {string} kind The `inputmode` of the on-screen keyboard. `none` hides it. */
  #showKeyboard(kind) {
    if (document.activeElement !== this.#keys) return;
    // A keyboard comes and goes only with the focus, and we are not told if the person has put it away.
    this.#keys.blur();
    this.#keys.inputMode = kind;
    this.focus();
    find('button', 'keyboard').ariaPressed = String(kind !== 'none');
  }

  /** A word that is still being composed would otherwise move on with the focus, into the next field. */
  #finishWord() {
    if (this.#keys.value) this.#showKeyboard(this.#keys.inputMode);
  }

  #followTouch() {
    followFinger(this.#screen, {
      isOn: () => this.isOn,
      touch: (phase, at) => {
        if (phase === 'start') this.#finishWord();
        this.#send({ kind: 'touch', phase, at });
      },
      tap: (at) => void this.#followTap(at),
    });
    const button = find('button', 'keyboard');
    // Otherwise the keyboard would come up whenever the page gets the focus.
    const putAway = () => {
      this.#keys.inputMode = matchMedia('(pointer: coarse)').matches ? 'none' : '';
      button.ariaPressed = 'false';
    };
    putAway();
    this.#keys.addEventListener('blur', putAway);
    button.addEventListener('mousedown', (event) => event.preventDefault());
    button.addEventListener('click', () => {
      this.#taps++;
      this.focus();
      this.#showKeyboard(button.ariaPressed === 'true' ? 'none' : 'text');
    });
  }
}

/** @param {KeyboardEvent} event */
function keyOf({ key, code, keyCode, location }) {
  return { name: key, code, virtualCode: keyCode % 256, location };
}

/**
 * The modifiers as CDP bits. Control and Command are swapped if only one of the two machines is a Mac.
 * @param {MouseEvent | KeyboardEvent} event
 * @param {boolean} browserIsMac
 */
function modifiersOf(event, browserIsMac) {
  const { altKey, ctrlKey, metaKey, shiftKey } = event;
  const shift = shiftKey ? SHIFT : 0;
  const isThirdLevel = event.getModifierState('AltGraph') || (IS_MAC && altKey && !ctrlKey && !metaKey);
  if (isThirdLevel && 'key' in event && [...event.key].length === 1) return shift;
  const [control, meta] = IS_MAC === browserIsMac ? [CONTROL, META] : [META, CONTROL];
  return shift | (altKey ? ALT : 0) | (ctrlKey ? control : 0) | (metaKey ? meta : 0);
}
