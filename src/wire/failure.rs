//! A failed call as it travels: from an operation, a gate, another daemon or a node.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::Error;
use crate::formats::http1::Response;

/// The JSON of a reply, or why there is none.
pub type Outcome = Result<String, Failure>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub status: u16,
    /// `{error, code?, reason?, details?}`
    pub body: Value,
}

impl Failure {
    pub fn new(status: u16, message: impl fmt::Display) -> Self {
        Self { status, body: json!({ "error": message.to_string() }) }
    }

    pub fn coded(status: u16, code: &str, message: impl fmt::Display) -> Self {
        Self { status, body: json!({ "error": message.to_string(), "code": code }) }
    }

    pub fn no_reply_within(patience: Duration) -> Self {
        let limit = patience.as_millis();
        Self::new(504, format!("no reply within {limit} ms, so the call was cancelled; --timeout allows longer"))
    }

    pub fn message(&self) -> &str {
        self.body["error"].as_str().unwrap_or("the call failed, and no reason was given")
    }

    pub fn code(&self) -> Option<&str> {
        self.body["code"].as_str()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { status: error.status(), body: error.body() }
    }
}

impl From<Failure> for Response {
    fn from(failure: Failure) -> Self {
        Self::json(failure.status, failure.body.to_string())
    }
}

pub fn outcome_of(response: Response) -> Outcome {
    let status = response.status;
    let text = String::from_utf8(response.body).map_err(|_| Failure::new(502, "the server's reply is not UTF-8"))?;
    if status == 200 {
        return Ok(text);
    }
    Err(match serde_json::from_str::<Value>(&text) {
        Ok(body) if body["error"].is_string() => Failure { status, body },
        _ => Failure::new(status, format!("the server answered {status}: {:.200}", text.trim())),
    })
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}
