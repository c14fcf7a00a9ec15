//! Headers and passwords that go to some sites, and to no other.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::api::fields::{Fields, is_unused};
use crate::api::request::require;
use crate::api::{OnTab, Request, Result, Verbatim};

/// URLs or hosts. Without any, the tab's site, or else the next one that is opened. One string is a list of one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Sites(pub Vec<String>);

impl<'de> Deserialize<'de> for Sites {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let names = match Value::deserialize(deserializer)? {
            name if is_unused(&name) => Vec::new(),
            Value::Array(names) => names,
            name => vec![name],
        };
        let names = names.iter().map(|name| Some(name.as_str()?.trim().to_owned())).collect::<Option<_>>();
        names.map(Self).ok_or_else(|| serde::de::Error::custom("must be a URL or a host, or a list of them"))
    }
}

/// Who gets the headers or the password.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Recipients {
    /// Empty if they wait for the next site that is opened. Left out if they were removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sites: Option<Vec<String>>,
}

/// Add headers to the requests to some sites.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SetHeaders {
    /// Replaces the headers that those sites had. An empty object removes them.
    pub headers: Fields,
    #[serde(default)]
    pub site: Sites,
}

impl Request for SetHeaders {
    type Reply = OnTab<Recipients>;
}

/// Answer the HTTP authentication of some sites.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SetCredentials {
    pub username: Option<String>,
    pub password: Verbatim,
    /// Stops answering.
    pub clear: bool,
    pub site: Sites,
}

impl Request for SetCredentials {
    type Reply = OnTab<Recipients>;

    fn check(&self) -> Result<()> {
        let is_sound =
            if self.clear { self.username.is_none() && self.password.0.is_empty() } else { self.username.is_some() };
        require(is_sound, "give either a username and a password, or clear")
    }
}
