//! A video of a tab.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pictures::check_ending;
use crate::api::{Done, OnTab, Request, Result, SavedRecording};

/// Start a video of the tab. It lasts over navigations, for at most 10 minutes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "start", example = "tabhand video start")]
pub struct StartVideo {}

/// The video has begun.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StartVideoReply {
    /// Where an earlier video is that was never stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Request for StartVideo {
    type Reply = OnTab<StartVideoReply>;
}

/// End the video, and save it as an MP4 file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StopVideo {
    /// Where to save it, in an allowed folder. By default it goes into the recordings folder.
    pub path: Option<String>,
    /// Also gives the file in the reply.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inline: bool,
}

/// A saved video.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StopVideoReply {
    #[serde(flatten)]
    pub saved: SavedRecording,
    /// With `inline`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_base64: Option<String>,
}

impl Request for StopVideo {
    type Reply = Done<StopVideoReply>;

    fn check(&self) -> Result<()> {
        check_ending(self.path.as_deref(), &["mp4"])
    }
}
