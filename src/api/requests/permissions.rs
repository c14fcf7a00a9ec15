//! Granting an origin what it would otherwise have to ask for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::request::require;
use crate::api::{Done, Request, Result};

/// Grant permissions to an origin. Their names are those of the DevTools protocol.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GrantPermissions {
    pub origin: String,
    pub permissions: Vec<String>,
    /// Those of these that the browser lacks do not fail the call.
    #[serde(default)]
    pub optional_permissions: Vec<String>,
}

/// Which permissions were granted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GrantPermissionsReply {
    pub origin: String,
    pub granted_permissions: Vec<String>,
    pub unsupported_permissions: Vec<String>,
    /// Always `cdp`.
    pub grant_method: String,
}

impl Request for GrantPermissions {
    type Reply = Done<GrantPermissionsReply>;

    fn check(&self) -> Result<()> {
        require(!self.permissions.is_empty(), "permissions must list at least one, such as geolocation")
    }
}
