// What the popup and the settings page have in common.

/** @typedef {import('./worker.js').Requests} Requests */

/** @type {Record<import('./link.js').LinkState, string>} */
const LINK_TEXTS = {
  unpaired: 'Not paired yet.',
  searching: 'Paired. Waiting for tabhand, which connects when a command uses this browser.',
  connected: 'Connected to tabhand.',
  wrong_key: 'tabhand has another key. Run “tabhand extension pair” and paste what it prints.',
  taken: 'Another browser is connected with this pairing. Unpair that one, or give this one a profile of its own.',
  unproven: 'The program on the paired port did not prove the key, so it gets nothing.',
};

/**
 * Sends a request to the worker. Only the worker changes the pairing and what is shared.
 * @template {keyof Requests} Name
 * @param {Name} name
 * @param {Parameters<Requests[Name]>[0]} [argument]
 * @returns {Promise<Awaited<ReturnType<Requests[Name]>>>}
 */
export const ask = (name, argument) => chrome.runtime.sendMessage({ name, argument });

/** @param {string} id */
export const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * Draws the page now, and after each change of state.
 * @param {(isPaired: boolean) => Promise<void>} draw
 */
export function renderOnChange(draw) {
  const redraw = async () => {
    const { link = 'unpaired' } = await chrome.storage.session.get('link');
    element('link').textContent = LINK_TEXTS[/** @type {keyof typeof LINK_TEXTS} */ (link)];
    await draw(link !== 'unpaired');
  };
  chrome.storage.onChanged.addListener(redraw);
  redraw();
}
