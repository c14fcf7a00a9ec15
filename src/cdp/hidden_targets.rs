//! Hides the targets of some browser contexts from a relay client.

use std::collections::HashSet;

use serde_json::Value;

use super::protocol::browser::BrowserContextId;
use crate::formats::framing::json;

/// The client sees the contexts that it created, and those that `shows` accepts.
pub struct TargetFilter {
    shows: Box<dyn Fn(&BrowserContextId) -> bool + Send + Sync>,
    created: HashSet<BrowserContextId>,
}

impl TargetFilter {
    pub fn new(shows: impl Fn(&BrowserContextId) -> bool + Send + Sync + 'static) -> Self {
        Self { shows: Box::new(shows), created: HashSet::new() }
    }

    pub(super) fn hides_event(&self, method: &str, params: &str) -> bool {
        method.starts_with("Target.") && json::decode::<Value>(params).is_ok_and(|it| self.hides(&it["targetInfo"]))
    }

    /// The reply without its hidden targets. `None` if it needs no change.
    pub(super) fn filter_reply(&mut self, method: &str, result: &str) -> Option<String> {
        let mut result: Value = json::decode(Some(result).filter(|_| method.starts_with("Target."))?).ok()?;
        if method == "Target.createBrowserContext" {
            self.created.extend(context_of(&result));
        }
        result.get_mut("targetInfos")?.as_array_mut()?.retain(|target| !self.hides(target));
        Some(result.to_string())
    }

    fn hides(&self, target: &Value) -> bool {
        context_of(target).is_some_and(|context| !self.created.contains(&context) && !(self.shows)(&context))
    }
}

fn context_of(object: &Value) -> Option<BrowserContextId> {
    object["browserContextId"].as_str().map(|id| BrowserContextId(id.into()))
}
