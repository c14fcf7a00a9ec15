// Draws the picture of the page, and converts between its coordinates and the view's.

import { find } from './dom.js';

/** @typedef {import('./connection.js').Header} Header */
/** @typedef {{ x: number, y: number }} Point */

export class Screen {
  canvas = find('canvas', 'screen');
  /** @type {Header | undefined} Of the picture that is on show. */
  header;
  #sheet = find('div', 'sheet');
  #isFrozen = false;
  /** @type {{ header: Header, image: ImageBitmap } | undefined} The newest that came while frozen. */
  #waiting;
  #lastReceived = 0;
  #lastDecoded = 0;

  /**
   * @param {Header} header
   * @param {Blob} jpeg
   */
  async receive(header, jpeg) {
    const turn = ++this.#lastReceived;
    const image = await createImageBitmap(jpeg);
    // Two pictures may be decoded at once, and the older one finish last.
    if (turn < this.#lastDecoded) return image.close();
    this.#lastDecoded = turn;
    this.#waiting?.image.close();
    this.#waiting = { header, image };
    return this.#drawWaiting();
  }

  /** @param {boolean} isFrozen */
  setFrozen(isFrozen) {
    this.#isFrozen = isFrozen;
    this.#drawWaiting();
  }

  /**
   * Freezes on an earlier picture. The current one is kept for afterwards, because a still page sends no new one.
   * @param {Header} header
   * @param {ImageBitmap} image
   */
  freezeOn(header, image) {
    if (!this.#waiting && this.header) {
      const copy = new OffscreenCanvas(this.canvas.width, this.canvas.height);
      copy.getContext('2d')?.drawImage(this.canvas, 0, 0);
      this.#waiting = { header: this.header, image: copy.transferToImageBitmap() };
    }
    this.#isFrozen = true;
    this.#draw(header, image);
  }

  /**
   * The point in the page that a mouse event in the view refers to.
   * @param {MouseEvent} event
   * @returns {Point}
   */
  pointOf({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    const { width = 0, height = 0 } = this.header ?? {};
    return { x: ((clientX - box.x) / box.width) * width || 0, y: ((clientY - box.y) / box.height) * height || 0 };
  }

  /**
   * Positions an element over a box of the page. Given only a point, it puts the corner there, but stays inside the
   * picture.
   * @param {HTMLElement} element
   * @param {Point & { width?: number, height?: number }} box
   */
  place(element, { x, y, width, height }) {
    const { width: across = 1, height: down = 1 } = this.header ?? {};
    const within = (/** @type {number} */ share, /** @type {number} */ size) =>
      width === undefined ? `clamp(0px, ${100 * share}%, 100% - ${size}px)` : `${100 * share}%`;
    if (width !== undefined && height !== undefined) {
      Object.assign(element.style, { width: `${(100 * width) / across}%`, height: `${(100 * height) / down}%` });
    }
    const [left, top] = [within(x / across, element.offsetWidth), within(y / down, element.offsetHeight)];
    Object.assign(element.style, { left, top });
  }

  #drawWaiting() {
    if (this.#isFrozen || !this.#waiting) return;
    const { header, image } = this.#waiting;
    this.#waiting = undefined;
    this.#draw(header, image);
  }

  /** @type {(header: Header, image: ImageBitmap) => void} */
  #draw(header, image) {
    this.header = header;
    if (this.canvas.width !== image.width || this.canvas.height !== image.height) {
      Object.assign(this.canvas, { width: image.width, height: image.height });
    }
    this.canvas.getContext('2d', { alpha: false })?.drawImage(image, 0, 0);
    image.close();
    this.#sheet.style.setProperty('--width', String(header.width));
    this.#sheet.style.setProperty('--height', String(header.height));
  }
}
