//! The meaning of `config.json`. Reading and writing the file is `host::config_file`'s job.

mod auth;
mod bypass;
mod document;
mod edit;
mod endpoint;
mod grid;
mod include;
mod network;
mod nodes;
mod profile;
mod section;
#[cfg(test)]
mod tests;
mod unread;

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use self::section::Section;
use crate::api::{Failure, Result, Step, openclaw};
use crate::policy::{Pattern, Policy, Reach};
use crate::text::spelling::nearest;
pub use auth::{Auth, Credential};
pub use document::{Document, parse_document, section_mut};
pub use edit::{Change, Edit};
pub use endpoint::Endpoint;
pub use grid::Grid;
pub use include::follow_includes;
pub use network::{Choice, Login, Network, PROXY_FLAGS, Protocol, Traffic, Upstream, split_flag};
pub use nodes::{NodeMode, NodeRouting};
pub use profile::{Driver, NAME_RULE, ProfileConfig, is_profile_name};

/// Looks up an environment variable.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

const DEFAULT_GATEWAY_PORT: u16 = 18789;
/// As in OpenClaw, the API's port is this far above the gateway's.
const CONTROL_PORT_OFFSET: u16 = 2;
pub const DEFAULT_CONTROL_PORT: u16 = DEFAULT_GATEWAY_PORT + CONTROL_PORT_OFFSET;
const DEFAULT_IDLE_MINUTES: f64 = 120.0;
const CLOSED: &str = "no page can be used until the config is corrected";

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
    pub network: Network,
    pub auth: Auth,
    pub gateway_port: u16,
    pub nodes: NodeRouting,
    /// Rules that could not be read. While there is one, no page is used.
    pub faults: Vec<String>,
    /// The faults and what was ignored, in words for the user.
    pub warnings: Vec<String>,
}

impl Config {
    pub fn read(document: &Document, env: Env) -> Result<Self> {
        Self::read_in_part(document, Vec::new(), env)
    }

    /// `missing` says why each included file that the document lacks could not be used.
    pub fn read_in_part(document: &Document, missing: Vec<String>, env: Env) -> Result<Self> {
        let read = Self::read_known_keys(&document::visible(document), env);
        // A key that seems wrong may be right with the missing file.
        let mut config = read.map_err(|error| missing.first().cloned().map_or(error, Failure::config))?;
        if let (Auth::Missing { .. }, Some(why)) = (&config.auth, missing.first()) {
            config.auth = Auth::Unavailable(format!("the secret may be in an included file, and {why}"));
        }
        config.faults.extend(missing.into_iter().chain(unread::rules(document)));
        let is_fault = |warning: &str| config.faults.iter().any(|it| it.split(' ').next() == warning.split(' ').next());
        config.warnings.retain(|warning| !is_fault(warning));
        config.warnings.splice(..0, config.faults.iter().map(|fault| format!("{CLOSED}: {fault}")));
        Ok(config)
    }

    fn read_known_keys(document: &Document, env: Env) -> Result<Self> {
        let root = Section::root(document);
        let (browser, gateway) = (root.section("browser")?, root.section("gateway")?);
        let (mut warnings, mut faults) = (Vec::new(), Vec::new());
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
            policy: read_policy(&browser.section("ssrfPolicy")?, env, &mut warnings, &mut faults)?,
            network: Network::read(&browser, env, &mut warnings)?,
            auth: Auth::read(&gateway.section("auth")?, env)?,
            gateway_port: port_from_env.or(gateway.port("port")?).unwrap_or(DEFAULT_GATEWAY_PORT),
            nodes: NodeRouting::read(&gateway.section("nodes")?.section("browser")?)?,
            faults,
            warnings,
        };
        config.warnings.extend(browser.strays(openclaw::IGNORED_BROWSER_KEYS));
        config.warnings.extend(misplaced_keys(&root));
        Ok(config)
    }

    /// The profile of that name, or the default one.
    pub fn profile(&self, name: Option<&str>) -> Result<&ProfileConfig> {
        let name = name.unwrap_or(&self.default_profile);
        profile::find(&self.profiles, name).ok_or_else(|| {
            let known = self.profiles.iter().map(|profile| profile.name.as_str()).collect::<Vec<_>>().join(", ");
            Failure::not_found(format!("profile {name:?} not found; there are {known}"))
                .suggest(Step::CreateProfile, "adds one")
        })
    }

    /// Where the HTTP API listens unless told otherwise.
    pub fn control_port(&self) -> u16 {
        self.gateway_port.saturating_add(CONTROL_PORT_OFFSET)
    }

    /// Whether pages may be used: control is on, and every rule could be read.
    pub fn require_enabled(&self) -> Result<()> {
        self.require_switched_on().and_then(|()| self.require_sound())
    }

    pub fn require_sound(&self) -> Result<()> {
        if self.faults.is_empty() {
            Ok(())
        } else {
            Err(Failure::config(format!("{CLOSED}: {}", self.faults.join(". "))))
        }
    }

    pub fn require_switched_on(&self) -> Result<()> {
        self.enabled.then_some(()).ok_or(Failure::control_disabled())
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
    let warn = |key| match key {
        "browser" => None,
        _ if ours.contains(&key) => Some(format!("{key} has no effect at the top level; move it under \"browser\"")),
        _ => nearest(key, &["browser"])
            .map(|_| format!("{key} is not a known key and has no effect; did you mean browser?")),
    };
    root.keys().filter_map(warn).collect()
}

fn read_policy(section: &Section, env: Env, warnings: &mut Vec<String>, faults: &mut Vec<String>) -> Result<Policy> {
    let reach =
        match section.flag("dangerouslyAllowPrivateNetwork")?.max(section.flag(openclaw::OLDER_PRIVATE_NETWORK_KEY)?) {
            Some(true) => Reach::Everywhere,
            Some(false) => Reach::Listed,
            None => Reach::Public,
        };
    let allowed = [
        patterns(section, "allowedHostnames", env, warnings)?,
        patterns(section, openclaw::OLDER_ALLOWED_HOSTS_KEY, env, warnings)?,
    ];
    let policy = Policy {
        reach,
        allowed: allowed.concat(),
        trusted: patterns(section, "trustedHostnames", env, warnings)?,
        blocked: patterns(section, "blockedHostnames", env, faults)?,
        allow_benchmark_range: section.flag("allowRfc2544BenchmarkRange")?.unwrap_or(false),
        allow_unique_local_range: section.flag("allowIpv6UniqueLocalRange")?.unwrap_or(false),
    };
    warnings.extend(section.strays(&[]));
    Ok(policy)
}

/// An entry that can match nothing is left out, with a complaint.
fn patterns(section: &Section, key: &'static str, env: Env, complaints: &mut Vec<String>) -> Result<Vec<Pattern>> {
    let read = |text: &str| {
        let entry = substitute(text, env).map_err(|name| format!("refers to the variable {name}, which is not set"));
        let pattern =
            entry.and_then(|it| Pattern::parse(&it).ok_or("matches nothing; write a host or *.domain".into()));
        pattern.map_err(|why| complaints.push(format!("{}: {text:?} {why}", section.name(key)))).ok()
    };
    Ok(section.texts(key)?.into_iter().filter_map(read).collect())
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
