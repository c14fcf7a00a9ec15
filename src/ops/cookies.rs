//! Reading, setting and clearing cookies.

use super::dispatch::sharing;
use super::{Context, Handler, on_tab, promptly};
use crate::api::{
    ClearCookies, Failure, FailureKind, ListCookies, ListCookiesReply, NewCookie, Nothing, Result, SetCookie,
    SetCookies, SetCookiesReply, SkippedCookie,
};
use crate::cdp::protocol::network;
use crate::page::Tab;
use crate::runtime::join::join_all;

impl Handler for ListCookies {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        Ok(on_tab(&tab, ListCookiesReply { cookies: promptly(tab.cookies()).await? }))
    }
}

impl NewCookie {
    async fn set_in(self, tab: &Tab) -> Result<()> {
        let Self { name, value, url, domain, path, expires, http_only, secure, same_site } = self;
        if url.is_none() && domain.is_none() {
            return Err(Failure::invalid(format!("the cookie {name:?} needs a url, or a domain and a path")));
        }
        let (value, same_site) = (value.0, same_site.map(Into::into));
        let attributes = network::SetCookie { expires, http_only, secure, same_site, ..Default::default() };
        tab.set_cookie(network::SetCookie { name, value, url, domain, path, ..attributes }).await
    }
}

impl Handler for SetCookie {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab_anywhere().await?;
        promptly(self.cookie.set_in(&tab)).await?;
        Ok(on_tab(&tab, Nothing {}))
    }
}

impl Handler for SetCookies {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        const AT_ONCE: usize = 64;
        let tab = cx.tab_anywhere().await?;
        let tally = promptly(async {
            let mut tally = SetCookiesReply::default();
            for batch in self.cookies.chunks(AT_ONCE) {
                for outcome in
                    join_all(batch.iter().map(|entry| async { NewCookie::read(entry)?.set_in(&tab).await })).await
                {
                    match outcome {
                        Ok(()) => tally.added += 1,
                        Err(failure) if failure.kind == FailureKind::Invalid => {
                            let error = failure.to_string();
                            tally.skipped.push(SkippedCookie { index: tally.added + tally.skipped.len(), error });
                        }
                        Err(error) => return Err(error),
                    }
                }
            }
            Ok(tally)
        });
        Ok(on_tab(&tab, tally.await?))
    }
}

impl Handler for ClearCookies {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab_anywhere().await?;
        sharing::check_clearing(cx, &tab, "cookies", |_| true).await?;
        promptly(tab.clear_cookies()).await?;
        Ok(on_tab(&tab, Nothing {}))
    }
}
