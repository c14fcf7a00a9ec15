//! Compares a name's TEXT with a page's words. Case, spacing, icons, a trailing `:` or `*` and a count don't matter.

use crate::api::values::name::Part;

/// How well a text fits. The better is the smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// TEXT has icons, a count or a star, and the page's text has the very same.
    Marks,
    Words,
    /// The page's text has a count in brackets that TEXT lacks, or another one.
    Count,
}

pub struct Pattern {
    /// The words of each literal stretch.
    stretches: Vec<String>,
    /// TEXT in lower case, if more than its words is in it.
    marked: Option<String>,
    icons: String,
    count: Option<String>,
    /// A word that every match holds. It spares most of a page from being taken apart.
    clue: String,
}

impl Pattern {
    pub fn of(part: &Part) -> Self {
        let whole = folded(&part.text());
        let stretches = match &part.stretches[..] {
            [only] => vec![words(&folded(only)).0],
            _ => starred(part),
        };
        let runs = stretches.iter().flat_map(|it| it.split(|c: char| !c.is_ascii_alphabetic()));
        let clue = runs.max_by_key(|run| run.len()).unwrap_or_default().to_owned();
        Self {
            count: words(&whole).1,
            icons: icons(&whole),
            marked: (stretches[..] != [&*whole]).then_some(whole),
            stretches,
            clue,
        }
    }

    pub fn fit(&self, text: &str) -> Option<Fit> {
        let clue = self.clue.as_bytes();
        if !clue.is_empty() && !text.as_bytes().windows(clue.len()).any(|run| run.eq_ignore_ascii_case(clue)) {
            return None;
        }
        let whole = folded(text);
        if self.marked.as_ref() == Some(&whole) {
            return Some(Fit::Marks);
        }
        // Icons are no words, but a thumb up is never a thumb down.
        let own_icons = icons(&whole);
        let has_other_icons = !self.icons.is_empty() && !own_icons.is_empty() && own_icons != self.icons;
        let (words, count) = words(&whole);
        let fit = match self.covers(&words) {
            _ if self.stretches.len() > 1 && self.covers(&whole) => Some(Fit::Words),
            true if count != self.count => Some(Fit::Count),
            is_covered => is_covered.then_some(Fit::Words),
        };
        fit.filter(|_| !has_other_icons)
    }

    /// Among records and options a number tells one from another, as in "Report (2)". So TEXT's own has to be there.
    pub fn fit_keeping_count(&self, text: &str) -> Option<Fit> {
        self.fit(text).filter(|fit| self.allows(*fit))
    }

    pub fn allows(&self, fit: Fit) -> bool {
        fit != Fit::Count || self.count.is_none()
    }

    /// For the words of an element whose count is drawn as a badge. TEXT may hold an earlier count.
    pub fn fit_beside_badge(&self, text: &str) -> Option<Fit> {
        let [wanted] = &self.stretches[..] else { return None };
        let uncounted = wanted.trim_matches(|c: char| c.is_ascii_digit() || c == ' ');
        (uncounted == words(&folded(text)).0).then_some(Fit::Words)
    }

    fn covers(&self, text: &str) -> bool {
        match &self.stretches[..] {
            [first, middle @ .., last] => {
                let between = text.strip_prefix(first.as_str()).and_then(|rest| rest.strip_suffix(last.as_str()));
                middle.iter().fold(between, |rest, stretch| Some(rest?.split_once(stretch.as_str())?.1)).is_some()
            }
            only => only.first().is_some_and(|only| only == text),
        }
    }
}

/// A space beside a star counts, so that `Invoice 4 *` does not mean invoice 41.
fn starred(part: &Part) -> Vec<String> {
    let last = part.stretches.len() - 1;
    let stretch = |(at, text): (usize, &String)| {
        let inner = folded(text);
        let space = |is_there: bool| if is_there && !inner.is_empty() { " " } else { "" };
        let (before, after) = (at > 0 && text.starts_with(' '), at < last && text.ends_with(' '));
        format!("{}{inner}{}", space(before), space(after))
    };
    part.stretches.iter().enumerate().map(stretch).collect()
}

