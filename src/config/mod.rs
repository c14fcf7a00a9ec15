//! The meaning of `config.json`. Reading and writing the file is `host::config_file`'s job.

mod auth;
mod endpoint;
mod grid;
mod nodes;
mod profile;
mod section;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value};

pub use self::auth::{Auth, Credential};
pub use self::endpoint::Endpoint;
pub use self::grid::Grid;
pub use self::nodes::{NodeMode, NodeRouting};
pub use self::profile::{Driver, NAME_RULE, ProfileConfig, is_profile_name};
use self::section::Section;
use crate::error::{Error, Result};
use crate::policy::{Pattern, Policy, Reach};

/// The file as it was written, with the keys that are not ours.
pub type Document = Map<String, Value>;

/// Looks up an environment variable.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

const DEFAULT_GATEWAY_PORT: u16 = 18789;
const DEFAULT_IDLE_MINUTES: f64 = 120.0;

/// Keys under `browser` that OpenClaw has or once had, and that change nothing here.
const IGNORED_KEYS: &[&str] = &[
    "actionTimeoutMs",
    "allowSystemProfileImport",
    "cdpPortRangeStart",
    "color",
    "extensionRelay",
    "localCdpReadyTimeoutMs",
    "localLaunchTimeoutMs",
    "remoteCdpHandshakeTimeoutMs",
    "remoteCdpTimeoutMs",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub enabled: bool,
    pub evaluate_enabled: bool,
    pub action_selectors: bool,
    /// `snapshotDefaults.mode` is `efficient`.
    pub efficient_snapshots: bool,
    /// After how long an unused session ends. `None` if `tabCleanup` is off.
    pub session_idle_time: Option<Duration>,
    pub no_sandbox: bool,
    pub extra_args: Vec<String>,
    /// `headless`, unless a profile has its own.
    pub headless: Option<bool>,
    /// `OPENCLAW_BROWSER_HEADLESS`.
    pub headless_from_env: Option<bool>,
    pub default_profile: String,
    /// The built-in profiles too.
    pub profiles: Vec<ProfileConfig>,
    pub policy: Policy,
    pub auth: Auth,
    pub gateway_port: u16,
    pub nodes: NodeRouting,
    /// What was ignored, in words for the user.
    pub warnings: Vec<String>,
}

/// Parses JSON5. A blank file is an empty config.
pub fn parse_document(text: &str) -> Result<Document> {
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Ok(Document::new());
    }
    match json5::from_str(text).map_err(|cause| Error::Config(cause.to_string()))? {
        Value::Object(document) => Ok(document),
        _ => Err(Error::Config("the file must hold one object, { ... }".into())),
    }
}

/// The object at `path`, made if it is missing.
pub fn section_mut<'a>(document: &'a mut Document, path: &[&str]) -> &'a mut Document {
    path.iter().fold(document, |parent, key| {
        let child = parent.entry(*key).or_insert(Value::Null);
        if !child.is_object() {
            *child = Document::new().into();
        }
        child.as_object_mut().expect("made an object above")
    })
}

impl Config {
    pub fn read(document: &Document, env: Env) -> Result<Self> {
        let root = Section::root(document);
        let (browser, gateway) = (root.section("browser")?, root.section("gateway")?);
        let mut warnings = Vec::new();
        let profiles = profile::read_all(&browser, env, &mut warnings)?;
        let port_from_env = env("OPENCLAW_GATEWAY_PORT").and_then(|port| port.trim().parse().ok());
        let mut config = Self {
            enabled: browser.flag("enabled")?.unwrap_or(true),
            evaluate_enabled: browser.flag("evaluateEnabled")?.unwrap_or(true),
            action_selectors: browser.flag("actionSelectors")?.unwrap_or(false),
            efficient_snapshots: wants_efficient_snapshots(&browser.section("snapshotDefaults")?)?,
            session_idle_time: session_idle_time(&browser.section("tabCleanup")?)?,
            no_sandbox: browser.flag("noSandbox")?.unwrap_or(false),
            extra_args: browser.texts("extraArgs")?.into_iter().map(String::from).collect(),
            headless: browser.flag("headless")?,
            headless_from_env: env("OPENCLAW_BROWSER_HEADLESS").as_deref().and_then(switch),
            default_profile: profile::default_name(&browser, &profiles)?,
            profiles,
            policy: read_policy(&browser.section("ssrfPolicy")?, &mut warnings)?,
            auth: Auth::read(&gateway.section("auth")?, env)?,
            gateway_port: port_from_env.or(gateway.port("port")?).unwrap_or(DEFAULT_GATEWAY_PORT),
            nodes: NodeRouting::read(&gateway.section("nodes")?.section("browser")?)?,
            warnings,
        };
        config.warnings.extend(browser.strays(IGNORED_KEYS));
        config.warnings.extend(misplaced_keys(&root));
        let unread = |_| "$include is not followed; copy the browser and gateway sections into this file".to_owned();
        config.warnings.extend(root.value("$include").map(unread));
        Ok(config)
    }

