//! Listing, creating and deleting profiles.

use futures_util::future::try_join_all;
use serde_json::Value;

use super::lifecycle::trash_data;
use super::{Context, Handler};
use crate::api::{
    CreateProfile, CreateProfileReply, DeleteProfile, DeleteProfileReply, DismissImport, Done, Failure, FailureKind,
    ImportProfile, ImportStatus, ListProfiles, ListProfilesReply, OpenClawProfile, ProfileInfo, ProfileSettings,
    Result, Step, SystemProfiles, openclaw,
};
use crate::browser::StopOutcome;
use crate::config::{
    Change, Config, Document, Driver, Edit, Endpoint, Grid, NAME_RULE, ProfileConfig, expand_home, is_profile_name,
};
use crate::host::env;
use crate::host::policy_checker::PolicyChecker;

fn describe(settings: &ProfileConfig) -> ProfileSettings {
    ProfileSettings {
        driver: settings.driver.name().to_owned(),
        transport: settings.driver.transport().to_owned(),
        cdp_port: settings.endpoint.as_ref().map(Endpoint::port),
        cdp_url: settings.endpoint.as_ref().map(Endpoint::to_string),
        grid_url: settings.grid_endpoint().map(Endpoint::to_string),
        user_data_dir: settings.user_data_dir.clone(),
        color: openclaw::color(),
        is_remote: settings.is_remote(),
    }
}

impl Handler for ListProfiles {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let entries = cx.config().profiles.iter().map(|settings| entry(cx, settings));
        Ok(ListProfilesReply { profiles: try_join_all(entries).await? })
    }
}

async fn entry(cx: &Context, settings: &ProfileConfig) -> Result<ProfileInfo> {
    let profile = cx.service.profiles.get(Some(&settings.name))?;
    Ok(ProfileInfo {
        name: settings.name.clone(),
        settings: describe(settings),
        running: profile.is_reachable(settings).await,
        tab_count: profile.running().map_or(0, |browser| browser.tab_count()),
        is_default: settings.name == cx.config().default_profile,
        openclaw: OpenClawProfile::default(),
    })
}

impl Handler for CreateProfile {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (name, file) = (&self.name, &cx.service.config);
        let keys = self.keys(cx.service.profiles.policy_checker()).await?;
        let has_secret = [&self.cdp_url, &self.grid_url].into_iter().flatten().any(|url| may_hold_secret(url));
        let change = if has_secret { Change::SetSecret(keys.into()) } else { Change::Set(keys.into()) };
        file.edit(|config| {
            if config.profile(Some(name)).is_ok() {
                return Err(
                    Failure::conflict(format!("profile \"{name}\" already exists")).advice("choose another name")
                );
            }
            Ok(Some(edit_of(name, change)))
        })?;
        let settings = describe(file.current()?.profile(Some(name))?);
        Ok(Done::with(CreateProfileReply { profile: self.name, settings }))
    }
}

impl CreateProfile {
    /// The new profile's section of the config.
    async fn keys(&self, policy_checker: &PolicyChecker) -> Result<Document> {
        if !is_profile_name(&self.name) {
            return Err(Failure::invalid(format!("a profile's name must be {NAME_RULE}")));
        }
        let driver = self.driver.as_deref().map_or(Some(Driver::Direct), Driver::parse);
        let driver = driver
            .filter(|driver| *driver != Driver::Extension)
            .ok_or_else(|| Failure::invalid("driver must be openclaw or existing-session"))?;
        let mut keys = Document::new();
        if driver != Driver::Direct {
            keys.insert("driver".into(), driver.name().into());
        }
        if let Some(folder) = &self.user_data_dir {
            keys.insert("userDataDir".into(), checked_data_folder(folder, driver)?);
        }
        if let Some(url) = &self.grid_url {
            if driver != Driver::Direct || self.cdp_url.is_some() {
                return Err(Failure::invalid("gridUrl goes with neither cdpUrl nor another driver"));
            }
            if !Endpoint::parse(url).is_some_and(|endpoint| endpoint.is_http()) {
                return Err(Failure::invalid(format!("gridUrl must be {}", Grid::RULE)));
            }
        }
        for (key, url) in [("cdpUrl", &self.cdp_url), ("gridUrl", &self.grid_url)] {
            let Some(url) = url else { continue };
            check_endpoint(key, url, policy_checker).await?;
            keys.insert(key.into(), url.as_str().into());
        }
        Ok(keys)
    }
}

fn edit_of(name: &str, change: Change) -> Edit {
    Edit { section: ["browser", "profiles"], key: name.into(), change }
}

/// An endpoint prints without its secrets, so a URL that prints differently has some.
fn may_hold_secret(url: &str) -> bool {
    Endpoint::parse(url)
        .is_some_and(|it| it.to_string().trim_end_matches('/') != it.url().as_str().trim_end_matches('/'))
}

fn checked_data_folder(folder: &str, driver: Driver) -> Result<Value> {
    if driver != Driver::ExistingSession {
        return Err(Failure::invalid("userDataDir needs the driver existing-session"));
    }
    let path = expand_home(folder, &env);
    if !path.is_absolute() || !path.is_dir() {
        return Err(Failure::invalid(format!("userDataDir {folder:?} is not the absolute path of an existing folder")));
    }
    Ok(folder.into())
}

/// The URL comes from a client and not from the user's config, so even a loopback one must pass the policy.
async fn check_endpoint(key: &str, url: &str, policy_checker: &PolicyChecker) -> Result<()> {
    // In the config, `${` names an environment variable, whose value would then be sent to the client's host.
    if url.contains("${") {
        return Err(Failure::invalid(format!(
            "a {key} that refers to a variable can only be written in the config file"
        )));
    }
    let endpoint = Endpoint::parse(url).ok_or_else(|| Failure::invalid(format!("{key} must be {}", Endpoint::RULE)))?;
    policy_checker.denial_of(&endpoint).await.map_or(Ok(()), |denial| {
        Err(Failure::explained(FailureKind::Invalid, denial.explanation()).about(format!("{key} is blocked")))
    })
}

impl Handler for DeleteProfile {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let profile = cx.service.profiles.get(Some(&self.name))?;
        let (name, home, file) = (profile.name.clone(), cx.service.home.clone(), cx.service.config.clone());
        check_deletable(&name, cx.config())?;
        cx.require_sole_use(&profile, "deleting the profile")?;
        file.validate_edit(edit_of(&name, Change::Remove))?;
        let delete = async move |StopOutcome { saved, .. }| {
            let to = trash_data(&home, &name).await?;
            let _ = std::fs::remove_dir(home.profile_dir(&name));
            file.edit(|_| Ok(Some(edit_of(&name, Change::Remove))))?;
            Ok(Done::with(DeleteProfileReply { profile: name, deleted: to.is_some(), to, saved }))
        };
        profile.stop_then(delete).await
    }
}

fn check_deletable(name: &str, config: &Config) -> Result<()> {
    let why = match config.profile(Some(name))? {
        _ if name == config.default_profile => "is the default one",
        settings if !settings.declared => "is built in",
        _ => return Ok(()),
    };
    Err(Failure::invalid(format!("profile \"{name}\" {why} and cannot be deleted"))
        .suggest(Step::ResetProfile, "clears its data"))
}

macro_rules! refuse_import {
    ($($request:ident),+) => {$(
        impl Handler for $request {
            async fn run(self, _: &Context) -> Result<Self::Reply> {
                Err(openclaw::import_unsupported())
            }
        }
    )+};
}
refuse_import!(ImportProfile, SystemProfiles, ImportStatus, DismissImport);
