//! What the daemon does for each request. It does not know which door a request came through.
//!
//! Each file of `api/requests` has its handlers in the file of the same name here.

use crate::api::{OnPage, OnTab, Request, Result};
use crate::page::Tab;

mod act;
mod annotations;
mod approvals;
mod asking;
mod certificates;
mod clipboard;
mod comparison;
mod cookies;
mod dialogs;
pub mod dispatch;
mod doctor;
mod emulation;
mod extension;
mod files;
mod flows;
mod history;
mod lifecycle;
pub mod live_view;
mod logins;
mod logs;
mod look;
mod mocks;
mod navigation;
mod observe;
mod page_tools;
mod permissions;
mod pictures;
mod profiles;
mod reading;
mod recordings;
mod relay;
pub mod screencast;
mod secrets;
mod sessions;
mod site_secrets;
mod snapshot;
mod storage;
mod tables;
mod tabs;
mod targets;
mod video;

pub use dispatch::context::{Context, promptly};
pub use dispatch::service::Service;

/// Carries out a request that has been read and checked.
pub trait Handler: Request {
    fn run(self, cx: &Context) -> impl Future<Output = Result<Self::Reply>> + Send;
}

fn on_tab<T>(tab: &Tab, rest: T) -> OnTab<T> {
    OnTab { ok: true, target_id: tab.target_id.0.clone(), rest }
}

/// Checks the URL again, as the tab may have gone to a denied page while it was being read.
async fn on_page<T>(tab: &Tab, rest: T) -> Result<OnPage<T>> {
    let url = tab.url();
    tab.check_url().await?;
    Ok(OnPage { ok: true, target_id: tab.target_id.0.clone(), url, rest })
}
