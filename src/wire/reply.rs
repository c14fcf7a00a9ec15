//! What the command line and the MCP tool both read out of a reply, so that neither leaves something unsaid.

use serde_json::Value;

use crate::ops::observe::DOWNLOADED;
use crate::text::quote::{abridged, inert, quoted};

const LONGEST_VALUE: usize = 300;
/// No tool action sets them, so the same words serve a model, who can pass them on.
const CREDENTIALS_ADVICE: &str = "the user can answer it with `tabhand set credentials`; then navigate here again";

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Whether some of what was asked for did not happen, although the reply is a success of HTTP.
pub fn falls_short(reply: &Value) -> bool {
    is_held_up(reply) || reply.get("aborted").is_some() || failed_steps(reply).next().is_some()
}

/// Whether a dialog kept the work, or a part of it, from being done. One that the work led to did not.
pub fn is_held_up(reply: &Value) -> bool {
    reply["blockedByDialog"] == true && reply["performed"] != true
}

/// Says how much a dialog kept from being done.
pub fn hold_up(reply: &Value) -> Option<String> {
    is_held_up(reply).then(|| match reply.get("interrupted") {
        Some(batch) => format!(
            "batch stopped after action {}: a dialog is open; {} action(s) skipped or cut short",
            items(&batch["results"]).len(),
            batch["skipped"]
        ),
        None => "not done, or only in part: a dialog is open".to_owned(),
    })
}

/// The number and the error of each step of a batch that failed.
pub fn failed_steps(reply: &Value) -> impl Iterator<Item = (u32, &Value)> {
    steps(reply).filter(|(_, step)| step["ok"] == false).map(|(number, step)| (number, &step["error"]))
}

/// A line for each note, and for each value that the page has changed, of an action or of a batch's steps. Then what is
/// amiss with where the tab went.
pub fn remarks(reply: &Value) -> Vec<String> {
    let of_steps =
        steps(reply).flat_map(|(number, step)| own_remarks(step).map(move |it| format!("action {number}: {it}")));
    own_remarks(reply).chain(of_steps).chain(landing(reply)).collect()
}

fn landing(reply: &Value) -> impl Iterator<Item = String> {
    let field = |name: &str| reply[name].as_str().map(|text| inert(&abridged(text, LONGEST_VALUE)).into_owned());
    let status = reply["httpStatus"].as_i64().map(|status| match field("authChallenge") {
        Some(challenge) => format!("HTTP {status}: an authentication challenge ({challenge}); {CREDENTIALS_ADVICE}"),
        None => format!("HTTP {status}: the server answered with an error"),
    });
    let load_error = field("loadError").map(|cause| format!("the page could not be loaded: {cause}"));
    let app = field("appLink").map(|link| format!("that leads to an app, which tabhand does not open: {link}"));
    let withheld = items(&reply["withheld"]).iter().filter_map(Value::as_str).map(|it| inert(it).into_owned());
    [status, load_error, app].into_iter().flatten().chain(withheld)
}

/// A line for each file that was downloaded.
pub fn downloads(reply: &Value) -> impl Iterator<Item = String> {
    items(&reply["downloads"]).iter().chain(reply.get("download")).map(|file| match file["nodePath"].as_str() {
        Some(path) => format!("{DOWNLOADED}{} (on the node)", inert(path)),
        None => format!("{DOWNLOADED}{}", inert(file["path"].as_str().unwrap_or_default())),
    })
}

fn steps(reply: &Value) -> impl Iterator<Item = (u32, &Value)> {
    (1..).zip(items(&reply.get("interrupted").unwrap_or(reply)["results"]))
}

fn own_remarks(effect: &Value) -> impl Iterator<Item = String> {
    let note = effect["note"].as_str().map(|note| inert(note).into_owned());
    let value = effect["value"].as_str().map(|value| quoted(&abridged(value, LONGEST_VALUE)));
    note.into_iter().chain(value.map(|value| format!("the field now holds {value}")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_remark_names_its_step_and_keeps_to_one_line() {
        let reply =
            json!({ "results": [{ "ok": true }, { "ok": true, "note": "late" }, { "ok": true, "value": "1\n0" }] });
        assert_eq!(remarks(&reply), ["action 2: late", "action 3: the field now holds \"1\\n0\""]);
    }
}
