//! The cookies of a browser context, with every attribute that decides where they are sent.

use std::collections::HashSet;

use crate::api::{FailureKind, Result, SameSite};
use crate::browser::Browser;
use crate::cdp::protocol::browser::BrowserContextId;
use crate::cdp::protocol::network::{self, CookieSameSite};
use crate::cdp::protocol::storage;
use crate::formats::logins::{Logins, SavedCookie};
use crate::policy::Pattern;

pub async fn read(
    browser: &Browser,
    context: Option<&BrowserContextId>,
    sites: &[Pattern],
) -> Result<Vec<SavedCookie>> {
    let all = browser.session().send(storage::GetCookies { browser_context_id: context.cloned() }).await?.cookies;
    // An opaque partition ends with its document, and such a cookie must not become everyone's.
    let lasting = all.into_iter().filter(|cookie| cookie.partition_key_opaque != Some(true));
    Ok(lasting
        .map(saved)
        .filter(|cookie| sites.is_empty() || sites.iter().any(|site| cookie.is_sent_to(site)))
        .collect())
}

pub async fn write(browser: &Browser, context: Option<&BrowserContextId>, logins: &mut Logins) -> Result<()> {
    // One bad cookie makes the browser refuse the whole list, so a refused list is tried in halves.
    let mut lists = vec![&logins.cookies[..]];
    while let Some(list) = lists.pop().filter(|list| !list.is_empty()) {
        let cookies = list.iter().map(parameters).collect();
        match browser.session().send(storage::SetCookies { cookies, browser_context_id: context.cloned() }).await {
            Err(failure) if failure.kind != FailureKind::Protocol => return Err(failure),
            Err(_) if list.len() > 1 => lists.extend([&list[list.len() / 2..], &list[..list.len() / 2]]),
            _ => {}
        }
    }
    // It drops others without a word, so only a look tells which it took.
    let taken: HashSet<_> = read(browser, context, &[]).await?.iter().map(identity).collect();
    for cookie in logins.cookies.extract_if(.., |cookie| !taken.contains(&identity(cookie))) {
        let is_insecure =
            !cookie.secure && (cookie.same_site == Some(SameSite::None) || cookie.partition_key.is_some());
        let why = if is_insecure {
            "the browser takes a cross-site or partitioned cookie only if it is secure"
        } else if cookie.name.starts_with("__") {
            "the browser refused it; a __Secure- cookie must be secure, and a __Host- one also host-only, with path /"
        } else {
            "the browser refused it; it may be too long, or have a bad character, domain or path"
        };
        logins.skipped.push(cookie.skipped(why));
    }
    Ok(())
}

fn identity(cookie: &SavedCookie) -> String {
    let host = cookie.host().map(|host| host.to_string()).unwrap_or_default();
    format!("{host};{};{};{}", cookie.name, cookie.value, cookie.partition_key.is_some())
}

fn saved(cookie: network::Cookie) -> SavedCookie {
    let network::Cookie { name, value, domain, path, http_only, secure, partition_key, .. } = cookie;
    SavedCookie {
        name,
        value,
        domain,
        path,
        expires: (!cookie.session).then_some(cookie.expires),
        http_only,
        secure,
        same_site: match cookie.same_site {
            Some(CookieSameSite::Strict) => Some(SameSite::Strict),
            Some(CookieSameSite::Lax) => Some(SameSite::Lax),
            Some(CookieSameSite::None) => Some(SameSite::None),
            _ => None,
        },
        partition_key: partition_key.map(|key| (key.top_level_site, key.has_cross_site_ancestor)),
    }
}

fn parameters(cookie: &SavedCookie) -> network::CookieParam {
    let SavedCookie { name, value, domain, path, expires, http_only, secure, same_site, partition_key } =
        cookie.clone();
    network::CookieParam {
        name,
        value,
        domain: Some(domain),
        path: Some(path),
        expires,
        http_only: Some(http_only),
        secure: Some(secure),
        same_site: same_site.map(Into::into),
        partition_key: partition_key.map(|(top_level_site, has_cross_site_ancestor)| network::CookiePartitionKey {
            top_level_site,
            has_cross_site_ancestor,
        }),
    }
}
