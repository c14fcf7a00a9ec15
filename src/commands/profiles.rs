//! Commands about the set of profiles.

use argh::{ArgsInfo, FromArgs};

use super::{Command, Context, Next, Output, Reach, Simple, listing, path_line};
use crate::api::{CreateProfile, DeleteProfile, ListProfiles, ProfileInfo, ProfileSettings, Result, openclaw};
use crate::text::quote::{one_line, quoted};

impl Simple for ListProfiles {
    const REACH: Reach = Reach::Profile;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(listing(&reply.profiles, "No profiles.", entry))
    }
}

fn entry(profile: &ProfileInfo) -> String {
    let state = if profile.running { format!("running ({} tabs)", profile.tab_count) } else { "stopped".to_owned() };
    let ProfileSettings { driver, is_remote, color, .. } = &profile.settings;
    let marks = [(profile.is_default, "default"), (*is_remote, "remote"), (driver != "openclaw", driver)];
    let marks: String = marks.iter().filter(|(applies, _)| *applies).map(|(_, mark)| format!(" [{mark}]")).collect();
    let first = one_line(&format!("{}: {state}{marks}", profile.name));
    format!("{first}\n  {}, color: {}", address(&profile.settings), one_line(color))
}

/// How the profile's browser is reached.
fn address(settings: &ProfileSettings) -> String {
    let ways = [
        ("gridUrl", settings.grid_url.clone()),
        ("cdpUrl", settings.cdp_url.clone()),
        ("cdpPort", settings.cdp_port.map(|port| port.to_string())),
        ("userDataDir", settings.user_data_dir.as_deref().map(path_line)),
    ];
    let known = ways.into_iter().find_map(|(name, value)| Some(format!("{name}: {}", one_line(&value?))));
    known.unwrap_or_else(|| "port: none".to_owned())
}

impl Command for CreateProfile {
    fn reach(&self) -> Reach {
        Reach::Profile
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        // The daemon has another working directory. It expands `~` itself.
        let user_data_dir = match self.user_data_dir {
            Some(folder) if !folder.starts_with('~') => Some(cx.surroundings.absolute(&folder)?.display().to_string()),
            other => other,
        };
        cx.send(Self { user_data_dir, ..self }, |_, reply| {
            Output::new(format!("Created profile {}\n  {}", quoted(&reply.profile), address(&reply.settings)))
        })
    }
}

impl Simple for DeleteProfile {
    const REACH: Reach = Reach::Profile;

    fn output(&self, reply: Self::Reply) -> Output {
        let data = reply
            .to
            .as_deref()
            .map_or("it had no data".to_owned(), |to| format!("its data moved to {}", path_line(to)));
        Output::new(format!("Deleted profile {}; {data}", quoted(&reply.profile))).saved_recordings(&reply.saved)
    }
}

macro_rules! unsupported {
    ($($command:ident $name:literal),+) => {$(
        /// Unsupported: OpenClaw's import of cookies on macOS.
        #[derive(FromArgs, ArgsInfo)]
        #[argh(subcommand, name = $name)]
        pub struct $command {}

        impl Command for $command {
            fn reach(&self) -> Reach {
                Reach::Action
            }

            fn start<'a>(self, _: &'a Context) -> Result<Next<'a>> {
                Err(openclaw::import_unsupported())
            }
        }
    )+};
}
unsupported!(SystemProfilesCommand "system-profiles", ImportProfileCommand "import-profile", CookieSyncCommand "cookie-sync");
