//! The cookies of a profile, or of an isolated session.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::api::fields::{self, Fields};
use crate::api::request::require;
use crate::api::{Failure, OnTab, Request, Result, Verbatim};

/// Puppeteer and browser extensions export these with a cookie. The browser works them out by itself.
const DERIVED: [&str; 9] =
    ["size", "session", "priority", "sameParty", "sourceScheme", "sourcePort", "hostOnly", "storeId", "id"];

/// List the cookies of every site.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListCookies {}

/// The cookies, with their values unmasked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListCookiesReply {
    pub cookies: Vec<Cookie>,
}

/// A cookie that the browser has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    /// In Unix seconds, or -1 for a session cookie.
    pub expires: i64,
    pub http_only: bool,
    pub secure: bool,
    pub same_site: SameSite,
}

/// Whether a cookie goes with requests from other sites.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "PascalCase")]
pub enum SameSite {
    Strict,
    Lax,
    None,
}

impl Request for ListCookies {
    type Reply = OnTab<ListCookiesReply>;
}

/// A cookie to set. It needs a `url`, or a `domain` and a `path`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewCookie {
    pub name: String,
    #[serde(default)]
    pub value: Verbatim,
    pub url: Option<String>,
    pub domain: Option<String>,
    pub path: Option<String>,
    /// In Unix seconds.
    #[serde(alias = "expirationDate")]
    pub expires: Option<f64>,
    pub http_only: Option<bool>,
    pub secure: Option<bool>,
    pub same_site: Option<SameSite>,
}

impl NewCookie {
    pub(crate) fn read(entry: &Value) -> Result<Self> {
        let entry = entry.as_object().ok_or_else(|| Failure::invalid("a cookie must be an object"))?;
        fields::parse_beside(entry.clone(), &DERIVED)
    }
}

/// Set a cookie.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SetCookie {
    pub cookie: NewCookie,
}

impl Request for SetCookie {
    type Reply = OnTab;

    fn parse(mut fields: Fields, beside: &[&str]) -> Result<Self> {
        if let Some(Value::Object(cookie)) = fields.get_mut("cookie") {
            cookie.retain(|name, _| !DERIVED.contains(&name.as_str()));
        }
        fields::parse_beside(fields, beside)
    }
}

/// Set several cookies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SetCookies {
    /// Each is read by itself, so a bad one is skipped and spoils no other.
    #[schemars(with = "Vec<NewCookie>")]
    pub cookies: Vec<Value>,
}

/// How many cookies were set, and which were not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SetCookiesReply {
    pub added: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<SkippedCookie>,
}

/// A cookie that was refused.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SkippedCookie {
    /// Its place in the request, from 0.
    pub index: usize,
    pub error: String,
}

impl Request for SetCookies {
    type Reply = OnTab<SetCookiesReply>;

    fn check(&self) -> Result<()> {
        require(!self.cookies.is_empty(), "cookies must be a list of at least one cookie")
    }
}

/// Remove the cookies of every site.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "clear", example = "tabhand cookies clear")]
pub struct ClearCookies {}

impl Request for ClearCookies {
    type Reply = OnTab;
}
