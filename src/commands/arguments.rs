//! The one pass that puts a command line into the order that argh accepts.
//!
//! It moves shared flags to the front, splits `--flag=value`, and puts positionals behind `--`, where negative numbers,
//! `-` and `help` are plain text.

use argh::{CommandInfoWithArgs, FlagInfo, FlagInfoKind};

use crate::api::{Failure, Result, openclaw};
use crate::text::spelling::nearest;

#[derive(Debug, Default)]
pub struct Arranged<'a> {
    /// The command's name and those of its subcommands.
    pub path: Vec<&'a str>,
    pub wants_help: bool,
    /// The command's first example.
    example: Option<&'static str>,
    shared: Vec<Word<'a>>,
    own: Vec<Word<'a>>,
    positionals: Vec<Word<'a>>,
}

/// A word, and what the help calls the argument that it is. That is blank for a command and for a flag.
pub type Word<'a> = (&'a str, &'static str);

impl<'a> Arranged<'a> {
    pub fn new(root: &CommandInfoWithArgs, arguments: &'a [String]) -> Result<Self> {
        let mut arranged = Self::default();
        let mut command = root;
        let mut words = arguments.iter().map(String::as_str);
        let mut flags_ended = false;
        while let Some(word) = words.next() {
            if flags_ended || !is_flag(word) {
                command = arranged.take_word(command, word)?;
            } else if word == "--" {
                flags_ended = true;
            } else if word == "--help" || word == "-h" {
                arranged.wants_help = true;
            } else if word == openclaw::IGNORED_FLAG || (arranged.is_refused_anyway() && word != "--json") {
                continue;
            } else {
                arranged.take_flag(root, command, word, &mut words)?;
            }
        }
        Ok(arranged)
    }

    pub fn for_argh(&self) -> Vec<&'a str> {
        self.named_words().into_iter().map(|(word, _)| word).collect()
    }

    pub fn named_words(&self) -> Vec<Word<'a>> {
        if self.wants_help {
            return self.path.iter().chain(&["--help"]).map(|word| (*word, "")).collect();
        }
        [&self.shared[..], &self.own, &[("--", "")], &self.positionals].concat()
    }

    /// Such a command has one answer, whatever comes with it.
    fn is_refused_anyway(&self) -> bool {
        self.path.first().is_some_and(|name| openclaw::IMPORT_COMMANDS.contains(name))
    }

    /// Returns the command that the words after this one belong to.
    fn take_word<'c>(&mut self, command: &'c CommandInfoWithArgs, word: &'a str) -> Result<&'c CommandInfoWithArgs> {
        if command.commands.is_empty() {
            let argument = command.positionals.get(self.positionals.len()).or(command.positionals.last());
            self.positionals.extend((!self.is_refused_anyway()).then_some((word, argument.map_or("", |it| it.name))));
        } else if let Some(subcommand) = command.commands.iter().find(|subcommand| subcommand.name == word) {
            self.path.push(word);
            self.own.push((word, ""));
            self.example = subcommand.command.examples.first().and_then(|examples| examples.lines().next());
            return Ok(&subcommand.command);
        } else if word == "help" {
            self.wants_help = true;
        } else if command.positionals.is_empty() {
            let names = command.commands.iter().map(|subcommand| subcommand.name);
            return Err(self.unknown("command", word, names));
        } else {
            self.own.push((word, ""));
        }
        Ok(command)
    }

    fn take_flag(
        &mut self,
        root: &CommandInfoWithArgs,
        command: &CommandInfoWithArgs,
        word: &'a str,
        rest: &mut impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        let (name, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        let is_named = |flag: &&FlagInfo| flag.long == name;
        // A command's own flag wins over a shared one of the same name, as in `wait --url`.
        let (flag, list) = match (command.flags.iter().find(is_named), root.flags.iter().find(is_named)) {
            (Some(flag), _) if !self.path.is_empty() => (flag, &mut self.own),
            (_, Some(flag)) => (flag, &mut self.shared),
            _ => return Err(self.unknown("flag", name, command.flags.iter().chain(root.flags).map(|flag| flag.long))),
        };
        match (&flag.kind, attached) {
            (FlagInfoKind::Switch, None) => list.push((name, "")),
            (FlagInfoKind::Switch, Some(_)) => return Err(Failure::invalid(format!("{name} takes no value"))),
            (FlagInfoKind::Option { arg_name }, _) => {
                let value = attached.or_else(|| rest.next());
                list.extend([
                    (name, ""),
                    (value.ok_or_else(|| Failure::invalid(format!("{name} needs a value")))?, *arg_name),
                ]);
            }
        }
        Ok(())
    }

    fn unknown<'k>(&self, kind: &str, given: &str, known: impl Iterator<Item = &'k str>) -> Failure {
        let guess =
            nearest(given, &known.collect::<Vec<_>>()).map(|name| format!("did you mean {name}? ")).unwrap_or_default();
        Failure::invalid(format!("unknown {kind} {given}")).advice(format!("{guess}{}", self.pointer_to_help()))
    }

    /// Puts what argh says of the command's own arguments on one line, with advice.
    pub fn complaint(&self, from_argh: &str) -> String {
        let complaint = from_argh.split_whitespace().collect::<Vec<_>>().join(" ");
        format!("{}; {}", complaint.trim_end_matches('.'), self.advice())
    }

    fn advice(&self) -> String {
        // An example is a format string, in which braces are doubled.
        let example =
            self.example.map(|line| format!("an example is `{}`; ", line.replace("{{", "{").replace("}}", "}")));
        example.unwrap_or_default() + &self.pointer_to_help()
    }

    fn pointer_to_help(&self) -> String {
        format!("see `{}`", [&["tabhand"], &self.path[..], &["--help"]].concat().join(" "))
    }
}

/// `-5`, `-.5`, `-` and `- a list item` are text.
fn is_flag(word: &str) -> bool {
    let name = word.split('=').next().unwrap_or(word);
    let starts_as_a_name = name.trim_start_matches('-').starts_with(char::is_alphabetic);
    word == "--" || (name.starts_with('-') && starts_as_a_name && !name.contains(char::is_whitespace))
}
