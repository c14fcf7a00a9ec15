//! Finds the known secrets in a text, in each encoding that a page may give them.

use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::noncontiguous::NFA;
use data_encoding::{BASE64, BASE64_NOPAD, BASE64URL_NOPAD};
use encoding_rs::WINDOWS_1252;

use super::escapes::Unescaped;
use super::known::Secret;
use super::{Place, Span, is_alphanumeric_at, names, run_length, stored};

const MAX_PREFIX_CHARS: usize = 64;
/// A shorter secret is masked only where it is a whole word.
const MIN_BYTES_INSIDE_WORD: usize = 8;
/// Passwords that are also ordinary words in pages and logs.
const COMMON_WORDS: [&str; 16] = [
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

/// The first place in which this secret is masked wherever it occurs. `None` if it is too likely to occur by chance:
/// masking it there would spoil ordinary text, and give the secret away.
pub(super) fn masked_from(text: &str) -> Option<Place> {
    let length = text.chars().count();
    let is_word = text.chars().all(char::is_alphabetic);
    let is_number = text.chars().all(|letter| letter.is_ascii_digit() || ".,-".contains(letter));
    let is_common = COMMON_WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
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
struct PatternRule {
    from: Place,
    extent: Extent,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Anywhere,
    WholeWord,
    /// The base64 characters next to the match hold bits of the secret too, so they are masked with it.
    Base64,
}

pub struct Matcher {
    pub affects_pages: bool,
    /// `AhoCorasick` would bring two more kinds of automaton into the binary.
    automaton: NFA,
    /// One for each of the automaton's patterns, in the same order.
    rules: Vec<PatternRule>,
    /// The name and text of each weak secret: one that is too ordinary to be masked in every place.
    weak: Vec<(String, String)>,
    /// The names of the headers that the caller set.
    header_names: Vec<String>,
}

impl Matcher {
    pub(super) fn of<'a>(
        secrets: impl Iterator<Item = &'a Secret>,
        stored: impl Iterator<Item = &'a String>,
    ) -> Option<Self> {
        let (mut patterns, mut weak, mut header_names) = (Vec::new(), Vec::new(), Vec::new());
        for secret in secrets {
            patterns.extend(secret.patterns());
            if !secret.is_doubtful && masked_from(&secret.text) != Some(Place::Page) {
                weak.push((secret.name.clone(), secret.text.clone()));
            }
            header_names.extend(secret.edit.is_none().then(|| secret.name.clone()));
        }
        for (pattern, extent) in stored.flat_map(|value| stored::patterns(value)) {
            patterns.push((pattern, PatternRule { from: Place::Data, extent }));
        }
        let (patterns, rules): (Vec<_>, Vec<PatternRule>) = patterns.into_iter().unzip();
        let automaton = NFA::new(patterns).ok()?;
        let affects_pages = rules.iter().any(|rule| rule.from <= Place::Page);
        Some(Self { affects_pages, automaton, rules, weak, header_names })
    }

    pub(super) fn find(&self, place: Place, text: &[u8], found: &mut Vec<Span>) {
        let hits = self.automaton.try_find_overlapping_iter(text.into()).expect("a standard NFA finds overlaps");
        for hit in hits {
            let (PatternRule { from, extent }, mut span) = (self.rules[hit.pattern()], hit.range());
            let is_part_of_word =
                || is_alphanumeric_at(text, span.start.checked_sub(1)) || is_alphanumeric_at(text, Some(span.end));
            if from > place || (extent == Extent::WholeWord && is_part_of_word()) {
                continue;
            }
            if extent == Extent::Base64 {
                span.start -= usize::from(is_alphanumeric_at(text, span.start.checked_sub(1)));
                span.end += usize::from(is_alphanumeric_at(text, Some(span.end)));
                span.end += run_length(&text[span.end..text.len().min(span.end + 2)], |byte| byte == b'=');
            }
            match found.last_mut() {
                Some(last) if last.contains(&span.start) => last.end = last.end.max(span.end),
                _ => found.push(span),
            }
        }
    }

    /// The weak secrets that went into a field or header of this name. If the name means "password", all weak secrets.
    pub(super) fn weak_secrets_for(&self, name: &str) -> impl Iterator<Item = &str> {
        let takes_any = !self.weak.is_empty() && names::masked_from(name) == Some(Place::Address);
        self.weak.iter().filter(move |(own, _)| takes_any || own.eq_ignore_ascii_case(name)).map(|(_, text)| &**text)
    }

    pub(super) fn is_weak_secret(&self, value: &str) -> bool {
        self.weak.iter().any(|(_, text)| text == value)
    }

    pub(super) fn is_set_header(&self, name: &str) -> bool {
        self.header_names.iter().any(|own| own.eq_ignore_ascii_case(name))
    }
}

impl Secret {
    fn patterns(&self) -> Vec<(Vec<u8>, PatternRule)> {
        let (text, mut patterns) = (self.text.as_str(), Vec::new());
        let mut add = |bytes: &[u8], from: Place, extent| {
            let rule = PatternRule { from: if self.is_doubtful { Place::Log } else { from }, extent };
            let unescaped = Unescaped::of(bytes).map(|plain| plain.bytes).filter(|plain| plain != bytes);
            // A final backslash would escape whatever follows it in a text, so it is left out.
            let unescaped = unescaped.map(|plain| plain.strip_suffix(b"\\").unwrap_or(&plain).to_vec());
            patterns.extend(unescaped.filter(|plain| plain.len() >= 4).map(|plain| (plain, rule)));
            patterns.push((bytes.to_vec(), rule));
        };
        let Some(from) = masked_from(text) else {
            if text.len() >= 4 && !self.is_doubtful {
                add(BASE64.encode(text.as_bytes()).as_bytes(), Place::Log, Extent::WholeWord);
            }
            return patterns;
        };
        let is_unmistakable = from == Place::Page && text.len() >= MIN_BYTES_INSIDE_WORD;
        let extent = if is_unmistakable { Extent::Anywhere } else { Extent::WholeWord };
        // A page that names no encoding sends Windows-1252, which is also what `btoa` takes.
        let mut encodings = vec![text.as_bytes().into(), WINDOWS_1252.encode(text).0];
        encodings.dedup();
        for bytes in encodings {
            add(&bytes, from, extent);
            base64_cores(&bytes).iter().for_each(|core| add(core.as_bytes(), from, Extent::Base64));
        }
        let prefixes = text.char_indices().take(MAX_PREFIX_CHARS).map(|(at, _)| &text[..at]);
        for prefix in prefixes.filter(|prefix| self.typed_by_key && masked_from(prefix).is_some()) {
            add(prefix.as_bytes(), Place::Log, Extent::WholeWord);
        }
        patterns
    }
}

/// The base64 characters that depend only on these bytes, for each of the three offsets at which they can start in
/// longer data.
pub(super) fn base64_cores(bytes: &[u8]) -> Vec<String> {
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
