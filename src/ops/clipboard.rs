//! What pages copied for the caller: to read it, and to paste it.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::{Context, Handler, on_tab};
use crate::api::{Failure, ReadClipboard, ReadClipboardReply, Result};
use crate::mask::{self, Place};
use crate::page::Tab;
use crate::page::clipboard::{Content, Items};
use crate::text::quote::abridged;

const MOST_CHARS: usize = 100_000;
/// How far apart a page's copy and the news that the clipboard changed can be.
const TIME_TO_HEAR: Duration = Duration::from_secs(1);
const NOTHING: &str = "no page has copied anything after an action of yours, and what others copied is not read";
const UNSURE: &str = "the clipboard changed after your action, but the page was not seen to write it, so it is not read; \
    the tab is watched from now on, so repeat the action if it copies";

impl Handler for ReadClipboard {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        if tab.is_held() {
            return Err(Failure::person_has_control("the clipboard was not read"));
        }
        // A copy that is on its way arrives before this answer. A page that gives none does not matter.
        let _ = cx.deadline().within(tab.watch().sync()).await;
        let (text, note) = match copied(cx, &tab).await?.and_then(text_of) {
            Ok(text) => {
                let masked = mask::text(Place::Page, &text);
                let shown = abridged(&masked, MOST_CHARS).into_owned();
                let note = (shown != masked).then(|| format!("only the first {MOST_CHARS} characters are given"));
                (shown, note)
            }
            Err(why) => (String::new(), Some(why.to_owned())),
        };
        Ok(on_tab(&tab, ReadClipboardReply { text, note }))
    }
}

fn text_of(items: Items) -> Result<String, &'static str> {
    let text = items.into_iter().find(|(kind, _)| kind == "text/plain" || kind == "text/html");
    text.map(|(_, data)| data).ok_or("what the page copied is not text")
}

/// What the keys that paste may give to a page, or why there is nothing.
pub async fn to_paste(cx: &Context, tab: &Tab) -> Result<Result<Items, &'static str>> {
    let has_secret = |items: &Items| items.iter().any(|(_, data)| mask::text(Place::Page, data) != *data);
    Ok(match copied(cx, tab).await? {
        Ok(items) if has_secret(&items) => Err("what was copied holds a secret"),
        other => other,
    })
}

/// The last copy in any tab that followed an action of the caller's session, or why it cannot be given.
async fn copied(cx: &Context, current: &Tab) -> Result<Result<Items, &'static str>> {
    let browser = cx.browser().await?;
    let mut newest: Option<(Instant, Arc<Tab>, Option<Content>)> = None;
    let copy_times: Vec<_> = browser.tabs().iter().filter_map(|tab| tab.read(|state| state.copies.last_at)).collect();
    for tab in cx.listed_tabs(&browser).into_iter().map(|listed| listed.tab) {
        let (latest, doubt) = tab.read(|state| (state.copies.latest.clone(), state.copies.doubt.clone()));
        // A change that some page's copy explains leaves no doubt.
        let doubt = doubt.filter(|(actor, at)| {
            !copy_times.iter().any(|copy| *copy >= actor.began && *copy.max(at) - *copy.min(at) < TIME_TO_HEAR)
        });
        let latest = latest.map(|(actor, at, content)| (actor, at, Some(content)));
        for (actor, at, content) in latest.into_iter().chain(doubt.map(|(actor, at)| (actor, at, None))) {
            if actor.session == cx.scope.session && newest.as_ref().is_none_or(|(other, ..)| at > *other) {
                newest = Some((at, Arc::clone(&tab), content));
            }
        }
    }
    let expect_copies = |tab: &Tab| tab.update(|state| state.copies.is_always_expected = true);
    Ok(match newest {
        Some((_, _, Some(Content::Items(items)))) => Ok(items),
        Some((_, _, Some(Content::TooLong))) => {
            Err("the page copied more than a million characters, which are not kept")
        }
        Some((_, _, Some(Content::Password))) => Err("the last copy was from a password field"),
        Some((_, _, Some(Content::Unseen))) => Err("the page hid what it copied"),
        Some((_, tab, None)) => {
            expect_copies(&tab);
            Err(UNSURE)
        }
        // An older browser does not tell that its clipboard changed, so a copy may have been missed.
        None => {
            expect_copies(current);
            Err(NOTHING)
        }
    })
}
