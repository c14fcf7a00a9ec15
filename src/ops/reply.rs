//! The fields that most replies start with.

use serde::Serialize;

use crate::cdp::protocol::target::TargetId;
use crate::page::Tab;

#[derive(Serialize)]
pub struct Nothing {}

/// `{ok, ...}`
#[derive(Serialize)]
pub struct Done<T = Nothing> {
    ok: bool,
    #[serde(flatten)]
    rest: T,
}

/// `{ok, targetId, ...}`
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OnTab<T = Nothing> {
    ok: bool,
    target_id: TargetId,
    #[serde(flatten)]
    rest: T,
}

/// `{ok, targetId, url, ...}`
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OnPage<T = Nothing> {
    ok: bool,
    target_id: TargetId,
    url: String,
    #[serde(flatten)]
    rest: T,
}

impl<T> Done<T> {
    pub fn with(rest: T) -> Self {
        Self { ok: true, rest }
    }
}

impl<T> OnTab<T> {
    pub fn with(tab: &Tab, rest: T) -> Self {
        Self { ok: true, target_id: tab.target_id.clone(), rest }
    }
}

impl OnTab {
    pub fn of(tab: &Tab) -> Self {
        Self::with(tab, Nothing {})
    }
}

impl<T> OnPage<T> {
    /// Checks the URL again: the tab may have gone to a denied page while it was being read.
    pub async fn with(tab: &Tab, rest: T) -> crate::error::Result<Self> {
        let url = tab.url();
        tab.check_url().await?;
        Ok(Self { ok: true, target_id: tab.target_id.clone(), url, rest })
    }
}
