//! Environment variables, and config values that refer to them.

use std::path::PathBuf;

/// Looks up an environment variable.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Reads a yes or a no as environment variables spell it.
pub fn switch(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// Expands a leading `~`.
pub fn expand_home(path: &str, env: Env) -> PathBuf {
    match (path.strip_prefix('~'), env("HOME")) {
        (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with('/') => format!("{home}{rest}").into(),
        _ => path.into(),
    }
}

/// Replaces each `${NAME}` with that variable. The error is the name of one that is not set.
pub(super) fn substitute(text: &str, env: Env) -> Result<String, String> {
    let mut pieces = text.split("${");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    let is_variable = |name: &str| name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    for piece in pieces {
        match piece.split_once('}').filter(|(name, _)| !name.is_empty() && is_variable(name)) {
            Some((name, rest)) => result.extend([&env(name).filter(|value| !value.is_empty()).ok_or(name)?, rest]),
            None => result.extend(["${", piece]),
        }
    }
    Ok(result)
}
