//! Key names, chords such as `Control+Shift+T`, and the US layout that turns them into key events.

use serde::Deserialize;

use crate::api::{Failure, FailureKind, Result};

/// A set of held modifier keys, in the protocol's bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct Modifiers(u8);

impl Modifiers {
    pub const NONE: Self = Self(0);
    pub const ALT: Self = Self(1);
    pub const CONTROL: Self = Self(2);
    pub const META: Self = Self(4);
    pub const SHIFT: Self = Self(8);

    pub fn bits(self) -> u8 {
        self.0
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// The system that the browser runs on, which decides what `ControlOrMeta` means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Platform {
    Mac,
    Other,
}

impl Platform {
    pub const LOCAL: Self = if matches!(std::env::consts::OS.as_bytes(), b"macos") { Self::Mac } else { Self::Other };
}

/// One key, as a `KeyboardEvent` describes it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Key {
    pub name: String,
    /// The physical key; empty for a character that the layout lacks.
    pub code: String,
    pub virtual_code: u8,
    pub location: u8,
}

const LEFT: u8 = 1;
const RIGHT: u8 = 2;
const NUMPAD: u8 = 3;

/// Code, virtual key, plain and shifted character of the printing keys that are neither letter nor digit.
const PUNCTUATION: &[(&str, u8, char, char)] = &[
    ("Space", 32, ' ', ' '),
    ("Semicolon", 186, ';', ':'),
    ("Equal", 187, '=', '+'),
    ("Comma", 188, ',', '<'),
    ("Minus", 189, '-', '_'),
    ("Period", 190, '.', '>'),
    ("Slash", 191, '/', '?'),
    ("Backquote", 192, '`', '~'),
    ("BracketLeft", 219, '[', '{'),
    ("Backslash", 220, '\\', '|'),
    ("BracketRight", 221, ']', '}'),
    ("Quote", 222, '\'', '"'),
];

const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

/// Keys whose name is also their code.
const NAMED: &[(&str, u8)] = &[
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Pause", 19),
    ("CapsLock", 20),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("PrintScreen", 44),
    ("Insert", 45),
    ("Delete", 46),
    ("ContextMenu", 93),
    ("NumLock", 144),
    ("ScrollLock", 145),
    ("AudioVolumeMute", 173),
    ("AudioVolumeDown", 174),
    ("AudioVolumeUp", 175),
    ("MediaTrackNext", 176),
    ("MediaTrackPrevious", 177),
    ("MediaStop", 178),
    ("MediaPlayPause", 179),
    ("AltGraph", 225),
];

const MODIFIER_KEYS: &[(&str, u8, Modifiers)] = &[
    ("Shift", 16, Modifiers::SHIFT),
    ("Control", 17, Modifiers::CONTROL),
    ("Alt", 18, Modifiers::ALT),
    ("Meta", 91, Modifiers::META),
];

const NUMPAD_OPERATORS: &[(&str, u8, &str)] = &[
    ("NumpadEnter", 13, "Enter"),
    ("NumpadMultiply", 106, "*"),
    ("NumpadAdd", 107, "+"),
    ("NumpadSubtract", 109, "-"),
    ("NumpadDecimal", 110, "."),
    ("NumpadDivide", 111, "/"),
];

const ALIASES: &[(&str, &str)] = &[
    ("esc", "Escape"),
    ("return", "Enter"),
    ("\n", "Enter"),
    ("\r", "Enter"),
    ("\t", "Tab"),
    ("del", "Delete"),
    ("ctrl", "Control"),
    ("cmd", "Meta"),
    ("command", "Meta"),
    ("option", "Alt"),
    ("up", "ArrowUp"),
    ("down", "ArrowDown"),
    ("left", "ArrowLeft"),
    ("right", "ArrowRight"),
];

/// On macOS the system, not the page, turns these chords into edits, so the event has to name the edit.
const MAC_COMMANDS: &[(Modifiers, &str, &str)] = &[
    (Modifiers::META, "KeyA", "selectAll"),
    (Modifiers::META, "KeyC", "copy"),
    (Modifiers::META, "KeyV", "paste"),
    (Modifiers::META, "KeyX", "cut"),
    (Modifiers::META, "KeyZ", "undo"),
    (Modifiers(Modifiers::META.0 | Modifiers::SHIFT.0), "KeyZ", "redo"),
    (Modifiers::META, "ArrowLeft", "moveToLeftEndOfLine"),
    (Modifiers::META, "ArrowRight", "moveToRightEndOfLine"),
    (Modifiers::META, "ArrowUp", "moveToBeginningOfDocument"),
    (Modifiers::META, "ArrowDown", "moveToEndOfDocument"),
    (Modifiers::META, "Backspace", "deleteToBeginningOfLine"),
    (Modifiers::ALT, "ArrowLeft", "moveWordLeft"),
    (Modifiers::ALT, "ArrowRight", "moveWordRight"),
    (Modifiers::ALT, "Backspace", "deleteWordBackward"),
];

