//! The secrets that this process has seen go into a browser. They are kept only in memory.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use data_encoding::BASE64;
use serde::Deserialize;

use super::matcher::Matcher;
use super::names;
use crate::runtime::bounded::push_bounded;
use crate::runtime::sync::Locked;

/// In bytes. Only the start of a longer secret is remembered.
pub const MAX_SECRET_BYTES: usize = 4096;
/// Typed secrets and headers each have these limits. The oldest secret is forgotten first.
const MAX_SECRETS: usize = 256;
const MAX_TOTAL_BYTES: usize = 32 << 10;
const MAX_NAME_BYTES: usize = 100;

static WAS_SELECTED: AtomicBool = AtomicBool::new(false);
static KNOWN: Mutex<KnownSecrets> = Mutex::new(KnownSecrets::new());

#[derive(Default)]
pub struct Secret {
    pub text: String,
    /// The name of its field or header.
    pub name: String,
    /// The id of the edit that typed it. A later report with the same id replaces this text. `None` for a header.
    pub edit: Option<String>,
    /// It was typed key by key, so the page has seen each of its prefixes too.
    pub typed_by_key: bool,
    /// It is from a header that may be no secret at all, so it is not masked in pages.
    pub is_doubtful: bool,
}

pub struct KnownSecrets {
    typed: VecDeque<Secret>,
    /// Kept apart from `typed`, so that a token that is set again and again cannot push out a password.
    headers: VecDeque<Secret>,
    /// The values in the user's store.
    stored: Vec<String>,
    /// What was typed from the store. A page may still hold it when the store no longer does.
    entered: VecDeque<String>,
    /// Changes with `stored` and `entered`.
    version: u32,
    /// Built when it is first needed after a change.
    matcher: Option<Arc<Matcher>>,
}

/// What our script in the page reports about a password field.
#[derive(Deserialize)]
struct TypingReport {
    edit: String,
    name: String,
    text: String,
}

pub fn remember_typed(report: &str) {
    KNOWN.locked().add_typed(report);
}

pub fn remember_header(name: &str, value: &str) {
    KNOWN.locked().add_header(name, value);
}

pub fn remember_credentials(username: &str, password: &str) {
    let mut known = KNOWN.locked();
    known.add_header("password", password);
    known.add_header("authorization", &BASE64.encode(format!("{username}:{password}").as_bytes()));
}

/// Has these values masked in every place.
pub fn set_stored(values: Vec<String>) {
    KNOWN.locked().set_stored(values);
}

/// Has a text masked as a stored secret is, until the daemon ends.
pub fn remember_entered(text: &str) {
    let mut known = KNOWN.locked();
    known.entered.retain(|other| other != text);
    push_bounded(&mut known.entered, first_bytes(text, MAX_SECRET_BYTES), MAX_SECRETS);
    (known.version, known.matcher) = (known.version.wrapping_add(1), None);
}

/// On Linux, text that is selected is also put where the middle button pastes it from.
pub fn note_selected() {
    WAS_SELECTED.store(true, Ordering::Relaxed);
}

/// Whether a stored secret has been selected in any page.
pub fn was_selected() -> bool {
    WAS_SELECTED.load(Ordering::Relaxed)
}

pub fn has_stored() -> bool {
    KNOWN.locked().has_stored()
}

/// Whether a secret that was typed from the store has several words, so that a cut between words may split it.
pub fn has_entered_phrase(is_in_word: fn(char) -> bool) -> bool {
    KNOWN.locked().entered.iter().any(|text| !text.chars().all(is_in_word))
}

pub fn stored_version() -> u32 {
    KNOWN.locked().version
}

/// `None` while no secret is known.
pub(super) fn matcher() -> Option<Arc<Matcher>> {
    KNOWN.locked().matcher()
}

impl KnownSecrets {
    pub const fn new() -> Self {
        Self {
            typed: VecDeque::new(),
            headers: VecDeque::new(),
            stored: Vec::new(),
            entered: VecDeque::new(),
            version: 0,
            matcher: None,
        }
    }

    pub fn add_typed(&mut self, report: &str) {
        let Ok(TypingReport { edit, name, text }) = serde_json::from_str(report) else { return };
        // A typed secret's prefixes are masked too, by which a stored one could be guessed letter by letter.
        if self.stored.iter().chain(&self.entered).any(|stored| stored.trim() == text.trim()) {
            return;
        }
        let edit = Some(first_bytes(&edit, MAX_NAME_BYTES));
        let draft = self.typed.iter().position(|secret| secret.edit == edit).and_then(|at| self.typed.remove(at));
        add(&mut self.typed, Secret { text, name, edit, typed_by_key: draft.is_some(), is_doubtful: false });
        self.matcher = None;
    }

    pub fn add_header(&mut self, name: &str, value: &str) {
        let credential = without_scheme(value);
        let is_doubtful = credential.is_none() && !names::is_secret(name);
        if is_doubtful && names::is_ordinary_header(name) {
            return;
        }
        let mut add = |name: &str, text: &str, is_doubtful| {
            add(&mut self.headers, Secret { text: text.into(), name: name.into(), is_doubtful, ..Secret::default() });
        };
        if name.eq_ignore_ascii_case("cookie") {
            for (name, text) in value.split(';').filter_map(|cookie| cookie.trim().split_once('=')) {
                add(name, text, !names::is_secret(name));
            }
        } else {
            add(name, credential.unwrap_or(value), is_doubtful);
        }
        self.matcher = None;
    }

    pub fn set_stored(&mut self, values: Vec<String>) {
        (self.stored, self.version, self.matcher) = (values, self.version.wrapping_add(1), None);
    }

    fn has_stored(&self) -> bool {
        self.stored.len() + self.entered.len() > 0
    }

    pub fn matcher(&mut self) -> Option<Arc<Matcher>> {
        if self.matcher.is_none() && (self.typed.len() + self.headers.len() > 0 || self.has_stored()) {
            self.matcher = Matcher::of(self.typed.iter().chain(&self.headers), self.stored.iter().chain(&self.entered))
                .map(Arc::new);
        }
        self.matcher.clone()
    }
}

fn add(secrets: &mut VecDeque<Secret>, mut secret: Secret) {
    secret.text = first_bytes(secret.text.trim(), MAX_SECRET_BYTES);
    secret.name = first_bytes(&secret.name, MAX_NAME_BYTES);
    let duplicate = secrets.iter().position(|other| other.text == secret.text && other.name == secret.name);
    if let Some(duplicate) = duplicate.and_then(|at| secrets.remove(at)) {
        // The same secret is known already. Keep that entry's edit id, so that the rest of this edit cannot replace it.
        let (typed_by_key, is_doubtful) =
            (duplicate.typed_by_key || secret.typed_by_key, duplicate.is_doubtful && secret.is_doubtful);
        secret = Secret { typed_by_key, is_doubtful, ..duplicate };
    }
    secrets.extend((!secret.text.is_empty()).then_some(secret));
    while secrets.len() > MAX_SECRETS || secrets.iter().map(|secret| secret.text.len()).sum::<usize>() > MAX_TOTAL_BYTES
    {
        secrets.pop_front();
    }
}

fn first_bytes(text: &str, max_bytes: usize) -> String {
    text.char_indices().take_while(|(at, _)| *at < max_bytes).map(|(_, letter)| letter).collect()
}

fn without_scheme(value: &str) -> Option<&str> {
    let (scheme, rest) = value.trim().split_once(' ')?;
    ["basic", "bearer", "token"].iter().any(|known| scheme.eq_ignore_ascii_case(known)).then_some(rest)
}
