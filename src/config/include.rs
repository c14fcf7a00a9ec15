//! Follows OpenClaw's `$include`, but only in the sections that we read. Other programs' sections may name files that
//! are not on this machine.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::document::{Document, parse_value};
use crate::api::{Explanation, Failure, Result};

pub(super) const INCLUDE: &str = "$include";
const MAX_DEPTH: usize = 10;
const MAX_FILES: usize = 100;

/// Takes the including file and the name in its `$include`, and returns the included file's path and text.
pub type LoadFile<'a> = &'a mut dyn FnMut(&Path, &str) -> Result<(PathBuf, String)>;

/// Replaces each `$include` with its files' content. Also returns why each file that is left out could not be used.
pub fn follow_includes(document: Document, file: &Path, load: LoadFile) -> (Document, Vec<Explanation>) {
    let mut resolver = IncludeResolver { load, chain: vec![file.to_owned()], files: 0, failures: Vec::new() };
    match resolver.follow(document.into(), "") {
        Value::Object(document) => (document, resolver.failures),
        _ => {
            let cause = format!("the file that {INCLUDE} names must hold one object, {{ ... }}");
            (Document::new(), vec![Explanation::new(cause)])
        }
    }
}

struct IncludeResolver<'a> {
    load: LoadFile<'a>,
    /// The files that led here, from the config to the one being read.
    chain: Vec<PathBuf>,
    files: usize,
    failures: Vec<Explanation>,
}

impl IncludeResolver<'_> {
    /// `prefix` is the keys that lead to the value, each with a dot after it.
    fn follow(&mut self, value: Value, prefix: &str) -> Value {
        match value {
            _ if !is_ours(prefix) => value,
            Value::Array(items) => items.into_iter().map(|item| self.follow(item, prefix)).collect(),
            Value::Object(mut members) => {
                let names = members.shift_remove(INCLUDE);
                for (key, member) in &mut members {
                    *member = self.follow(member.take(), &format!("{prefix}{key}."));
                }
                match names.map(|names| self.include(names, prefix)) {
                    None => members.into(),
                    Some(included) if members.is_empty() => included,
                    Some(included) => {
                        if !included.is_object() && !included.is_null() {
                            let cause = format!("{prefix}{INCLUDE} has keys beside it, so it must name an object");
                            self.failures.push(Explanation::new(cause));
                        }
                        merged(included, members.into())
                    }
                }
            }
            _ => value,
        }
    }

    fn include(&mut self, names: Value, prefix: &str) -> Value {
        let names = if let Value::Array(names) = names { names } else { vec![names] };
        let mut whole = if prefix.is_empty() { Document::new().into() } else { Value::Null };
        for name in names {
            match self.read(&name, prefix) {
                Ok(content) => whole = merged(whole, content),
                Err(failure) => {
                    let failure = failure.about(format_args!("{prefix}{INCLUDE} {name} cannot be used"));
                    self.failures.push(failure.explanation().clone());
                    break;
                }
            }
        }
        whole
    }

    fn read(&mut self, name: &Value, prefix: &str) -> Result<Value> {
        let name = name.as_str().ok_or_else(|| Failure::config("it must be a file's name, or a list of them"))?;
        self.files += 1;
        if self.chain.len() > MAX_DEPTH || self.files > MAX_FILES {
            return Err(Failure::config(format!("at most {MAX_FILES} files can be included, {MAX_DEPTH} deep")));
        }
        let (file, text) = (self.load)(&self.chain[self.chain.len() - 1], name)?;
        if self.chain.contains(&file) {
            return Err(Failure::config("it includes itself"));
        }
        let content = parse_value(&text)?;
        self.chain.push(file);
        let content = self.follow(content, prefix);
        self.chain.pop();
        Ok(content)
    }
}

fn is_ours(prefix: &str) -> bool {
    ["", "gateway.", "gateway.nodes."].contains(&prefix)
        || ["browser.", "gateway.auth.", "gateway.port.", "gateway.nodes.browser."]
            .iter()
            .any(|it| prefix.starts_with(it))
}

/// Lists are joined, objects merged, and otherwise the later value counts.
fn merged(earlier: Value, later: Value) -> Value {
    match (earlier, later) {
        (Value::Array(earlier), Value::Array(later)) => earlier.into_iter().chain(later).collect(),
        (Value::Object(mut members), Value::Object(later)) => {
            for (key, value) in later {
                let member = members.entry(key).or_insert(Value::Null);
                *member = merged(member.take(), value);
            }
            members.into()
        }
        (_, later) => later,
    }
}
