// Runs in our isolated world before any script of the page, so these listeners come first and cannot be silenced.
// Touch and wheel events are left out: listening for them would slow scrolling.
globalThis.tabhandGuard = undefined;
for (const type of [
  ...['pointerdown', 'pointerup', 'mousedown', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'],
  ...['pointerover', 'pointermove', 'mousemove', 'dragstart', 'dragend', 'drop'],
  ...['keydown', 'keypress', 'keyup', 'beforeinput', 'input'],
]) {
  addEventListener(type, (event) => globalThis.tabhandGuard?.(event), true);
}
// The protocol tells of a `download` link only once the server has answered, which is after the click's reply.
globalThis.navigation?.addEventListener('navigate', (event) => {
  if (event.downloadRequest !== null) globalThis.tabhandTell?.('download');
  // The browser would ask a person whether to start the app, and give the tab no input until then.
  const { url } = event.destination;
  if (!globalThis.tabhandGuard || /^(https?|about|blob|data|file|filesystem|javascript|chrome[\w-]*):/.test(url)) return;
  event.preventDefault();
  globalThis.tabhandTell?.(`app ${url}`);
});
addEventListener('click', ({ target, defaultPrevented }) => {
  const opensChooser = target instanceof HTMLInputElement && target.type === 'file' && !defaultPrevented;
  if (opensChooser) globalThis.tabhandTell?.('chooser');
});
