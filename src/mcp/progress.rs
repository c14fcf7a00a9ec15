//! Tells the host that a call is waiting for a person. Hosts show the words, and many then extend their time limit.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::api::fields::Fields;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_secs(10);
const WORDS: &str = "The agent is waiting for you in tabhand's live view. If that is not open, run `tabhand view`.";

/// The token under which the host wants to hear of this call, if the call can wait for a person.
pub fn token_of(params: &Fields) -> Option<Value> {
    #[derive(Deserialize)]
    struct Arguments {
        action: Option<String>,
        script: Option<String>,
    }
    let Arguments { action, script } = serde_json::from_value(params.get("arguments")?.clone()).ok()?;
    let has_ask_line = |script: &str| script.lines().any(|line| line.split_whitespace().next() == Some("ask"));
    let asks = action.as_deref() == Some("ask") || script.as_deref().is_some_and(has_ask_line);
    params.get("_meta")?.get("progressToken").filter(|token| asks && (token.is_string() || token.is_number())).cloned()
}

/// Never returns.
pub async fn report(token: Option<Value>) -> Value {
    if let Some(token) = token {
        sleep(FIRST_PAUSE).await;
        for progress in 1_u32.. {
            let params = json!({ "progressToken": token, "progress": progress, "message": WORDS });
            // The reply will meet the same error, and end the server.
            super::write(&json!({ "jsonrpc": "2.0", "method": "notifications/progress", "params": params })).ok();
            sleep(PAUSE).await;
        }
    }
    std::future::pending().await
}
