//! JSON-RPC 2.0 messages.

use serde_json::{Value, json};

use crate::api::fields::Fields;

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const UNSUPPORTED_VERSION: i32 = -32022;

pub enum Message {
    Request {
        id: Value,
        method: String,
        params: Fields,
    },
    Notification {
        method: String,
        params: Fields,
    },
    /// To a question of ours. An error has no `result`.
    Response {
        id: Value,
        result: Value,
    },
}

pub struct RpcError {
    pub code: i32,
    pub message: String,
    pub data: Option<Value>,
}

impl RpcError {
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    pub fn response(self, id: Value) -> Value {
        let mut error = json!({ "code": self.code, "message": self.message });
        if let Some(data) = self.data {
            error["data"] = data;
        }
        json!({ "jsonrpc": "2.0", "id": id, "error": error })
    }
}

impl Message {
    /// The error is the response to send.
    pub fn read(mut value: Value) -> Result<Self, Value> {
        let id = value.get("id").filter(|id| id.is_string() || id.is_number()).cloned();
        let refusal = |why| RpcError::new(INVALID_REQUEST, why).response(id.clone().unwrap_or_default());
        if value.get("result").or(value.get("error")).is_some() && value.get("method").is_none() {
            return Ok(Self::Response { id: id.unwrap_or_default(), result: value["result"].take() });
        }
        let Some(method) = value["method"].as_str().filter(|_| value["jsonrpc"] == "2.0").map(str::to_owned) else {
            return Err(refusal("a message is an object with jsonrpc: \"2.0\" and a method"));
        };
        let params = match value["params"].take() {
            Value::Object(params) => params,
            Value::Null => Fields::new(),
            _ => return Err(refusal("params must be an object")),
        };
        match &id {
            Some(id) => Ok(Self::Request { id: id.clone(), method, params }),
            None if value.get("id").is_some() => Err(refusal("id must be a string or a number")),
            None => Ok(Self::Notification { method, params }),
        }
    }
}

pub fn too_long(limit: usize) -> Value {
    RpcError::new(INVALID_REQUEST, format!("a message is at most {limit} bytes")).response(Value::Null)
}
