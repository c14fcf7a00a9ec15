//! A reply or a failure, as an HTTP response and back.

use std::time::Duration;

use crate::api::{Failure, FailureBody, FailureKind};
use crate::formats::http1::{ParseError, Response};

/// The JSON of a reply, or why there is none.
pub type Outcome = Result<String, Failure>;

pub fn no_reply_within(patience: Duration) -> Failure {
    let cause = format!("no reply within {} ms, so the call was cancelled", patience.as_millis());
    Failure::new(FailureKind::NoReply, cause).advice("--timeout allows longer")
}

impl From<Failure> for Response {
    fn from(failure: Failure) -> Self {
        Self::json(failure.status(), serde_json::json!(FailureBody::from(&failure)).to_string())
    }
}

impl From<ParseError> for Failure {
    fn from(fault: ParseError) -> Self {
        Self::new(FailureKind::of_reply(fault.status(), None, None), fault.to_string())
    }
}

pub fn outcome_of(response: Response) -> Outcome {
    let status = response.status;
    let text = String::from_utf8(response.body)
        .map_err(|_| Failure::new(FailureKind::Unreachable, "the server's reply is not UTF-8"))?;
    if status == 200 {
        return Ok(text);
    }
    Err(match serde_json::from_str::<FailureBody>(&text) {
        Ok(body) => body.into_failure(status),
        Err(_) => {
            let cause = format!("the server answered {status}: {:.200}", text.trim());
            Failure::new(FailureKind::of_reply(status, None, None), cause)
        }
    })
}