/// A printing key of the main block, with its plain and shifted character.
struct Printing {
    code: String,
    virtual_code: u8,
    plain: char,
    shifted: char,
}

impl Printing {
    fn all() -> impl Iterator<Item = Self> {
        let key = |code, virtual_code, plain, shifted| Self { code, virtual_code, plain, shifted };
        let letters =
            ('A'..='Z').map(move |upper| key(format!("Key{upper}"), upper as u8, upper.to_ascii_lowercase(), upper));
        let digits = ('0'..='9')
            .zip(SHIFTED_DIGITS.chars())
            .map(move |(digit, shifted)| key(format!("Digit{digit}"), digit as u8, digit, shifted));
        let others =
            PUNCTUATION.iter().map(move |&(code, number, plain, shifted)| key(code.into(), number, plain, shifted));
        letters.chain(digits).chain(others)
    }

    fn giving(self, character: char) -> Key {
        Key::new(character, self.code, self.virtual_code, 0)
    }
}

impl Key {
    fn new(name: impl Into<String>, code: impl Into<String>, virtual_code: u8, location: u8) -> Self {
        Self { name: name.into(), code: code.into(), virtual_code, location }
    }

    /// The key that types `character`, if the layout has one.
    pub fn typing(character: char) -> Option<Self> {
        Printing::all().find(|key| key.plain == character || key.shifted == character).map(|key| key.giving(character))
    }

    /// Reads one character, or a key name, code or alias in any case.
    pub fn parse(word: &str, platform: Platform) -> Result<Self> {
        let name = match platform {
            _ if !word.eq_ignore_ascii_case("ControlOrMeta") => unaliased(word),
            Platform::Mac => "Meta",
            Platform::Other => "Control",
        };
        let key = match only_character(name).filter(|character| !character.is_control()) {
            Some(character) => Self::typing(character).or_else(|| Some(Self::new(character, "", 0, 0))),
            None => Self::named().find(|key| key.answers_to(name)),
        };
        key.ok_or_else(|| {
            let shown: String = word.chars().take(40).collect();
            Failure::new(FailureKind::ActInvalid, format!("unknown key {shown:?}")).advice("give one character, a name such as Enter, Tab or ArrowDown, or a chord such as Control+a (to enter text, use type)")
        })
    }

    fn named() -> impl Iterator<Item = Self> {
        let plain = NAMED.iter().map(|&(name, number)| Self::new(name, name, number, 0));
        let modifiers = MODIFIER_KEYS.iter().flat_map(|&(name, number, _)| {
            [("Left", LEFT), ("Right", RIGHT)].map(|(side, at)| Self::new(name, format!("{name}{side}"), number, at))
        });
        let functions = (1..=24).map(|n| Self::new(format!("F{n}"), format!("F{n}"), 111 + n, 0));
        let digits = (0..=9).map(|n| Self::new(n.to_string(), format!("Numpad{n}"), 96 + n, NUMPAD));
        let operators = NUMPAD_OPERATORS.iter().map(|&(code, number, name)| Self::new(name, code, number, NUMPAD));
        let printing = Printing::all().map(|key| Self::new(key.plain, key.code, key.virtual_code, 0));
        plain.chain(modifiers).chain(functions).chain(digits).chain(operators).chain(printing)
    }

    fn answers_to(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name) || self.code.eq_ignore_ascii_case(name)
    }

    /// The modifier that this key holds, if any.
    pub fn modifier(&self) -> Modifiers {
        MODIFIER_KEYS.iter().find(|(name, ..)| *name == self.name).map_or(Modifiers::NONE, |&(.., bit)| bit)
    }

    /// Playwright knows none of our aliases, such as `Ctrl` and `Esc`.
    pub fn name_in_playwright(&self) -> &str {
        if self.is_on_numpad() { &self.code } else { &self.name }
    }

    pub fn is_on_numpad(&self) -> bool {
        self.location == NUMPAD
    }

    /// What the key inserts while `held` are down. A shortcut inserts nothing.
    pub fn text(&self, held: Modifiers) -> Option<&str> {
        match self.name.as_str() {
            _ if held.without(Modifiers::SHIFT) != Modifiers::NONE => None,
            "Enter" => Some("\r"),
            name => only_character(name).map(|_| name),
        }
    }

    /// The editing command that has to go with the key event.
    pub fn command(&self, held: Modifiers, platform: Platform) -> Option<&'static str> {
        let entry = MAC_COMMANDS.iter().find(|&&(modifiers, code, _)| modifiers == held && code == self.code);
        entry.filter(|_| platform == Platform::Mac).map(|&(.., command)| command)
    }

    fn shifted(self) -> Self {
        Printing::all().find(|key| key.code == self.code).map_or(self, |key| {
            let character = key.shifted;
            key.giving(character)
        })
    }
}

