//! A view of the page as it is, and what a session has seen of a tab.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::{Context, Handler, on_page};
use crate::api::{Look, LookReply, Observe, OnPage, Result};
use crate::page::Tab;
use crate::page::read::Request;
use crate::snapshot::Subject;
use crate::snapshot::view::{Seen, Shown, View};

const MAX_CHARS: u64 = 8000;
/// After a longer pause, the caller may well be another conversation.
const TIME_TO_FORGET: Duration = Duration::from_secs(300);

impl Handler for Look {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        self.show(cx, &cx.tab().await?).await
    }
}

impl Look {
    pub(super) async fn show(self, cx: &Context, tab: &Arc<Tab>) -> Result<OnPage<LookReply>> {
        let deadline = cx.deadline();
        cx.make_current(&*cx.browser().await?, tab);
        let reference = cx.locate_optional(tab, self.element.as_ref(), deadline).await?;
        let subject = Subject { reference, ..Subject::default() };
        let request = Request {
            is_for_view: true,
            skips_text_refs: true,
            finds_landmark: reference.is_none(),
            ..Request::default()
        };
        let outline =
            Arc::new(tab.run(deadline, "the page's content", tab.outline(&subject, request, deadline)).await?.outline);
        if reference.is_none() {
            tab.keep_outline(&outline);
        }
        let (view, max_chars) = match self.max_chars.unwrap_or(MAX_CHARS) {
            0 => (View::whole(&outline), usize::MAX),
            // Whoever asks for one element wants all of it.
            most if reference.is_some() => (View::whole(&outline), most as usize),
            most => (View::of(&outline), most as usize),
        };
        let offset = self.offset.map(|offset| offset as usize);
        let Shown { mut text, truncated } = with_seen(cx, tab, |seen| view.look(max_chars, offset, seen));
        if outline.nodes.is_empty() && tab.is_still_loading() {
            text.push_str("\n(the page is still loading)");
        }
        if reference.is_none() && offset.is_none() {
            text.extend(super::page_tools::mention(tab).await.map(|line| format!("\n{line}")));
        }
        on_page(tab, LookReply { view: text, truncated, found: cx.found() }).await
    }
}

/// Lends what the caller's session has just seen of the tab, and keeps what `show` adds.
pub fn with_seen<T>(cx: &Context, tab: &Tab, show: impl FnOnce(&mut Seen) -> T) -> T {
    let is_fresh =
        |(_, session, at): &(Seen, _, Instant)| *session == cx.scope.session && at.elapsed() < TIME_TO_FORGET;
    let mut seen = tab.read(|state| state.seen.clone()).filter(is_fresh).map(|(seen, ..)| seen).unwrap_or_default();
    let shown = show(&mut seen);
    if cx.scope.observe != Observe::Aside {
        tab.update(|state| state.seen = Some((seen, cx.scope.session.clone(), Instant::now())));
    }
    shown
}
