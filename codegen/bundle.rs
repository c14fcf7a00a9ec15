//! Turns the page's ES modules into pieces of one script, since an isolated world cannot load modules.
//!
//! The result is Rust source for `src/page/script/modules.rs`. A module and its imports, put between `OPENING` and
//! `CLOSING`, make a function that passes their exports, by path, to `install` in `main.js`. Modules may use `import {
//! a, b } from './x.js';` and `export` before a declaration, and nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use super::packing::deflate;

/// Scripts in this folder are sent to the page one by one.
const STANDALONE: &str = "standalone";

/// In an attached browser, the isolated world outlives our connection. So this drops what an earlier connection left
/// there.
const OPENING: &str = "function (owner, firstNumber) {
'use strict';
if (globalThis.tabhandOwner !== owner) Object.assign(globalThis, { tabhandOwner: owner, tabhandModules: {}, tabhandCall: undefined });
const $modules = globalThis.tabhandModules;
";
const CLOSING: &str = "if (!globalThis.tabhandCall) $modules.main.install($modules, firstNumber);\n}";

#[derive(Default)]
struct Bundle {
    started: BTreeSet<String>,
    /// For each finished module, the indices in `entries` of itself and of all that it imports.
    needs: BTreeMap<String, BTreeSet<usize>>,
    entries: Vec<String>,
}

pub fn bundle(root: &Path) -> String {
    let mut bundle = Bundle::default();
    for module in modules_in(root, "") {
        bundle.add(root, &module);
    }
    let ends = format!("const OPENING: &str = {OPENING:?};\nconst CLOSING: &str = {CLOSING:?};\n");
    format!("{ends}const MODULES: &[Module] = &[\n{}];\n", bundle.entries.concat())
}

fn modules_in(folder: &Path, prefix: &str) -> BTreeSet<String> {
    let mut modules = BTreeSet::new();
    for entry in fs::read_dir(folder).expect("the script folder is readable").flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if let Some(stem) = name.strip_suffix(".js") {
            modules.insert(format!("{prefix}{stem}"));
        } else if entry.path().is_dir() && name != STANDALONE {
            modules.extend(modules_in(&entry.path(), &format!("{prefix}{name}/")));
        }
    }
    modules
}

impl Bundle {
    /// Adds `module` after all that it imports.
    fn add(&mut self, root: &Path, module: &str) {
        if !self.started.insert(module.to_owned()) {
            return assert!(self.needs.contains_key(module), "{module}.js is part of an import cycle");
        }
        let source = without_comments(&root.join(format!("{module}.js")));
        let (mut body, mut exports, mut needs) = (String::new(), Vec::new(), BTreeSet::new());
        let mut lines = source.lines();
        while let Some(line) = lines.next() {
            if line.starts_with("import ") {
                let mut statement = line.to_owned();
                while !statement.ends_with(';') {
                    statement += lines.next().expect("an import ends with a semicolon");
                }
                let (names, path) = statement["import ".len()..].rsplit_once(" from ").expect("an import has a source");
                let imported = resolve(module, path.trim_matches(['\'', '"', ';']));
                self.add(root, &imported);
                needs.extend(&self.needs[&imported]);
                body += &format!("const {names} = $modules[{imported:?}];\n");
            } else if let Some(declaration) = line.strip_prefix("export ") {
                exports.push(declared_name(declaration));
                body += &format!("{declaration}\n");
            } else {
                body += &format!("{line}\n");
            }
        }
        let code = format!("$modules[{module:?}] ??= (() => {{\n{body}return {{ {} }};\n}})();\n", exports.join(", "));
        needs.insert(self.entries.len());
        let code = format!("Packed(b\"{}\")", deflate(code.as_bytes()).escape_ascii());
        self.entries
            .push(format!("Module {{ name: {module:?}, needs: &{:?}, code: {code} }},\n", Vec::from_iter(&needs)));
        self.needs.insert(module.to_owned(), needs);
    }
}

/// Reads a script without its comments, which would otherwise be sent to every document or with every call.
pub fn without_comments(script: &Path) -> String {
    let source = fs::read_to_string(script).unwrap_or_else(|error| panic!("cannot read {}: {error}", script.display()));
    let (mut code, mut lines) = (String::new(), source.lines());
    while let Some(line) = lines.next() {
        if line.trim_start().starts_with("/**") && !line.contains("*/") {
            lines.find(|line| line.contains("*/"));
        } else if !is_comment(line.trim()) {
            code.extend([line, "\n"]);
        }
    }
    code
}

fn is_comment(line: &str) -> bool {
    line.starts_with("//") || (line.starts_with("/**") && line.find("*/") == Some(line.len() - 2))
}

fn declared_name(declaration: &str) -> &str {
    declaration
        .split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$'))
        .find(|word| !["", "async", "function", "const", "class"].contains(word))
        .expect("an export has a name")
}

fn resolve(importer: &str, relative: &str) -> String {
    let mut path: Vec<_> = importer.split('/').collect();
    path.pop();
    for part in relative.trim_end_matches(".js").split('/').filter(|part| *part != ".") {
        if part == ".." {
            path.pop();
        } else {
            path.push(part);
        }
    }
    path.join("/")
}
