//! Names that exist only because OpenClaw's contract has them. `docs/from-openclaw.md` lists each one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fields::{self, Fields};
use super::{Failure, Nothing, Request, Result};

/// OpenClaw's earlier name for the driver `openclaw`.
pub const OLDER_DRIVER: &str = "clawd";
/// OpenClaw's earlier names for `dangerouslyAllowPrivateNetwork` and `allowedHostnames`.
pub const OLDER_PRIVATE_NETWORK_KEY: &str = "allowPrivateNetwork";
pub const OLDER_ALLOWED_HOSTS_KEY: &str = "hostnameAllowlist";
/// OpenClaw's name for the default profile.
pub const DEFAULT_PROFILE_ALIAS: &str = "openclaw";
/// Keys under `browser` that OpenClaw has or once had, and that change nothing here.
pub const IGNORED_BROWSER_KEYS: &[&str] = &[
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
/// Keys of a profile that OpenClaw has, and that change nothing here.
pub const IGNORED_PROFILE_KEYS: &[&str] = &["color", "mcpArgs", "mcpCommand"];

/// A flag of the command line that changes nothing.
pub const IGNORED_FLAG: &str = "--expect-final";

/// The MCP tool's other name for `url`.
pub const TARGET_URL: &str = "targetUrl";
/// The MCP tool's argument that holds the fields of an action, nested.
pub const NESTED_REQUEST: &str = "request";

/// Clients expect a colour, and OpenClaw shows this one for every profile.
const COLOR: &str = "#FF4500";

/// The fields of a status that only OpenClaw's clients need.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OpenClawStatus {
    /// The same as `cdpReady`.
    pub cdp_http: bool,
    /// The same as `cdpReady` while the daemon is connected to the browser.
    pub page_ready: Option<bool>,
    pub color: String,
    /// Always null.
    pub graphics: (),
}

impl OpenClawStatus {
    pub(crate) fn new(cdp_ready: bool, is_connected: bool) -> Self {
        Self { cdp_http: cdp_ready, page_ready: is_connected.then_some(cdp_ready), color: color(), graphics: () }
    }
}

/// The fields of a listed profile that only OpenClaw's clients need.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OpenClawProfile {
    /// Always null.
    pub reconcile_reason: (),
}

pub fn color() -> String {
    COLOR.to_owned()
}

/// `live` is another name for the doctor's `deep`, which wins if both are given.
pub fn read_live_as_deep(fields: &mut Fields) {
    if let Some(live) = fields.shift_remove("live")
        && fields.get("deep").is_none_or(|deep| *deep != false && fields::is_unused(deep))
    {
        fields.insert("deep".to_owned(), live);
    }
}

/// The commands of OpenClaw's import of cookies on macOS. They are refused whatever comes with them.
pub const IMPORT_COMMANDS: [&str; 3] = ["system-profiles", "import-profile", "cookie-sync"];

pub fn import_unsupported() -> Failure {
    Failure::unsupported("importing cookies from a system browser is unsupported")
        .advice("log in once in a managed profile, or drive your own browser through the profile `user`")
}

macro_rules! import_requests {
    ($($name:ident),+) => {$(
        /// Unsupported: OpenClaw's import of cookies on macOS.
        #[derive(Serialize, Deserialize, JsonSchema)]
        pub struct $name {}

        impl Request for $name {
            type Reply = Nothing;

            fn parse(_: Fields, _: &[&str]) -> Result<Self> {
                Ok(Self {})
            }
        }
    )+};
}
import_requests!(ImportProfile, SystemProfiles, ImportStatus, DismissImport);
