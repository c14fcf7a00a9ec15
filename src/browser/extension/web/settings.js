// The settings page, for pairing and the sharing options.
import { ask, element, renderOnChange } from './ui.js';

element('pairing-form').onsubmit = async (event) => {
  event.preventDefault();
  const isPaired = await ask('pair', element('pairing').value);
  element('malformed').hidden = isPaired;
  if (isPaired) element('pairing').value = '';
};
element('unpair').onclick = () => ask('unpair');
element('all-tabs').onchange = () => ask('setAllTabs', element('all-tabs').checked);
element('keep-focus').onchange = () => chrome.storage.local.set({ keepFocus: element('keep-focus').checked });

renderOnChange(async (isPaired) => {
  element('unpair').hidden = !isPaired;
  const { allTabs, keepFocus } = await chrome.storage.local.get(['allTabs', 'keepFocus']);
  element('all-tabs').checked = allTabs === true;
  element('keep-focus').checked = keepFocus !== false;
});
