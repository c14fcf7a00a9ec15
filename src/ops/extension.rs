//! Checks each step of the extension's set-up.

use super::doctor::{Finding, check, graded};
use super::{Context, Handler};
use crate::api::{ExtensionStatus, ExtensionStatusReply, Grade, Result};
use crate::browser::extension::{Pairing, WaitFor, bundle};

impl Handler for ExtensionStatus {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let mut progress =
            ExtensionStatusReply { profile: cx.profile()?.name.clone(), ..ExtensionStatusReply::default() };
        progress.ok = progress.follow_steps(cx, self.connect != Some(false)).await?;
        Ok(progress)
    }
}

impl ExtensionStatusReply {
    /// Returns whether every step is done.
    async fn follow_steps(&mut self, cx: &Context, connects: bool) -> Result<bool> {
        let (profile, home) = (cx.profile()?, &cx.service.home);
        let (settings, relay) = (profile.settings()?, &profile.extension);
        Pairing::require_driver(&settings)?;
        let files = match bundle::is_unpacked(home) {
            true => Finding::new(Grade::Pass, bundle::folder(home).display().to_string()),
            // The browser may have been given a copy from elsewhere.
            false => Finding::new(Grade::Warn, "not unpacked").hint("run `tabhand extension path`"),
        };
        self.checks.push(check("extension-files", "Extension's folder", files));

        let port = relay.listen(home, &settings).await;
        self.paired = Pairing::load(home, &settings).is_ok_and(|pairing| pairing.is_some());
        self.port = port.clone().ok();
        let listening = graded(port.map(|port| format!("paired, and listening on 127.0.0.1:{port}")));
        self.checks.push(check("extension-pairing", "Pairing", listening));
        if self.port.is_none() {
            return Ok(false);
        }

        let version = relay.version(home, &settings, if connects { WaitFor::Dialling } else { WaitFor::None }).await;
        (self.connected, self.extension_version) = (version.is_ok(), version.clone().ok());
        let connection = graded(version.clone().map(|_| "the extension is connected"));
        self.checks.push(check("connection", "Connection", connection));
        let Ok(version) = version else { return Ok(false) };
        self.checks.push(check("extension-version", "Extension's version", freshness(version)));

        if connects {
            let count = profile.connect_only().await?.tab_count();
            self.shared_tabs = Some(count);
            let tabs = match count {
                0 => {
                    Finding::new(Grade::Info, "none").hint("share one from the extension's toolbar button, or open one")
                }
                _ => Finding::new(Grade::Pass, format!("{count} shared")),
            };
            self.checks.push(check("extension-tabs", "Shared tabs", tabs));
        }
        Ok(true)
    }
}

fn freshness(version: String) -> Finding {
    if version == bundle::VERSION {
        return Finding::new(Grade::Pass, version);
    }
    let remedy = "run `tabhand extension path`, then reload the extension at chrome://extensions";
    Finding::new(Grade::Warn, format!("{version}, but tabhand is {}", bundle::VERSION)).hint(remedy)
}
