//! Listing, creating and deleting profiles.

use std::path::PathBuf;

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Done, OpenClawProfile, Request};

/// How a profile's browser is reached.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProfileSettings {
    pub driver: String,
    pub transport: String,
    pub cdp_port: Option<u16>,
    /// Without its secrets.
    pub cdp_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grid_url: Option<String>,
    pub user_data_dir: Option<PathBuf>,
    pub color: String,
    pub is_remote: bool,
}

/// List the profiles. Each has its own tabs and logins.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "profiles", example = "tabhand profiles")]
pub struct ListProfiles {}

/// Every profile of the config.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListProfilesReply {
    pub profiles: Vec<ProfileInfo>,
}

/// A profile, and the state of its browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProfileInfo {
    pub name: String,
    #[serde(flatten)]
    pub settings: ProfileSettings,
    pub running: bool,
    pub tab_count: usize,
    pub is_default: bool,
    #[serde(flatten)]
    pub openclaw: OpenClawProfile,
}

impl Request for ListProfiles {
    type Reply = ListProfilesReply;
}

/// Add a profile to the config.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "create-profile")]
#[argh(example = "tabhand create-profile --name work\ntabhand --browser-profile work open https://example.com")]
pub struct CreateProfile {
    /// lower-case letters, digits and hyphens
    #[argh(option)]
    pub name: String,
    /// attach to the browser at this address
    #[argh(option, arg_name = "url")]
    pub cdp_url: Option<String>,
    /// get the browser from the Selenium Grid at this address
    #[argh(option, arg_name = "url")]
    pub grid_url: Option<String>,
    /// openclaw (default), or existing-session for a browser that you have open
    #[argh(option)]
    pub driver: Option<String>,
    /// that browser's data folder
    #[argh(option, arg_name = "folder")]
    pub user_data_dir: Option<String>,
    /// accepted for OpenClaw's scripts; changes nothing
    #[argh(option)]
    pub color: Option<String>,
}

/// The new profile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CreateProfileReply {
    pub profile: String,
    #[serde(flatten)]
    pub settings: ProfileSettings,
}

impl Request for CreateProfile {
    type Reply = Done<CreateProfileReply>;
}

/// Remove a profile, and move its data to the trash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "delete-profile", example = "tabhand delete-profile --name work")]
pub struct DeleteProfile {
    /// the profile
    #[argh(option)]
    pub name: String,
}

/// Where the profile's data went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DeleteProfileReply {
    pub profile: String,
    /// False if it had no data.
    pub deleted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<PathBuf>,
    /// The files of the recordings that were running.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub saved: Vec<PathBuf>,
}

impl Request for DeleteProfile {
    type Reply = Done<DeleteProfileReply>;
}
