// Follows one finger on the picture. Two are left to the person's own browser, which zooms and pans the view with them.

/** @typedef {import('./screen.js').Point} Point */
/** @typedef {'start' | 'move' | 'end' | 'cancel'} Phase */

/** In the view's pixels. On a picture that is scaled down, the page would take a tap's wobble for a swipe. */
const WOBBLE = 10;
/** The page hears of a finger that rests only after this long, in case a second one follows. */
const RESTING_MS = 250;

/**
 * @param {import('./screen.js').Screen} screen
 * @param {{ isOn(): boolean, touch(phase: Phase, at: Point): void, tap(at: Point): void }} page
 */
export function followFinger(screen, page) {
  const { canvas } = screen;
  /** @type {{ down: PointerEvent, at: Point, timer: number, hasStarted?: boolean, hasMoved?: boolean } | undefined} */
  let finger;
  const start = () => {
    if (!finger || finger.hasStarted) return;
    finger.hasStarted = true;
    page.touch('start', finger.at);
  };
  const end = (/** @type {Phase} */ phase) => {
    if (finger?.hasStarted) page.touch(phase, finger.at);
    clearTimeout(finger?.timer);
    finger = undefined;
  };

  canvas.addEventListener('pointerdown', (event) => {
    if (event.pointerType !== 'touch' || !page.isOn()) return;
    // The page makes its own mouse events of a tap.
    event.preventDefault();
    end('cancel');
    if (event.isPrimary) finger = { down: event, at: screen.pointOf(event), timer: setTimeout(start, RESTING_MS) };
  });
  canvas.addEventListener('pointermove', (event) => {
    if (finger?.down.pointerId !== event.pointerId) return;
    const distance = Math.hypot(event.clientX - finger.down.clientX, event.clientY - finger.down.clientY);
    finger.hasMoved ||= distance * (visualViewport?.scale ?? 1) > WOBBLE;
    if (!finger.hasMoved) return;
    start();
    page.touch('move', screen.pointOf(event));
  });
  canvas.addEventListener('pointerup', (event) => {
    if (finger?.down.pointerId !== event.pointerId) return;
    const { at, hasMoved } = finger;
    start();
    end('end');
    if (!hasMoved) page.tap(at);
  });
  canvas.addEventListener('pointercancel', () => end('cancel'));
  // The tap would otherwise take the focus, and with it the on-screen keyboard.
  canvas.addEventListener('touchend', (event) => page.isOn() && event.cancelable && event.preventDefault());
}
