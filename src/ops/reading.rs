//! A page's text, and the facts of one element. Both work with evaluation turned off.

use super::{Context, Handler, on_page};
use crate::api::{GetElement, GetElementReply, Locator, ReadText, ReadTextReply, Result};
use crate::page::read::{Excerpt, TextRequest};

const MAX_CHARS: u64 = 40_000;

impl Handler for ReadText {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let request = TextRequest {
            selector: self.selector,
            markdown: self.markdown,
            offset: self.offset.unwrap_or(0),
            max_chars: self.max_chars.filter(|most| *most > 0).unwrap_or(MAX_CHARS).min(MAX_CHARS),
        };
        let (tab, reference) = (cx.tab().await?, self.element.as_ref().map(Locator::reference));
        let Excerpt { text, next_offset, note } =
            tab.run(cx.deadline(), "the page's text", tab.text(reference.as_ref(), &request)).await?;
        on_page(&tab, ReadTextReply { text, next_offset, note, truncated: next_offset.is_some() }).await
    }
}

impl Handler for GetElement {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (tab, reference) = (cx.tab().await?, self.element.reference());
        let facts = tab.run(cx.deadline(), "the element", tab.facts(&reference)).await?;
        on_page(&tab, GetElementReply { reference, facts }).await
    }
}
