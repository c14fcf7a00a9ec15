//! Actions of the keyboard.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Kind, LONGEST_PAUSE_MS, UnderPlaywright, aside, check_at_most, is_paste_key};
use crate::api::request::require;
use crate::api::values::keys::{Chord, Modifiers, Platform};
use crate::api::{ActReply, Locator, LocatorOrSelector, Result, Verbatim};
use crate::mask::HIDDEN;
use crate::text::quote::quoted;

/// Slow typing gets this much on top of its timeout for each character.
const TIME_PER_KEY_MS: u64 = 100;
const LONGEST_SELECTION: usize = 5000;

/// Replace a field's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "type", example = "tabhand type Search \"hello world\" --submit")]
pub struct Type {
    /// a ref such as e12, or a name such as Save or 'button "Save"'
    #[argh(positional, arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: LocatorOrSelector,
    /// the new text; it may be empty
    #[argh(positional)]
    #[serde(default, deserialize_with = "Verbatim::some")]
    pub text: Option<Verbatim>,
    /// the name of a stored secret, to type in place of a text
    #[argh(option, arg_name = "name")]
    pub secret: Option<String>,
    /// press Enter afterwards
    #[argh(switch)]
    #[serde(default)]
    pub submit: bool,
    /// add to what the field holds, one key at a time
    #[argh(switch)]
    #[serde(default)]
    pub slowly: bool,
}

impl Type {
    /// Replaces the text, and does not press Enter.
    pub fn new(element: impl Into<LocatorOrSelector>, text: &str) -> Self {
        Self { element: element.into(), text: Some(text.into()), secret: None, submit: false, slowly: false }
    }

    /// Replaces the text with the stored secret of this name, and does not press Enter.
    pub fn secret(element: impl Into<LocatorOrSelector>, name: &str) -> Self {
        Self { text: None, secret: Some(name.to_owned()), ..Self::new(element, "") }
    }

    pub(crate) fn text(&self) -> &str {
        self.text.as_ref().map_or("", |text| &text.0)
    }
}

impl Kind for Type {
    fn success_line(&self, reply: &ActReply) -> String {
        format!("typed into {}", self.element.described(&reply.effects.found))
    }

    fn check(&self) -> Result<()> {
        if self.secret.is_none() {
            return require(self.text.is_some(), "text is required, or secret in its place");
        }
        require(self.text().is_empty(), "text does not go with secret")?;
        require(!self.slowly, "slowly does not go with secret, which is entered whole")
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        vec![self.element.clone()]
    }

    fn pause_ms(&self) -> u64 {
        if self.slowly { TIME_PER_KEY_MS * self.text().chars().count() as u64 } else { 0 }
    }

    fn under_playwright(&self) -> UnderPlaywright {
        if self.secret.is_some() { UnderPlaywright::Refused } else { UnderPlaywright::SentByPlaywright }
    }

    fn feed_detail(&self) -> Option<String> {
        Some(HIDDEN.to_owned())
    }
}

/// Insert text where the focus is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "insert-text", example = "tabhand insert-text ' and more'")]
pub struct InsertText {
    /// it replaces whatever is selected
    #[argh(positional)]
    pub text: Verbatim,
}

impl Kind for InsertText {
    fn success_line(&self, _: &ActReply) -> String {
        "inserted the text".to_owned()
    }

    fn under_playwright(&self) -> UnderPlaywright {
        UnderPlaywright::SentByPlaywright
    }

    fn feed_detail(&self) -> Option<String> {
        Some(HIDDEN.to_owned())
    }
}

/// Select words in a field or an editor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "select-text", example = "tabhand select-text Body 'next Monday'")]
pub struct SelectText {
    /// a ref or a name
    #[argh(positional, arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: LocatorOrSelector,
    /// words that it holds once
    #[argh(positional)]
    pub text: Verbatim,
}

impl Kind for SelectText {
    fn success_line(&self, reply: &ActReply) -> String {
        let selected = quoted(reply.selected.as_deref().unwrap_or_default());
        format!("selected {selected} in {}", self.element.described(&reply.effects.found))
    }

    fn check(&self) -> Result<()> {
        require(!self.text.0.trim().is_empty(), "text must hold the words to select")?;
        require(self.text.0.len() <= LONGEST_SELECTION, format!("text must be at most {LONGEST_SELECTION} bytes"))
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        vec![self.element.clone()]
    }
}

/// Press a key or a chord.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(
    subcommand,
    name = "press",
    example = "tabhand press Enter\ntabhand press ArrowDown --ref Country\ntabhand press Control+Shift+T"
)]
pub struct Press {
    /// a key's name or a character, after any modifiers joined by +
    #[argh(positional)]
    pub key: Verbatim,
    /// how long to hold the keys
    #[argh(option, arg_name = "ms")]
    pub delay_ms: Option<u64>,
    /// give this element the focus first
    #[argh(option, long = "ref", arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: Option<Locator>,
}

impl Press {
    pub(crate) fn chord(&self) -> Result<Chord> {
        Chord::parse(&self.key.0, Platform::LOCAL)
    }

    /// The modifiers that are down for the key that pastes, if the chord has one.
    pub(crate) fn pastes_with(&self) -> Option<Modifiers> {
        let mut held = Modifiers::NONE;
        self.chord().ok()?.keys().iter().find_map(|key| {
            held = held.with(key.modifier());
            is_paste_key(key, held).then_some(held)
        })
    }

    pub(crate) fn types_nothing(&self) -> bool {
        let Ok(chord) = self.chord() else { return false };
        let held = chord.keys().iter().fold(Modifiers::NONE, |held, key| held.with(key.modifier()));
        chord.keys().iter().all(|key| key.text(held).is_none_or(|text| text == "\r"))
    }
}

impl Kind for Press {
    fn success_line(&self, reply: &ActReply) -> String {
        format!("pressed {}{}", self.key.0, aside(reply))
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        self.element.iter().cloned().map(Into::into).collect()
    }

    fn check(&self) -> Result<()> {
        self.chord()?;
        check_at_most("delayMs", self.delay_ms, LONGEST_PAUSE_MS)
    }

    fn pause_ms(&self) -> u64 {
        self.delay_ms.unwrap_or(0)
    }

    fn under_playwright(&self) -> UnderPlaywright {
        if self.pastes_with().is_some() { UnderPlaywright::Unchanged } else { UnderPlaywright::SentByPlaywright }
    }

    /// A password can be pressed key by key, so only keys that type nothing are named.
    fn feed_detail(&self) -> Option<String> {
        Some(if self.types_nothing() { self.key.0.trim() } else { HIDDEN }.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_keys_that_type_nothing_are_named() {
        let is_named = |key: &str| Press { key: key.into(), ..Press::default() }.feed_detail().as_deref() == Some(key);
        assert!(["Enter", "Tab", "Control+a", "Shift+Tab"].into_iter().all(is_named));
        assert!(!["a", "Shift+a", "KeyA", "Space", "Numpad1"].into_iter().any(is_named));
    }
}
