// tabhand's actions, carried out by Playwright.

/** @typedef {import('playwright-core').Page} Page */
/** @typedef {import('playwright-core').ElementHandle} Handle */
/** @typedef {{ timeout: number, signal: AbortSignal }} Limits */
/** @typedef {Record<string, any>} Action the body of `POST /act`, which tabhand has checked */
/** @typedef {(page: Page, action: Action, elements: Handle[], limits: Limits) => Promise<unknown>} Performer */

const OFF = ['', 'false', '0', 'off', 'no'];

/** @type {Record<string, Performer>} */
const HANDLERS = {
  async click(page, { doubleClick, button, modifiers, delayMs }, [element], limits) {
    if (delayMs) await element.hover(limits).then(() => page.waitForTimeout(delayMs));
    await element[doubleClick ? 'dblclick' : 'click']({ button, modifiers, ...limits });
  },
  clickCoords: (page, { x, y, doubleClick, button, delayMs }) =>
    page.mouse.click(x, y, { button, clickCount: doubleClick ? 2 : 1, delay: delayMs }),
  async type(_, { text, slowly, submit }, [element], limits) {
    await (slowly ? element.type(text, limits) : element.fill(text, limits));
    if (submit) await element.press('Enter', limits);
  },
  insertText: (page, { text }) => page.keyboard.insertText(text),
  press: (page, { key, delayMs: delay }, [element], limits) =>
    element ? element.press(key, { delay, ...limits }) : page.keyboard.press(key, { delay }),
  hover: (_, __, [element], limits) => element.hover(limits),
  scrollIntoView: (_, __, [element], limits) => element.scrollIntoViewIfNeeded(limits),
  async mouse({ mouse }, { event, x, y, button, deltaX = 0, deltaY = 0 }) {
    if (x !== undefined) await mouse.move(x, y);
    if (event === 'wheel') await mouse.wheel(deltaX, deltaY);
    else if (event !== 'move') await (event === 'down' ? mouse.down({ button }) : mouse.up({ button }));
  },
  async drag({ mouse }, _, [start, end], limits) {
    await start.hover(limits);
    await mouse.down();
    // A drop target gets `dragover` only from the second move on.
    await end
      .hover(limits)
      .then(() => end.hover(limits))
      .finally(() => mouse.up());
  },
  select: (_, { values }, [element], limits) => element.selectOption(values, limits),
  check: (_, __, [element], limits) => element.check(limits),
  uncheck: (_, __, [element], limits) => element.uncheck(limits),
  async fill(_, { fields }, elements, limits) {
    for (const [index, element] of elements.entries()) await fill(element, fields[index], limits);
  },
};

/**
 * @param {Handle} element
 * @param {{ type?: string, value?: string }} field
 * @param {Limits} limits
 */
async function fill(element, { type, value = '' }, limits) {
  const own = await element.evaluate((control) => String(Reflect.get(control, 'type')));
  const toggles = [type, own].some((kind) => kind === 'checkbox' || kind === 'radio');
  if (toggles) await element.setChecked(!OFF.includes(value.trim().toLowerCase()), limits);
  else if (own.startsWith('select')) await element.selectOption(value, limits);
  else await element.fill(value, limits);
}

/**
 * Takes the element that tabhand has left under `name` in the window of one of the page's frames.
 * @param {Page} page
 * @param {string} name
 * @returns {Promise<Handle>}
 */
async function collect(page, name) {
  const searches = page.frames().map(async (frame) => {
    const found = await frame.evaluateHandle((key) => {
      const element = Reflect.get(globalThis, key);
      Reflect.deleteProperty(globalThis, key);
      return element;
    }, name);
    return found.asElement() ?? Promise.reject(new Error('not in this frame'));
  });
  return Promise.any(searches).catch(() => Promise.reject(new Error('the element has left the page')));
}

/**
 * @param {Page} page
 * @param {Action} action
 * @param {string[]} names of the action's elements, in the order of its fields
 * @param {Limits} limits
 */
export async function perform(page, action, names, limits) {
  const elements = await Promise.all(names.map((name) => collect(page, name)));
  try {
    limits.signal.throwIfAborted();
    await HANDLERS[action.kind](page, action, elements, limits);
  } finally {
    for (const element of elements) element.dispose().catch(() => {});
  }
}
