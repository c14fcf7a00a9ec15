//! Holds the help's examples and the docs to the commands and routes that exist.

use argh::{ArgsInfo, CommandInfoWithArgs};

use super::{Arguments, parse};
use crate::api::routes::ROUTES;

/// Every command and subcommand, with the words that lead to it.
fn commands() -> Vec<(Vec<&'static str>, CommandInfoWithArgs)> {
    let (mut found, mut pending) = (Vec::new(), vec![(Vec::new(), Arguments::get_args_info())]);
    while let Some((path, command)) = pending.pop() {
        pending.extend(command.commands.iter().map(|it| ([&path[..], &[it.name]].concat(), it.command.clone())));
        found.push((path, command));
    }
    found
}

fn mentions(line: &str, word: &str) -> bool {
    line.split(|c: char| !c.is_alphanumeric() && c != '-').any(|found| found == word)
}

/// As a shell splits a command, up to a pipe, a redirection or a comment.
fn shell_words(command: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for c in command.chars() {
        match (quote, c) {
            (None, '|' | '&' | '<' | '>' | ')' | '#') => break,
            (None, ' ') => words.extend(word.take()),
            (None, '"' | '\'') => (quote, word) = (Some(c), Some(word.unwrap_or_default())),
            (Some(open), _) if open == c => quote = None,
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.into_iter().chain(word).collect()
}

#[test]
fn every_command_and_flag_is_in_the_docs() {
    let mut missing = Vec::new();
    for (path, command) in commands() {
        let is_about_it = |line: &&str| {
            path.first().is_none_or(|first| line.contains(&format!("tabhand {first}")))
                && path.iter().all(|word| mentions(line, word))
        };
        let lines: Vec<_> = include_str!("../../docs/cli.md").lines().filter(is_about_it).collect();
        let flags = command.flags.iter().filter(|flag| !flag.hidden && flag.long != "--help");
        let absent = flags.filter(|flag| !lines.iter().any(|line| mentions(line, flag.long)));
        missing.extend(lines.is_empty().then(|| path.join(" ")));
        missing.extend(absent.map(|flag| format!("{} {}", path.join(" "), flag.long)));
    }
    assert!(missing.is_empty(), "docs/cli.md lacks: {missing:#?}");
}

#[test]
fn every_route_is_in_the_docs() {
    let names = ROUTES.iter().map(|route| format!("`{} {}`", route.method.as_str(), route.path));
    let missing: Vec<_> = names.filter(|name| !include_str!("../../docs/http-api.md").contains(name)).collect();
    assert!(missing.is_empty(), "docs/http-api.md lacks: {missing:#?}");
}

#[test]
fn every_kind_of_action_is_in_the_docs() {
    let has_row = |name: &str| {
        include_str!("../../docs/actions.md")
            .lines()
            .any(|line| line.starts_with('|') && line.contains(&format!("`{name}`")))
    };
    let missing: Vec<_> =
        crate::api::actions::KINDS.iter().map(|kind| kind.name).filter(|name| !has_row(name)).collect();
    assert!(missing.is_empty(), "docs/actions.md lacks: {missing:#?}");
}

#[test]
fn every_command_has_examples_that_parse() {
    let mut faults = Vec::new();
    for (path, command) in commands() {
        if path.len() == 1 && command.examples.is_empty() && !command.description.starts_with("Unsupported") {
            faults.push(format!("{} has no example", path[0]));
        }
        // argh's examples are format strings.
        let examples = command.examples.join("\n").replace("{{", "{").replace("}}", "}");
        for example in examples.lines().flat_map(|line| line.split("tabhand ").skip(1)) {
            let complaint = parse(&shell_words(example)).err().and_then(|output| output.failure);
            faults.extend(complaint.map(|complaint| format!("tabhand {example}: {complaint}")));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
