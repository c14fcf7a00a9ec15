// The pairing string, and the proofs of its key. `../pairing.rs` is the other side.

/** @typedef {{ port: number, key: string }} Pairing */
/** @typedef {{ relay: string, extension: string }} Nonces */

/**
 * @param {string} text
 * @returns {Pairing | null}
 */
export function parsePairing(text) {
  const found = /^ws:\/\/127\.0\.0\.1:([1-9]\d{0,4})\/extension#([0-9a-f]{64})$/.exec(text.trim());
  return found && Number(found[1]) <= 65535 ? { port: Number(found[1]), key: found[2] } : null;
}

export const newNonce = () => toHex(crypto.getRandomValues(new Uint8Array(32)));

/**
 * @param {Pairing} pairing
 * @param {Nonces} nonces
 */
export async function prove(pairing, nonces) {
  const proof = await crypto.subtle.sign('HMAC', await keyOf(pairing), signedText('extension', pairing, nonces));
  return toHex(new Uint8Array(proof));
}

/**
 * @param {unknown} proof
 * @param {Pairing} pairing
 * @param {Nonces} nonces
 */
export async function isRelaysProof(proof, pairing, nonces) {
  return crypto.subtle.verify('HMAC', await keyOf(pairing), fromHex(String(proof)), signedText('relay', pairing, nonces));
}

/**
 * The text that is signed. The role stops a proof from being echoed back to us. The port stops a program on another
 * port from forwarding it.
 * @param {string} role
 * @param {Pairing} pairing
 * @param {Nonces} nonces
 */
function signedText(role, { port }, nonces) {
  return new TextEncoder().encode(`tabhand ${role} ${port} ${nonces.relay} ${nonces.extension}`);
}

/** @param {Pairing} pairing */
function keyOf({ key }) {
  return crypto.subtle.importKey('raw', fromHex(key), { name: 'HMAC', hash: 'SHA-256' }, false, ['sign', 'verify']);
}

/** @param {Uint8Array} bytes */
const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');

/** @param {string} digits */
const fromHex = (digits) => Uint8Array.from(digits.match(/../g) ?? [], (pair) => parseInt(pair, 16));
