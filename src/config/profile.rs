//! `browser.profiles`, with the built-in profiles and the global keys filled in.

use std::path::PathBuf;

use super::section::Section;
use super::{Endpoint, Env, Grid, Warnings, expand_home, grid, substitute};
use crate::api::{Explanation, Failure, Result, openclaw};

pub const DEFAULT_PROFILE: &str = "default";
pub const NAME_RULE: &str = "1 to 64 lower-case letters, digits and hyphens, not starting with a hyphen";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    /// A browser that we launch, or reach by its `cdpUrl`.
    Direct,
    ExistingSession,
    Extension,
}

impl Driver {
    pub fn parse(name: &str) -> Option<Self> {
        match name {
            "openclaw" | openclaw::OLDER_DRIVER => Some(Self::Direct),
            "existing-session" => Some(Self::ExistingSession),
            "extension" => Some(Self::Extension),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "openclaw",
            Self::ExistingSession => "existing-session",
            Self::Extension => "extension",
        }
    }

    /// The name that OpenClaw's clients know this driver's connection by.
    pub fn transport(self) -> &'static str {
        match self {
            Self::Direct => "cdp",
            Self::ExistingSession => "chrome-mcp",
            Self::Extension => "extension",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProfileConfig {
    pub name: String,
    pub driver: Driver,
    /// From `cdpUrl` and `cdpPort`.
    pub endpoint: Option<Endpoint>,
    pub grid: Option<Grid>,
    pub attach_only: bool,
    /// The profile's own key; `Config::headless` is the fallback.
    pub headless: Option<bool>,
    pub executable_path: Option<PathBuf>,
    pub user_data_dir: Option<PathBuf>,
    pub full_access: bool,
    /// False for a built-in profile that the file does not mention.
    pub declared: bool,
}

impl ProfileConfig {
    pub fn is_remote(&self) -> bool {
        self.grid.is_some() || self.endpoint.as_ref().is_some_and(|endpoint| !endpoint.host().is_loopback())
    }

    pub fn grid_endpoint(&self) -> Option<&Endpoint> {
        self.grid.as_ref().map(|grid| &grid.endpoint)
    }

    /// Whether we may launch its browser.
    pub fn is_managed(&self) -> bool {
        let is_plain_port = |endpoint: &Endpoint| endpoint.url().as_str() == format!("{endpoint}/");
        let launchable = self.endpoint.as_ref().is_none_or(|it| it.url().scheme() == "http" && is_plain_port(it));
        self.driver == Driver::Direct && !self.attach_only && !self.is_remote() && launchable
    }

    pub fn is_restricted(&self) -> bool {
        self.driver == Driver::ExistingSession && !self.full_access
    }
}

pub fn is_profile_name(name: &str) -> bool {
    let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    (1..=64).contains(&name.len()) && !name.starts_with('-') && name.bytes().all(allowed)
}

/// `default` and `openclaw` name the same profile, unless the file defines both.
pub(super) fn find<'a>(profiles: &'a [ProfileConfig], name: &str) -> Option<&'a ProfileConfig> {
    let named = |name: &str| profiles.iter().find(|profile| profile.name == name);
    named(name).or_else(|| match name {
        DEFAULT_PROFILE => named(openclaw::DEFAULT_PROFILE_ALIAS),
        openclaw::DEFAULT_PROFILE_ALIAS => named(DEFAULT_PROFILE),
        _ => None,
    })
}

pub(super) fn default_name(browser: &Section, profiles: &[ProfileConfig]) -> Result<String> {
    let found = find(profiles, browser.text("defaultProfile")?.unwrap_or(DEFAULT_PROFILE));
    found.map(|profile| profile.name.clone()).ok_or_else(|| browser.must_be("defaultProfile", "the name of a profile"))
}

