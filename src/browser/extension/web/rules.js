// Decides which tabs can be shared, and which commands a shared tab accepts.

/** tabhand answers 501 for this code. */
const UNSUPPORTED = -32501;
const SESSION_NOT_FOUND = -32001;
const SERVER_ERROR = -32000;

const TAB_DOMAINS = new Set(
  'Accessibility CSS Debugger DOM DOMDebugger DOMSnapshot Emulation Fetch IO Input Inspector Log Network Page Runtime WebMCP'.split(' '),
);
const FRAME_ATTACH_COMMANDS = new Set(['Target.setAutoAttach', 'Target.detachFromTarget']);

/**
 * Commands that affect the whole browser, each with the reason for refusing it.
 * @type {[RegExp, string][]}
 */
const BROWSER_WIDE_COMMANDS = [
  [/cookie/i, 'cookies belong to the whole browser, and only tabs are shared'],
  [/download/i, 'an extension cannot direct downloads, so the browser saves them where it always does'],
  [/permission/i, 'an extension cannot grant permissions to a site, so answer the browser’s own prompt'],
  [/^Network\.(clearBrowserCache|loadNetworkResource)$/, 'it reaches beyond the shared tab'],
];

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} code
   */
  constructor(message, code = SERVER_ERROR) {
    super(message);
    this.code = code;
  }
}

export const notShared = () => new Refusal('the tab is not shared', SESSION_NOT_FOUND);

/** @param {string} method */
export function unsupported(method, reason = refusalReason(method) ?? 'an extension can debug tabs, not the browser') {
  return new Refusal(`${method} is not available through the extension: ${reason}; use a managed profile`, UNSUPPORTED);
}

/** @param {string} method */
const refusalReason = (method) => BROWSER_WIDE_COMMANDS.find(([pattern]) => pattern.test(method))?.[1];

/**
 * Whether this is a web page, and not a browser page, an extension page or a local file.
 * @param {string} url
 */
export const isWebPage = (url) => /^((blob:)?https?:|data:|about:blank($|[?#]))/i.test(url);

/** @param {chrome.tabs.Tab} tab */
export const canBeShared = (tab) => !tab.incognito && isWebPage(tab.url || tab.pendingUrl || 'about:blank');

/**
 * Throws unless the command stays inside its tab.
 * @param {string} method
 * @param {Record<string, any>} params
 */
export function checkTabCommand(method, params) {
  const isOfTab = TAB_DOMAINS.has(method.split('.')[0]) || FRAME_ATTACH_COMMANDS.has(method);
  if (!isOfTab || refusalReason(method)) throw unsupported(method);
  if (method === 'Page.navigate' && !isWebPage(params.url)) throw unsupported(method, 'only web pages are shared');
}

/**
 * Turns a failure into a CDP error. `chrome.debugger` puts the page's CDP error in the message, as JSON.
 * @param {string} method
 * @param {any} failure
 * @returns {{ code: number, message: string }}
 */
export function protocolError(method, failure) {
  const isFromPage = !(failure instanceof Refusal) && failure.message.startsWith('{"code"');
  const { code = SERVER_ERROR, message } = isFromPage ? JSON.parse(failure.message) : failure;
  if (isFromPage && /^Not allowed$|wasn't found$/.test(message)) {
    const needsFiles = method === 'DOM.setFileInputFiles';
    const reason = needsFiles ? 'its “Allow access to file URLs” is off' : 'the browser keeps it from extensions';
    return protocolError(method, unsupported(method, reason));
  }
  return { code, message };
}
