//! `secret list`.

use super::{Output, Reach, Simple, listing};
use crate::api::values::choice::word_for;
use crate::api::{ListSecrets, SecretEntry};
use crate::text::quote::one_line;

impl Simple for ListSecrets {
    const REACH: Reach = Reach::Profile;

    fn output(&self, reply: Self::Reply) -> Output {
        let line =
            |it: &SecretEntry| one_line(&format!("{} {} ({})", it.name, it.site, word_for(&it.kind))).to_string();
        Output::new(listing(&reply.secrets, "No secrets. The user stores one with `tabhand secret set`.", line))
    }
}
