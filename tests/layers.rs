//! Holds the rule of `docs/architecture.md`: a module imports only from layers below its own.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. Modules of one layer may use each other.
const LAYERS: &[&[&str]] = &[
    PURE,
    &["cdp", "host"],
    &["page"],
    &["browser"],
    &["ops"],
    &["wire"],
    &["client"],
    &["cli", "mcp", "server"],
    &["lib", "main", "properties"],
];

const PURE: &[&str] = &[
    "bounded", "config", "deadline", "devices", "error", "framing", "glob", "http1", "keys", "mask", "on_drop",
    "policy", "refs", "snapshot", "socks", "spelling", "sync", "task",
];

const INPUT_AND_OUTPUT: &[&str] =
    &["std::fs", "std::process", "tokio::fs", "tokio::io", "tokio::net", "tokio::process", "TcpStream", "println!"];

struct Source {
    path: PathBuf,
    /// The top-level module that the file belongs to.
    module: String,
    code: String,
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut found, mut pending) = (Vec::new(), vec![root.clone()]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            let top = path.strip_prefix(&root).unwrap().iter().next().unwrap();
            let module = top.to_string_lossy().trim_end_matches(".rs").to_owned();
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
            found.push(Source { path, module, code });
        }
    }
    found
}

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The top-level modules that `code` names, as in `crate::a::b` or `crate::{a, b::c}`.
fn imports(code: &str) -> Vec<&str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => members(group),
        None => vec![rest],
    });
    paths.filter_map(|path| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next()).collect()
}

/// The text from the start of each member of a `use` group whose opening brace has been taken off.
fn members(group: &str) -> Vec<&str> {
    let (mut depth, mut found) = (0, vec![group]);
    for (at, letter) in group.char_indices() {
        match (letter, depth) {
            ('}', 0) => break,
            (',', 0) => found.push(&group[at + 1..]),
            ('{', _) => depth += 1,
            ('}', _) => depth -= 1,
            _ => {}
        }
    }
    found
}

#[test]
fn imports_are_found_in_paths_and_groups() {
    assert_eq!(imports("use crate::{a::{x, y}, b};\nfn f(_: crate::c::D, e: E) {}"), ["a", "b", "c"]);
}

#[test]
fn no_module_imports_from_above() {
    let mut faults = Vec::new();
    for Source { path, module, code } in sources() {
        let own = layer_of(&module).unwrap_or_else(|| panic!("give `{module}` a place in LAYERS"));
        let above = imports(&code).into_iter().filter(|import| layer_of(import) > Some(own));
        faults.extend(above.map(|import| format!("{} imports {import}", path.display())));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn nothing_above_the_operations_knows_cdp() {
    let is_at_fault =
        |source: &Source| layer_of(&source.module) > layer_of("ops") && imports(&source.code).contains(&"cdp");
    let faults: Vec<_> = sources().into_iter().filter(is_at_fault).map(|source| source.path).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn pure_modules_do_no_input_or_output() {
    let mut faults = Vec::new();
    for source in sources().iter().filter(|source| PURE.contains(&source.module.as_str())) {
        let used = INPUT_AND_OUTPUT.iter().filter(|name| source.code.contains(**name));
        faults.extend(used.map(|name| format!("{} uses {name}", source.path.display())));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
