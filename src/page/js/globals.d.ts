/** Hears each input event before the page does. */
declare var tabhandGuard: ((event: Event) => void) | undefined;
declare var tabhandCall: ((form: 'json' | 'object', name: string, args: unknown[]) => unknown) | undefined;
declare var tabhandTell: ((what: 'download' | 'edited' | 'chooser' | 'moved' | 'pressed' | 'selectedSecret' | 'copier' | 'clipboardChanged' | `copied ${string}` | `app ${string}` | `notice ${string}` | `typed ${string}` | `withheld ${string}`) => void) | undefined;
/** The fields that have been seen as passwords. */
declare var tabhandPasswords: WeakSet<Element> | undefined;
declare var tabhandIsPassword: ((field: Element) => boolean) | undefined;
/** Adds the listeners of copies.js, unless they are there. */
declare var tabhandListenForCopies: (() => void) | undefined;
/** While a text is lent to the clipboard. Returns whether it kept the event from the page. */
declare var tabhandLoan: ((event: Event) => boolean) | undefined;
/** Has a password masked from now on. It takes the place of the one that was told for the same edit. */
declare var tabhandTyped: ((field: Element, text: string, edit?: number) => void) | undefined;
/** Exists once the document is known to hold a stored secret. */
declare var tabhandSecrets: import('./secrets/keeper.js').Keeper | undefined;
