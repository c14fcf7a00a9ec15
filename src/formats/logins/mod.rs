//! Cookies and local storage on their way from one browser to another.

mod cookies_txt;
pub mod storage_state;

use std::collections::HashSet;

use url::Url;

use crate::api::SameSite;
use crate::policy::{Host, Pattern, Policy};

#[derive(Clone, Default)]
pub struct Logins {
    pub cookies: Vec<SavedCookie>,
    pub origins: Vec<SavedOrigin>,
    /// What was left out, and why. Never a value.
    pub skipped: Vec<String>,
}

#[derive(Clone)]
pub struct SavedCookie {
    pub name: String,
    pub value: String,
    /// With a dot in front, the cookie goes to subdomains too.
    pub domain: String,
    pub path: String,
    /// In Unix seconds. A session cookie has none.
    pub expires: Option<f64>,
    pub http_only: bool,
    pub secure: bool,
    pub same_site: Option<SameSite>,
    /// The top-level site, and whether a frame of another site lies in between.
    pub partition_key: Option<(String, bool)>,
}

#[derive(Clone)]
pub struct SavedOrigin {
    pub origin: String,
    /// `[{name, value}]` as JSON text, since a value may hold half a surrogate pair, which no `String` can.
    pub items: String,
}

impl Logins {
    /// Reads a file of any kind that we know. `now` is in Unix seconds. The error is for the user, and quotes no value.
    pub fn read(text: &str, now: f64) -> Result<Self, String> {
        let mut logins = match text.trim_start().chars().next() {
            None => Err("it is empty".into()),
            Some('{' | '[') => storage_state::read(text),
            Some(_) => cookies_txt::read(text),
        }?;
        // Of two lines for one cookie, the later counts.
        let mut seen = HashSet::new();
        logins.cookies.reverse();
        logins
            .cookies
            .retain(|it| seen.insert(format!("{};{};{};{:?}", it.domain, it.path, it.name, it.partition_key)));
        logins.cookies.reverse();
        let expired = logins.cookies.extract_if(.., |cookie| cookie.expires.is_some_and(|time| time <= now));
        logins.skipped.extend(expired.map(|cookie| cookie.skipped("it has expired")));
        Ok(logins)
    }

    /// Judges by name alone, as no connection follows. A cookie has no port and may serve many hosts, so only a blocked
    /// domain rules it out.
    pub fn drop_denied(&mut self, policy: &Policy) {
        const WHY: &str = "the network policy denies that host";
        let is_blocked = |cookie: &mut SavedCookie| cookie.host().is_some_and(|host| policy.blocks(&host));
        self.skipped.extend(self.cookies.extract_if(.., is_blocked).map(|cookie| cookie.skipped(WHY)));
        let denied = self.origins.extract_if(.., |saved| policy.judge_document(&saved.origin).is_err());
        self.skipped.extend(denied.map(|saved| saved.skipped(WHY)));
    }
}

impl SavedCookie {
    pub fn host(&self) -> Option<Host> {
        Host::parse(self.domain.trim_start_matches('.'))
    }

    pub fn is_sent_to(&self, site: &Pattern) -> bool {
        self.host().is_some_and(|host| site.matches(&host) || self.domain.starts_with('.') && site.lies_under(&host))
    }

    pub fn skipped(&self, why: &str) -> String {
        format!("the cookie {:?} of {}: {why}", self.name, self.domain.escape_debug())
    }
}

impl SavedOrigin {
    pub fn skipped(&self, why: &str) -> String {
        format!("the local storage of {}: {why}", self.origin.escape_debug())
    }
}

/// The origin of an http(s) URL.
pub fn web_origin(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.origin().ascii_serialization())
}
