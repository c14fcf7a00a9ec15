//! A page's text, and the facts of one element. Both work with evaluation turned off.

use super::{Context, Handler, on_page};
use crate::api::{GetElement, GetElementReply, ReadText, ReadTextReply, Result};
use crate::history::Deed;
use crate::page::read::{Excerpt, TextRequest};
use crate::snapshot::naming::Use;

const MAX_CHARS: u64 = 40_000;

impl Handler for ReadText {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let request = TextRequest {
            selector: self.selector.clone(),
            markdown: self.markdown,
            offset: self.offset.unwrap_or(0),
            max_chars: self.max_chars.filter(|most| *most > 0).unwrap_or(MAX_CHARS).min(MAX_CHARS),
        };
        let (tab, deadline) = (cx.tab().await?, cx.deadline());
        let reference = cx.locate_optional(&tab, self.element.as_ref(), deadline).await?;
        let Excerpt { text, next_offset, note } =
            tab.run(deadline, "the page's text", tab.text(reference.as_ref(), &request, deadline)).await?;
        let found = cx.record(&tab, Deed::Text(&self));
        on_page(&tab, ReadTextReply { text, next_offset, note, truncated: next_offset.is_some(), found }).await
    }
}

impl Handler for GetElement {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (tab, deadline) = (cx.tab().await?, cx.deadline());
        let reference = cx.locate(&tab, &self.element, Use::Read, deadline).await?;
        let facts = tab.run(deadline, "the element", tab.facts(&reference)).await?;
        cx.record(&tab, Deed::Get);
        on_page(&tab, GetElementReply { reference, facts }).await
    }
}
