//! The few WebDriver commands that we send to a Grid. No error here repeats the URL's secrets.

use std::io;

use serde_json::{Map, Value, json};
use url::Url;

use crate::cdp::Transport;
use crate::cdp::dial::Dialer;
use crate::config::Endpoint;
use crate::host::route::Route;

const LONGEST_MESSAGE: usize = 300;

#[derive(Clone)]
pub struct Hub {
    pub endpoint: Endpoint,
    pub route: Route,
}

impl Hub {
    /// Returns the reply's `value`. Fails with `NotFound` if the Grid does not know the session.
    pub async fn command(&self, method: &str, path: &str, body: Option<Value>) -> io::Result<Value> {
        let body = body.map(|body| body.to_string()).unwrap_or_default();
        let response = Dialer::new(&self.endpoint, &self.route).request(method, path, &body).await?;
        let reply: Option<Value> = serde_json::from_slice(&response.body).ok();
        let Some(value) = reply.and_then(|mut reply| reply.get_mut("value").map(Value::take)) else {
            return Err(io::Error::other(format!("it answered HTTP {}, and not as a Grid does", response.status)));
        };
        if response.status == 200 {
            return Ok(value);
        }
        let kind = if value["error"] == "invalid session id" { io::ErrorKind::NotFound } else { io::ErrorKind::Other };
        Err(io::Error::new(kind, summary(value["message"].as_str().unwrap_or("it gave no reason"))))
    }

    /// Connects through the hub, because the host in `se:cdp` can often be reached only inside the Grid's network.
    pub async fn open_cdp(&self, capabilities: &Value) -> io::Result<Transport> {
        let socket = capabilities["se:cdp"].as_str().and_then(|url| Url::parse(url).ok()).ok_or_else(|| {
            io::Error::other("its session has no se:cdp; it takes Grid 4, a Chromium-based browser and --enable-cdp")
        })?;
        Dialer::new(&self.endpoint, &self.route).connect_at(socket.path()).await
    }
}

/// Cuts off the description of the machine and the stack trace that Selenium appends to its messages.
fn summary(message: &str) -> String {
    let lines = message.lines().take_while(|line| !line.starts_with("Host info") && !line.starts_with("Build info"));
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ").chars().take(LONGEST_MESSAGE).collect()
}

/// Our default capabilities, overridden by the user's. The user's browser arguments come last, so they win.
pub fn capabilities(configured: &Map<String, Value>, arguments: &[String]) -> Value {
    // WebDriver would otherwise wait for loads, and dismiss dialogs.
    let mut all = json!({ "browserName": "chrome", "pageLoadStrategy": "none", "unhandledPromptBehavior": "ignore" });
    configured.iter().for_each(|(name, value)| all[name] = value.clone());
    let vendor = if all["browserName"] == "MicrosoftEdge" { "ms:edgeOptions" } else { "goog:chromeOptions" };
    let mut options = all[vendor].as_object().cloned().unwrap_or_default();
    let given = options.get("args").and_then(Value::as_array).cloned().unwrap_or_default();
    options.insert("args".into(), arguments.iter().map(|argument| json!(argument)).chain(given).collect());
    all[vendor] = options.into();
    json!({ "capabilities": { "alwaysMatch": all } })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_capabilities_are_laid_over_ours() {
        let own = json!({ "browserName": "MicrosoftEdge", "ms:edgeOptions": { "args": ["--b"], "binary": "/e" } });
        let asked = &capabilities(own.as_object().unwrap(), &["--a".into()])["capabilities"]["alwaysMatch"];
        assert_eq!(asked["ms:edgeOptions"], json!({ "args": ["--a", "--b"], "binary": "/e" }));
        assert_eq!([&asked["browserName"], &asked["unhandledPromptBehavior"]], ["MicrosoftEdge", "ignore"]);
        assert!(asked.get("goog:chromeOptions").is_none());
    }

    #[test]
    fn a_summary_leaves_out_the_host_info() {
        assert_eq!(summary("No nodes\n  support it \nHost info: host: 'a'\nDriver info: b"), "No nodes support it");
    }
}
