//! A profile's Selenium Grid.

use std::time::Duration;

use serde_json::{Map, Value};

use super::Endpoint;
use super::section::Section;
use crate::api::Result;

const DEFAULT_WAIT_MS: u64 = 30_000;
const MAX_WAIT_MS: u64 = 3_600_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    pub endpoint: Endpoint,
    /// These override the capabilities that we ask for.
    pub capabilities: Map<String, Value>,
    /// How long a call waits for a free browser.
    pub wait: Duration,
}

impl Grid {
    pub const RULE: &str = "a URL that starts with http:// or https://";
}

pub(super) fn read(section: &Section, endpoint: Option<Endpoint>) -> Result<Option<Grid>> {
    let capabilities = section.typed("gridCapabilities", "an object", |value| value.as_object().cloned())?;
    let wait_ms = section.typed("gridTimeoutMs", &format!("a number from 1 to {MAX_WAIT_MS}"), |value| {
        value.as_u64().filter(|wait| (1..=MAX_WAIT_MS).contains(wait))
    })?;
    let Some(endpoint) = endpoint else { return Ok(None) };
    if !endpoint.is_http() {
        return Err(section.must_be("gridUrl", Grid::RULE));
    }
    let wait = Duration::from_millis(wait_ms.unwrap_or(DEFAULT_WAIT_MS));
    Ok(Some(Grid { endpoint, capabilities: capabilities.unwrap_or_default(), wait }))
}
