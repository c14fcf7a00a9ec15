//! Masks the secrets in a reply. Text that is cut or searched has also been masked before that.

use std::borrow::Cow;

use serde_json::Value;

use crate::api::OperationClass::{Acting, Reading};
use crate::api::Spec;
use crate::mask::{self, Place};

/// What the caller hands back to us.
const OWN_MEMBERS: [&str; 12] = [
    "current",
    "diffPath",
    "fileBase64",
    "imagePath",
    "label",
    "path",
    "profile",
    "ref",
    "session",
    "suggestedTargetId",
    "tabId",
    "targetId",
];
/// `title` is here because the browser gives a page's address as its title if it has none.
const ADDRESSES: [&str; 2] = ["title", "url"];
/// Their keys and numbers are a page's too.
const PAGE_DATA: [&str; 4] = ["attributes", "headers", "result", "values"];

/// Even what was asked for by name has no stored secret, if it comes from a page. A route that only the user
/// can call, such as the one that saves logins, gives it whole.
pub fn masked_reply(reply: String, spec: &Spec) -> String {
    match spec.is_masked {
        true => masked(reply),
        false if matches!(spec.class, Reading | Acting) && !spec.doors.is_empty() && mask::has_stored() => {
            masked_as(reply, true)
        }
        false => reply,
    }
}

pub fn masked(reply: String) -> String {
    masked_as(reply, false)
}

fn masked_as(reply: String, is_data: bool) -> String {
    let reply = without_stored_secrets(reply);
    let place_of = |key: &str| match key {
        _ if key == "result" || OWN_MEMBERS.contains(&key) => None,
        _ if is_data => Some(Place::Data),
        _ if ADDRESSES.contains(&key) => Some(Place::Address),
        _ => Some(Place::Page),
    };
    match mask::json::strings(&reply, place_of) {
        Cow::Owned(masked) => masked,
        Cow::Borrowed(_) => reply,
    }
}

/// Masks stored secrets in the members that a page fills as it likes.
fn without_stored_secrets(reply: String) -> String {
    let has_secret = mask::has_stored() && matches!(mask::text(Place::Data, &reply), Cow::Owned(_));
    let Some(mut value) = has_secret.then(|| serde_json::from_str::<Value>(&reply).ok()).flatten() else {
        return reply;
    };
    mask_page_data(&mut value);
    value.to_string()
}

fn mask_page_data(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(mask_page_data),
        Value::Object(members) => {
            for (key, member) in members {
                match key.as_str() {
                    // A cookie's keys and numbers are the protocol's, but its `path` is a page's.
                    "cookies" => mask::json::stored_in_strings(member),
                    key if PAGE_DATA.contains(&key) => mask::json::stored_in_data(member),
                    _ => mask_page_data(member),
                }
            }
        }
        _ => {}
    }
}
