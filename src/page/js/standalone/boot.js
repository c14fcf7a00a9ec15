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
// CDP reports a `download` link only once the server has answered, which is too late for the click's reply.
globalThis.navigation?.addEventListener('navigate', (event) => {
  if (event.downloadRequest !== null) globalThis.tabhandTell?.('download');
  // Block links to external apps. The browser would ask whether to open the app, and ignore input until answered.
  const { url } = event.destination;
  if (!globalThis.tabhandGuard || /^(https?|about|blob|data|file|filesystem|javascript|chrome[\w-]*):/.test(url)) return;
  event.preventDefault();
  globalThis.tabhandTell?.(`app ${url}`);
});
// CDP does not tell a move to another page of an app from an address that is only rewritten.
globalThis.navigation?.addEventListener('currententrychange', ({ navigationType }) => {
  if (self === top && (navigationType === 'push' || navigationType === 'traverse')) globalThis.tabhandTell?.('moved');
});
addEventListener('click', ({ target, defaultPrevented }) => {
  const opensChooser = target instanceof HTMLInputElement && target.type === 'file' && !defaultPrevented;
  if (opensChooser) globalThis.tabhandTell?.('chooser');
});
// Report scripted clicks and keys, and submits, so that a caller's script counts as an action. Clicks on file inputs
// are excluded, because pages make those themselves, long after the action that led to them.
for (const type of ['click', 'keydown', 'submit']) {
  addEventListener(type, (event) => {
    if (event.isTrusted && type !== 'submit') return;
    const [target] = event.composedPath();
    if (!(target instanceof HTMLInputElement && target.type === 'file')) globalThis.tabhandTell?.('pressed');
  }, true);
}
{
  const PASSWORD = 'input[type=password i], [autocomplete$="-password" i]';
  const LONGEST_PASSWORD = 4096;
  const passwords = (globalThis.tabhandPasswords ??= new WeakSet());
  /** @type {{ field: HTMLInputElement | HTMLTextAreaElement, number: number, text: string } | null} */
  let edit = null;
  let isAwaitingInput = false;
  /** @type {{ field: HTMLInputElement, text: string | null } | null} The page may yet turn it into a password field. */
  let plainEdit = null;

  /** @type {(field: Element) => boolean} Our own cover over a stored secret makes no field a password field. */
  const isDotted = (field) => !field.hasAttribute('data-tabhand-secret') && getComputedStyle(field).getPropertyValue('-webkit-text-security') !== 'none';
  /** @type {(field: Element) => boolean} */
  const isSecret = (field) => passwords.has(field) || field.matches(PASSWORD) || isDotted(field);
  globalThis.tabhandIsPassword = isSecret;
  globalThis.tabhandTyped = (field, text, number = Math.random()) => {
    const name = (field.getAttribute('name') || field.id).toWellFormed();
    const report = { edit: String(number), name, text: text.slice(0, LONGEST_PASSWORD).toWellFormed() };
    globalThis.tabhandTell?.(`typed ${JSON.stringify(report)}`);
  };

  // A page can cause a trusted `input`, but no trusted `beforeinput`. So it cannot choose words for us to mask.
  addEventListener('beforeinput', (event) => {
    const [field] = event.composedPath();
    const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
    isAwaitingInput = event.isTrusted && isField && isSecret(field);
    plainEdit = event.isTrusted && field instanceof HTMLInputElement && !isAwaitingInput ? { field, text: null } : null;
    if (!isField || !isAwaitingInput) return;
    passwords.add(field);
    const replacesAll = field.selectionStart === 0 && field.selectionEnd === field.value.length;
    if (edit?.field !== field || edit.text !== field.value || replacesAll) edit = { field, number: Math.random(), text: '' };
  }, true);
  addEventListener('input', () => {
    if (edit && isAwaitingInput) globalThis.tabhandTyped?.(edit.field, (edit.text = edit.field.value), edit.number);
    isAwaitingInput = false;
    if (plainEdit) plainEdit.text ??= plainEdit.field.value;
  }, true);
  // This one comes after the page's own listeners.
  addEventListener('input', () => {
    if (plainEdit?.text && plainEdit.field.type === 'password') {
      edit = { field: plainEdit.field, number: Math.random(), text: plainEdit.text };
      passwords.add(edit.field);
      globalThis.tabhandTyped?.(edit.field, edit.text, edit.number);
    }
    plainEdit = null;
  });
  const endEdit = () => {
    if (edit) globalThis.tabhandTell?.('edited');
    edit = null;
  };
  // Enter may submit the password, so later typing counts as a new one.
  addEventListener('keydown', ({ key }) => void (key === 'Enter' && endEdit()), true);
  addEventListener('focusout', ({ target }) => {
    endEdit();
    if (target instanceof HTMLInputElement && target.type === 'password') passwords.add(target);
  }, true);
  // This may be a press on "show password", before anything is typed.
  addEventListener('mousedown', () => {
    endEdit();
    for (const input of Document.prototype.getElementsByTagName.call(document, 'input')) {
      if (input.getAttribute('type')?.toLowerCase() === 'password') passwords.add(input);
    }
  }, true);
}
