//! The fields that every route takes, and fields that are given more than once.

use serde_json::Value;

use super::{Fields, boolean, is_unused, trimmed};
use crate::api::{Failure, Result, bounds};

/// The fields of a `Scope` that every route takes.
pub const SHARED: &[&str] = SHARED_AND_OBSERVE.split_at(SHARED_AND_OBSERVE.len() - 1).0;

pub const SHARED_AND_OBSERVE: &[&str] = &[
    "targetId",
    "profile",
    "session",
    "isolated",
    "sites",
    "writes",
    "allowWrite",
    "target",
    "node",
    "timeoutMs",
    "observe",
];

/// A positive whole number, which the operation then clamps.
pub fn timeout_ms(fields: &Fields) -> Result<Option<u64>> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Limit {
        timeout_ms: Option<u64>,
    }
    let Some(value) = fields.get("timeoutMs") else { return Ok(None) };
    match super::parse(Fields::from_iter([("timeoutMs".to_owned(), value.clone())]))? {
        Limit { timeout_ms: Some(0) } => Err(Failure::invalid("timeoutMs must be a positive number of milliseconds")),
        Limit { timeout_ms } => Ok(timeout_ms),
    }
}

/// Adds a field that may be there already, from another part of the request or under another name.
pub fn merge(fields: &mut Fields, name: &str, value: Value) -> Result<()> {
    let is_blank = |value: &Value| is_unused(value) && *value != false;
    let says_the_same = |earlier: &Value| {
        *earlier == value
            || (earlier.is_string() != value.is_string()
                && trimmed(earlier).is_some_and(|it| Some(it) == trimmed(&value)))
    };
    match fields.get(name) {
        Some(earlier) if is_blank(&value) && !earlier.is_null() || says_the_same(earlier) => {}
        Some(earlier) if !is_blank(earlier) => {
            return Err(
                Failure::invalid(format!("{name:.60} is given twice, with different values")).advice("give it once")
            );
        }
        _ => drop(fields.insert(name.to_owned(), value)),
    }
    Ok(())
}

/// Reads `alias` as `name`.
pub fn rename(fields: &mut Fields, alias: &str, name: &str) -> Result<()> {
    let Some(value) = fields.shift_remove(alias).filter(|value| !is_unused(value)) else { return Ok(()) };
    merge(fields, name, value)
        .map_err(|_| Failure::invalid(format!("{alias} and {name} differ")).advice("give one of them"))
}

/// Removes the unused shared fields, and refuses one of the wrong type. Treating it as absent would silently pick the
/// default.
pub fn check_shared(fields: &mut Fields) -> Result<()> {
    // A blank bound must not pass for none. `Bounds::read` judges these.
    let is_judged_here = |name: &str| SHARED.contains(&name) && !bounds::FIELDS.contains(&name);
    fields.retain(|name, value| !(is_unused(value) && is_judged_here(name)));
    let is_wrong = |name: &&&str| match (**name, fields.get(**name)) {
        (_, None) | ("timeoutMs" | "isolated", _) => false,
        (name, Some(value)) => is_judged_here(name) && !value.is_string() && !value.is_number(),
    };
    SHARED.iter().find(is_wrong).map_or(Ok(()), |name| Err(Failure::invalid(format!("{name} must be one string"))))
}

/// Reads `tabId` and `label` as `targetId`. A list of tabs uses those names, so callers send them back.
pub fn read_tab_aliases(fields: &mut Fields, has_own_label: bool) -> Result<()> {
    rename(fields, "tabId", "targetId")?;
    // `label: true` is a misspelt `labels`.
    if !has_own_label && fields.get("label").is_some_and(|label| boolean(label).is_none()) {
        rename(fields, "label", "targetId")?;
    }
    Ok(())
}
