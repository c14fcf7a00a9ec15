//! `tabhand extension`: setting up the extension, through which the `chrome` profile reaches the user's own tabs.

use argh::{ArgsInfo, FromArgs};
use serde_json::json;

use super::Local;
use super::doctor::CheckLine;
use crate::api::{ExtensionStatus, ExtensionStatusReply, Failure, Machine, Result, Scope};
use crate::browser::extension::{Pairing, bundle};
use crate::cli::{Invocation, subcommands};
use crate::commands::{Output, Reach};
use crate::config::{Driver, ProfileConfig};
use crate::host::config_file::ConfigFile;

/// Set up the extension, to use tabs of your own signed-in browser.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "extension")]
#[argh(example = "tabhand extension path\ntabhand extension pair\ntabhand --browser-profile chrome snapshot")]
pub struct Extension {
    #[argh(subcommand)]
    command: OfExtension,
}

impl Local for Extension {
    const REACH: Reach = Reach::Machine;
    const ALSO_TAKES: &[&str] = &["--browser-profile"];

    fn run(self, cli: &Invocation) -> Result<Output> {
        self.command.execute(cli)
    }
}

subcommands! { OfExtension: .Path, .Pair, .Status, .Unpair }

/// Unpack the extension, and print the folder to load at chrome://extensions.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "path", example = "tabhand extension path")]
struct Path {}

impl Local for Path {
    const REACH: Reach = Reach::Machine;
    const ALSO_TAKES: &[&str] = &["--browser-profile"];

    fn run(self, cli: &Invocation) -> Result<Output> {
        cli.home.prepare()?;
        let path = bundle::unpack(&cli.home)?.display().to_string();
        Ok(Output::new(&path).with_json(&json!({ "ok": true, "path": path })))
    }
}

/// Print the secret line to paste into the extension's settings.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "pair", example = "tabhand extension pair")]
struct Pair {
    /// make a new key, which disconnects the browser that has the old one
    #[argh(switch)]
    new: bool,
}

impl Local for Pair {
    const REACH: Reach = Reach::Machine;
    const ALSO_TAKES: &[&str] = &["--browser-profile"];

    fn run(self, cli: &Invocation) -> Result<Output> {
        let (profile, home) = (profile(cli)?, &cli.home);
        home.prepare()?;
        let kept = if self.new { None } else { Pairing::load(home, &profile)? };
        let pairing = kept.map_or_else(|| Pairing::create(home, &profile), Ok)?.reveal();
        let progress = progress(cli, &profile, false)?;
        if progress.port.is_none() {
            return Ok(report(progress));
        }
        Ok(Output::new(&pairing).with_json(&json!({ "ok": true, "profile": profile.name, "pairingString": pairing })))
    }
}

/// Say which step of the set-up is missing.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "status", example = "tabhand extension status")]
struct Status {}

impl Local for Status {
    const REACH: Reach = Reach::Machine;
    const ALSO_TAKES: &[&str] = &["--browser-profile"];

    fn run(self, cli: &Invocation) -> Result<Output> {
        Ok(report(progress(cli, &profile(cli)?, true)?))
    }
}

/// Delete the key, disconnect the browser and stop listening for it.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "unpair", example = "tabhand extension unpair")]
struct Unpair {}

impl Local for Unpair {
    const REACH: Reach = Reach::Machine;
    const ALSO_TAKES: &[&str] = &["--browser-profile"];

    fn run(self, cli: &Invocation) -> Result<Output> {
        let profile = profile(cli)?;
        let removed = Pairing::remove(&cli.home, &profile)?;
        progress(cli, &profile, false)?;
        let text = format!("profile \"{}\" {}", profile.name, if removed { "is unpaired" } else { "was not paired" });
        Ok(Output::new(text).with_json(&json!({ "ok": true, "profile": profile.name, "removed": removed })))
    }
}

/// The profile that was named; or else the default one if it uses the extension, or else `chrome`.
fn profile(cli: &Invocation) -> Result<ProfileConfig, Failure> {
    let config = ConfigFile::new(&cli.home).current()?;
    let named = cli.flags.browser_profile.as_deref();
    let profile = config.profile(named)?;
    if named.is_some() || profile.driver == Driver::Extension {
        return Ok(profile.clone());
    }
    config.profile(Some("chrome")).cloned()
}

/// The key is this machine's, so no node is asked.
fn progress(cli: &Invocation, profile: &ProfileConfig, connect: bool) -> Result<ExtensionStatusReply> {
    let scope = Scope { profile: Some(profile.name.clone()), machine: Machine::Host, ..cli.scope() };
    cli.ask(&ExtensionStatus { connect: Some(connect) }, &scope)
}

fn report(progress: ExtensionStatusReply) -> Output {
    let lines: Vec<_> = progress.checks.iter().map(|check| CheckLine::from(check).to_string()).collect();
    let failure = (!progress.ok).then(|| "the extension is not ready".to_owned());
    Output { failure, ..Output::new(lines.join("\n")).with_json(&progress) }
}
