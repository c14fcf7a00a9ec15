// Draws outlines over the page. They don't affect input or layout, and the page's styles cannot reach them.

/** @typedef {{ x: number, y: number, width: number, height: number }} Rect In CSS pixels of the document. */
/** @typedef {{ rect: Rect, tag: string }} Mark */

const XHTML = 'http://www.w3.org/1999/xhtml';
const COLOURS = ['#d6002a', '#0057d9', '#007a3d', '#8a2be2', '#b35400'];
const TAG_HEIGHT = 14;

/** @type {Element | undefined} */
let host;

/**
 * Replaces whatever was drawn before.
 * @param {Rect} area Nothing is drawn outside it, so the page gains no scroll bar.
 * @param {Mark[]} marks
 */
export function draw(area, marks) {
  erase();
  const sheet = block(area, `overflow:hidden;zoom:${1 / document.documentElement.currentCSSZoom}`);
  // The top layer is above modal dialogs too.
  sheet.popover = 'manual';
  marks.forEach(({ rect, tag }, index) => {
    const colour = COLOURS[index % COLOURS.length];
    const [x, y] = [rect.x - area.x, rect.y - area.y];
    sheet.append(block({ ...rect, x, y }, `border:2px solid ${colour}`));
    const corner = { x: Math.max(x, 0), y: y >= TAG_HEIGHT ? y - TAG_HEIGHT : Math.max(y, 0) };
    const style = `width:auto;padding:0 2px;background:${colour};color:#fff;font:bold 11px/${TAG_HEIGHT}px monospace`;
    sheet.append(Object.assign(block({ ...corner, width: 0, height: TAG_HEIGHT }, style), { textContent: tag }));
  });
  const drawn = document.createElementNS(XHTML, 'div');
  drawn.style.cssText = 'all:initial!important;display:contents!important';
  drawn.ariaHidden = 'true';
  drawn.attachShadow({ mode: 'closed' }).append(sheet);
  document.documentElement.append(drawn);
  sheet.showPopover();
  host = drawn;
}

export function erase() {
  host?.remove();
  host = undefined;
}

/** @param {number} ms Erases what is drawn now, and nothing that is drawn later. */
export function eraseAfter(ms) {
  const drawn = host;
  setTimeout(() => drawn?.remove(), ms);
}

/** @param {Rect} rect @param {string} style */
function block({ x, y, width, height }, style) {
  const element = document.createElementNS(XHTML, 'div');
  const place = `position:absolute;left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
  element.style.cssText = `all:initial;box-sizing:border-box;pointer-events:none;${place};${style}`;
  return element;
}
