/** Hears each input event before the page does. */
declare var tabhandGuard: ((event: Event) => void) | undefined;
declare var tabhandCall: ((form: 'json' | 'object', name: string, args: unknown[]) => unknown) | undefined;
declare var tabhandTell: ((what: 'download' | 'chooser' | `app ${string}` | `notice ${string}`) => void) | undefined;
