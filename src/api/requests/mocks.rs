//! Routes: answers that a session gives in a server's place.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::reply::is_zero;
use crate::api::request::{require, require_or};
use crate::api::{Done, Request, Result, Verbatim};

const LONGEST_GLOB: usize = 1024;
const LONGEST_DELAY_MS: u64 = 120_000;

/// Answer matching requests in the server's place, until `unroute`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(
    subcommand,
    name = "route",
    example = "tabhand route '**/api/*' --status 503 --body down\ntabhand route /api/orders --method POST --abort"
)]
#[argh(note = "With only --delay-ms, the request goes on to the server after that time.")]
pub struct AddRoute {
    /// a glob of the URL, or of its path; the query may be left out
    #[argh(positional, arg_name = "glob")]
    pub url: String,
    /// only requests with this method
    #[argh(option, arg_name = "name")]
    pub method: Option<String>,
    /// from 200 to 599 (default: 200)
    #[argh(option, arg_name = "n")]
    pub status: Option<u64>,
    /// the text to answer with
    #[argh(option, arg_name = "body")]
    #[serde(default, deserialize_with = "Verbatim::some")]
    pub body: Option<Verbatim>,
    /// the body's type (default: JSON if it is that, or else what was asked for)
    #[argh(option, arg_name = "type")]
    pub content_type: Option<String>,
    /// wait this long first
    #[argh(option, arg_name = "ms")]
    pub delay_ms: Option<u64>,
    /// fail the request, as a lost connection would
    #[argh(switch)]
    #[serde(default)]
    pub abort: bool,
}

impl AddRoute {
    pub(crate) fn text(&self) -> &str {
        self.body.as_ref().map_or("", |body| &body.0)
    }

    fn describes_response(&self) -> bool {
        self.status.is_some() || !self.text().is_empty() || self.content_type.is_some()
    }

    /// Whether it gives a response, and does not merely abort or delay.
    pub(crate) fn responds(&self) -> bool {
        self.describes_response() || !(self.abort || self.delay_ms.is_some())
    }
}

impl Request for AddRoute {
    type Reply = Done<RoutesReply>;

    fn check(&self) -> Result<()> {
        let Self { url, method, status, content_type, .. } = self;
        require(url.len() <= LONGEST_GLOB, format!("url must have at most {LONGEST_GLOB} bytes"))?;
        require_or(
            url == "*" || url.starts_with('/') || url.starts_with("**") || url.contains("://"),
            format!("{url:?} could match no URL, as it has no start of one and * stops at a /"),
            "start it with **, or with the / of a path",
        )?;
        let is_method =
            |name: &String| name.len() <= 32 && name.bytes().all(|it| it.is_ascii_alphabetic() || it == b'-');
        require(method.as_ref().is_none_or(is_method), "method must be one word, such as POST")?;
        require(status.is_none_or(|status| (200..600).contains(&status)), "status must be from 200 to 599")?;
        let takes_body = !matches!(status, Some(204 | 205 | 304));
        require(takes_body || self.text().is_empty(), "a response with that status has no body")?;
        let is_header =
            |value: &String| value.len() <= 256 && value.bytes().all(|it| it == b' ' || it.is_ascii_graphic());
        require(content_type.as_ref().is_none_or(is_header), "contentType must be a type, such as text/html")?;
        require(self.delay_ms <= Some(LONGEST_DELAY_MS), format!("delayMs must be at most {LONGEST_DELAY_MS}"))?;
        require(
            !(self.abort && self.describes_response()),
            "abort gives no response, so no status, body or contentType",
        )
    }
}

/// List the routes, and how often each has answered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "routes", example = "tabhand routes")]
pub struct ListRoutes {}

impl Request for ListRoutes {
    type Reply = Done<RoutesReply>;
}

/// Remove a route, or all of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "unroute", example = "tabhand unroute '**/api/*'")]
pub struct RemoveRoutes {
    /// as `route` was given it (default: all)
    #[argh(positional, arg_name = "glob")]
    pub url: Option<String>,
}

impl Request for RemoveRoutes {
    type Reply = Done<RoutesReply>;
}

/// The caller's routes as they now are, oldest first. Of those that match a request, the newest answers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RoutesReply {
    pub routes: Vec<MockedRoute>,
}

/// One route.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MockedRoute {
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Left out if it only aborts or delays.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delay_ms: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub abort: bool,
    /// How many requests it has answered, aborted or delayed.
    pub hits: usize,
    /// How many more it matched, but was not allowed to answer.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub withheld: usize,
    /// Why it was not allowed to answer the last of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_withheld: Option<String>,
}
