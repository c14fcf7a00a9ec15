//! What every black-box test starts from. `docs/testing.md` has an example.

mod api;
mod daemon;
mod fixture;
mod home;
mod office_proxy;
mod outside;
mod site;
mod tab;
mod user_browser;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use api::{Api, Reply};
pub use daemon::{Daemon, TOKEN};
pub use fixture::{Fixture, is_through_extension};
pub use home::{BINARY, Home, Outcome};
pub use office_proxy::OfficeProxy;
pub use outside::OutsideBrowser;
pub use serde_json::{Value, json};
pub use site::{Request, Response, Site, listen_on_unused_port};
pub use tab::{Tab, ref_in};
pub use user_browser::{UserBrowser, UserPage};

/// How long a test waits for something that should happen. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Waits until `probe` gives a value. For what happens in another process, where there is no event to wait on.
#[track_caller]
pub fn eventually_some<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep((began.elapsed() / 4).clamp(Duration::from_millis(5), Duration::from_millis(250)));
    }
}

/// Waits until `probe` holds.
#[track_caller]
pub fn eventually(what: &str, mut probe: impl FnMut() -> bool) {
    eventually_some(what, || probe().then_some(()));
}

/// The folder of the Python manual, for tests that need real pages.
pub fn python_manual() -> PathBuf {
    let chosen = std::env::var_os("PYTHON_MANUAL").map(PathBuf::from);
    let installed =
        std::fs::read_dir("/usr/share/doc").into_iter().flatten().flatten().map(|doc| doc.path().join("html"));
    let found = chosen.into_iter().chain(installed).find(|folder| folder.join("library/stdtypes.html").exists());
    found.expect("no Python manual: install python3-doc, or set PYTHON_MANUAL to its html folder")
}

/// Lays `over` on `base`, object by object. A `null` removes the key.
fn merged(mut base: Value, over: Value) -> Value {
    match (&mut base, over) {
        (Value::Object(fields), Value::Object(changes)) => {
            for (key, change) in changes {
                let old = fields.remove(&key).unwrap_or_default();
                if !change.is_null() {
                    fields.insert(key, merged(old, change));
                }
            }
            base
        }
        (_, over) => over,
    }
}
