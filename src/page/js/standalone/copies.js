// Runs with boot.js, and tells the daemon what the page copies. It never reads the clipboard, which others share.
{
  const MOST_CHARACTERS = 1_000_000;
  /** `page/input/devices.rs` marks our middle button with this twist, which no mouse has. */
  const OUR_TWIST = 1;
  let isOurMiddleButton = false;
  /** Whether the next change of the clipboard is a copy that we have told of. */
  let isChangeKnown = false;

  /** @param {[string, string][]} items Each type with its data. */
  const tell = (items) => {
    isChangeKnown = true;
    let room = MOST_CHARACTERS;
    const plainFirst = items.sort(([a], [b]) => Number(b === 'text/plain') - Number(a === 'text/plain'));
    const fitting = plainFirst.filter(([type, data]) => (room -= type.length + data.length) >= 0);
    const report = items.length && !fitting.length ? 'tooLong' : { items: fitting.map((item) => item.map((text) => text.toWellFormed())) };
    globalThis.tabhandTell?.(`copied ${JSON.stringify(report)}`);
  };

  const tellSelection = () => {
    let field = document.activeElement;
    while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
    const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
    const [selection, holder] = [getSelection(), document.createElement('template')];
    const text = String(selection ?? '');
    if (!text || !selection?.rangeCount) return;
    // A part of a password would not be masked.
    if (field && isField && globalThis.tabhandIsPassword?.(field)) return globalThis.tabhandTell?.('copied "password"');
    if (!isField) holder.content.append(selection.getRangeAt(0).cloneContents());
    tell(holder.content.firstElementChild ? [['text/plain', text], ['text/html', holder.innerHTML]] : [['text/plain', text]]);
  };

  /** The data can be read only during the event, so this waits behind the page's last listener. @param {ClipboardEvent} event */
  const onCopy = (event) => {
    if (globalThis.tabhandLoan?.(event)) return void (isChangeKnown = true);
    if (!event.isTrusted) return;
    const listening = new AbortController();
    const conclude = () => {
      if (listening.signal.aborted) return;
      listening.abort();
      const data = event.clipboardData;
      if (!event.defaultPrevented) tellSelection();
      else if (data?.types.length) tell(data.types.map((type) => [type, data.getData(type)]));
      else if (!event.eventPhase && !('isRefused' in event)) globalThis.tabhandTell?.('copied "unseen"');
    };
    const concludeIfLast = () => (event.cancelBubble || event.currentTarget === window) && conclude();
    for (const target of event.composedPath()) {
      if (target !== window) target.addEventListener(event.type, concludeIfLast, { capture: true, signal: listening.signal });
      target.addEventListener(event.type, concludeIfLast, { signal: listening.signal });
    }
    // `stopImmediatePropagation` skips those listeners.
    setTimeout(conclude);
  };

  /** Sent by copy-call.js. A page could send it too, so it counts only where the page may write. @param {CustomEvent} event */
  const onWrite = ({ detail }) => {
    const isAllowed = /** @type {any} */ (document).featurePolicy?.allowsFeature('clipboard-write') ?? true;
    if (isAllowed && navigator.userActivation.isActive) tell(JSON.parse(detail));
  };

  const onChange = () => {
    if (!isChangeKnown && navigator.userActivation.isActive) globalThis.tabhandTell?.('clipboardChanged');
    isChangeKnown = false;
  };
  const onPress = () => {
    isOurMiddleButton = false;
    navigator.clipboard?.addEventListener('clipboardchange', onChange);
  };

  /** @param {PointerEvent} event */
  const onRelease = (event) => {
    if (event.isTrusted && event.button === 1) isOurMiddleButton = event.twist === OUR_TWIST;
  };
  /** On Linux the middle button pastes what anyone last selected, in any program. @param {Event} event */
  const onPaste = (event) => {
    if (globalThis.tabhandLoan?.(event) || !event.isTrusted || !isOurMiddleButton) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  /** @param {PointerEvent} event While another button is down, a release comes as a move. */
  const onPointerDown = (event) => {
    if (!event.isTrusted) return;
    onPress();
    addEventListener('pointermove', onRelease, true);
  };
  /** @param {Event} event */
  const onKeyDown = (event) => {
    if (event.isTrusted) onPress();
    globalThis.tabhandLoan?.(event);
  };

  /** @type {Record<string, (event: any) => unknown>} */
  const listeners = { copy: onCopy, cut: onCopy, paste: onPaste, tabhandwrite: onWrite, pointerdown: onPointerDown, pointerup: onRelease, keydown: onKeyDown };
  globalThis.tabhandListenForCopies = () => Object.entries(listeners).forEach(([type, listener]) => addEventListener(type, listener, true));
  globalThis.tabhandListenForCopies();
}
