//! The user's own tabs, through our extension. It dials in and answers as a browser would, so it is one more transport.
//! Which tabs it offers is the extension's business alone: see `web/consent.js`.

pub mod bundle;
mod handshake;
mod pairing;
mod relay;

pub use pairing::Pairing;
pub use relay::{Patience, Relay};

use crate::page::Tab;

/// The browser's own number for a tab that is reached through the extension, which puts it in the session's name.
pub fn tab_number(tab: &Tab) -> Option<u32> {
    tab.session.id()?.0.strip_prefix("tab-")?.split_once('-')?.0.parse().ok()
}
