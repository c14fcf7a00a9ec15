//! The fields that most replies start with. Each wrapper dereferences to the rest of the reply.

use std::ops::Deref;

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{Failure, HeldWrite, Result};
use crate::runtime::decoding::from_value;

/// The rest of a reply that has nothing to add.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Nothing {}

/// A reply that starts with `ok`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Done<T = Nothing> {
    pub ok: bool,
    #[serde(flatten)]
    pub rest: T,
}

/// A reply about a tab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OnTab<T = Nothing> {
    pub ok: bool,
    /// The tab's target id.
    pub target_id: String,
    #[serde(flatten)]
    pub rest: T,
}

/// A reply about the page that a tab shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OnPage<T = Nothing> {
    pub ok: bool,
    /// The tab's target id.
    pub target_id: String,
    pub url: String,
    #[serde(flatten)]
    pub rest: T,
}

impl<T> Done<T> {
    pub(crate) fn with(rest: T) -> Self {
        Self { ok: true, rest }
    }
}

macro_rules! wrap_rest {
    ($($wrapper:ident { $($field:ident: $name:literal),+ })+) => {$(
        impl<T> Deref for $wrapper<T> {
            type Target = T;

            fn deref(&self) -> &T {
                &self.rest
            }
        }

        // A derived one would compile the reading of each reply a second time, for its own buffer.
        impl<'de, T: DeserializeOwned> Deserialize<'de> for $wrapper<T> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let mut reply = Value::deserialize(deserializer)?;
                $(let $field = from_value(&take(&mut reply, $name)).map_err(D::Error::custom)?;)+
                Ok(Self { $($field,)+ rest: from_value(&reply).map_err(D::Error::custom)? })
            }
        }
    )+};
}
wrap_rest! {
    Done { ok: "ok" }
    OnTab { ok: "ok", target_id: "targetId" }
    OnPage { ok: "ok", target_id: "targetId", url: "url" }
}

fn take(reply: &mut Value, name: &str) -> Value {
    reply.as_object_mut().and_then(|members| members.shift_remove(name)).unwrap_or_default()
}

/// What the daemon may add to any reply.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Notices {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_notice: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub held_writes: Vec<HeldWrite>,
}

impl Notices {
    /// Adds them to the members of `reply`, which is an object with at least one.
    pub fn add_to(&self, reply: &mut String) {
        if self.session_notice.is_some() || !self.held_writes.is_empty() {
            let members = serde_json::to_string(self).unwrap_or_default().replacen('{', ",", 1);
            reply.pop();
            reply.push_str(&members);
        }
    }
}

/// The fields that a door wants from a reply of any type.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Common {
    pub target_id: Option<String>,
    pub url: Option<String>,
    /// Says once that a session has lost its cookies, or what it has run into at its bounds.
    pub session_notice: Option<String>,
    #[serde(default)]
    pub held_writes: Vec<HeldWrite>,
}

pub(crate) fn decode<T: DeserializeOwned>(json: &str) -> Result<T> {
    from_value(&parse(json)?).map_err(unreadable)
}

fn parse(json: &str) -> Result<Value> {
    serde_json::from_str(json).map_err(unreadable)
}

fn unreadable(cause: serde_json::Error) -> Failure {
    Failure::while_trying("read the daemon's reply")(cause)
}

pub(crate) fn is_zero(count: &usize) -> bool {
    *count == 0
}
