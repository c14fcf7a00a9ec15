//! URL globs: `*` stops at `/`, `**` does not, `{a,b}` is either, `\` escapes, and all else is literal.

use super::quote::backslashed;

/// A pattern as a small automaton, so that matching takes pattern length times URL length at worst.
#[derive(Clone, Debug)]
pub struct Glob(Vec<Step>);

#[derive(Clone, Debug)]
enum Step {
    Literal(char),
    WithinSegment,
    Anything,
    /// Continues at each of these steps without consuming a character.
    Branch(Vec<usize>),
}

/// A `{` that has not met its `}` yet.
struct OpenGroup {
    start: usize,
    alternatives: Vec<usize>,
}

impl Glob {
    /// A brace without its partner is literal.
    pub fn new(pattern: &str) -> Self {
        let (mut steps, mut groups) = (Vec::new(), Vec::<OpenGroup>::new());
        let mut letters = pattern.chars().peekable();
        while let Some(letter) = letters.next() {
            let next = steps.len() + 1;
            let step = match (letter, groups.last_mut()) {
                ('\\', _) => Step::Literal(letters.next().unwrap_or('\\')),
                ('*', _) if letters.next_if_eq(&'*').is_some() => Step::Anything,
                ('*', _) => Step::WithinSegment,
                ('{', _) => {
                    groups.push(OpenGroup { start: steps.len(), alternatives: vec![next] });
                    Step::Literal('{')
                }
                (',', Some(group)) => {
                    group.alternatives.push(next);
                    Step::Literal(',')
                }
                ('}', Some(group)) => {
                    for after_comma in &group.alternatives[1..] {
                        steps[after_comma - 1] = Step::Branch(vec![next]);
                    }
                    steps[group.start] = Step::Branch(std::mem::take(&mut group.alternatives));
                    groups.pop();
                    Step::Branch(vec![next])
                }
                _ => Step::Literal(letter),
            };
            steps.push(step);
        }
        Self(steps)
    }

    /// A pattern for exactly this text.
    pub fn escaped(text: &str) -> String {
        backslashed(text, "\\*{},")
    }

    /// Whether the pattern covers the whole of `url`.
    pub fn matches(&self, url: &str) -> bool {
        let mut live = vec![false; self.0.len() + 1];
        live[0] = true;
        self.follow_empty_moves(&mut live);
        let mut next = live.clone();
        for letter in url.chars() {
            next.fill(false);
            for (at, step) in self.0.iter().enumerate().filter(|(at, _)| live[*at]) {
                match step {
                    Step::Literal(wanted) if *wanted == letter => next[at + 1] = true,
                    Step::WithinSegment if letter != '/' => next[at] = true,
                    Step::Anything => next[at] = true,
                    _ => {}
                }
            }
            if !next.contains(&true) {
                return false;
            }
            self.follow_empty_moves(&mut next);
            std::mem::swap(&mut live, &mut next);
        }
        live[self.0.len()]
    }

    /// One pass is enough, as every move goes forward.
    fn follow_empty_moves(&self, live: &mut [bool]) {
        for (at, step) in self.0.iter().enumerate() {
            match step {
                Step::WithinSegment | Step::Anything if live[at] => live[at + 1] = true,
                Step::Branch(targets) if live[at] => targets.iter().for_each(|target| live[*target] = true),
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_whole_urls() {
        for (pattern, url, expected) in [
            ("**/dash", "http://a/b/dash", true),
            ("**/dash", "http://a/dash/b", false),
            ("http://a/*", "http://a/b", true),
            ("http://a/*", "http://a/b/c", false),
            ("**/*.{png,j{p,pe}g}", "http://a/b.jpeg", true),
            ("**/*.{png,jpg}", "http://a/b.png,jpg", false),
            ("a{,b}c", "ac", true),
            ("**?q=1", "http://a/xq=1", false),
            ("**{a,b", "x{a,b", true),
            ("a\\*", "ab", false),
        ] {
            assert_eq!(Glob::new(pattern).matches(url), expected, "{pattern} on {url}");
        }
    }
}
