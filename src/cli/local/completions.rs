//! Shell completions, made from the definitions that also give the parser and the help.

use argh::{ArgsInfo, CommandInfoWithArgs, FlagInfo, FlagInfoKind, FromArgValue, FromArgs};

use super::Local;
use crate::api::Result;
use crate::cli::{Arguments, Invocation};
use crate::commands::{Output, Reach};

/// Print a completion script for a shell.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "completions")]
#[argh(example = "source <(tabhand completions bash)\ntabhand completions fish | source")]
pub struct Completions {
    /// bash, zsh or fish
    #[argh(positional)]
    shell: Shell,
}

#[derive(FromArgValue)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Local for Completions {
    const REACH: Reach = Reach::Machine;

    fn run(self, _: &Invocation) -> Result<Output> {
        let root = Arguments::get_args_info();
        let mut levels = Vec::new();
        collect("tabhand".to_owned(), &root, &root, &mut levels);
        let script = match self.shell {
            Shell::Bash => fill(include_str!("completions/tabhand.bash"), &levels, Level::for_bash),
            Shell::Zsh => fill(include_str!("completions/tabhand.zsh"), &levels, Level::for_zsh),
            Shell::Fish => fill(include_str!("completions/tabhand.fish"), &levels, Level::for_fish),
        };
        Ok(super::Output::plain(script.trim_end()))
    }
}

/// What may follow one command, such as `tabhand tab`.
struct Level<'a> {
    path: String,
    /// Subcommands and flags, each with its description.
    words: Vec<(&'a str, &'a str)>,
    flags_with_values: Vec<&'a str>,
}

fn collect(path: String, command: &CommandInfoWithArgs, root: &CommandInfoWithArgs, levels: &mut Vec<Level<'static>>) {
    let is_own = |shared: &FlagInfo| command.flags.iter().any(|flag| flag.long == shared.long);
    let shared = root.flags.iter().filter(|flag| !is_own(flag));
    let flags = command.flags.iter().chain(shared).filter(|flag| !flag.hidden);
    let subcommands = command.commands.iter().map(|subcommand| (subcommand.name, subcommand.command.description));
    levels.push(Level {
        path: path.clone(),
        words: subcommands.chain(flags.clone().map(|flag| (flag.long, flag.description))).collect(),
        flags_with_values: flags.filter(|flag| flag.kind != FlagInfoKind::Switch).map(|flag| flag.long).collect(),
    });
    for subcommand in &command.commands {
        collect(format!("{path} {}", subcommand.name), &subcommand.command, root, levels);
    }
}

fn fill(template: &str, levels: &[Level<'static>], arm: fn(&Level<'static>) -> String) -> String {
    template.replace("# LEVELS\n", &levels.iter().map(arm).collect::<String>())
}

impl Level<'_> {
    fn for_bash(&self) -> String {
        let words: Vec<_> = self.words.iter().map(|(word, _)| *word).collect();
        format!("    '{}') offered='{}' valued='{}' ;;\n", self.path, words.join(" "), self.flags_with_values.join(" "))
    }

    fn for_zsh(&self) -> String {
        let valued = self.flags_with_values.join(" ");
        format!("    '{}') offered=({}) valued=({valued}) ;;\n", self.path, self.described(':'))
    }

    fn for_fish(&self) -> String {
        let valued = self.flags_with_values.join(" ");
        let offered = self.described('\t');
        format!("        case '{}'\n            set offered {offered}\n            set valued {valued}\n", self.path)
    }

    /// zsh and fish both read `'\''` as a quote inside quotes.
    fn described(&self, separator: char) -> String {
        let quoted = |(word, about): &(&str, &str)| format!("'{word}{separator}{}'", about.replace('\'', r"'\''"));
        self.words.iter().map(quoted).collect::<Vec<_>>().join(" ")
    }
}
