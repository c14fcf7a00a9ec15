// Keeps one socket open to tabhand's relay. Nothing is passed on until the relay proves that it has the key.

import { answer } from './commands.js';
import { serve, stopServing } from './debuggees.js';
import { isRelaysProof, newNonce, prove } from './pairing.js';

/** @typedef {import('./pairing.js').Pairing} Pairing */
/** @typedef {'unpaired' | 'searching' | 'connected' | 'wrong_key' | 'taken' | 'unproven'} LinkState */

/** Short, because a command that starts the daemon has to wait for our next try. */
const RETRY_MS = 1000;
const HANDSHAKE_MS = 10_000;
/** The browser stops a worker that has made no extension call for 30 s. */
const STAY_AWAKE_MS = 20_000;

let attempt = new AbortController();

/**
 * Drops the current connection, then keeps reconnecting with this pairing.
 * @param {Pairing | undefined} pairing
 */
export async function keepLinked(pairing) {
  attempt.abort();
  attempt = new AbortController();
  const { signal } = attempt;
  report(pairing ? 'searching' : 'unpaired');
  if (!pairing) return;
  const awake = setInterval(() => chrome.runtime.getPlatformInfo(), STAY_AWAKE_MS);
  while (!signal.aborted) {
    const ending = (await isListening(pairing, signal)) ? await serveSocket(pairing, signal) : 'searching';
    if (!signal.aborted) report(ending);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  clearInterval(awake);
}

/** @param {LinkState} link */
function report(link) {
  chrome.storage.session.set({ link });
}

/**
 * Probes with `fetch`, because after failed WebSockets the browser delays new ones by seconds.
 * @param {Pairing} pairing
 * @param {AbortSignal} cancelled
 */
function isListening({ port }, cancelled) {
  const signal = AbortSignal.any([cancelled, AbortSignal.timeout(HANDSHAKE_MS)]);
  const request = fetch(`http://127.0.0.1:${port}/`, { method: 'HEAD', mode: 'no-cors', credentials: 'omit', signal });
  return request.then(() => !cancelled.aborted).catch(() => false);
}

/**
 * Serves one socket until it ends.
 * @param {Pairing} pairing
 * @param {AbortSignal} cancelled
 * @returns {Promise<LinkState>}
 */
function serveSocket(pairing, cancelled) {
  const socket = new WebSocket(`ws://127.0.0.1:${pairing.port}/extension`);
  /** @param {object} message */
  const send = (message) => socket.send(JSON.stringify(message));
  return new Promise((resolve) => {
    /** @param {LinkState} state */
    const end = (state) => {
      clearTimeout(late);
      cancelled.removeEventListener('abort', cancel);
      socket.onmessage = socket.onclose = null;
      socket.close();
      stopServing(send);
      resolve(state);
    };
    const cancel = () => end('searching');
    const late = setTimeout(end, HANDSHAKE_MS, 'unproven');
    cancelled.addEventListener('abort', cancel);
    socket.onclose = ({ reason }) => end(reason === 'wrong_key' || reason === 'taken' ? reason : 'searching');
    const begin = () => {
      if (socket.readyState !== WebSocket.OPEN) return;
      clearTimeout(late);
      socket.onmessage = ({ data }) => answer(JSON.parse(data), send);
      serve(send);
      send({ version: chrome.runtime.getManifest().version });
      report('connected');
    };
    exchangeProofs(socket, pairing).then(begin, () => end('unproven'));
  });
}

/**
 * @param {WebSocket} socket
 * @param {Pairing} pairing
 */
async function exchangeProofs(socket, pairing) {
  const next = async () => JSON.parse(await new Promise((resolve) => (socket.onmessage = ({ data }) => resolve(data))));
  const nonces = { relay: String((await next()).nonce), extension: newNonce() };
  socket.send(JSON.stringify({ nonce: nonces.extension, proof: await prove(pairing, nonces) }));
  if (!(await isRelaysProof((await next()).proof, pairing, nonces))) throw new Error('the relay has another key');
}
