//! Secrets and unique names, from the operating system's generator.

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// `bytes` random bytes, as twice as many hex digits.
pub fn hex(bytes: usize) -> String {
    hex::encode(random_bytes(bytes))
}

/// Decimal digits. Some come a little more often than others, so this is not for keys.
pub fn digits(count: usize) -> String {
    random_bytes(count).into_iter().map(|byte| char::from(b'0' + byte % 10)).collect()
}

fn random_bytes(count: usize) -> Vec<u8> {
    let mut buffer = vec![0; count];
    getrandom::fill(&mut buffer).expect("the system has a random number generator");
    buffer
}

/// A version 4 UUID.
pub fn uuid() -> String {
    let digits = hex(15);
    format!("{}-{}-4{}-a{}-{}", &digits[..8], &digits[8..12], &digits[12..15], &digits[15..18], &digits[18..])
}

/// Compares digests in constant time, so that timing reveals nothing about the secret, not even its length. An empty
/// secret matches nothing.
pub fn matches_secret(given: &[u8], secret: &str) -> bool {
    bool::from(Sha256::digest(given)[..].ct_eq(&Sha256::digest(secret.as_bytes())[..])) && !secret.is_empty()
}
