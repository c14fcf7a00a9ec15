//! The stored secrets. No route sets or deletes one, and none gives a value.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Done, Request};

/// List the names and sites of the stored secrets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "list", example = "tabhand secret list")]
pub struct ListSecrets {}

/// The secrets, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListSecretsReply {
    pub secrets: Vec<SecretEntry>,
}

impl Request for ListSecrets {
    type Reply = Done<ListSecretsReply>;
}

/// What a caller may know of a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SecretEntry {
    pub name: String,
    /// The only origin into which it is typed.
    pub site: String,
    pub kind: SecretKind,
}

/// Which fields take a secret.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SecretKind {
    /// Only a password field.
    Password,
    /// A text field or a row of code boxes, which gets the present one-time code.
    Totp,
    /// Any field.
    Plain,
}
