//! A view of the page as it is, whatever was sent before.

use super::{Context, Handler, on_page};
use crate::api::{Look, LookReply, Result};
use crate::page::read::{Purpose, Request};
use crate::snapshot::{self, Subject};

const MAX_CHARS: u64 = 8000;

impl Handler for Look {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (tab, deadline) = (cx.tab().await?, cx.deadline());
        let reference = cx.locate_optional(&tab, self.element.as_ref(), deadline).await?;
        let subject = Subject { reference, ..Subject::default() };
        let request = Request { purpose: Purpose::Snapshot, is_for_view: true, ..Request::default() };
        let reading = tab.run(deadline, "the page's content", tab.outline(&subject, request, deadline)).await?;
        let max_chars = self.max_chars.unwrap_or(MAX_CHARS) as usize;
        let view = snapshot::overview(&reading.outline, if max_chars == 0 { usize::MAX } else { max_chars }).text();
        on_page(&tab, LookReply { view, truncated: false, found: cx.found() }).await
    }
}
