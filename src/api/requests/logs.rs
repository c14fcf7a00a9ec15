//! A tab's console, errors and requests, and the body of its next response.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::fields::Fields;
use crate::api::reply::is_zero;
use crate::api::{OnPage, Request, Result};

/// What a log no longer has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LogLosses {
    /// Entries that were dropped for lack of room since the log was last cleared. A filter might have matched them.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub dropped: usize,
    /// Entries that this call's `clear` took and did not show.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cleared: usize,
    /// Entries of earlier pages, which `sinceNavigation` left out.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub earlier: usize,
}

/// Give the console's messages as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "console", example = "tabhand console --level error")]
pub struct Console {
    /// the least to show: error, warn, info or debug
    #[argh(option)]
    pub level: Option<String>,
    /// leave out what earlier pages logged
    #[argh(switch)]
    #[serde(default)]
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub since_navigation: bool,
    /// then empty the log
    #[argh(switch)]
    #[serde(default)]
    pub clear: bool,
}

/// The console's messages, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ConsoleReply {
    pub messages: Vec<ConsoleMessage>,
    #[serde(flatten)]
    pub losses: LogLosses,
}

/// One message of the console.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ConsoleMessage {
    /// Such as `log`, `warning` or `error`.
    pub r#type: String,
    pub text: String,
    pub timestamp: String,
    pub location: SourceLocation,
}

/// A place in a script, or in its source if it has a source map. Lines and columns count from 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SourceLocation {
    pub url: String,
    pub line_number: i64,
    pub column_number: i64,
}

/// As a stack or an editor gives it, counting from 1.
impl std::fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.url, self.line_number.saturating_add(1), self.column_number.saturating_add(1))
    }
}

impl Request for Console {
    type Reply = OnPage<ConsoleReply>;
}

/// List the page's uncaught exceptions and rejections.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "errors", example = "tabhand errors --clear")]
pub struct Errors {
    /// leave out what earlier pages logged
    #[argh(switch)]
    #[serde(default)]
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub since_navigation: bool,
    /// then empty the log
    #[argh(switch)]
    #[serde(default)]
    pub clear: bool,
}

/// The page's errors, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ErrorsReply {
    pub errors: Vec<PageError>,
    #[serde(flatten)]
    pub losses: LogLosses,
}

/// An exception or a rejection that nothing caught.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PageError {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack: Option<String>,
    pub timestamp: String,
    /// The first place of the stack that is not in a package.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<SourceLocation>,
}

impl Request for Errors {
    type Reply = OnPage<ErrorsReply>;
}

/// List the tab's requests, with their status or why they failed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "requests", example = "tabhand requests --filter /api/")]
pub struct Requests {
    /// only those whose URL or resource type holds this
    #[argh(option, arg_name = "text")]
    pub filter: Option<String>,
    /// then empty the log
    #[argh(switch)]
    #[serde(default)]
    pub clear: bool,
}

/// The tab's requests, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RequestsReply {
    pub requests: Vec<PageRequest>,
    #[serde(flatten)]
    pub losses: LogLosses,
}

/// One request of a page. Each hop of a redirect is one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageRequest {
    pub id: String,
    pub timestamp: String,
    pub method: String,
    pub url: String,
    pub resource_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<i64>,
    /// Whether the status is from 200 to 299. Left out while the request runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ok: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_text: Option<String>,
    /// A route answered or aborted it, and the server never got it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mocked: bool,
}

impl Request for Requests {
    type Reply = OnPage<RequestsReply>;
}

/// Show one request's status, timing, headers, payload and body, with secrets masked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "request", example = "tabhand request r8")]
pub struct ReadRequest {
    /// as `requests` gives it
    #[argh(positional)]
    pub id: String,
    /// cut the payload and the body here (default: 4000)
    #[argh(option, arg_name = "n", from_str_fn(from_one))]
    pub max_chars: Option<u64>,
}

/// One request, after the fact.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequestDetail {
    pub request: PageRequest,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status_text: Option<String>,
    pub timing: RequestTiming,
    /// By their names in lower case. The values of a repeated header are joined with line feeds.
    pub request_headers: Fields,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub payload: Option<String>,
    pub response_headers: Fields,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// What is gone, cut or not text, and why the browser blocked the request.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// Counted from the start of the request. Each is left out until it is known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequestTiming {
    /// Until the response began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waited_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_ms: Option<u64>,
}

impl Request for ReadRequest {
    type Reply = OnPage<RequestDetail>;
}

/// Wait for the next matching response, and give its body.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "responsebody", example = "tabhand responsebody /api/items --max-chars 5000")]
pub struct ResponseBody {
    /// a part of the URL, or a glob of all of it
    #[argh(positional, arg_name = "pattern")]
    pub url: String,
    /// cut the body here (default: 200000)
    #[argh(option, arg_name = "n", from_str_fn(from_one))]
    pub max_chars: Option<u64>,
}

fn from_one(word: &str) -> Result<u64, String> {
    word.parse::<std::num::NonZeroU64>().map(u64::from).map_err(|error| error.to_string())
}

/// The response that was waited for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ResponseBodyReply {
    pub response: PageResponse,
}

/// A response that a page received.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PageResponse {
    pub url: String,
    pub status: i64,
    pub headers: Fields,
    pub body: String,
    /// The bytes of a body that is not text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base64: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

impl Request for ResponseBody {
    type Reply = OnPage<ResponseBodyReply>;
}
