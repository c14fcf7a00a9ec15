// Runs in the live view, and times each click by the view's own clock.

/**
 * Resolves with the milliseconds from the next release of the mouse to the first animation frame in which the
 * picture has the given red at its centre.
 * @param {number} red
 * @returns {Promise<number>}
 */
export async function clickToFrame(red) {
  const screen = /** @type {HTMLCanvasElement} */ (document.querySelector('#screen'));
  const pen = /** @type {CanvasRenderingContext2D} */ (screen.getContext('2d'));
  /** @type {MouseEvent} */
  const release = await new Promise((resolve) => addEventListener('mouseup', resolve, { once: true, capture: true }));
  do await new Promise(requestAnimationFrame);
  while (Math.abs(pen.getImageData(screen.width / 2, screen.height / 2, 1, 1).data[0] - red) > 30);
  return performance.now() - release.timeStamp;
}
