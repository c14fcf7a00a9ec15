//! Commands about the set of profiles.

use argh::{ArgsInfo, FromArgs};
use serde_json::Value;

use super::output::{inline, listing};
use super::{Command, Invocation, Output, Printed, Scope};
use crate::error::Error;
use crate::ops::profiles;

/// List the profiles. Each has its own tabs and logins.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "profiles", example = "tabhand profiles")]
pub struct Profiles {}

impl Command for Profiles {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&profiles::ListProfiles {})?;
        let text = listing(&reply["profiles"], "No profiles.", entry);
        Ok(Output::new(reply, text))
    }
}

fn entry(profile: &Value) -> String {
    let state = match profile["running"].as_bool() {
        Some(true) => format!("running ({} tabs)", profile["tabCount"]),
        _ => "stopped".to_owned(),
    };
    let driver = inline(&profile["driver"]);
    let marks = [
        (profile["isDefault"] == true, "default"),
        (profile["isRemote"] == true, "remote"),
        (driver != "openclaw", &driver),
    ];
    let marks: String = marks.iter().filter(|(applies, _)| *applies).map(|(_, mark)| format!(" [{mark}]")).collect();
    format!("{}: {state}{marks}\n  {}, color: {}", inline(&profile["name"]), reach(profile), inline(&profile["color"]))
}

/// How the profile's browser is reached.
fn reach(profile: &Value) -> String {
    let known = ["gridUrl", "cdpUrl", "cdpPort", "userDataDir"].into_iter().find(|key| !profile[key].is_null());
    known.map_or_else(|| "port: none".to_owned(), |key| format!("{key}: {}", inline(&profile[key])))
}

/// Add a profile to the config.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "create-profile")]
#[argh(example = "tabhand create-profile --name work\ntabhand --browser-profile work open https://example.com")]
pub struct CreateProfile {
    /// lower-case letters, digits and hyphens
    #[argh(option)]
    name: String,
    /// attach to the browser at this address
    #[argh(option, arg_name = "url")]
    cdp_url: Option<String>,
    /// get the browser from the Selenium Grid at this address
    #[argh(option, arg_name = "url")]
    grid_url: Option<String>,
    /// openclaw (default), or existing-session for a browser that you have open
    #[argh(option)]
    driver: Option<String>,
    /// that browser's data folder
    #[argh(option, arg_name = "folder")]
    user_data_dir: Option<String>,
    /// accepted for OpenClaw's scripts; changes nothing
    #[argh(option)]
    color: Option<String>,
}

impl Command for CreateProfile {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { name, cdp_url, grid_url, driver, user_data_dir, color } = self;
        let user_data_dir = user_data_dir.map(from_here).transpose()?;
        let reply = cli.send(&profiles::CreateProfile { name, color, driver, cdp_url, grid_url, user_data_dir })?;
        let text = format!("Created profile {}\n  {}", reply["profile"], reach(&reply));
        Ok(Output::new(reply, text))
    }
}

/// The daemon has another working directory.
fn from_here(path: String) -> Result<String, Error> {
    if path.starts_with('~') {
        return Ok(path);
    }
    Ok(std::path::absolute(&path).map_err(Error::while_trying(format!("find {path:?}")))?.display().to_string())
}

/// Remove a profile, and move its data to the trash.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "delete-profile", example = "tabhand delete-profile --name work")]
pub struct DeleteProfile {
    /// the profile
    #[argh(option)]
    name: String,
}

impl Command for DeleteProfile {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&profiles::DeleteProfile { name: self.name })?;
        let data =
            reply.get("to").map_or("it had no data".to_owned(), |to| format!("its data moved to {}", inline(to)));
        let text = format!("Deleted profile {}; {data}", reply["profile"]);
        Ok(Output::new(reply, text))
    }
}

/// Defines a command of OpenClaw's cookie import on macOS, which takes that command's flags and says what to do instead.
macro_rules! unsupported {
    ($command:ident, $name:literal, [$($option:ident),*], [$($switch:ident),*]) => {
        /// Unsupported: OpenClaw's import of cookies on macOS.
        #[derive(FromArgs, ArgsInfo)]
        #[argh(subcommand, name = $name)]
        pub struct $command {
            $(#[argh(option, hidden_help, description = "ignored")] $option: Option<String>,)*
            $(#[argh(switch, hidden_help, description = "ignored")] $switch: bool,)*
        }

        impl Command for $command {
            const SCOPE: Scope = Scope::Profile;

            fn run(self, _: &Invocation) -> Printed {
                Err(Error::Unsupported(profiles::IMPORT_UNSUPPORTED.to_owned()).into())
            }
        }
    };
}

unsupported!(SystemProfiles, "system-profiles", [_browser], []);
unsupported!(ImportProfile, "import-profile", [_browser, _system, _into, _domains], []);
unsupported!(CookieSync, "cookie-sync", [_browser, _system, _into, _domains], [_watch]);
