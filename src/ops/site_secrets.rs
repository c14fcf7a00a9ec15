//! `/set/headers` and `/set/credentials`: what is sent to some sites, and to no other.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::dispatch::sharing;
use super::{Context, Handler, on_tab};
use crate::api::{Failure, FailureKind, OnTab, Recipients, Result, SetCredentials, SetHeaders, Sites};
use crate::browser::Browser;
use crate::cdp::protocol::fetch::HeaderEntry;
use crate::page::network::sites::{BySite, Home, Setter, Site};
use crate::page::{Credentials, SiteSecrets, Tab};
use crate::runtime::deadline::Deadline;
use crate::runtime::sync::Locked;

/// How long to wait for a page to apply a change. A busy page still applies it before any later call.
const TIME_TO_APPLY: Duration = Duration::from_secs(2);
/// The browser fails every request that is given one of these, or a `Proxy-` header.
const BROWSERS_OWN: [&str; 9] =
    ["content-length", "cookie2", "host", "keep-alive", "set-cookie", "te", "trailer", "transfer-encoding", "upgrade"];

impl Handler for SetHeaders {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let headers = self.headers.into_iter().map(header).collect::<Result<Vec<_>>>()?;
        headers.iter().for_each(|header| crate::mask::remember_header(&header.name, &header.value));
        let headers = (!headers.is_empty()).then_some(headers);
        set_for_sites(cx, headers, self.site, |secrets| {
            secrets.needs_reminder = true;
            &mut secrets.headers
        })
        .await
    }
}

fn header((name, value): (String, Value)) -> Result<HeaderEntry> {
    let refusal = |why: &str| Err(Failure::invalid(format!("the header {name:?} cannot be set: {why}")));
    let value = match value {
        Value::String(text) => text,
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => return refusal("a value is a string, a number, true or false"),
    };
    let is_of_token = |byte: u8| byte.is_ascii_graphic() && !br#""(),/:;<=>?@[\]{}"#.contains(&byte);
    if name.is_empty() || !name.bytes().all(is_of_token) || value.contains(['\0', '\r', '\n']) {
        return refusal("a name has no blank or colon, and a value no line break");
    }
    let lower = name.to_ascii_lowercase();
    if BROWSERS_OWN.contains(&lower.as_str()) || lower.starts_with("proxy-") {
        return refusal("the browser keeps it to itself; leave it out");
    }
    Ok(HeaderEntry { name, value })
}

impl Handler for SetCredentials {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let credentials = self.username.map(|username| Credentials { username, password: self.password.0 });
        credentials.iter().for_each(|it| crate::mask::remember_credentials(&it.username, &it.password));
        set_for_sites(cx, credentials, self.site, |secrets| &mut secrets.credentials).await
    }
}

/// Sets the value for the named sites. With `None`, removes it from them, or from all sites if none is named. A session
/// that shares its cookies with others removes only what it has set.
async fn set_for_sites<T>(
    cx: &Context,
    value: Option<T>,
    Sites(names): Sites,
    store: fn(&mut SiteSecrets) -> &mut BySite<T>,
) -> Result<OnTab<Recipients>> {
    let named = names.iter().map(|name| Site::named(name)).collect::<Result<Vec<_>>>()?;
    let (browser, tab) = (cx.browser().await?, cx.tab_anywhere().await?);
    let url = tab.url();
    let is_denied = matches!(tab.check_shown(&url).await, Err(Failure { kind: FailureKind::NavigationBlocked, .. }));
    let home = match Site::of(&url).filter(|_| !is_denied) {
        Some(site) => Home::At(site),
        None => Home::Next { session: cx.session().map(|session| session.name.clone()) },
    };
    let (mut sites, mut setter) = (None, cx.setter(&browser).await?);
    if value.is_none() && sharing::neighbour(cx, &browser, &tab, |_| true).is_none() {
        setter = Setter(None);
    }
    {
        let mut shared = tab.environment.emulation.locked();
        let values = store(&mut shared.secrets);
        match value {
            Some(value) => sites = Some(values.set(value, named, home, setter)?.iter().map(Site::to_string).collect()),
            None if named.is_empty() => values.clear(&setter),
            None => values.remove(&named, &setter),
        }
    }
    apply_to_sharing_tabs(&browser, &tab).await;
    Ok(on_tab(&tab, Recipients { sites }))
}

/// Has every tab that shares the settings of `tab` catch up with them. Only `tab` is waited for: another may be frozen.
pub(super) async fn apply_to_sharing_tabs(browser: &Browser, tab: &Tab) {
    let neighbours = browser.tabs().into_iter().filter(|other| Arc::ptr_eq(&other.environment, &tab.environment));
    neighbours.for_each(|neighbour| neighbour.follow_settings());
    Deadline::after(TIME_TO_APPLY).within(tab.unless_interrupted(tab.settings_applied())).await;
}
