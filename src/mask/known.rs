//! The secrets that this process has seen go into a browser. They are kept in memory alone.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use data_encoding::{BASE64, BASE64_NOPAD, BASE64URL_NOPAD};
use encoding_rs::WINDOWS_1252;
use serde::Deserialize;

use super::escapes::Unescaped;
use super::{Place, Span, is_in_word, names, run_length};
use crate::runtime::sync::Locked;

/// In bytes. Of a longer one, this much is known.
pub const LONGEST_SECRET: usize = 4096;
/// Both are for each source. The oldest secret is forgotten first.
const MOST_SECRETS: usize = 256;
const MOST_BYTES: usize = 32 << 10;
const LONGEST_NAME: usize = 100;
const LONGEST_DRAFT: usize = 64;
/// A shorter secret counts only as a whole word.
const SHORTEST_INSIDE_WORDS: usize = 8;
/// Passwords that pages and logs have as words of their own.
const COMMON: [&str; 16] = [
    "administrator",
    "anonymous",
    "changeme",
    "customer",
    "dashboard",
    "database",
    "default",
    "development",
    "internal",
    "localhost",
    "operator",
    "password",
    "postgres",
    "production",
    "security",
    "username",
];

static KNOWN: Mutex<Known> = Mutex::new(Known::new());

#[derive(Default)]
struct Secret {
    text: String,
    /// Of its field or header.
    name: String,
    /// The spell of typing that may still change it.
    edit: Option<String>,
    /// The page has seen each of its beginnings too.
    came_by_keys: bool,
    /// A header that may be no secret at all, so that pages can show it.
    is_doubtful: bool,
}

pub struct Known {
    typed: VecDeque<Secret>,
    /// Apart, so that a token which is set again and again pushes no password out.
    set: VecDeque<Secret>,
    /// Built when it is first needed after a change.
    matcher: Option<Arc<Matcher>>,
}

/// What a page's script tells of a password field.
#[derive(Deserialize)]
struct Report {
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

/// `None` while no secret is known.
pub(super) fn matcher() -> Option<Arc<Matcher>> {
    KNOWN.locked().matcher()
}

impl Known {
    pub const fn new() -> Self {
        Self { typed: VecDeque::new(), set: VecDeque::new(), matcher: None }
    }

    pub fn add_typed(&mut self, report: &str) {
        let Ok(Report { edit, name, text }) = serde_json::from_str(report) else { return };
        let edit = Some(first_bytes(&edit, LONGEST_NAME));
        let draft = self.typed.iter().position(|secret| secret.edit == edit).and_then(|at| self.typed.remove(at));
        add(&mut self.typed, Secret { text, name, edit, came_by_keys: draft.is_some(), is_doubtful: false });
        self.matcher = None;
    }

