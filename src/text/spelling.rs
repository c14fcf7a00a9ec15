//! Guesses which known name a mistyped one stands for, by the pairs of letters that the two share.

use std::cmp::Reverse;

const MIN_PERCENT: usize = 50;

/// The likeliest name, unless even that is far off.
pub fn nearest<'k>(given: &str, known: &[&'k str]) -> Option<&'k str> {
    known
        .iter()
        .copied()
        .min_by_key(|name| Reverse(percent_alike(given, name)))
        .filter(|name| percent_alike(given, name) >= MIN_PERCENT)
}

/// Ignores case, hyphens and spaces.
pub fn percent_alike(given: &str, known: &str) -> usize {
    let (wanted, offered) = (pairs(given), pairs(known));
    200 * offered.iter().filter(|pair| wanted.contains(pair)).count() / (offered.len() + wanted.len())
}

/// A space is added at each end, so even an empty name has a pair.
fn pairs(name: &str) -> Vec<[u8; 2]> {
    let letters = format!(" {} ", name.replace(['-', ' '], "").to_lowercase());
    letters.as_bytes().windows(2).map(|pair| [pair[0], pair[1]]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_name_is_offered() {
        let known = ["click", "click-coords", "noSandbox"];
        let guesses = ["clik", "clickcoords", "no-sandbox", "tap", ""].map(|given| nearest(given, &known));
        assert_eq!(guesses, [Some("click"), Some("click-coords"), Some("noSandbox"), None, None]);
    }
}
