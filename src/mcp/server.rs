//! MCP's methods, for clients that begin with `initialize` and for those that name their version in each request.

use std::cell::RefCell;
use std::collections::HashMap;

use futures_util::future::{AbortHandle, abortable, join_all};
use serde_json::{Value, json};

use super::elicitation;
use super::message::{self, Message, RpcError};
use super::schema::TOOL_NAME;
use super::tool::Tool;
use crate::api::fields::Fields;
use crate::formats::framing::json::decode_bytes;
use crate::wire::control::VERSION;

/// The revision that has no handshake.
const STATELESS_VERSION: &str = "2026-07-28";
/// Newest first.
const HANDSHAKE_VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
const SERVER_INFO_KEY: &str = "io.modelcontextprotocol/serverInfo";
/// How long a client may cache the tool's schema. It depends on the config, which may change.
const CACHE_TIME_MS: u32 = 60_000;
const MAX_RUNNING: usize = 64;

pub struct Server<'a> {
    tool: &'a Tool,
    running: RefCell<HashMap<Value, AbortHandle>>,
}

impl<'a> Server<'a> {
    pub fn new(tool: &'a Tool) -> Self {
        Self { tool, running: RefCell::default() }
    }

    /// The response to one line of input, if it needs one.
    pub async fn answer(&self, line: Vec<u8>) -> Option<Value> {
        let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        match decode_bytes(json) {
            // Revision 2025-03-26 has batches.
            Ok(Value::Array(batch)) if !batch.is_empty() => {
                let responses = join_all(batch.into_iter().map(|message| self.respond(message))).await;
                let responses: Vec<_> = responses.into_iter().flatten().collect();
                (!responses.is_empty()).then(|| responses.into())
            }
            Ok(message) => self.respond(message).await,
            Err(_) if json.is_empty() => None,
            Err(cause) => Some(RpcError::new(message::PARSE_ERROR, format!("not JSON: {cause}")).response(Value::Null)),
        }
    }

    async fn respond(&self, message: Value) -> Option<Value> {
        match Message::read(message) {
            Ok(Message::Request { id, method, params }) => Some(match self.run(&id, &method, params).await? {
                Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
                Err(error) => error.response(id),
            }),
            Ok(Message::Notification { method, params }) if method == "notifications/cancelled" => {
                self.running.borrow().get(params.get("requestId")?)?.abort();
                None
            }
            Ok(Message::Response { id, result }) => {
                self.tool.elicitation.take_response(&id, result);
                None
            }
            Ok(_) => None,
            Err(response) => Some(response),
        }
    }

    /// `None` if the request was cancelled, which gets no response.
    async fn run(&self, id: &Value, method: &str, params: Fields) -> Option<Result<Value, RpcError>> {
        if self.running.borrow().contains_key(id) {
            return Some(Err(RpcError::new(message::INVALID_REQUEST, "a request with this id is still running")));
        }
        if self.running.borrow().len() >= MAX_RUNNING {
            let advice = format!("{MAX_RUNNING} requests are running; wait for one, or cancel it");
            return Some(Err(RpcError::new(message::INVALID_REQUEST, advice)));
        }
        let (work, handle) = abortable(self.result(method, params));
        self.running.borrow_mut().insert(id.clone(), handle);
        let outcome = work.await;
        self.running.borrow_mut().remove(id);
        outcome.ok()
    }

    async fn result(&self, method: &str, params: Fields) -> Result<Value, RpcError> {
        let is_stateless = is_stateless(&params)? || method == "server/discover";
        let identity = json!({ "name": "tabhand", "version": VERSION });
        let capabilities = json!({ "tools": {} });
        let mut result = match method {
            "initialize" => {
                self.tool.elicitation.may_send.set(params.get("capabilities").is_some_and(elicitation::is_offered));
                let asked = params.get("protocolVersion").and_then(Value::as_str);
                let version = asked.filter(|asked| HANDSHAKE_VERSIONS.contains(asked)).unwrap_or(HANDSHAKE_VERSIONS[0]);
                json!({ "protocolVersion": version, "capabilities": capabilities, "serverInfo": identity })
            }
            "server/discover" => json!({ "supportedVersions": supported_versions(), "capabilities": capabilities }),
            "ping" => json!({}),
            "tools/list" => json!({ "tools": [self.tool.definition()] }),
            "tools/call" => {
                let token = super::progress::token_of(&params);
                tokio::select! { result = self.call_tool(params, is_stateless) => result?, never = super::progress::report(token) => never }
            }
            _ => return Err(RpcError::new(message::METHOD_NOT_FOUND, format!("there is no method {method:.100}"))),
        };
        if is_stateless {
            result["resultType"] = result.get("resultType").cloned().unwrap_or("complete".into());
            result["_meta"][SERVER_INFO_KEY] = identity;
            if matches!(method, "server/discover" | "tools/list") {
                result["ttlMs"] = CACHE_TIME_MS.into();
                result["cacheScope"] = "private".into();
            }
        }
        Ok(result)
    }

    async fn call_tool(&self, mut params: Fields, is_stateless: bool) -> Result<Value, RpcError> {
        if params.get("name").is_none_or(|name| name != TOOL_NAME) {
            return Err(RpcError::new(message::INVALID_PARAMS, format!("unknown tool; the only one is {TOOL_NAME}")));
        }
        if is_stateless
            && params.get("_meta").is_some_and(|meta| elicitation::is_offered(&meta[CAPABILITIES_KEY]))
            && params.get("arguments").is_some_and(|arguments| arguments["action"] == "waitforapproval")
            && let Some(questions) = self.tool.elicitation.exchange(params.get("inputResponses")).await
        {
            return Ok(questions);
        }
        match params.remove("arguments").unwrap_or_default() {
            Value::Object(arguments) => Ok(self.tool.call(arguments).await),
            Value::Null => Ok(self.tool.call(Fields::new()).await),
            _ => Err(RpcError::new(message::INVALID_PARAMS, "arguments must be an object")),
        }
    }
}

fn is_stateless(params: &Fields) -> Result<bool, RpcError> {
    let meta = params.get("_meta").unwrap_or(&Value::Null);
    match meta[VERSION_KEY].as_str() {
        None => Ok(false),
        Some(version) if HANDSHAKE_VERSIONS.contains(&version) => Ok(false),
        Some(STATELESS_VERSION) if meta[CAPABILITIES_KEY].is_object() => Ok(true),
        Some(STATELESS_VERSION) => {
            Err(RpcError::new(message::INVALID_PARAMS, format!("_meta lacks {CAPABILITIES_KEY}")))
        }
        Some(requested) => Err(RpcError {
            data: Some(json!({ "supported": supported_versions(), "requested": requested })),
            ..RpcError::new(message::UNSUPPORTED_VERSION, "Unsupported protocol version")
        }),
    }
}

fn supported_versions() -> Vec<&'static str> {
    [STATELESS_VERSION].into_iter().chain(HANDSHAKE_VERSIONS).collect()
}
