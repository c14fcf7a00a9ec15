//! The local and session storage of a tab's origin.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::api::fields::{self, Fields};
use crate::api::{OnPage, OnTab, Request, Result, Verbatim};

/// Which web storage.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StorageKind {
    Local,
    Session,
}

/// Read the web storage of the tab's origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReadStorage {
    pub kind: StorageKind,
    /// Only this key.
    #[serde(default, deserialize_with = "Verbatim::some")]
    pub key: Option<Verbatim>,
}

/// The stored values, unmasked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReadStorageReply {
    pub values: Fields,
}

impl Request for ReadStorage {
    type Reply = OnPage<ReadStorageReply>;
}

/// Store a value in the web storage of the tab's origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WriteStorage {
    pub kind: StorageKind,
    pub key: Verbatim,
    /// A value that is not a string is stored as its JSON.
    #[serde(default)]
    pub value: Verbatim,
}

impl Request for WriteStorage {
    type Reply = OnTab;

    fn parse(mut fields: Fields, beside: &[&str]) -> Result<Self> {
        if let Some(value @ (Value::Array(_) | Value::Object(_))) = fields.get_mut("value") {
            *value = value.to_string().into();
        }
        fields::parse_beside(fields, beside)
    }
}

/// Remove every value from the web storage of the tab's origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ClearStorage {
    pub kind: StorageKind,
}

impl Request for ClearStorage {
    type Reply = OnTab;
}
