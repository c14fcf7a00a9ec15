import { ask, element, keepDrawn } from './ui.js';

element('pairing-form').onsubmit = async (event) => {
  event.preventDefault();
  const isPaired = await ask('pair', element('pairing').value);
  element('malformed').hidden = isPaired;
  if (isPaired) element('pairing').value = '';
};
element('unpair').onclick = () => ask('unpair');
element('all-tabs').onchange = () => ask('setAllTabs', element('all-tabs').checked);

keepDrawn(async (isPaired) => {
  element('unpair').hidden = !isPaired;
  element('all-tabs').checked = (await chrome.storage.local.get('allTabs')).allTabs === true;
});
