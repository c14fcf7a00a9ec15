//! How far the extension's set-up has got. No operation makes or shows a key: that is the user's, on the command line.

use serde::{Deserialize, Serialize};

use super::doctor::{Check, Grade, graded};
use super::{Context, Method, Operation, OperationClass};
use crate::browser::extension::{Pairing, Patience, bundle};
use crate::error::Result;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ExtensionStatus {
    /// `false` only brings the relay into line with the pairing, and neither waits for the extension nor attaches.
    pub connect: Option<bool>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    ok: bool,
    profile: String,
    paired: bool,
    /// The port that the relay listens on.
    port: Option<u16>,
    connected: bool,
    extension_version: Option<String>,
    shared_tabs: Option<usize>,
    /// The steps, as far as the first that fails.
    pub(super) checks: Vec<Check>,
}

impl Operation for ExtensionStatus {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/extension";
    const NATURE: OperationClass = OperationClass::Enquiry;
    type Reply = Progress;

    async fn run(self, cx: &Context) -> Result<Progress> {
        let mut progress = Progress { profile: cx.profile()?.name.clone(), ..Progress::default() };
        progress.ok = progress.follow_steps(cx, self.connect != Some(false)).await?;
        Ok(progress)
    }
}

impl Progress {
    /// Returns whether every step is done.
    async fn follow_steps(&mut self, cx: &Context, connects: bool) -> Result<bool> {
        let (profile, home) = (cx.profile()?, &cx.service.home);
        let (settings, relay) = (profile.settings()?, &profile.extension);
        Pairing::require_driver(&settings)?;
        let files = match bundle::is_unpacked(home) {
            true => (Grade::Pass, bundle::folder(home).display().to_string()),
            // The browser may have been given a copy from elsewhere.
            false => (Grade::Warn, "not unpacked; run `tabhand extension path`".into()),
        };
        self.checks.push(Check::new("extension-files", "Extension's folder", files));

        let port = relay.listen(home, &settings).await;
        self.paired = Pairing::load(home, &settings).is_ok_and(|pairing| pairing.is_some());
        self.port = port.clone().ok();
        let listening = graded(port.map(|port| format!("paired, and listening on 127.0.0.1:{port}")));
        self.checks.push(Check::new("extension-pairing", "Pairing", listening));
        if self.port.is_none() {
            return Ok(false);
        }

        let version = relay.version(home, &settings, if connects { Patience::Dialling } else { Patience::None }).await;
        (self.connected, self.extension_version) = (version.is_ok(), version.clone().ok());
        let connection = graded(version.clone().map(|_| "the extension is connected"));
        self.checks.push(Check::new("connection", "Connection", connection));
        let Ok(version) = version else { return Ok(false) };
        self.checks.push(Check::new("extension-version", "Extension's version", freshness(version)));

        if connects {
            let count = profile.reach().await?.tab_count();
            self.shared_tabs = Some(count);
            let tabs = match count {
                0 => (Grade::Info, "none; share one from the extension's toolbar button, or open one".into()),
                _ => (Grade::Pass, format!("{count} shared")),
            };
            self.checks.push(Check::new("extension-tabs", "Shared tabs", tabs));
        }
        Ok(true)
    }
}

fn freshness(version: String) -> (Grade, String) {
    if version == bundle::VERSION {
        return (Grade::Pass, version);
    }
    let remedy = "run `tabhand extension path`, then reload the extension at chrome://extensions";
    (Grade::Warn, format!("{version}, but tabhand is {}; {remedy}", bundle::VERSION))
}
