//! More bytes never change a SOCKS5 verdict, and the host that we judge is the one that we would connect to.

use std::fmt::Debug;

use crate::formats::socks::{Parsed, parse_connect, parse_greeting};

pub const EXAMPLES: &[&[u8]] = &[
    b"\x05\x02\x02\x00",
    b"\x05\x01\x00\x01\x7f\x00\x00\x01\x00\x50GET",
    b"\x05\x01\x00\x03\x0cExample.com.\x01\xbb",
    b"\x05\x01\x00\x03\x060x7f.1\x00\x50",
    b"\x05\x01\x00\x04\0\0\0\0\0\0\0\0\0\0\xff\xff\x0a\0\0\x01\x00\x50",
];

/// A little more than the longest message.
const LONGEST: usize = 270;

pub fn check(input: &[u8]) {
    let input = &input[..input.len().min(LONGEST)];
    check_prefixes(parse_greeting, input);
    check_prefixes(parse_connect, input);
    let Ok(Some((connect, _))) = parse_connect(input) else { return };
    let name = connect.host.to_string();
    // Punycode can make a name too long to send again.
    let Ok(length) = u8::try_from(name.len()) else { return };
    let again = [&[5, 1, 0, 3, length], name.as_bytes(), &connect.port.to_be_bytes()].concat();
    assert_eq!(parse_connect(&again), Ok(Some((connect, again.len()))));
}

fn check_prefixes<T: Debug + PartialEq>(parse: fn(&[u8]) -> Parsed<T>, input: &[u8]) {
    let Some(decided_at) = (0..=input.len()).find(|&length| parse(&input[..length]) != Ok(None)) else {
        return assert!(input.len() < LONGEST, "still undecided after the longest message");
    };
    let verdict = parse(&input[..decided_at]);
    assert_eq!(parse(input), verdict);
    if let Ok(Some((_, length))) = verdict {
        assert_eq!(length, decided_at);
    }
}
