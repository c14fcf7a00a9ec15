//! Reading, setting and clearing cookies.

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::dispatch::sharing;
use super::{Context, Fields, Method, OnTab, Operation, OperationClass, promptly};
use crate::api::fields::{self, Verbatim};
use crate::cdp::protocol::network;
use crate::error::{Error, Result};
use crate::page::Tab;
use crate::page::network::cookies::{Cookie, SameSite};

/// What Puppeteer and browser extensions export with a cookie, and the browser works out by itself.
const DESCRIPTIVE: [&str; 9] =
    ["size", "session", "priority", "sameParty", "sourceScheme", "sourcePort", "hostOnly", "storeId", "id"];

#[derive(Default, Serialize, Deserialize)]
pub struct ListCookies {}

#[derive(Serialize)]
pub struct Jar {
    cookies: Vec<Cookie>,
}

impl Operation for ListCookies {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/cookies";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = OnTab<Jar>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        Ok(OnTab::with(&tab, Jar { cookies: promptly(tab.cookies()).await? }))
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewCookie {
    pub name: String,
    #[serde(default)]
    pub value: Verbatim,
    pub url: Option<String>,
    pub domain: Option<String>,
    pub path: Option<String>,
    /// In Unix seconds.
    #[serde(alias = "expirationDate")]
    pub expires: Option<f64>,
    pub http_only: Option<bool>,
    pub secure: Option<bool>,
    pub same_site: Option<SameSite>,
}

impl NewCookie {
    async fn set_in(self, tab: &Tab) -> Result<()> {
        let Self { name, value, url, domain, path, expires, http_only, secure, same_site } = self;
        if url.is_none() && domain.is_none() {
            return Err(Error::Invalid(format!("the cookie {name:?} needs a url, or a domain and a path")));
        }
        let (value, same_site) = (value.0, same_site.map(Into::into));
        let attributes = network::SetCookie { expires, http_only, secure, same_site, ..Default::default() };
        tab.set_cookie(network::SetCookie { name, value, url, domain, path, ..attributes }).await
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct SetCookie {
    pub cookie: NewCookie,
}

impl Operation for SetCookie {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/cookies/set";
    const NATURE: OperationClass = OperationClass::Setting;
    type Reply = OnTab;

    fn parse(mut fields: Fields) -> Result<Self> {
        if let Some(Value::Object(cookie)) = fields.get_mut("cookie") {
            cookie.retain(|name, _| !DESCRIPTIVE.contains(&name.as_str()));
        }
        fields::parse(fields)
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab_anywhere().await?;
        promptly(self.cookie.set_in(&tab)).await?;
        Ok(OnTab::of(&tab))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct SetCookies {
    /// Each is read by itself, so that a bad one spoils no other.
    pub cookies: Vec<Value>,
}

#[derive(Default, Serialize)]
pub struct Tally {
    added: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skipped: Vec<Skipped>,
}

#[derive(Serialize)]
struct Skipped {
    index: usize,
    error: String,
}

impl Operation for SetCookies {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/cookies/set-many";
    const NATURE: OperationClass = OperationClass::Setting;
    type Reply = OnTab<Tally>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        const AT_ONCE: usize = 64;
        if self.cookies.is_empty() {
            return Err(Error::Invalid("cookies must be a list of at least one cookie".into()));
        }
        let tab = cx.tab_anywhere().await?;
        let tally = promptly(async {
            let mut tally = Tally::default();
            for batch in self.cookies.chunks(AT_ONCE) {
                for outcome in join_all(batch.iter().map(|entry| set_entry(&tab, entry))).await {
                    match outcome {
                        Ok(()) => tally.added += 1,
                        Err(Error::Invalid(error)) => {
                            tally.skipped.push(Skipped { index: tally.added + tally.skipped.len(), error });
                        }
                        Err(error) => return Err(error),
                    }
                }
            }
            Ok(tally)
        });
        Ok(OnTab::with(&tab, tally.await?))
    }
}

async fn set_entry(tab: &Tab, entry: &Value) -> Result<()> {
    let entry = entry.as_object().ok_or_else(|| Error::Invalid("a cookie must be an object".into()))?;
    fields::parse_beside::<NewCookie>(entry.clone(), &DESCRIPTIVE)?.set_in(tab).await
}

#[derive(Default, Serialize, Deserialize)]
pub struct ClearCookies {}

impl Operation for ClearCookies {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/cookies/clear";
    const NATURE: OperationClass = OperationClass::Setting;
    type Reply = OnTab;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab_anywhere().await?;
        sharing::check_clearing(cx, &tab, "cookies", |_| true).await?;
        promptly(tab.clear_cookies()).await?;
        Ok(OnTab::of(&tab))
    }
}
