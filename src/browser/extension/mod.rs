//! Reaches the user's own tabs through our browser extension, whose source is in `web/`.
//!
//! The extension connects to us and speaks CDP as a browser would, so the rest of the code sees just another transport.
//! Only the extension decides which tabs it shares: see `web/consent.js`.

pub mod bundle;
mod handshake;
mod pairing;
mod relay;

pub use pairing::Pairing;
pub use relay::{ExtensionRelay, WaitFor};

use crate::page::Tab;

/// Chrome's id for a tab that we reach through the extension, which puts it in the session id. `None` for other tabs.
pub fn tab_number(tab: &Tab) -> Option<u32> {
    tab.session.id()?.0.strip_prefix("tab-")?.split_once('-')?.0.parse().ok()
}