    pub fn add_header(&mut self, name: &str, value: &str) {
        let credential = without_scheme(value);
        let is_doubtful = credential.is_none() && !names::is_secret(name);
        if is_doubtful && names::is_ordinary_header(name) {
            return;
        }
        let mut add = |name: &str, text: &str, is_doubtful| {
            add(&mut self.set, Secret { text: text.into(), name: name.into(), is_doubtful, ..Secret::default() });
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

    pub fn matcher(&mut self) -> Option<Arc<Matcher>> {
        if self.matcher.is_none() && self.typed.len() + self.set.len() > 0 {
            self.matcher = Matcher::of(self.typed.iter().chain(&self.set)).map(Arc::new);
        }
        self.matcher.clone()
    }
}

fn add(secrets: &mut VecDeque<Secret>, mut secret: Secret) {
    secret.text = first_bytes(secret.text.trim(), LONGEST_SECRET);
    secret.name = first_bytes(&secret.name, LONGEST_NAME);
    let twin = secrets.iter().position(|other| other.text == secret.text && other.name == secret.name);
    if let Some(twin) = twin.and_then(|at| secrets.remove(at)) {
        // It has been typed in full before, and stays whatever becomes of this edit.
        let (came_by_keys, is_doubtful) =
            (twin.came_by_keys || secret.came_by_keys, twin.is_doubtful && secret.is_doubtful);
        secret = Secret { came_by_keys, is_doubtful, ..twin };
    }
    secrets.extend((!secret.text.is_empty()).then_some(secret));
    while secrets.len() > MOST_SECRETS || secrets.iter().map(|secret| secret.text.len()).sum::<usize>() > MOST_BYTES {
        secrets.pop_front();
    }
}

fn first_bytes(text: &str, most: usize) -> String {
    text.char_indices().take_while(|(at, _)| *at < most).map(|(_, letter)| letter).collect()
}

fn without_scheme(value: &str) -> Option<&str> {
    let (scheme, rest) = value.trim().split_once(' ')?;
    ["basic", "bearer", "token"].iter().any(|known| scheme.eq_ignore_ascii_case(known)).then_some(rest)
}

/// The first place in which the text is masked wherever it stands. `None` for one that is too likely to stand there
/// by chance: masking that would spoil the rest, and tell what the secret is.
fn reach(text: &str) -> Option<Place> {
    let length = text.chars().count();
    let is_word = text.chars().all(char::is_alphabetic);
    let is_number = text.chars().all(|letter| letter.is_ascii_digit() || ".,-".contains(letter));
    let is_common = COMMON.iter().any(|word| text.eq_ignore_ascii_case(word))
        || "01234567890".contains(text)
        || text.chars().all(|letter| text.starts_with(letter));
    match length {
        _ if is_common => None,
        ..6 => None,
        _ if !is_word && !is_number => Some(Place::Page),
        12.. => Some(Place::Page),
        8.. => Some(Place::Log),
        _ => is_number.then_some(Place::Log),
    }
}

#[derive(Clone, Copy)]
struct Form {
    from: Place,
    extent: Extent,
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Anywhere,
    WholeWord,
    /// The characters at its ends hold bits of the secret too.
    Base64,
}

pub struct Matcher {
    pub affects_pages: bool,
    automaton: AhoCorasick,
    /// One for each pattern.
    forms: Vec<Form>,
    /// The name and text of those that are not masked everywhere.
    weak: Vec<(String, String)>,
    /// The names of the headers that the caller set.
    set_names: Vec<String>,
}

impl Matcher {
    fn of<'a>(secrets: impl Iterator<Item = &'a Secret>) -> Option<Self> {
        let (mut patterns, mut weak, mut set_names) = (Vec::new(), Vec::new(), Vec::new());
        for secret in secrets {
            patterns.extend(secret.patterns());
            if !secret.is_doubtful && reach(&secret.text) != Some(Place::Page) {
                weak.push((secret.name.clone(), secret.text.clone()));
            }
            set_names.extend(secret.edit.is_none().then(|| secret.name.clone()));
        }
        let (patterns, forms): (Vec<_>, Vec<Form>) = patterns.into_iter().unzip();
        let automaton = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(patterns).ok()?;
        let affects_pages = forms.iter().any(|form| form.from == Place::Page);
        Some(Self { affects_pages, automaton, forms, weak, set_names })
    }

    pub(super) fn find(&self, place: Place, text: &[u8], found: &mut Vec<Span>) {
        for hit in self.automaton.find_overlapping_iter(text) {
            let (Form { from, extent }, mut span) = (self.forms[hit.pattern()], hit.range());
            let is_part_of_word = || is_in_word(text, span.start.checked_sub(1)) || is_in_word(text, Some(span.end));
            if from > place || (extent == Extent::WholeWord && is_part_of_word()) {
                continue;
            }
            if extent == Extent::Base64 {
                span.start -= usize::from(is_in_word(text, span.start.checked_sub(1)));
                span.end += usize::from(is_in_word(text, Some(span.end)));
                span.end += run_length(&text[span.end..text.len().min(span.end + 2)], |byte| byte == b'=');
            }
            match found.last_mut() {
                Some(last) if last.contains(&span.start) => last.end = last.end.max(span.end),
                _ => found.push(span),
            }
        }
    }

    /// The weak secrets that went into a field or header of this name. Under a password's name, that is all of them.
    pub(super) fn weak_under(&self, name: &str) -> impl Iterator<Item = &str> {
        let takes_any = !self.weak.is_empty() && names::reach(name) == Some(Place::Address);
        self.weak.iter().filter(move |(own, _)| takes_any || own.eq_ignore_ascii_case(name)).map(|(_, text)| &**text)
    }

    pub(super) fn is_weak_secret(&self, value: &str) -> bool {
        self.weak.iter().any(|(_, text)| text == value)
    }

    pub(super) fn is_set_header(&self, name: &str) -> bool {
        self.set_names.iter().any(|own| own.eq_ignore_ascii_case(name))
    }
}

impl Secret {
    fn patterns(&self) -> Vec<(Vec<u8>, Form)> {
        let (text, mut patterns) = (self.text.as_str(), Vec::new());
        let mut add = |bytes: &[u8], from: Place, extent| {
            let form = Form { from: if self.is_doubtful { Place::Log } else { from }, extent };
            let unescaped = Unescaped::of(bytes).map(|plain| plain.bytes).filter(|plain| plain != bytes);
            // A last backslash joins whatever follows it.
            let unescaped = unescaped.map(|plain| plain.strip_suffix(b"\\").unwrap_or(&plain).to_vec());
            patterns.extend(unescaped.filter(|plain| plain.len() >= 4).map(|plain| (plain, form)));
            patterns.push((bytes.to_vec(), form));
        };
        let Some(from) = reach(text) else {
            if text.len() >= 4 && !self.is_doubtful {
                add(BASE64.encode(text.as_bytes()).as_bytes(), Place::Log, Extent::WholeWord);
            }
            return patterns;
        };
        let is_unmistakable = from == Place::Page && text.len() >= SHORTEST_INSIDE_WORDS;
        let extent = if is_unmistakable { Extent::Anywhere } else { Extent::WholeWord };
        // The second is how a page that names no encoding sends it, and what `btoa` takes.
        let mut encodings = vec![text.as_bytes().into(), WINDOWS_1252.encode(text).0];
        encodings.dedup();
        for bytes in encodings {
            add(&bytes, from, extent);
            base64_cores(&bytes).iter().for_each(|core| add(core.as_bytes(), from, Extent::Base64));
        }
        let drafts = text.char_indices().take(LONGEST_DRAFT).map(|(at, _)| &text[..at]);
        for draft in drafts.filter(|draft| self.came_by_keys && reach(draft).is_some()) {
            add(draft.as_bytes(), Place::Log, Extent::WholeWord);
        }
        patterns
    }
}

/// The characters that only these bytes decide, wherever in a group of three they start.
fn base64_cores(bytes: &[u8]) -> Vec<String> {
    let mut cores = Vec::new();
    for lead in 0..3_usize {
        let shifted = [&[0; 2][..lead], bytes].concat();
        for alphabet in [&BASE64_NOPAD, &BASE64URL_NOPAD] {
            cores.push(alphabet.encode(&shifted)[(lead * 8).div_ceil(6)..shifted.len() * 8 / 6].to_owned());
        }
    }
    cores.dedup();
    cores
}