/// In lower case, with single spaces and plain quotes.
pub fn folded(text: &str) -> String {
    let plain = |letter| match letter {
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2069}' | '\u{fe0f}' | '\u{feff}' => None,
        _ => Some(letter),
    };
    let letters: String = text.chars().filter_map(plain).flat_map(char::to_lowercase).collect();
    letters.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Arrows, shapes, dingbats, emoji and the glyphs of icon fonts.
fn is_icon(letter: char) -> bool {
    matches!(letter, '«' | '»' | '‹' | '›' | '×' | '•' | '·' | '⋮' | '⋯' | '\u{2190}'..='\u{21ff}')
        || matches!(letter, '\u{2300}'..='\u{23ff}' | '\u{25a0}'..='\u{27ff}' | '\u{2900}'..='\u{297f}')
        || matches!(letter, '\u{2b00}'..='\u{2bff}' | '\u{e000}'..='\u{f8ff}' | '\u{1f000}'..='\u{1faff}')
}

/// As in "+ New" and "Next >". Beside a number it is a sign.
fn is_drawn_in_ascii(word: &str, text: &str) -> bool {
    word.chars().all(|c| matches!(c, '+' | '<' | '>')) && !text.contains(|c: char| c.is_ascii_digit())
}

fn icons(folded: &str) -> String {
    let drawn = folded.split(' ').filter(|word| is_drawn_in_ascii(word, folded)).flat_map(str::chars);
    folded.chars().filter(|letter| is_icon(*letter)).chain(drawn).collect()
}

/// What is left without the marks that don't matter, and the count among those. A text of only marks stays whole.
fn words(folded: &str) -> (String, Option<String>) {
    let mut kept: Vec<_> = folded.split(|c| c == ' ' || is_icon(c)).filter(|word| !word.is_empty()).collect();
    kept.pop_if(|last| is_drawn_in_ascii(last, folded));
    let start = usize::from(kept.first().is_some_and(|first| is_drawn_in_ascii(first, folded)));
    let joined = kept[start..].join(" ");
    let is_mark = |c| matches!(c, ':' | '：' | '*' | '…' | ' ');
    let bare = joined.trim_start_matches("* ").trim_end_matches(is_mark).trim_end_matches("...").trim_end();
    // Four digits in a row are more likely a year.
    let is_count = |count: &str| {
        count
            .trim_end_matches('+')
            .split(',')
            .all(|group| (1..=3).contains(&group.len()) && group.bytes().all(|it| it.is_ascii_digit()))
    };
    let counted = bare.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).filter(|(_, count)| is_count(count));
    let bare = counted.map_or(bare, |(before, _)| before.trim_end());
    if bare.is_empty() {
        (folded.to_owned(), None)
    } else {
        (bare.to_owned(), counted.map(|(_, count)| count.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Name;

    fn fits(typed: &str, text: &str) -> bool {
        Pattern::of(&Name::parse_typed(typed).unwrap().own).fit(text).is_some()
    }

    #[test]
    fn marks_do_not_matter() {
        for (typed, text) in [
            ("save  AS", "💾 Save as…"),
            ("Town", "Town: *"),
            ("Town *", "Town *"),
            ("Town:", "* Town"),
            ("Inbox", "Inbox (99+)"),
            ("Inbox (3)", "Inbox (4)"),
            ("New", "+ New"),
            ("Next", "Next ›"),
            ("×", "×"),
            ("Don't", "Don’t"),
            ("ÉTÉ", "été"),
            ("In*e 41*", "Invoice 412"),
            ("*", ""),
        ] {
            assert!(fits(typed, text), "{typed} in {text}");
        }
    }

    #[test]
    fn words_do() {
        for (typed, text) in [
            ("Delete", "Delete all"),
            ("Invoice", "Invoice 41"),
            ("Invoice 4 *", "Invoice 41 paid"),
            ("Budget (2024)", "Budget (2023)"),
            ("C", "C++"),
            ("5", "+ 5"),
            ("👍 3", "👎 3"),
            ("›", "»"),
            ("run", "run()"),
            ("a*a", "a"),
        ] {
            assert!(!fits(typed, text), "{typed} in {text}");
        }
    }
}