pub(super) fn read_all(browser: &Section, env: Env, warnings: &mut Warnings) -> Result<Vec<ProfileConfig>> {
    let base = ProfileConfig {
        name: String::new(),
        driver: Driver::Direct,
        endpoint: None,
        grid: None,
        attach_only: browser.flag("attachOnly")?.unwrap_or(false),
        headless: None,
        executable_path: browser.text("executablePath")?.map(|path| expand_home(path, env)),
        user_data_dir: None,
        full_access: false,
        declared: false,
    };
    let built_in = |name: &str| {
        let driver = match name {
            "user" => Driver::ExistingSession,
            "chrome" => Driver::Extension,
            _ => Driver::Direct,
        };
        ProfileConfig { name: name.into(), driver, ..base.clone() }
    };
    let declared = browser.section("profiles")?;
    let mut profiles = Vec::new();
    for name in declared.keys() {
        if !is_profile_name(name) {
            return Err(Failure::config(format!("the name of {} must be {NAME_RULE}", declared.name(name))));
        }
        profiles.push(read(&declared.section(name)?, built_in(name), env, warnings)?);
    }
    for name in [DEFAULT_PROFILE, "user", "chrome"] {
        if find(&profiles, name).is_none() {
            profiles.insert(if name == DEFAULT_PROFILE { 0 } else { profiles.len() }, built_in(name));
        }
    }
    if let Some(endpoint) = read_endpoint(browser, "cdpUrl", env, warnings)? {
        let name = default_name(browser, &profiles)?;
        for profile in profiles.iter_mut().filter(|profile| profile.name == name && profile.grid.is_none()) {
            profile.endpoint.get_or_insert(endpoint.clone());
        }
    }
    Ok(profiles)
}

fn read(section: &Section, base: ProfileConfig, env: Env, warnings: &mut Warnings) -> Result<ProfileConfig> {
    let (url, port) = (read_endpoint(section, "cdpUrl", env, warnings)?, section.port("cdpPort")?);
    let grid = grid::read(section, read_endpoint(section, "gridUrl", env, warnings)?)?;
    let driver = match section.text("driver")? {
        Some(name) => {
            Driver::parse(name).ok_or_else(|| section.must_be("driver", "openclaw, existing-session or extension"))?
        }
        None if url.is_some() || port.is_some() || grid.is_some() => Driver::Direct,
        None => base.driver,
    };
    if driver == Driver::Extension && url.is_some() {
        return Err(section.must_be("cdpUrl", "left out for the extension driver"));
    }
    if grid.is_some() && (driver != Driver::Direct || url.is_some() || port.is_some()) {
        return Err(section.must_be("gridUrl", "left out beside cdpUrl, cdpPort or another driver"));
    }
    let user_data_dir = section.text("userDataDir")?.map(|path| expand_home(path, env));
    if driver != Driver::ExistingSession && user_data_dir.is_some() {
        return Err(section.must_be("userDataDir", "left out unless driver is existing-session"));
    }
    let profile = ProfileConfig {
        name: base.name,
        driver,
        endpoint: url.map(|url| url.or_port(port)).or(port.map(Endpoint::loopback)),
        grid,
        attach_only: section.flag("attachOnly")?.unwrap_or(base.attach_only),
        headless: section.flag("headless")?,
        executable_path: section.text("executablePath")?.map(|path| expand_home(path, env)).or(base.executable_path),
        user_data_dir,
        full_access: section.flag("fullAccess")?.unwrap_or(false),
        declared: true,
    };
    section.warn_of_unknown_keys(openclaw::IGNORED_PROFILE_KEYS, warnings);
    Ok(profile)
}

/// An unset variable breaks only this profile, so it is a warning and the other profiles still work.
fn read_endpoint(section: &Section, key: &'static str, env: Env, warnings: &mut Warnings) -> Result<Option<Endpoint>> {
    let Some(written) = section.text(key)? else { return Ok(None) };
    let url = substitute(written, env).unwrap_or_else(|variable| {
        let cause = format!("{} refers to the variable {variable}, which is not set", section.name(key));
        warnings.push(Explanation::new(cause));
        written.to_owned()
    });
    Endpoint::parse(&url)
        .map(Some)
        .ok_or_else(|| section.must_be(key, if key == "gridUrl" { Grid::RULE } else { Endpoint::RULE }))
}
