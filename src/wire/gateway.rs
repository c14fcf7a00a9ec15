//! The JSON frames of the gateway socket, which are those of OpenClaw's protocol 4.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Outcome;
use super::http::fields_of_query;
use crate::api::fields::{self, Fields};
use crate::api::{Call, Failure, FailureBody, FailureKind, Method, Result};
use crate::config::Credential;

pub const PROTOCOL: u32 = 4;
pub const ADMIN_SCOPE: &str = "operator.admin";
/// The largest message from an operator: a body of the HTTP API's size, plus the frame around it.
pub const MAX_REQUEST_BYTES: usize = (1024 + 64) * 1024;
/// The largest message between a node and its gateway, which may carry files in base64.
pub const MAX_NODE_MESSAGE_BYTES: usize = 32 * 1024 * 1024;

pub const CHALLENGE: &str = "connect.challenge";
pub const CONNECT: &str = "connect";
pub const BROWSER_REQUEST: &str = "browser.request";
/// From the gateway to a node, as are the two events below.
pub const BROWSER_PROXY: &str = "browser.proxy";
pub const CANCEL: &str = "browser.cancel";
pub const REPLACED: &str = "node.replaced";

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Frame {
    Req {
        id: String,
        method: String,
        #[serde(default)]
        params: Value,
    },
    Res {
        id: String,
        #[serde(default)]
        payload: Value,
        error: Option<Refusal>,
    },
    Event {
        event: String,
        #[serde(default)]
        payload: Value,
    },
}

pub fn request(id: &str, method: &str, params: &impl Serialize) -> String {
    json!({ "type": "req", "id": id, "method": method, "params": params }).to_string()
}

pub fn event(name: &str, payload: Value) -> String {
    json!({ "type": "event", "event": name, "payload": payload }).to_string()
}

pub fn response(id: &str, outcome: Result<String, Refusal>) -> String {
    match outcome {
        // The payload is JSON already, and may be large.
        Ok(payload) => format!(r#"{{"type":"res","id":{},"ok":true,"payload":{payload}}}"#, json!(id)),
        Err(refusal) => json!({ "type": "res", "id": id, "ok": false, "error": refusal }).to_string(),
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Refusal {
    pub code: String,
    pub message: String,
    #[serde(default)]
    pub details: Value,
}

impl Refusal {
    pub fn invalid(message: impl ToString) -> Self {
        Failure::invalid(message.to_string()).into()
    }

    pub fn forbidden(message: String) -> Self {
        Self { code: "FORBIDDEN".to_owned(), ..Self::invalid(message) }
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        let is_unavailable = failure.status() >= 500 || failure.kind == FailureKind::ControlDisabled;
        let code = if is_unavailable { "UNAVAILABLE" } else { "INVALID_REQUEST" };
        let body = FailureBody::from(&failure);
        Self { code: code.to_owned(), message: body.error.clone(), details: json!(body) }
    }
}

pub fn outcome_of(payload: &Value, error: Option<Refusal>) -> Outcome {
    let Some(Refusal { code, message, details }) = error else { return Ok(payload.to_string()) };
    let status = if code == "UNAVAILABLE" { 503 } else { 400 };
    let bare = |_| Failure::new(FailureKind::of_reply(status, None, None), message);
    Err(serde_json::from_value(details).map_or_else(bare, |body: FailureBody| body.into_failure(status)))
}

/// The payload of the event that cancels a node's call.
#[derive(Serialize, Deserialize)]
pub struct Cancel {
    pub id: String,
}

/// The params of `connect`.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Connect {
    pub min_protocol: u32,
    pub max_protocol: u32,
    pub client: Peer,
    pub role: Role,
    pub scopes: Vec<String>,
    pub commands: Vec<String>,
    /// A node lists `browser` if it has one that it can use.
    pub caps: Vec<String>,
    pub auth: Secrets,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Operator,
    Node,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Peer {
    pub id: String,
    pub version: String,
    pub platform: String,
    pub mode: String,
    /// A node's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Secrets {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub password: Option<String>,
}

impl Secrets {
    /// A client cannot know which of the two the server asks for.
    pub fn either(secret: &str) -> Self {
        Self { token: Some(secret.to_owned()), password: Some(secret.to_owned()) }
    }

    pub fn into_credential(self) -> Option<Credential> {
        self.token.map(Credential::Token).or(self.password.map(Credential::Password))
    }
}

impl From<Credential> for Secrets {
    fn from(credential: Credential) -> Self {
        match credential {
            Credential::Token(token) => Self { token: Some(token), password: None },
            Credential::Password(password) => Self { token: None, password: Some(password) },
        }
    }
}

/// The params of `browser.request` and `browser.proxy`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BrowserRequest {
    method: String,
    path: String,
    query: Option<Fields>,
    body: Option<Fields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<String>,
}

impl From<Call> for BrowserRequest {
    fn from(Call { method, path, mut query, body, .. }: Call) -> Self {
        let mut take = |name| query.shift_remove(name).as_ref().and_then(fields::trimmed);
        let node = take("node");
        let target = take("target").or_else(|| node.as_ref().map(|_| "node".to_owned()));
        let method = method.as_str().to_owned();
        Self { method, path, query: Some(query), body: Some(body), timeout_ms: None, target, node }
    }
}

impl BrowserRequest {
    /// `target` and `node` go into the query, where HTTP clients put them.
    pub fn into_call(self) -> Result<Call> {
        let method = Method::named(&self.method.trim().to_ascii_uppercase())
            .ok_or_else(|| Failure::invalid("method must be GET, POST or DELETE"))?;
        let (path, inline_query) = self.path.split_once('?').unwrap_or((&self.path, ""));
        if !path.starts_with('/') || !path.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Failure::invalid("path must start with / and be percent-encoded"));
        }
        if self.node.is_some() && self.target.as_deref() != Some("node") {
            return Err(Failure::invalid("node needs target: \"node\""));
        }
        let mut query = fields_of_query(inline_query);
        query.extend(self.query.into_iter().flatten().filter(|(_, value)| !value.is_null()));
        query.extend(self.target.map(|target| ("target".to_owned(), target.into())));
        query.extend(self.node.map(|node| ("node".to_owned(), node.into())));
        Ok(Call { method, path: path.to_owned(), query, body: self.body.unwrap_or_default(), folders: Vec::new() })
    }
}
