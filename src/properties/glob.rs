//! A glob matches what a slow and obvious matcher does, and text that is escaped matches only itself.

use super::two_texts;
use crate::text::glob::Glob;

/// A pattern, a line break and a URL.
pub const EXAMPLES: &[&[u8]] =
    &[b"**/*.{png,j{p,pe}g}\nhttp://a/b.jpeg", b"http://a/*?q\nhttp://a/b?q", b"a{,b}\\*{c\na*{c", b"*/***\n/"];

pub fn check(input: &[u8]) {
    // Matching takes the product of the two lengths.
    let (pattern, url) = two_texts(&input[..input.len().min(200)]);
    let matched = Glob::new(&pattern).matches(&url);
    if pattern.len() <= 24 && url.len() <= 24 && !pattern.contains(['{', '\\']) {
        assert_eq!(matched, matches_by_trial(&pattern, &url), "{pattern:?} on {url:?}");
    }
    let exact = escaped(&url);
    assert!(Glob::new(&exact).matches(&url));
    assert_eq!(Glob::new(&exact).matches(&pattern), pattern == url);
    let either = Glob::new(&format!("**{{{},{exact}}}", escaped(&pattern)));
    assert!(either.matches(&url) && either.matches(&format!("a/{pattern}")));
    assert_eq!(Glob::new("*").matches(&url), !url.contains('/'));
}

fn escaped(text: &str) -> String {
    text.chars().flat_map(|letter| ['\\', letter]).collect()
}

fn matches_by_trial(pattern: &str, url: &str) -> bool {
    let Some(first) = pattern.chars().next() else { return url.is_empty() };
    if first != '*' {
        return url.strip_prefix(first).is_some_and(|rest| matches_by_trial(&pattern[first.len_utf8()..], rest));
    }
    let reach = if pattern.starts_with("**") { url.len() } else { url.find('/').unwrap_or(url.len()) };
    (0..=reach).filter_map(|at| url.get(at..)).any(|rest| matches_by_trial(pattern.trim_start_matches('*'), rest))
}