    /// The profile of that name, or the default one.
    pub fn profile(&self, name: Option<&str>) -> Result<&ProfileConfig> {
        let name = name.unwrap_or(&self.default_profile);
        profile::find(&self.profiles, name).ok_or_else(|| {
            let known = self.profiles.iter().map(|profile| profile.name.as_str()).collect::<Vec<_>>().join(", ");
            Error::NotFound(format!(
                "profile {name:?} not found; there are {known}, and `tabhand create-profile` adds one"
            ))
        })
    }

    /// Where the HTTP API listens unless told otherwise.
    pub fn control_port(&self) -> u16 {
        self.gateway_port.saturating_add(2)
    }

    pub fn require_enabled(&self) -> Result<()> {
        self.enabled.then_some(()).ok_or(Error::ControlDisabled)
    }
}

fn wants_efficient_snapshots(defaults: &Section) -> Result<bool> {
    match defaults.text("mode")? {
        None => Ok(false),
        Some("efficient") => Ok(true),
        Some(_) => Err(defaults.must_be("mode", "\"efficient\", or left out")),
    }
}

/// Zero minutes turn the cleanup off, as `enabled: false` does.
fn session_idle_time(cleanup: &Section) -> Result<Option<Duration>> {
    let minutes = cleanup.value("sessionIdleMinutes").map_or(Some(DEFAULT_IDLE_MINUTES), Value::as_f64);
    let time = minutes.and_then(|minutes| Duration::try_from_secs_f64(minutes * 60.0).ok());
    let time = time.ok_or_else(|| cleanup.must_be("sessionIdleMinutes", "a number of minutes"))?;
    Ok((cleanup.flag("enabled")?.unwrap_or(true) && !time.is_zero()).then_some(time))
}

/// Other programs' sections are welcome at the top, but ours there are surely a slip.
fn misplaced_keys(root: &Section) -> Vec<String> {
    let ours =
        ["ssrfPolicy", "evaluateEnabled", "headless", "executablePath", "profiles", "defaultProfile", "extraArgs"];
    let warn = |key| format!("{key} has no effect at the top level; move it under \"browser\"");
    root.keys().filter(|key| ours.contains(key)).map(warn).collect()
}

fn read_policy(section: &Section, warnings: &mut Vec<String>) -> Result<Policy> {
    let reach = match section.flag("dangerouslyAllowPrivateNetwork")?.max(section.flag("allowPrivateNetwork")?) {
        Some(true) => Reach::Everywhere,
        Some(false) => Reach::Listed,
        None => Reach::Public,
    };
    let mut patterns = |key| -> Result<Vec<Pattern>> {
        let read = |text| {
            let pattern = Pattern::parse(text);
            if pattern.is_none() {
                warnings.push(format!("{}: {text:?} matches nothing; write a host or *.domain", section.name(key)));
            }
            pattern
        };
        Ok(section.texts(key)?.into_iter().filter_map(read).collect())
    };
    let policy = Policy {
        reach,
        allowed: [patterns("allowedHostnames")?, patterns("hostnameAllowlist")?].concat(),
        blocked: patterns("blockedHostnames")?,
        allow_benchmark_range: section.flag("allowRfc2544BenchmarkRange")?.unwrap_or(false),
        allow_unique_local_range: section.flag("allowIpv6UniqueLocalRange")?.unwrap_or(false),
    };
    warnings.extend(section.strays(&[]));
    Ok(policy)
}

/// An environment variable's yes or no.
pub fn switch(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// Expands a leading `~`.
pub fn expand_home(path: &str, env: Env) -> PathBuf {
    match (path.strip_prefix('~'), env("HOME")) {
        (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with('/') => format!("{home}{rest}").into(),
        _ => path.into(),
    }
}

/// Replaces each `${NAME}` with that variable. The error is the name of one that is not set.
fn substitute(text: &str, env: Env) -> Result<String, String> {
    let mut pieces = text.split("${");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    let is_variable = |name: &str| name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    for piece in pieces {
        match piece.split_once('}').filter(|(name, _)| !name.is_empty() && is_variable(name)) {
            Some((name, rest)) => result.extend([&env(name).filter(|value| !value.is_empty()).ok_or(name)?, rest]),
            None => result.extend(["${", piece]),
        }
    }
    Ok(result)
}
