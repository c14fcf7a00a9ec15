//! Writes steps as the lines of a flow.

use super::Typed;
use super::pages::Move;
use crate::api::{Locator, Name};
use crate::text::glob::Glob;

/// One command, as it is put together.
pub struct Line {
    command: &'static str,
    positionals: Vec<String>,
    flags: Vec<String>,
    /// One of them could be taken for a flag.
    has_dash: bool,
}

impl Line {
    pub fn new(command: &'static str) -> Self {
        Self { command, positionals: Vec::new(), flags: Vec::new(), has_dash: false }
    }

    pub fn with(mut self, text: impl ToString) -> Self {
        let text = text.to_string();
        self.has_dash |= text.starts_with('-') && text.parse::<f64>().is_err();
        self.positionals.push(word(&text));
        self
    }

    pub fn typing(mut self, typed: &Typed) -> Self {
        match typed {
            Typed::Plain(text) => return self.with(text),
            Typed::Variable(_) => self.positionals.push(typed_word(typed)),
        }
        self
    }

    pub fn switch(mut self, flag: &str, is_on: bool) -> Self {
        self.flags.extend(is_on.then(|| format!("--{flag}")));
        self
    }

    pub fn option(mut self, flag: &str, value: Option<impl ToString>) -> Self {
        self.flags.extend(value.map(|value| format!("--{flag} {}", word(&value.to_string()))));
        self
    }

    pub fn typed_option(mut self, flag: &str, typed: Option<&Typed>) -> Self {
        match typed {
            Some(Typed::Plain(text)) => return self.option(flag, Some(text)),
            Some(variable) => self.flags.push(format!("--{flag} {}", typed_word(variable))),
            None => {}
        }
        self
    }

    pub fn finish(self) -> String {
        let (command, dashes) = ([self.command.to_owned()], ["--".to_owned()]);
        match self.has_dash {
            true => [&command[..], &self.flags, &dashes, &self.positionals].concat().join(" "),
            false => [&command[..], &self.positionals, &self.flags].concat().join(" "),
        }
    }
}

fn typed_word(typed: &Typed) -> String {
    match typed {
        Typed::Plain(text) => word(text),
        Typed::Variable(name) => format!("${{{name}}}"),
    }
}

/// Changes what a finished line types.
pub fn retype(line: &mut String, old: &Typed, new: &Typed) {
    let flags = line.len() - line.trim_end_matches(" --slowly").trim_end_matches(" --submit").len();
    let (command, flags) = line.split_at(line.len() - flags);
    let is_typing = command.starts_with("type ") || command.starts_with("insert-text ");
    if let Some(start) = command.strip_suffix(&typed_word(old)).filter(|start| is_typing && start.ends_with(' ')) {
        *line = format!("{start}{}{flags}", typed_word(new));
    }
}

/// Without its double quotes, if it reads the same so.
pub fn shortest(name: &Name) -> String {
    let bare = name.own.text();
    let reads_the_same = bare.parse() == Ok(Locator::Name(name.clone())) && !bare.contains(char::is_control);
    if reads_the_same { bare } else { name.to_string() }
}

/// A `${` is quoted in two parts, so that it starts no variable.
fn word(text: &str) -> String {
    let quoted = |part: &str| shlex::Quoter::new().allow_nul(true).quote(part).unwrap_or_default().into_owned();
    let parts: Vec<_> = text.split("${").collect();
    let parts = parts.iter().map(|part| if part.is_empty() && parts.len() > 1 { String::new() } else { quoted(part) });
    parts.collect::<Vec<_>>().join("'$''{'")
}

pub fn text(dropped: usize, moves: &[Move<'_>]) -> String {
    let mut lines = Vec::from_iter((dropped > 0).then(|| format!("# {dropped} earlier steps are no longer kept")));
    for each in moves {
        match each {
            Move::Open { url, label } => {
                lines.push(Line::new("open").with(url).option("label", label.as_ref()).finish())
            }
            Move::Focus(label) => lines.push(format!("focus {label}")),
            Move::Step { step, .. } => lines.extend(step.lines.iter().cloned()),
            Move::Arrive(address) => {
                let glob = address.pattern(Glob::escaped, "/", "*", "**");
                lines.push(Line::new("wait").option("url", Some(glob.replace("/***", "/**"))).finish());
            }
        }
    }
    lines.join("\n")
}
