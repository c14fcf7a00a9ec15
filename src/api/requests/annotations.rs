//! Pictures that a person marked up in the live view.

use std::path::PathBuf;

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Done, Rect, Ref, Request};

/// List the pictures that a person marked up in the live view, newest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "annotations", example = "tabhand annotations --limit 1")]
pub struct ListAnnotations {
    /// at most this many
    #[argh(option)]
    pub limit: Option<usize>,
}

/// The pictures, newest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListAnnotationsReply {
    pub annotations: Vec<Annotation>,
}

impl Request for ListAnnotations {
    type Reply = Done<ListAnnotationsReply>;
}

/// A picture that a person marked up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Annotation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// In place of `path`, for a file that stayed on a node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_path: Option<PathBuf>,
    pub created_at: String,
    #[serde(flatten)]
    pub markup: Markup,
}

/// What goes with the picture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Markup {
    pub profile: String,
    pub target_id: String,
    pub url: String,
    pub note: String,
    /// The elements that were pointed at or circled.
    pub refs: Vec<VisibleElement>,
}

/// An element as a snapshot gives it, and its box in the page's viewport.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VisibleElement {
    pub r#ref: Ref,
    pub role: String,
    pub name: String,
    #[serde(flatten)]
    pub bounds: Rect,
}