fn unaliased(word: &str) -> &str {
    ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(word)).map_or(word, |(_, name)| name)
}

fn only_character(text: &str) -> Option<char> {
    let mut characters = text.chars();
    characters.next().filter(|_| characters.next().is_none())
}

/// Keys that go down in order and come up in reverse. Never empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Chord(Vec<Key>);

impl Chord {
    const MOST_KEYS: usize = 8;

    pub fn parse(text: &str, platform: Platform) -> Result<Self> {
        let words = split_chord(text);
        if words.len() > Self::MOST_KEYS {
            return Err(Failure::new(
                FailureKind::ActInvalid,
                format!("a chord holds at most {} keys", Self::MOST_KEYS),
            ));
        }
        let mut held = Modifiers::NONE;
        let mut keys = Vec::new();
        for word in words {
            let key = Key::parse(word, platform)?;
            held = held.with(key.modifier());
            keys.push(if held.contains(Modifiers::SHIFT) { key.shifted() } else { key });
        }
        Ok(Self(keys))
    }

    pub fn keys(&self) -> &[Key] {
        &self.0
    }
}

impl From<Key> for Chord {
    fn from(key: Key) -> Self {
        Self(vec![key])
    }
}

/// Splits at each `+` that follows a key, so that `Control++` ends in the plus key.
fn split_chord(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    for (at, _) in text.match_indices('+') {
        if at > start {
            words.push(&text[start..at]);
            start = at + 1;
        }
    }
    words.push(&text[start..]);
    words.into_iter().map(|word| if word.trim().is_empty() { word } else { word.trim() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(chord: &str) -> Vec<String> {
        let chord = Chord::parse(chord, Platform::Other).unwrap();
        chord.keys().iter().map(|key| format!("{} {} {}", key.name, key.code, key.virtual_code)).collect()
    }

    #[test]
    fn chords_name_their_keys() {
        assert_eq!(keys("ctrl + Shift+k"), ["Control ControlLeft 17", "Shift ShiftLeft 16", "K KeyK 75"]);
        assert_eq!(keys("ControlOrMeta++"), ["Control ControlLeft 17", "+ Equal 187"]);
        assert_eq!(keys("ShiftRight+Digit1"), ["Shift ShiftRight 16", "! Digit1 49"]);
        assert_eq!(keys("."), [". Period 190"]);
        assert_eq!(keys(" "), keys("SPACE"));
        assert_eq!(keys("return"), ["Enter Enter 13"]);
        assert_eq!(keys("f12"), ["F12 F12 123"]);
        assert_eq!(keys("é"), ["é  0"]);
    }

    #[test]
    fn words_and_unfinished_chords_are_refused() {
        for text in ["", "hello", "Control+", "Hyper+a", "\u{7}", "a+a+a+a+a+a+a+a+a"] {
            assert!(Chord::parse(text, Platform::Other).is_err(), "{text:?}");
        }
    }

    #[test]
    fn a_shortcut_inserts_nothing() {
        let key = Key::typing('a').unwrap();
        assert_eq!((key.text(Modifiers::SHIFT), key.text(Modifiers::CONTROL)), (Some("a"), None));
    }

    #[test]
    fn a_mac_gets_meta_and_the_editing_command() {
        let chord = Chord::parse("ControlOrMeta+a", Platform::Mac).unwrap();
        let [meta, a] = chord.keys() else { panic!("{chord:?}") };
        assert_eq!(a.command(meta.modifier(), Platform::Mac), Some("selectAll"));
        assert_eq!(a.command(meta.modifier(), Platform::Other), None);
    }

    #[test]
    fn every_printable_ascii_character_has_a_key_that_types_it() {
        for character in ' '..='~' {
            let key = Key::typing(character).unwrap();
            assert_eq!(key.text(Modifiers::NONE), Some(character.to_string().as_str()));
        }
    }
}
