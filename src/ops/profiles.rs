//! Listing, creating and deleting profiles.

use std::path::PathBuf;

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::lifecycle::{COLOR, trash_data};
use super::{Context, Method, Operation, OperationClass};
use crate::browser::Ended;
use crate::config::{
    Change, Config, Document, Driver, Edit, Endpoint, Grid, NAME_RULE, ProfileConfig, expand_home, is_profile_name,
};
use crate::error::{Error, Result};
use crate::host::env;
use crate::host::policy_checker::PolicyChecker;

/// What the listing and a new profile's reply have in common.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Description {
    driver: &'static str,
    transport: &'static str,
    cdp_port: Option<u16>,
    cdp_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grid_url: Option<String>,
    user_data_dir: Option<PathBuf>,
    color: &'static str,
    is_remote: bool,
}

impl Description {
    fn of(settings: &ProfileConfig) -> Self {
        Self {
            driver: settings.driver.name(),
            transport: settings.driver.transport(),
            cdp_port: settings.endpoint.as_ref().map(Endpoint::port),
            cdp_url: settings.endpoint.as_ref().map(Endpoint::to_string),
            grid_url: settings.grid_endpoint().map(Endpoint::to_string),
            user_data_dir: settings.user_data_dir.clone(),
            color: COLOR,
            is_remote: settings.is_remote(),
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ListProfiles {}

#[derive(Serialize)]
pub struct Listing {
    profiles: Vec<Entry>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    name: String,
    #[serde(flatten)]
    description: Description,
    running: bool,
    tab_count: usize,
    is_default: bool,
    reconcile_reason: (),
}

impl Operation for ListProfiles {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/profiles";
    const NATURE: OperationClass = OperationClass::Enquiry;
    type Reply = Listing;

    async fn run(self, cx: &Context) -> Result<Listing> {
        let entries = cx.config().profiles.iter().map(|settings| entry(cx, settings));
        Ok(Listing { profiles: try_join_all(entries).await? })
    }
}

async fn entry(cx: &Context, settings: &ProfileConfig) -> Result<Entry> {
    let profile = cx.service.profiles.get(Some(&settings.name))?;
    Ok(Entry {
        name: settings.name.clone(),
        description: Description::of(settings),
        running: profile.is_reachable(settings).await,
        tab_count: profile.running().map_or(0, |browser| browser.tab_count()),
        is_default: settings.name == cx.config().default_profile,
        reconcile_reason: (),
    })
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CreateProfile {
    pub name: String,
    /// Accepted for OpenClaw's clients, and not kept.
    pub color: Option<String>,
    pub driver: Option<String>,
    pub cdp_url: Option<String>,
    pub grid_url: Option<String>,
    pub user_data_dir: Option<String>,
}

#[derive(Serialize)]
pub struct Created {
    ok: bool,
    profile: String,
    #[serde(flatten)]
    description: Description,
}

impl Operation for CreateProfile {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/profiles/create";
    const NATURE: OperationClass = OperationClass::Management;
    type Reply = Created;

    async fn run(self, cx: &Context) -> Result<Created> {
        let (name, file) = (&self.name, &cx.service.config);
        let keys = self.keys(cx.service.profiles.policy_checker()).await?;
        let has_secret = [&self.cdp_url, &self.grid_url].into_iter().flatten().any(|url| may_hold_secret(url));
        let change = if has_secret { Change::SetSecret(keys.into()) } else { Change::Set(keys.into()) };
        file.edit(|config| {
            if config.profile(Some(name)).is_ok() {
                return Err(Error::Conflict(format!("profile \"{name}\" already exists; choose another name")));
            }
            Ok(Some(edit_of(name, change)))
        })?;
        let description = Description::of(file.current()?.profile(Some(name))?);
        Ok(Created { ok: true, profile: self.name, description })
    }
}

impl CreateProfile {
    /// The new profile's section of the config.
    async fn keys(&self, policy_checker: &PolicyChecker) -> Result<Document> {
        if !is_profile_name(&self.name) {
            return Err(Error::Invalid(format!("a profile's name must be {NAME_RULE}")));
        }
        let driver = self.driver.as_deref().map_or(Some(Driver::Direct), Driver::parse);
        let driver = driver
            .filter(|driver| *driver != Driver::Extension)
            .ok_or_else(|| Error::Invalid("driver must be openclaw or existing-session".into()))?;
        let mut keys = Document::new();
        if driver != Driver::Direct {
            keys.insert("driver".into(), driver.name().into());
        }
        if let Some(folder) = &self.user_data_dir {
            keys.insert("userDataDir".into(), checked_data_folder(folder, driver)?);
        }
        if let Some(url) = &self.grid_url {
            if driver != Driver::Direct || self.cdp_url.is_some() {
                return Err(Error::Invalid("gridUrl goes with neither cdpUrl nor another driver".into()));
            }
            if !Endpoint::parse(url).is_some_and(|endpoint| endpoint.is_http()) {
                return Err(Error::Invalid(format!("gridUrl must be {}", Grid::RULE)));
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

/// An endpoint is shown without whatever may be a secret.
fn may_hold_secret(url: &str) -> bool {
    Endpoint::parse(url)
        .is_some_and(|it| it.to_string().trim_end_matches('/') != it.url().as_str().trim_end_matches('/'))
}

fn checked_data_folder(folder: &str, driver: Driver) -> Result<Value> {
    if driver != Driver::ExistingSession {
        return Err(Error::Invalid("userDataDir needs the driver existing-session".into()));
    }
    let path = expand_home(folder, &env);
    if !path.is_absolute() || !path.is_dir() {
        return Err(Error::Invalid(format!("userDataDir {folder:?} is not the absolute path of an existing folder")));
    }
    Ok(folder.into())
}

/// A client's URL is not the user's word, so even a loopback one must pass the policy.
async fn check_endpoint(key: &str, url: &str, policy_checker: &PolicyChecker) -> Result<()> {
    // In the config that names a variable, whose value would then be sent to the client's host.
    if url.contains("${") {
        return Err(Error::Invalid(format!(
            "a {key} that refers to a variable can only be written in the config file"
        )));
    }
    let endpoint = Endpoint::parse(url).ok_or_else(|| Error::Invalid(format!("{key} must be {}", Endpoint::RULE)))?;
    policy_checker
        .denial_of(&endpoint)
        .await
        .map_or(Ok(()), |denial| Err(Error::Invalid(format!("{key} is blocked: {denial}"))))
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct DeleteProfile {
    pub name: String,
}

#[derive(Serialize)]
pub struct Deleted {
    ok: bool,
    profile: String,
    deleted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<PathBuf>,
    /// The recordings that were running.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    saved: Vec<PathBuf>,
}

impl Operation for DeleteProfile {
    const METHOD: Method = Method::Delete;
    const PATH: &'static str = "/profiles/:name";
    const NATURE: OperationClass = OperationClass::Management;
    type Reply = Deleted;

    async fn run(self, cx: &Context) -> Result<Deleted> {
        let profile = cx.service.profiles.get(Some(&self.name))?;
        let (name, home, file) = (profile.name.clone(), cx.service.home.clone(), cx.service.config.clone());
        check_deletable(&name, cx.config())?;
        cx.require_sole_use(&profile, "deleting the profile")?;
        file.rehearse(edit_of(&name, Change::Remove))?;
        let delete = async move |Ended { saved, .. }| {
            let to = trash_data(&home, &name).await?;
            let _ = std::fs::remove_dir(home.profile_dir(&name));
            file.edit(|_| Ok(Some(edit_of(&name, Change::Remove))))?;
            Ok(Deleted { ok: true, profile: name, deleted: to.is_some(), to, saved })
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
    Err(Error::Invalid(format!(
        "profile \"{name}\" {why} and cannot be deleted; `tabhand reset-profile` clears its data"
    )))
}

/// The four routes of OpenClaw's macOS cookie import.
macro_rules! unsupported_import {
    ($($name:ident: $method:ident $path:literal,)*) => {$(
        #[derive(Debug, Default, Serialize, Deserialize)]
        pub struct $name {}

        impl Operation for $name {
            const METHOD: Method = Method::$method;
            const PATH: &'static str = $path;
            const NATURE: OperationClass = OperationClass::Management;
            type Reply = ();

            /// Whatever the fields, the answer is the same.
            fn parse(_: super::Fields) -> Result<Self> {
                Ok(Self {})
            }

            async fn run(self, _: &Context) -> Result<()> {
                Err(Error::Unsupported(IMPORT_UNSUPPORTED.into()))
            }
        }
    )*};
}

pub const IMPORT_UNSUPPORTED: &str = "importing cookies from a system browser is unsupported; log in once in a managed \
    profile, or drive your own browser through the profile `user`";

unsupported_import! {
    SystemProfiles: Get "/system-profiles",
    ImportStatus: Get "/system-profile-import/status",
    DismissImport: Post "/system-profile-import/dismiss",
    ImportProfile: Post "/profiles/import",
}
