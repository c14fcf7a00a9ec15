//! OpenClaw's `$include`, in the sections that we read. Those of other programs may name files that are not here.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::document::{Document, parse_value};
use crate::api::{Explanation, Failure, Result};

pub(super) const INCLUDE: &str = "$include";
const DEEPEST: usize = 10;
const MOST_FILES: usize = 100;

/// Given the file that includes and the name that it gives, finds the included file and its text.
pub type Load<'a> = &'a mut dyn FnMut(&Path, &str) -> Result<(PathBuf, String)>;

/// Puts each included file's content in its place, and says which could not be used.
pub fn follow_includes(document: Document, file: &Path, load: Load) -> (Document, Vec<Explanation>) {
    let mut follower = Follower { load, chain: vec![file.to_owned()], files: 0, failures: Vec::new() };
    match follower.follow(document.into(), "") {
        Value::Object(document) => (document, follower.failures),
        _ => {
            let cause = format!("the file that {INCLUDE} names must hold one object, {{ ... }}");
            (Document::new(), vec![Explanation::new(cause)])
        }
    }
}

struct Follower<'a> {
    load: Load<'a>,
    /// From the config to the file that is being read.
    chain: Vec<PathBuf>,
    files: usize,
    failures: Vec<Explanation>,
}

impl Follower<'_> {
    /// `place` is the keys that lead to the value, each with a dot after it.
    fn follow(&mut self, value: Value, place: &str) -> Value {
        match value {
            _ if !is_ours(place) => value,
            Value::Array(items) => items.into_iter().map(|item| self.follow(item, place)).collect(),
            Value::Object(mut members) => {
                let names = members.shift_remove(INCLUDE);
                for (key, member) in &mut members {
                    *member = self.follow(member.take(), &format!("{place}{key}."));
                }
                match names.map(|names| self.include(names, place)) {
                    None => members.into(),
                    Some(included) if members.is_empty() => included,
                    Some(included) => {
                        if !included.is_object() && !included.is_null() {
                            let cause = format!("{place}{INCLUDE} has keys beside it, so it must name an object");
                            self.failures.push(Explanation::new(cause));
                        }
                        merged(included, members.into())
                    }
                }
            }
            _ => value,
        }
    }

    fn include(&mut self, names: Value, place: &str) -> Value {
        let names = if let Value::Array(names) = names { names } else { vec![names] };
        let mut whole = if place.is_empty() { Document::new().into() } else { Value::Null };
        for name in names {
            match self.read(&name, place) {
                Ok(content) => whole = merged(whole, content),
                Err(failure) => {
                    let failure = failure.about(format_args!("{place}{INCLUDE} {name} cannot be used"));
                    self.failures.push(failure.explanation().clone());
                    break;
                }
            }
        }
        whole
    }

    fn read(&mut self, name: &Value, place: &str) -> Result<Value> {
        let name = name.as_str().ok_or_else(|| Failure::config("it must be a file's name, or a list of them"))?;
        self.files += 1;
        if self.chain.len() > DEEPEST || self.files > MOST_FILES {
            return Err(Failure::config(format!("at most {MOST_FILES} files can be included, {DEEPEST} deep")));
        }
        let (file, text) = (self.load)(&self.chain[self.chain.len() - 1], name)?;
        if self.chain.contains(&file) {
            return Err(Failure::config("it includes itself"));
        }
        let content = parse_value(&text)?;
        self.chain.push(file);
        let content = self.follow(content, place);
        self.chain.pop();
        Ok(content)
    }
}

fn is_ours(place: &str) -> bool {
    ["", "gateway.", "gateway.nodes."].contains(&place)
        || ["browser.", "gateway.auth.", "gateway.port.", "gateway.nodes.browser."]
            .iter()
            .any(|it| place.starts_with(it))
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
