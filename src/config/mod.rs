//! Turns the text of `config.json` into a `Config`. `host::config_file` reads and writes the file.

mod allowed;
mod auth;
mod bypass;
mod document;
mod edit;
mod endpoint;
mod environment;
mod grid;
mod include;
mod network;
mod nodes;
mod profile;
mod section;
mod ssrf_policy;
#[cfg(test)]
mod tests;
mod unread_rules;
mod warnings;

use std::time::Duration;

use serde_json::Value;

use self::environment::substitute;
use self::section::Section;
use self::warnings::Warnings;
use crate::api::{Explanation, Failure, FailureKind, Result, Step, openclaw};
use crate::policy::Policy;
use crate::text::spelling::nearest;
pub use allowed::Allowed;
pub use auth::{Auth, Credential};
pub use document::{Document, parse_document, section_mut};
pub use edit::{Change, Edit};
pub use endpoint::Endpoint;
pub use environment::{Env, expand_home, switch};
pub use grid::Grid;
pub use include::follow_includes;
pub use network::{Login, Network, PROXY_FLAGS, Protocol, ProxySetting, Traffic, Upstream, split_flag};
pub use nodes::{NodeMode, NodeRouting};
pub use profile::{Driver, NAME_RULE, ProfileConfig, is_profile_name};

const DEFAULT_GATEWAY_PORT: u16 = 18789;
/// As in OpenClaw, the API's port is this far above the gateway's.
const CONTROL_PORT_OFFSET: u16 = 2;
pub const DEFAULT_CONTROL_PORT: u16 = DEFAULT_GATEWAY_PORT + CONTROL_PORT_OFFSET;
const DEFAULT_IDLE_MINUTES: f64 = 120.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub enabled: bool,
    pub evaluate_enabled: bool,
    pub action_selectors: bool,
    /// `snapshotDefaults.mode` is `efficient`.
    pub efficient_snapshots: bool,
    /// How long a session may be unused before it ends. `None` if `tabCleanup` is off.
    pub session_idle_time: Option<Duration>,
    pub no_sandbox: bool,
    pub extra_args: Vec<String>,
    /// `browser.headless`. A profile's own `headless` overrides it.
    pub headless: Option<bool>,
    /// `OPENCLAW_BROWSER_HEADLESS`.
    pub headless_from_env: Option<bool>,
    pub default_profile: String,
    /// Includes the built-in profiles.
    pub profiles: Vec<ProfileConfig>,
    pub policy: Policy,
    pub allowed: Allowed,
    pub network: Network,
    pub auth: Auth,
    pub gateway_port: u16,
    pub nodes: NodeRouting,
    /// Restrictions that could not be read. While there is one, no page may be used.
    pub faults: Vec<Explanation>,
    /// One for each fault, then one for each setting that was ignored.
    pub warnings: Vec<Explanation>,
}

impl Config {
    pub fn read(document: &Document, env: Env) -> Result<Self> {
        Self::read_with_missing_includes(document, Vec::new(), env)
    }

    /// Reads a document that may lack some of its included files. `missing` says why each could not be used.
    pub fn read_with_missing_includes(document: &Document, missing: Vec<Explanation>, env: Env) -> Result<Self> {
        let (unread_keys, unread): (_, Vec<_>) =
            unread_rules::find(document).into_iter().map(|rule| (rule.key, rule.explanation)).unzip();
        let read = Self::read_known_keys(&document::visible(document), env, Warnings::new(unread_keys));
        // A key that seems wrong may be right once the missing file is there, so blame that file.
        let blame = |why: &Explanation| Failure::explained(FailureKind::Config, why.clone());
        let mut config = read.map_err(|failure| missing.first().map_or(failure, blame))?;
        if let (Auth::Missing { .. }, Some(why)) = (&config.auth, missing.first()) {
            config.auth = Auth::Unavailable(format!("the secret may be in an included file, and {why}"));
        }
        config.faults.extend(missing.into_iter().chain(unread));
        config.warnings.splice(..0, config.faults.iter().map(|fault| pages_blocked_by(&[], fault)));
        Ok(config)
    }

    fn read_known_keys(document: &Document, env: Env, mut warnings: Warnings) -> Result<Self> {
        let root = Section::root(document);
        let (browser, gateway) = (root.section("browser")?, root.section("gateway")?);
        let mut faults = Vec::new();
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
            policy: ssrf_policy::read(&browser.section("ssrfPolicy")?, env, &mut warnings, &mut faults)?,
            allowed: Allowed::read(&browser.section("allowed")?, env, &mut warnings)?,
            network: Network::read(&browser, env, &mut warnings)?,
            auth: Auth::read(&gateway.section("auth")?, env)?,
            gateway_port: port_from_env.or(gateway.port("port")?).unwrap_or(DEFAULT_GATEWAY_PORT),
            nodes: NodeRouting::read(&gateway.section("nodes")?.section("browser")?)?,
            faults,
            warnings: Vec::new(),
        };
        browser.warn_of_unknown_keys(openclaw::IGNORED_BROWSER_KEYS, &mut warnings);
        warn_of_top_level_keys(&root, &mut warnings);
        config.warnings = warnings.into_list();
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
        self.require_switched_on().and_then(|()| self.require_no_faults())
    }

    pub fn require_no_faults(&self) -> Result<()> {
        let Some((last, earlier)) = self.faults.split_last() else { return Ok(()) };
        Err(Failure::explained(FailureKind::Config, pages_blocked_by(earlier, last)))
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

/// The top level may hold other programs' sections, so only keys that look like ours get a warning.
fn warn_of_top_level_keys(root: &Section, warnings: &mut Warnings) {
    let ours =
        ["ssrfPolicy", "evaluateEnabled", "headless", "executablePath", "profiles", "defaultProfile", "extraArgs"];
    for key in root.keys().filter(|key| *key != "browser") {
        if ours.contains(&key) {
            let warning = Explanation::new(format!("{key} has no effect at the top level"));
            warnings.push_for_key(key, warning.ask_user("move it under \"browser\""));
        } else if nearest(key, &["browser"]).is_some() {
            let warning = Explanation::new(format!("{key} is not a known key and has no effect"));
            warnings.push_for_key(key, warning.ask_user("did you mean browser?"));
        }
    }
}

/// Says that the `earlier` faults and the `last` stop all use of pages. The remedy is that of `last`.
fn pages_blocked_by(earlier: &[Explanation], last: &Explanation) -> Explanation {
    let earlier: String = earlier.iter().map(|fault| format!("{fault}. ")).collect();
    let cause = format!("no page can be used until the config is corrected: {earlier}{}", last.cause);
    Explanation { cause, remedy: last.remedy.clone() }
}
