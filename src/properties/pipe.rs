//! The pipe's messages are the bytes between NULs, however reads split them. Mending surrogates changes no valid JSON.

use serde_json::Value;

use super::deliveries;
use crate::formats::framing::json::mend_surrogates;
use crate::formats::framing::pipe::{PAUSED_REQUEST, Splitter};

pub const EXAMPLES: &[&[u8]] = &[
    b"{\"id\":1,\"result\":{}}\0{\"method\":\"Page.loadEventFired\"}\0{\"id\":2",
    b"\0\0\"\\ud83d\\ude00 \\\\ud83d \\ud83d\"\0",
    b"\"a message that is longer than the limit, which is kept small here so that inputs reach it\"\0{}\0",
];

const LIMIT: usize = 64;

pub fn check(input: &[u8]) {
    let stretches: Vec<&[u8]> = input.split(|&byte| byte == 0).collect();
    let too_long = stretches.iter().position(|stretch| stretch.len() > LIMIT);
    // Such a message is shortened, not refused.
    if too_long.is_some_and(|place| stretches[place].starts_with(PAUSED_REQUEST)) {
        return;
    }
    let expected = &stretches[..too_long.unwrap_or(stretches.len() - 1)];
    for pieces in deliveries(input).into_iter().chain([vec![input]]) {
        let (messages, refused) = split(&pieces);
        assert_eq!(messages, expected);
        assert_eq!(refused, too_long.is_some());
    }
    for message in stretches.iter().filter_map(|stretch| str::from_utf8(stretch).ok()) {
        let mended = mend_surrogates(message);
        assert_eq!(mend_surrogates(&mended), mended);
        if serde_json::from_str::<Value>(message).is_ok() {
            assert_eq!(mended, message);
        }
    }
}

fn split(pieces: &[&[u8]]) -> (Vec<Vec<u8>>, bool) {
    let (mut splitter, mut messages) = (Splitter::new(LIMIT), Vec::new());
    for mut piece in pieces.iter().copied() {
        while !piece.is_empty() {
            match splitter.next(&mut piece) {
                Ok(message) => messages.extend(message),
                Err(_) => return (messages, true),
            }
        }
    }
    (messages, false)
}
