//! Requests aimed at one tab.

use serde_json::{Value, json};

use super::{Api, Reply, eventually};

#[derive(Clone, Debug)]
pub struct Tab {
    pub api: Api,
    pub id: String,
}

impl Tab {
    #[track_caller]
    pub fn request(&self, method: &str, path: &str, mut fields: Value) -> Reply {
        fields["targetId"] = json!(self.id);
        self.api.request(method, path, fields)
    }

    #[track_caller]
    pub fn get(&self, path: &str, query: Value) -> Value {
        self.request("GET", path, query).ok()
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        self.request("POST", path, body).ok()
    }

    #[track_caller]
    pub fn try_act(&self, kind: &str, mut fields: Value) -> Reply {
        fields["kind"] = json!(kind);
        self.request("POST", "/act", fields)
    }

    #[track_caller]
    pub fn act(&self, kind: &str, fields: Value) -> Value {
        self.try_act(kind, fields).ok()
    }

    /// Asserts that an action fails for `reason` before its time is up, and gives the error. There is one try, as a short
    /// one that ran out could leave the page changed for the next.
    #[track_caller]
    pub fn refuses(&self, kind: &str, mut fields: Value, reason: &str) -> String {
        fields["timeoutMs"] = json!(30_000);
        let error = self.try_act(kind, fields.clone()).error(500).to_owned();
        assert!(error.contains(reason) && !error.contains("timed out"), "{kind} {fields}: {error}");
        error
    }

    /// Asserts that an action waits in vain for `reason`, and gives the error. The action's time grows for as long as it
    /// runs out before the page has shown the reason, as on a busy machine.
    #[track_caller]
    pub fn times_out(&self, kind: &str, mut fields: Value, reason: &str) -> String {
        let mut error = String::new();
        for timeout_ms in [500, 2000, 8000, 30_000] {
            fields["timeoutMs"] = json!(timeout_ms);
            error = self.try_act(kind, fields.clone()).error(500).to_owned();
            if error.contains(reason) || !error.contains("timed out") {
                break;
            }
        }
        assert!(error.contains(reason), "{kind} {fields}: {error}");
        error
    }

    /// Clicks what a new snapshot shows as `name`.
    #[track_caller]
    pub fn click(&self, name: &str) -> Value {
        self.act("click", json!({ "ref": self.ref_of(name) }))
    }

    /// The value of a JavaScript expression in the page.
    #[track_caller]
    pub fn eval(&self, expression: &str) -> Value {
        self.act("evaluate", json!({ "fn": format!("() => ({expression})") }))["result"].take()
    }

    /// Waits until a JavaScript expression is truthy.
    #[track_caller]
    pub fn eventually(&self, expression: &str) {
        eventually(expression, || self.eval(&format!("Boolean({expression})")) == true);
    }

    #[track_caller]
    pub fn snapshot(&self) -> String {
        self.snapshot_with(json!({}))
    }

    #[track_caller]
    pub fn snapshot_with(&self, mut options: Value) -> String {
        if options.get("timeoutMs").is_none() {
            // The default of five seconds is too short for a machine that is busy compiling.
            options["timeoutMs"] = json!(60_000);
        }
        self.get("/snapshot", options)["snapshot"].as_str().expect("a snapshot is text").into()
    }

    /// The ref that a new snapshot gives to `name`; see [`ref_in`].
    #[track_caller]
    pub fn ref_of(&self, name: &str) -> String {
        ref_in(&self.snapshot(), name)
    }
}

/// The first ref whose line has exactly this name in quotes, or else holds this text, such as `button "Save"`.
#[track_caller]
pub fn ref_in(snapshot: &str, name: &str) -> String {
    let beside = |text: &str| {
        let mut lines = snapshot.lines().filter(|line| line.contains(text));
        lines.find_map(|line| Some(line.split_once("[ref=")?.1.split_once(']')?.0.to_owned()))
    };
    match beside(&format!("\"{name}\"")).or_else(|| beside(name)) {
        Some(found) => found,
        None => panic!("no ref for {name:?} in:\n{snapshot:.4000}"),
    }
}
