//! Masks the secrets in a reply. Text that is cut or searched has also been masked before that.

use std::borrow::Cow;

use crate::mask::{self, Place};

/// A script's result, and what the caller hands back to us.
const UNMASKED_MEMBERS: [&str; 11] = [
    "current",
    "imagePath",
    "label",
    "path",
    "profile",
    "ref",
    "result",
    "session",
    "suggestedTargetId",
    "tabId",
    "targetId",
];
/// `title` is here because the browser gives a page's address as its title if it has none.
const ADDRESSES: [&str; 2] = ["title", "url"];

pub fn masked(reply: String) -> String {
    let place_of = |key: &str| {
        let place = if ADDRESSES.contains(&key) { Place::Address } else { Place::Page };
        (!UNMASKED_MEMBERS.contains(&key)).then_some(place)
    };
    match mask::json::strings(&reply, place_of) {
        Cow::Owned(masked) => masked,
        Cow::Borrowed(_) => reply,
    }
}
