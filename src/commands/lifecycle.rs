//! Commands about a profile's browser.

use std::path::PathBuf;

use argh::{ArgsInfo, FromArgs};
use serde::Serialize;

use super::{Command, Context, Next, Output, Reach, Simple, path_line};
use crate::api::{ResetProfile, Result, Start, Status, StatusReply, Stop, StopReply};
use crate::text::quote::one_line;

impl Simple for Status {
    const REACH: Reach = Reach::Profile;

    fn output(&self, reply: Self::Reply) -> Output {
        let path = |path: &Option<PathBuf>| path.as_deref().map(path_line);
        let always = |value: Option<String>| value.or(Some("none".to_owned()));
        let lines = [
            ("profile", Some(reply.profile)),
            ("enabled", Some(reply.enabled.to_string())),
            ("running", Some(reply.running.to_string())),
            ("transport", Some(reply.transport)),
            ("cdpPort", always(reply.cdp_port.map(|port| port.to_string()))),
            ("cdpUrl", always(reply.cdp_url)),
            ("browser", always(reply.chosen_browser)),
            ("detectedBrowser", always(reply.detected_browser)),
            ("detectedPath", always(path(&reply.detected_executable_path))),
            ("headless", Some(format!("{} ({})", reply.headless, reply.headless_source))),
            ("profileColor", Some(reply.openclaw.color)),
            ("version", reply.version),
            ("userDataDir", path(&reply.user_data_dir)),
            ("detectError", reply.detect_error),
        ];
        let lines = lines.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", one_line(&value?))));
        Output::new(lines.collect::<Vec<_>>().join("\n")).warning(reply.warnings)
    }
}

/// Start the browser. Commands that need it do so themselves.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "start", example = "tabhand start --headless")]
pub struct StartCommand {
    /// with no window, this time
    #[argh(switch)]
    headless: bool,
}

impl Command for StartCommand {
    fn reach(&self) -> Reach {
        Reach::Profile
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let start = Start { headless: self.headless.then_some(true) };
        cx.send_then(start, |_, _, _| cx.send(Status {}, |_, status| summary(&status)))
    }
}

/// What `stop --json` prints: the status, and what else the stop did.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StatusAfterStop {
    #[serde(flatten)]
    status: StatusReply,
    #[serde(skip_serializing_if = "Option::is_none")]
    closed_tabs: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    saved: Vec<PathBuf>,
}

impl Command for Stop {
    fn reach(&self) -> Reach {
        Reach::Profile
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        cx.send_then(self, |_, stopped, _| {
            let StopReply { closed_tabs, note, saved, .. } = stopped.rest;
            cx.send(Status {}, move |_, status| {
                let output = summary(&status).warning(&note).saved_recordings(&saved);
                output.with_json(&StatusAfterStop { status, closed_tabs, note, saved })
            })
        })
    }
}

fn summary(status: &StatusReply) -> Output {
    let mode = if status.running && status.headless { " (headless)" } else { "" };
    Output::new(format!("browser [{}] running: {}{mode}", one_line(&status.profile), status.running))
}

impl Simple for ResetProfile {
    const REACH: Reach = Reach::Profile;

    fn output(&self, reply: Self::Reply) -> Output {
        let moved = reply.to.as_deref().map(|trash| format!("profile data moved to {}", path_line(trash)));
        Output::new(moved.unwrap_or_else(|| "the profile had no data".to_owned())).saved_recordings(&reply.saved)
    }
}
