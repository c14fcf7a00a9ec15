// A module hook that gives Node a user's script as tabhand decoded it, under the file's own name.

/** @type {{ url: string, source: string }} */
let script;

/** @type {import('node:module').InitializeHook} */
export const initialize = (data) => {
  script = data;
};

/** @type {import('node:module').LoadHook} */
export const load = (url, context, next) =>
  url === script.url ? { format: 'module', source: script.source, shortCircuit: true } : next(url, context);
