//! Holds the rule of `docs/architecture.md`: a module imports only from layers below its own.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. Modules of one layer may use each other.
const LAYERS: &[&[&str]] = &[
    PURE,
    &["os"],
    &["cdp", "host"],
    &["page"],
    &["browser"],
    &["ops"],
    &["wire"],
    &["client"],
    &["cli", "mcp", "server"],
    &["lib", "main", "properties"],
];

const PURE: &[&str] =
    &["api", "commands", "config", "formats", "history", "mask", "policy", "runtime", "snapshot", "text"];

/// These carry requests and replies, and must not know how an operation is done.
const DOORS: &[&str] = &["client", "commands", "mcp", "wire"];

const PLATFORM_CALLS: &[&str] =
    &["libc", "std::os", "UnixStream", "UnixListener", "::unix", "target_os", "cfg(unix", "/bin/sh"];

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

impl Source {
    /// Without its unit tests.
    fn product_code(&self) -> &str {
        let is_all_tests = self.path.file_stem().is_some_and(|name| name.to_string_lossy().ends_with("tests"));
        if is_all_tests { "" } else { self.code.split("#[cfg(test)]\nmod tests {").next().unwrap() }
    }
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

#[test]
fn only_the_daemon_knows_how_an_operation_is_done() {
    let knows_too_much =
        |source: &Source| imports(&source.code).iter().any(|it| ["ops", "browser", "page"].contains(it));
    let doors = sources().into_iter().filter(|source| DOORS.contains(&source.module.as_str()));
    let faults: Vec<_> = doors.filter(knows_too_much).map(|source| source.path).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_doors_and_flows_use_commands() {
    // A flow's lines are commands, so the daemon runs them and a gateway reads them.
    let is_at_fault = |source: &Source| {
        let may =
            ["cli", "commands", "mcp"].contains(&source.module.as_str()) || source.path.ends_with("ops/flows/mod.rs");
        !may && imports(&source.code.replace("crate::commands::flow::", "")).contains(&"commands")
    };
    let faults: Vec<_> = sources().into_iter().filter(is_at_fault).map(|source| source.path).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_os_calls_the_platform() {
    let mut faults = Vec::new();
    for source in sources().iter().filter(|source| source.module != "os") {
        let used = PLATFORM_CALLS.iter().filter(|name| source.code.contains(**name));
        faults.extend(used.map(|name| format!("{} uses {name}", source.path.display())));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// As in `reply["url"]` or `reply.get("url")`, but not in `for name in ["a"]`.
fn reads_by_key(line: &str) -> bool {
    let is_indexed = |(at, _)| line[..at].ends_with(|c: char| c.is_alphanumeric() || c == ')' || c == ']');
    line.match_indices("[\"").any(is_indexed)
        || ["reply.get(\"", "result.get(\"", "json.get(\""].iter().any(|it| line.contains(it))
}

#[test]
fn reads_by_key_are_told_from_lists() {
    assert!([r#"x = reply["url"];"#, r#"f()["a"]"#, r#"reply.get("url")"#].into_iter().all(reads_by_key));
    assert!(![r#"for name in ["a"]"#, r#"f(&["a"])"#, r#"vec!["a"]"#].into_iter().any(reads_by_key));
}

#[test]
fn no_door_reads_a_reply_by_a_string_key() {
    let mut faults = Vec::new();
    let is_checked = |module: &str| DOORS.contains(&module) || ["api", "cli", "ops", "server"].contains(&module);
    // These two handle JSON-RPC's envelope, and never see a reply of the daemon.
    let is_envelope = |path: &Path| path.ends_with("mcp/message.rs") || path.ends_with("mcp/server.rs");
    for source in sources().iter().filter(|source| is_checked(&source.module) && !is_envelope(&source.path)) {
        let lines = source.product_code().lines().filter(|line| reads_by_key(line));
        faults.extend(lines.map(|line| format!("{}: {}", source.path.display(), line.trim())));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
