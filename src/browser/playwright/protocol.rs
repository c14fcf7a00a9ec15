//! The messages between us and the sidecar, one JSON object a line. `scripts/sidecar.mjs` is the other end.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cdp::protocol::target::TargetId;
use crate::formats::framing::json;

#[derive(Serialize)]
#[serde(tag = "method", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request<'a> {
    Connect {
        url: &'a str,
    },
    Act {
        target_id: &'a TargetId,
        /// In the format of the body of `POST /act`.
        action: Value,
        /// What `Element::lend` returned for each of the action's elements.
        elements: Vec<String>,
    },
    StartTrace {
        screenshots: bool,
        snapshots: bool,
        sources: bool,
    },
    StopTrace {
        path: &'a Path,
    },
    BeginStep {
        step: u64,
        name: &'a str,
    },
    EndStep {
        step: u64,
    },
    /// Adds the tab's DOM to the trace.
    Capture {
        target_id: &'a TargetId,
    },
    Cancel {
        call: u64,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    id: u64,
    timeout_ms: u64,
    #[serde(flatten)]
    request: &'a Request<'a>,
}

impl Request<'_> {
    pub(super) fn line(&self, id: u64, timeout: Duration) -> serde_json::Result<String> {
        // Playwright takes 0 for no limit.
        let envelope = Envelope { id, timeout_ms: timeout.as_millis().max(1) as u64, request: self };
        serde_json::to_string(&envelope).map(|json| json + "\n")
    }
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reply {
    pub id: u64,
    pub error: Option<String>,
}

impl Reply {
    pub(super) fn read(line: &[u8]) -> Option<Self> {
        json::decode(str::from_utf8(line).ok().filter(|line| line.starts_with('{') && line.ends_with('\n'))?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_reply_is_read() {
        assert_eq!(Reply::read(b"{\"id\":1}\n"), Some(Reply { id: 1, error: None }));
        assert_eq!(Reply::read(b"{\"id\":2,\"error\":\"\\ud83d\"}\n").unwrap().error.unwrap(), "\u{fffd}");
        let rubbish: [&[u8]; 6] =
            [b"\n", b"{\"id\":1}", b"hi{\"id\":1}\n", b"[1,null]\n", b"{\"id\":1,\"a\":2}\n", b"\xff\n"];
        assert!(rubbish.iter().all(|line| Reply::read(line).is_none()));
    }
}
