//! Reads a page's text, or the details of one element.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::open_closed_roots;
use crate::api::values::refs::Ref;
use crate::api::{ElementFacts, Result};
use crate::mask::{self, Place};
use crate::page::Tab;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextRequest {
    pub selector: Option<String>,
    pub markdown: bool,
    /// Both in UTF-16 units.
    pub offset: u64,
    pub max_chars: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Excerpt {
    pub text: String,
    /// The offset that continues a text which was cut.
    pub next_offset: Option<u64>,
    /// What a person can see there that the text leaves out.
    pub note: Option<String>,
}

impl Excerpt {
    fn of(utf16_len: &[u16], &TextRequest { offset, max_chars, .. }: &TextRequest) -> Self {
        let [start, mut end] = [offset, offset.saturating_add(max_chars)].map(|at| utf16_len.len().min(at as usize));
        let splits_pair = utf16_len.get(end).is_some_and(|unit| (0xdc00..0xe000).contains(unit));
        end -= usize::from(splits_pair && end > start + 1);
        let next_offset = (end < utf16_len.len()).then_some(end as u64);
        Self { text: String::from_utf16_lossy(&utf16_len[start..end]), next_offset, note: None }
    }
}

impl Tab {
    /// If there are secrets to mask, we mask first and cut afterwards. Otherwise an offset could expose a part of one.
    pub async fn text(self: &Arc<Self>, root: Option<&Ref>, request: &TextRequest) -> Result<Excerpt> {
        if !mask::affects_pages() {
            return self.cut_text(root, request).await;
        }
        let wanted = request.offset.saturating_add(request.max_chars).saturating_add(mask::OVERLAP as u64);
        let mut start = TextRequest { selector: request.selector.clone(), offset: 0, max_chars: wanted, ..*request };
        loop {
            let Excerpt { text, next_offset, note } = self.cut_text(root, &start).await?;
            let utf16_len: Vec<u16> = mask::text(Place::Page, &text).encode_utf16().collect();
            if next_offset.is_none() || utf16_len.len() as u64 >= wanted {
                return Ok(Excerpt { note: note.filter(|_| request.offset == 0), ..Excerpt::of(&utf16_len, request) });
            }
            start.max_chars = start.max_chars.saturating_mul(2);
        }
    }

    async fn cut_text(self: &Arc<Self>, root: Option<&Ref>, request: &TextRequest) -> Result<Excerpt> {
        let Some(reference) = root else {
            let read = || self.ask("read/text.text", (request, ()));
            let opened = async {
                let world = self.main_world().await?;
                open_closed_roots(&world, world.call("read/text.findPossibleShadowHosts", ()).await?).await
            };
            let (excerpt, opened) = tokio::join!(read(), opened);
            return if opened.unwrap_or(false) { read().await } else { excerpt };
        };
        let element = self.readable_element(reference).await?;
        element.world.call("read/text.text", (request, element.key)).await
    }

    pub async fn facts(self: &Arc<Self>, reference: &Ref) -> Result<ElementFacts> {
        let element = self.readable_element(reference).await?;
        let mut facts: ElementFacts = element.world.call("read/inspect.inspect", (element.key,)).await?;
        // The masking of replies skips some keys, and an attribute may have such a name.
        facts.attributes.values_mut().for_each(|value| mask::in_place(Place::Page, value));
        facts.r#box = self.box_in_viewport(&element.world, facts.r#box).await?;
        Ok(facts)
    }
}
