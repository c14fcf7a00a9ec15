//! Splits a flow into its commands, and those into words. Quoting is the shell's.

pub const MOST_BYTES: usize = 512 << 10;
pub const MOST_COMMANDS: usize = 2000;
/// Each line with a quote that does not close the open one costs another pass over the command.
const MOST_QUOTED_LINES: usize = 100;

/// Unicode reserves these two for a program's own use. They enclose a variable's name in a word.
const MARKS: [char; 2] = ['\u{fdd0}', '\u{fdd1}'];

#[derive(Debug, PartialEq)]
pub struct Statement {
    /// Where it starts, counted from 1.
    pub line: usize,
    /// Never empty. `filled` puts in the variables.
    pub words: Vec<String>,
}

/// An error names its line.
pub fn statements(script: &str) -> Result<Vec<Statement>, String> {
    if script.len() > MOST_BYTES {
        return Err(format!("a flow is at most {} KiB", MOST_BYTES >> 10));
    }
    let script = script.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let (mut lines, mut found) = ((1..).zip(script.split('\n')), Vec::new());
    if let Some((line, _)) = lines.clone().find(|(_, text)| text.contains(MARKS) || text.contains('\0')) {
        return Err(format!("line {line}: it holds a character that is not text"));
    }
    while let Some((line, first)) = lines.next() {
        let rest = lines.by_ref().map(|(_, text)| text);
        let mut words = words_of(first, rest).map_err(|cause| format!("line {line}: {cause}"))?;
        // Lines are often pasted from a shell.
        if words.len() > 1 && words[0] == "tabhand" {
            words.remove(0);
        }
        found.extend((!words.is_empty()).then_some(Statement { line, words }));
        if found.len() > MOST_COMMANDS {
            return Err(format!("a flow has at most {MOST_COMMANDS} commands"));
        }
    }
    Ok(found)
}

/// A command goes on after a backslash, and a quoted word may go on over more lines.
fn words_of<'a>(first: &str, mut rest: impl Iterator<Item = &'a str>) -> Result<Vec<String>, &'static str> {
    let mut text = marked(first);
    let goes_on = |text: &str| shlex::split(text).is_none() && text.strip_suffix('\\').and_then(shlex::split).is_some();
    for joined in 0.. {
        if !goes_on(&text) {
            break;
        }
        if joined == MOST_QUOTED_LINES {
            return Err("backslashes join more than 100 lines");
        }
        text.pop();
        text += &marked(rest.next().ok_or("a backslash ends the last line")?);
    }
    if let Some(words) = shlex::split(&text) {
        return Ok(words);
    }
    // Two apostrophes on different lines must not swallow what lies between them.
    if !opens_quoted_word(&text) {
        return Err("a quote is not closed; put a word with an apostrophe in double quotes");
    }
    let mut tries = 0;
    for more in rest {
        text.extend(["\n", &marked(more)]);
        if !more.contains(['\'', '"']) {
            continue;
        }
        tries += 1;
        match shlex::split(&text) {
            Some(words) => return Ok(words),
            None if tries == MOST_QUOTED_LINES => break,
            None => {}
        }
    }
    Err("a quote is not closed")
}

/// Whether the word that is left open starts with a quote.
fn opens_quoted_word(line: &str) -> bool {
    let whole_words = shlex::Shlex::new(line).count();
    let starts =
        line.rmatch_indices(['\'', '"']).map(|(at, _)| &line[..at]).filter(|before| before.ends_with([' ', '\t']));
    starts.take(MOST_QUOTED_LINES).any(|before| shlex::split(before).is_some_and(|words| words.len() == whole_words))
}

/// Marks each `${NAME}`, in whatever quotes it stands, unless a backslash comes before it.
fn marked(line: &str) -> String {
    let (mut text, mut rest) = (String::new(), line);
    while let Some((before, after)) = rest.split_once("${") {
        let length = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len());
        let is_escaped = (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
        text.push_str(before);
        if length > 0 && after[length..].starts_with('}') && !is_escaped {
            text.extend([MARKS[0]].into_iter().chain(after[..length].chars()).chain([MARKS[1]]));
            rest = &after[length + 1..];
        } else {
            text.push_str("${");
            rest = after;
        }
    }
    text + rest
}

/// The names of the variables in a word.
pub fn variables(word: &str) -> impl Iterator<Item = &str> {
    word.split(MARKS).skip(1).step_by(2)
}

/// The word with each variable replaced. What a value holds is never read again.
pub fn filled(word: &str, value_of: impl Fn(&str) -> String) -> String {
    word.split(MARKS).enumerate().map(|(at, part)| if at % 2 == 1 { value_of(part) } else { part.to_owned() }).collect()
}

/// The word as it was written.
pub fn unfilled(word: &str) -> String {
    filled(word, |name| format!("${{{name}}}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(script: &str) -> Result<Vec<String>, String> {
        let words = |Statement { line, words }| format!("{line}:{}", filled(&words.join("|"), str::to_uppercase));
        statements(script).map(|all| all.into_iter().map(words).collect())
    }

    #[test]
    fn words_are_split_as_a_shell_splits_them() {
        let script = "\u{feff}# it's a ${note}\r\n\r\ntabhand click 'a \"${b}\"' x#y # z\rtype \"1\n\n2\" \\${c} '$''{d}' ${} ''\nback";
        assert_eq!(read(script).unwrap(), ["3:click|a \"B\"|x#y", "4:type|1\n\n2|${c}|${d}|${}|", "7:back"]);
        let joined = "type a \\\r\n  b\\\nc # d\\\ntype e f\\\\\nback";
        assert_eq!(read(joined).unwrap(), ["1:type|a|bc", "4:type|e|f\\", "5:back"]);
    }

    #[test]
    fn a_mistake_names_its_line() {
        for (script, cause) in [
            ("back\ntype Name O'Brien\nclick x\ntype Town L'Aquila", "line 2: a quote is not closed"),
            ("click 'Sign in\nclick 'Next'", "line 1: a quote is not closed"),
            ("back\nclick x \\", "line 2: a backslash ends the last line"),
            (&"a \\\n".repeat(200), "line 1: backslashes join more than 100"),
            ("back\n\nclick \u{fdd0}x\u{fdd1}", "line 3: it holds"),
            (&"back\n".repeat(MOST_COMMANDS + 1), "a flow has at most 2000"),
            (&" ".repeat(MOST_BYTES + 1), "a flow is at most 512 KiB"),
        ] {
            assert!(read(script).is_err_and(|error| error.starts_with(cause)), "{cause}");
        }
    }
}
