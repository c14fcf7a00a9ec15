//! `tabhand extension`: setting up the extension, through which the `chrome` profile reaches the user's own tabs.

use argh::{ArgsInfo, FromArgs};
use serde_json::{Value, json};

use super::{Command, Invocation, Output, Printed, Scope, doctor, subcommands};
use crate::browser::extension::{Pairing, bundle};
use crate::config::{Driver, ProfileConfig};
use crate::error::Error;
use crate::host::config_file::ConfigFile;
use crate::ops::extension::ExtensionStatus;
use crate::wire::Failure;
use crate::wire::reply::items;

/// Set up the extension, to use tabs of your own signed-in browser.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "extension")]
#[argh(example = "tabhand extension path\ntabhand extension pair\ntabhand --browser-profile chrome snapshot")]
pub struct Extension {
    #[argh(subcommand)]
    command: OfExtension,
}

impl Command for Extension {
    const SCOPE: Scope = Scope::Machine;
    const ALSO_TAKES: &[&str] = &["--browser-profile"];

    fn run(self, cli: &Invocation) -> Printed {
        self.command.run(cli)
    }
}

subcommands! { OfExtension: .Path, .Pair, .Status, .Unpair }

/// Unpack the extension, and print the folder to load at chrome://extensions.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "path", example = "tabhand extension path")]
struct Path {}

impl Command for Path {
    const SCOPE: Scope = Scope::Machine;
    const ALSO_TAKES: &[&str] = &["--browser-profile"];

    fn run(self, cli: &Invocation) -> Printed {
        cli.home.prepare()?;
        let path = bundle::unpack(&cli.home)?.display().to_string();
        Ok(Output::new(json!({ "ok": true, "path": path }), path))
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

impl Command for Pair {
    const SCOPE: Scope = Scope::Machine;
    const ALSO_TAKES: &[&str] = &["--browser-profile"];

    fn run(self, cli: &Invocation) -> Printed {
        let (profile, home) = (profile(cli)?, &cli.home);
        home.prepare()?;
        let kept = if self.new { None } else { Pairing::load(home, &profile)? };
        let pairing = kept.map_or_else(|| Pairing::create(home, &profile), Ok)?.reveal();
        let progress = progress(cli, &profile, false)?;
        if progress["port"].is_null() {
            return Ok(report(progress));
        }
        Ok(Output::new(json!({ "ok": true, "profile": profile.name, "pairingString": pairing }), pairing))
    }
}

/// Say which step of the set-up is missing.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "status", example = "tabhand extension status")]
struct Status {}

impl Command for Status {
    const SCOPE: Scope = Scope::Machine;
    const ALSO_TAKES: &[&str] = &["--browser-profile"];

    fn run(self, cli: &Invocation) -> Printed {
        Ok(report(progress(cli, &profile(cli)?, true)?))
    }
}

/// Delete the key, disconnect the browser and stop listening for it.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "unpair", example = "tabhand extension unpair")]
struct Unpair {}

impl Command for Unpair {
    const SCOPE: Scope = Scope::Machine;
    const ALSO_TAKES: &[&str] = &["--browser-profile"];

    fn run(self, cli: &Invocation) -> Printed {
        let profile = profile(cli)?;
        let removed = Pairing::remove(&cli.home, &profile)?;
        progress(cli, &profile, false)?;
        let text = format!("profile \"{}\" {}", profile.name, if removed { "is unpaired" } else { "was not paired" });
        Ok(Output::new(json!({ "ok": true, "profile": profile.name, "removed": removed }), text))
    }
}

/// The profile that was named; or else the default one if it uses the extension, or else `chrome`.
fn profile(cli: &Invocation) -> Result<ProfileConfig, Error> {
    let config = ConfigFile::new(&cli.home).current()?;
    let named = cli.flags.browser_profile.as_deref();
    let profile = config.profile(named)?;
    if named.is_some() || profile.driver == Driver::Extension {
        return Ok(profile.clone());
    }
    config.profile(Some("chrome")).cloned()
}

/// The key is this machine's, so no node is asked.
fn progress(cli: &Invocation, profile: &ProfileConfig, connect: bool) -> Result<Value, Failure> {
    let call = cli.call(&ExtensionStatus { connect: Some(connect) }).in_profile(Some(&profile.name)).on_host();
    cli.send_call(call)
}

fn report(progress: Value) -> Output {
    let lines = items(&progress["checks"]).iter().map(|check| doctor::Check::reported(check).line());
    let text = lines.collect::<Vec<_>>().join("\n");
    let failure = (progress["ok"] != true).then(|| "the extension is not ready".to_owned());
    Output { failure, ..Output::new(progress, text) }
}
