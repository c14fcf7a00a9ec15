//! A chord that is written out again presses the same keys, and any printable character is a key that types itself.

use crate::api::values::keys::{Chord, Key, Modifiers, Platform};

pub const EXAMPLES: &[&[u8]] =
    &[b"Control+Shift+T", b"ControlOrMeta++", b"esc", b" ", b"ShiftRight+Digit1", b"cmd+Numpad5+F12", b"Alt+\xc3\xa9"];

pub fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    for platform in [Platform::Mac, Platform::Other] {
        let Ok(chord) = Chord::parse(&text, platform) else { continue };
        assert!(!chord.keys().is_empty());
        let written = chord.keys().iter().map(word_for).collect::<Vec<_>>().join("+");
        assert_eq!(Chord::parse(&written, platform).ok(), Some(chord), "{text:?} written as {written:?}");
    }
    if let Some(letter) = text.chars().next().filter(|letter| !letter.is_control()).map(String::from) {
        let chord = Chord::parse(&letter, Platform::Other).unwrap();
        assert_eq!(chord.keys().iter().map(|key| key.text(Modifiers::NONE)).collect::<Vec<_>>(), [Some(&*letter)]);
    }
}

/// A key that a keyboard has twice, such as Shift, is written by its code.
fn word_for(key: &Key) -> &str {
    if key.location == 0 { &key.name } else { &key.code }
}
