//! Connects to a browser that tabhand did not start.

pub mod grid;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use tokio::time::timeout;

use crate::api::{Failure, FailureKind, Result};
use crate::cdp::Transport;
use crate::cdp::dial::Dialer;
use crate::config::{Driver, Endpoint, ProfileConfig, Traffic};
use crate::host::env;
use crate::host::policy_checker::{ConnectError, PolicyChecker};
use crate::host::route::Route;
use crate::os;

const CONNECT_TIME: Duration = Duration::from_secs(20);
/// The handshake stays open until the user has answered the browser's prompt.
const CONSENT_TIME: Duration = Duration::from_secs(45);
const PROBE_TIME: Duration = Duration::from_secs(3);
const TURN_DEBUGGING_ON: &str =
    "open Chrome 144 or later, turn on chrome://inspect/#remote-debugging and accept its prompt";

pub async fn connect(profile: &ProfileConfig, policy_checker: &PolicyChecker) -> Result<Transport> {
    let endpoint = endpoint(profile)?;
    let route = route(&endpoint, policy_checker).await?;
    let limit = if profile.driver == Driver::ExistingSession { CONSENT_TIME } else { CONNECT_TIME };
    let connected = timeout(limit, Dialer::new(&endpoint, &route).connect()).await;
    connected.unwrap_or_else(|late| Err(late.into())).map_err(|cause| unreachable(profile, &endpoint, &cause))
}

/// Checks that the browser can be reached, without making it show its consent prompt.
pub async fn probe(profile: &ProfileConfig, policy_checker: &PolicyChecker) -> Result<()> {
    let endpoint = endpoint(profile)?;
    let route = route(&endpoint, policy_checker).await?;
    let answered = timeout(PROBE_TIME, Dialer::new(&endpoint, &route).probe()).await;
    answered.unwrap_or_else(|late| Err(late.into())).map_err(|cause| unreachable(profile, &endpoint, &cause))
}

fn endpoint(profile: &ProfileConfig) -> Result<Endpoint> {
    let name = &profile.name;
    match (profile.driver, &profile.endpoint) {
        (_, Some(endpoint)) => Ok(endpoint.clone()),
        (Driver::ExistingSession, None) => endpoint_from_data_folder(profile),
        (_, None) => Err(Failure::conflict(format!("profile \"{name}\" is attach-only, but has no cdpUrl or cdpPort"))
            .advice("give it one")),
    }
}

/// Only an endpoint on another machine is checked against the policy. A loopback one is trusted, as it comes from the
/// user's own config or browser.
pub(super) async fn route(endpoint: &Endpoint, policy_checker: &PolicyChecker) -> Result<Route> {
    let (host, port, config) = (endpoint.host(), endpoint.port(), policy_checker.config().in_force());
    let found = if host.is_loopback() {
        policy_checker.resolve(host).await.map(|addresses| Route { host: host.clone(), port, addresses, hop: None })
    } else {
        // A proxy flag that we cannot use ourselves is meant for launched browsers, so it is ignored here.
        let choice = config.network.proxy_for(host, port, Traffic::of(endpoint.url()));
        policy_checker
            .route_via(choice.filter(|choice| choice.is_ok() || !config.network.is_in_passable_flags), host, port)
            .await
    };
    found.map_err(|failure| match failure {
        ConnectError::Denied(denial) => Failure::new(
            FailureKind::NavigationBlocked,
            format!("the profile's cdpUrl or gridUrl is blocked: {denial}"),
        ),
        failure => Failure::conflict(format!("could not reach the browser at {endpoint}: {failure}")),
    })
}

/// A browser that allows debugging writes its port and its socket's path into its data folder.
fn endpoint_from_data_folder(profile: &ProfileConfig) -> Result<Endpoint> {
    let folders = profile.user_data_dir.clone().map_or_else(|| os::default_data_folders(&env), |folder| vec![folder]);
    let read = |folder: &PathBuf| {
        let text = std::fs::read_to_string(folder.join("DevToolsActivePort")).ok()?;
        let mut lines = text.lines().map(str::trim);
        let (port, path) = (lines.next()?.parse::<u16>().ok()?, lines.next()?.strip_prefix("/devtools/")?);
        Endpoint::parse(&format!("ws://127.0.0.1:{port}/devtools/{path}"))
    };
    folders.iter().find_map(read).ok_or_else(|| {
        let (name, folder) = (&profile.name, folders[0].display());
        Failure::conflict(format!("profile \"{name}\" found no browser that allows debugging in {folder}"))
            .advice(TURN_DEBUGGING_ON)
    })
}

fn unreachable(profile: &ProfileConfig, endpoint: &Endpoint, cause: &io::Error) -> Failure {
    let remedy = match cause.kind() {
        _ if profile.endpoint.is_none() => TURN_DEBUGGING_ON.into(),
        io::ErrorKind::PermissionDenied => "check the token or password in its cdpUrl".into(),
        io::ErrorKind::ConnectionRefused => {
            format!("start one there with --remote-debugging-port={} and a --user-data-dir", endpoint.port())
        }
        _ => "check its cdpUrl".into(),
    };
    Failure::conflict(format!("profile \"{}\" could not reach a browser at {endpoint}: {cause}", profile.name))
        .advice(remedy)
}
