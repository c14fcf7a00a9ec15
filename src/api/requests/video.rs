//! A video of a tab.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Done, Request};

/// Start a video of the tab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "start", example = "tabhand start")]
pub struct StartVideo {}

impl Request for StartVideo {
    type Reply = Done;
}

/// End the video, and save it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "stop", example = "tabhand stop")]
pub struct StopVideo {}

impl Request for StopVideo {
    type Reply = Done;
}
