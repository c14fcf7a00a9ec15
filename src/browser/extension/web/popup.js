// The toolbar popup, which shares or unshares the current tab.
import { canBeShared } from './rules.js';
import { ask, element, renderOnChange } from './ui.js';

const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const tabId = Number(tab.id);

element('share').onclick = () => ask('share', tabId);
element('unshare').onclick = () => ask('unshare', tabId);
element('unshare-all').onclick = () => ask('unshareAll');
element('settings').onclick = () => chrome.runtime.openOptionsPage();

renderOnChange(async (isPaired) => {
  const { isExposed, obstacle, count } = await ask('exposure', tabId);
  element('tab').textContent = describe(isExposed, obstacle);
  element('share').hidden = isExposed || !isPaired || !canBeShared(tab);
  element('unshare').hidden = !isExposed;
  element('unshare-all').hidden = count === Number(isExposed);
  element('unshare-all').textContent = `Stop sharing all tabs (${count})`;
});

/**
 * @param {boolean} isExposed
 * @param {string | undefined} obstacle
 */
function describe(isExposed, obstacle) {
  if (!canBeShared(tab)) return 'Only web pages can be shared.';
  if (obstacle) return `This tab is shared, but the browser keeps tabhand out of it: ${obstacle}`;
  return isExposed ? 'tabhand can read and drive this tab.' : 'This tab is not shared.';
}
