//! The local and session storage of a tab's origin.

use serde::Serialize;
use serde_json::Value;

use super::dispatch::sharing;
use super::permissions::web_origin;
use super::{Context, Handler, on_page, on_tab};
use crate::api::{ClearStorage, Nothing, OnTab, ReadStorage, ReadStorageReply, Result, StorageKind, WriteStorage};
use crate::runtime::deadline::TimeoutRange;

const STORAGE_TIME: TimeoutRange = TimeoutRange::new(20_000, 20_000..=20_000);

impl Handler for ReadStorage {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (tab, key) = (cx.tab().await?, self.key.filter(|key| !key.0.is_empty()));
        let entries = tab.ask::<Vec<(String, Value)>>("storage.entries", (self.kind, key));
        let values = tab.run(STORAGE_TIME.start(None), "the page's storage", entries).await?.into_iter().collect();
        on_page(&tab, ReadStorageReply { values }).await
    }
}

impl Handler for WriteStorage {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        change(cx, "storage.set", (self.kind, self.key, self.value)).await
    }
}

impl Handler for ClearStorage {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        if matches!(self.kind, StorageKind::Local) {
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
    Ok(on_tab(&tab, Nothing {}))
}
