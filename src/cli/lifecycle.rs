//! Commands about a profile's browser.

use argh::{ArgsInfo, FromArgs};
use serde_json::Value;

use super::files::with_aside_remarks;
use super::output::inline;
use super::{Command, Invocation, Output, Printed, Scope};
use crate::ops::lifecycle;
use crate::wire::reply::items;

/// Show the profile's browser and how it is set up.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "status", example = "tabhand status --json")]
pub struct Status {}

impl Command for Status {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let status = cli.send(&lifecycle::Status {})?;
        let warnings: Vec<_> = items(&status["warnings"]).iter().map(inline).collect();
        let warning = (!warnings.is_empty()).then(|| warnings.join("\n"));
        Ok(Output { warning, ..Output::new(status.clone(), status_lines(&status)) })
    }
}

fn status_lines(status: &Value) -> String {
    let known = |key: &str| Some(inline(&status[key])).filter(|value| !value.is_empty());
    let always = |key| known(key).or(Some("none".to_owned()));
    let lines = [
        ("profile", always("profile")),
        ("enabled", always("enabled")),
        ("running", always("running")),
        ("transport", always("transport")),
        ("cdpPort", always("cdpPort")),
        ("cdpUrl", always("cdpUrl")),
        ("browser", always("chosenBrowser")),
        ("detectedBrowser", always("detectedBrowser")),
        ("detectedPath", always("detectedExecutablePath")),
        ("headless", Some(format!("{} ({})", status["headless"], inline(&status["headlessSource"])))),
        ("profileColor", always("color")),
        ("version", known("version")),
        ("userDataDir", known("userDataDir")),
        ("detectError", known("detectError")),
    ];
    lines.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?))).collect::<Vec<_>>().join("\n")
}

/// Start the browser. Commands that need it do so themselves.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "start", example = "tabhand start --headless")]
pub struct Start {
    /// with no window, this time
    #[argh(switch)]
    headless: bool,
}

impl Command for Start {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        cli.send(&lifecycle::Start { headless: self.headless.then_some(true) })?;
        summary(cli)
    }
}

/// End the browser, or leave one that was attached to.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "stop", example = "tabhand stop")]
#[argh(note = "In a session, while others use the browser, it only closes that session's tabs.")]
pub struct Stop {}

impl Command for Stop {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let Output { json: stopped, warning, .. } = with_aside_remarks(cli.send(&lifecycle::Stop {})?, "");
        let mut output = summary(cli)?;
        for key in ["closedTabs", "note", "saved"].into_iter().filter(|key| stopped.get(key).is_some()) {
            output.json[key] = stopped[key].clone();
        }
        Ok(Output { warning, ..output })
    }
}

fn summary(cli: &Invocation) -> Printed {
    let status = cli.send(&lifecycle::Status {})?;
    let mode = if status["running"] == true && status["headless"] == true { " (headless)" } else { "" };
    let text = format!("browser [{}] running: {}{mode}", inline(&status["profile"]), status["running"]);
    Ok(Output::new(status, text))
}

/// Stop the browser, and move the profile's logins and data to the trash.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "reset-profile", example = "tabhand reset-profile --browser-profile work")]
pub struct ResetProfile {}

impl Command for ResetProfile {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&lifecycle::ResetProfile {})?;
        let text = match reply.get("to") {
            Some(trash) => format!("profile data moved to {}", inline(trash)),
            None => "the profile had no data".to_owned(),
        };
        Ok(with_aside_remarks(reply, text))
    }
}
