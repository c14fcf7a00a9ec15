//! A page's prose, and the facts of one element.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::open_closed_roots;
use crate::error::Result;
use crate::page::Tab;
use crate::page::input::Rect;
use crate::refs::Ref;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextRequest {
    pub selector: Option<String>,
    pub markdown: bool,
    /// Both in UTF-16 units.
    pub offset: u64,
    pub max_chars: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Excerpt {
    pub text: String,
    /// The offset that continues a text which was cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<u64>,
    /// What a person sees there and the text lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Facts {
    role: String,
    name: String,
    tag: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    suggestions: String,
    states: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    error: String,
    visible: bool,
    attributes: Map<String, Value>,
    /// In CSS pixels of the tab's viewport.
    r#box: Rect,
}

impl Tab {
    pub async fn text(self: &Arc<Self>, root: Option<&Ref>, request: &TextRequest) -> Result<Excerpt> {
        let Some(reference) = root else {
            let read = || self.ask("read/text.text", (request, ()));
            let opened = async {
                let world = self.main_world().await?;
                open_closed_roots(&world, world.call("read/text.suspectHosts", ()).await?).await
            };
            let (excerpt, opened) = tokio::join!(read(), opened);
            return if opened.unwrap_or(false) { read().await } else { excerpt };
        };
        let element = self.readable_element(reference).await?;
        element.world.call("read/text.text", (request, element.key)).await
    }

    pub async fn facts(self: &Arc<Self>, reference: &Ref) -> Result<Facts> {
        let element = self.readable_element(reference).await?;
        let mut facts: Facts = element.world.call("read/inspect.inspect", (element.key,)).await?;
        facts.r#box = self.box_in_viewport(&element.world, facts.r#box).await?;
        Ok(facts)
    }
}
