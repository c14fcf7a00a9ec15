// Passes the person's mouse, keyboard and clipboard to the tab.

import { find, make, toast } from './dom.js';

/** @typedef {import('./screen.js').Point} Point */
/** @typedef {{ label: string, isChosen: boolean, isAvailable: boolean }} Choice */

/**
 * @typedef {object} Line The connection to the tab that is shown.
 * @property {(gesture: object, modifiers: number) => void} send
 * @property {(action: object) => Promise<any>} ask
 * @property {() => boolean} isMac
 */

const BUTTONS = ['left', 'middle', 'right'];
const [ALT, CONTROL, META, SHIFT] = [1, 2, 4, 8];
const PIXELS_PER_DELTA = [1, 40, 800];
/** The key code of a key that an input method has taken. */
const COMPOSING = 229;
const CHOICES_SHOWN = 12;
const IS_MAC = navigator.platform.startsWith('Mac');

export class Remote {
  #screen;
  #connection;
  /** A hidden field that has the focus, because input methods and pasting need one. */
  #keys = find('textarea', 'keys');
  #choices = find('select', 'choices');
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
    this.#followChoices();
  }

  get isOn() {
    return !this.#keys.hidden;
  }

  set isOn(isOn) {
    this.#keys.hidden = !isOn;
    this.#choices.hidden ||= !isOn;
  }

  focus() {
    this.#keys.focus({ preventScroll: true });
  }

  /**
   * @param {object} gesture
   * @param {MouseEvent | KeyboardEvent} [event]
   */
  #send(gesture, event) {
    if (this.isOn) this.#connection.send(gesture, event ? modifiersOf(event, this.#connection.isMac()) : 0);
  }

  #followMouse() {
    const { canvas } = this.#screen;
    const click = (/** @type {string} */ kind, /** @type {MouseEvent} */ event) => {
      this.#send({ kind, at: this.#screen.pointOf(event), button: BUTTONS[event.button], count: event.detail || 1 }, event);
    };
    canvas.addEventListener('mousedown', (event) => {
      if (!this.isOn || !BUTTONS[event.button]) return;
      event.preventDefault();
      this.focus();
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
    // Text that arrives without a key event: pasted, dictated, or from an emoji picker.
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
    const text = await this.#connection.ask({ name: 'selectedText' });
    this.#pressAndRelease(event);
    if (text) await navigator.clipboard.writeText(text);
  }

  /**
   * Screenshots don't show an open drop-down, so we draw our own list.
   * @param {Point} [at]
   */
  async #offerChoices(at = { x: 0, y: 0 }) {
    /** @type {Choice[] | null} */
    const choices = await this.#connection.ask({ name: 'openChoices' }).catch(() => null);
    if (!choices?.length || !this.isOn) return;
    const list = this.#choices;
    list.size = Math.max(2, Math.min(choices.length, CHOICES_SHOWN));
    list.replaceChildren(...choices.map((it) => make('option', { selected: it.isChosen, disabled: !it.isAvailable }, it.label)));
    list.hidden = false;
    this.#screen.place(list, at);
    list.focus();
  }

  #followChoices() {
    const list = this.#choices;
    const close = (/** @type {number | null} */ index) => {
      if (list.hidden) return;
      list.hidden = true;
      this.#connection.ask({ name: 'choose', index }).catch(toast);
      this.focus();
    };
    const choose = () => close(list.selectedIndex < 0 ? null : list.selectedIndex);
    list.addEventListener('click', ({ target }) => target !== list && choose());
    list.addEventListener('blur', () => close(null));
    list.addEventListener('keydown', (event) => {
      if (event.key !== 'Enter' && event.key !== 'Escape') return;
      event.preventDefault();
      if (event.key === 'Enter') choose();
      else close(null);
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
