// Waits for the end of a tap. The browser sends the click later, and only if the page has not cancelled the touch.

/** On a page that can be zoomed, the browser delays the click by a third of a second in case of a double tap. */
const SLOWEST_CLICK_MS = 1500;

export class TapEnd {
  constructor() {
    /** @type {Event[]} */
    this.touches = [];
    /** @type {PromiseWithResolvers<void>} */
    this.click = Promise.withResolvers();
  }

  /** @param {Event} event */
  inspect(event) {
    if (event.type === 'click') this.click.resolve();
    if (!event.type.startsWith('touch')) return;
    this.touches.push(event);
    // The end of a touch goes to the element that it began on, even if that has left the page.
    if (event.type === 'touchstart') event.composedPath()[0].addEventListener('touchend', end => this.touches.push(end), { once: true });
  }

  /** Resolves when the tap will raise no more events. */
  async passed() {
    if (this.touches.some(touch => touch.defaultPrevented)) return;
    const timer = setTimeout(this.click.resolve, SLOWEST_CLICK_MS);
    await this.click.promise;
    clearTimeout(timer);
  }
}
