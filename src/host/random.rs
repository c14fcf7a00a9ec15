//! Secrets and unique names, from the operating system's generator.

/// `bytes` random bytes, as twice as many hex digits.
pub fn hex(bytes: usize) -> String {
    let mut buffer = vec![0; bytes];
    getrandom::fill(&mut buffer).expect("the system has a random number generator");
    hex::encode(buffer)
}

/// A version 4 UUID.
pub fn uuid() -> String {
    let digits = hex(15);
    format!("{}-{}-4{}-a{}-{}", &digits[..8], &digits[8..12], &digits[12..15], &digits[15..18], &digits[18..])
}

/// Takes a time that depends only on the length of `given`. An empty secret matches nothing.
pub fn is_same(given: &[u8], secret: &str) -> bool {
    let pairs = given.iter().zip(secret.bytes().cycle());
    let difference =
        pairs.fold(given.len() ^ secret.len(), |so_far, (a, b)| std::hint::black_box(so_far | usize::from(a ^ b)));
    difference == 0 && !secret.is_empty()
}
