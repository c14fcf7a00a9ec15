//! The local and session storage of a tab's origin.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::dispatch::sharing;
use super::permissions::web_origin;
use super::{Context, Fields, Method, OnPage, OnTab, Operation, OperationClass};
use crate::api::fields::{self, Verbatim};
use crate::error::Result;
use crate::runtime::deadline::TimeoutRange;

const STORAGE_TIME: TimeoutRange = TimeoutRange::new(20_000, 20_000..=20_000);

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Local,
    Session,
}

#[derive(Serialize, Deserialize)]
pub struct ReadStorage {
    pub kind: Kind,
    #[serde(default, deserialize_with = "fields::verbatim")]
    pub key: Option<Verbatim>,
}

#[derive(Serialize)]
pub struct Values {
    values: Fields,
}

impl Operation for ReadStorage {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/storage/:kind";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = OnPage<Values>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (tab, key) = (cx.tab().await?, self.key.filter(|key| !key.0.is_empty()));
        let entries = tab.ask::<Vec<(String, Value)>>("storage.entries", (self.kind, key));
        let values = tab.run(STORAGE_TIME.start(None), "the page's storage", entries).await?.into_iter().collect();
        OnPage::with(&tab, Values { values }).await
    }
}

#[derive(Serialize, Deserialize)]
pub struct WriteStorage {
    pub kind: Kind,
    pub key: Verbatim,
    #[serde(default)]
    pub value: Verbatim,
}

impl Operation for WriteStorage {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/storage/:kind/set";
    const NATURE: OperationClass = OperationClass::Acting;
    type Reply = OnTab;

    /// A value that is not a string is stored as its JSON.
    fn parse(mut fields: Fields) -> Result<Self> {
        if let Some(value @ (Value::Array(_) | Value::Object(_))) = fields.get_mut("value") {
            *value = value.to_string().into();
        }
        fields::parse(fields)
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        change(cx, "storage.set", (self.kind, self.key, self.value)).await
    }
}

#[derive(Serialize, Deserialize)]
pub struct ClearStorage {
    pub kind: Kind,
}

impl Operation for ClearStorage {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/storage/:kind/clear";
    const NATURE: OperationClass = OperationClass::Acting;
    type Reply = OnTab;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        if matches!(self.kind, Kind::Local) {
            let tab = cx.tab_anywhere().await?;
            let origin = web_origin(&tab.url());
            sharing::check_clearing(cx, &tab, "local storage", |url| origin.is_some() && web_origin(url) == origin)
                .await?;
        }
        change(cx, "storage.clear", (self.kind,)).await
    }
}

/// Never retried: the next document may be of another origin.
async fn change(cx: &Context, function: &str, args: impl Serialize + Send) -> Result<OnTab> {
    let tab = cx.tab_anywhere().await?;
    let changed = async { tab.main_world().await?.call::<()>(function, args).await };
    tab.run(STORAGE_TIME.start(None), "the page's storage", changed).await?;
    Ok(OnTab::of(&tab))
}
