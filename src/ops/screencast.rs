//! `POST /screencast`: a ticket for the WebSocket that streams a tab.

use std::ops::RangeInclusive;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::watch;

use super::{Context, Handler};
use crate::api::{Failure, FailureKind, Result, Screencast, ScreencastReply};
use crate::host::epoch_ms;
use crate::page::Tab;
use crate::page::capture::screencast::Options;

pub const SOCKET_PATH: &str = "/browser/screencast";
pub const TICKET_LIFETIME: Duration = Duration::from_secs(60);

/// What a ticket lets its bearer watch.
pub struct Admission {
    pub tab: Weak<Tab>,
    pub options: Options,
    /// If there is one, the ticket and its stream last only as long as this channel's sender.
    pub authority: Option<watch::Receiver<()>>,
}

impl Handler for Screencast {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        if cx.profile()?.is_restricted() {
            return Err(Failure::no_screencast(FailureKind::ScreencastUnsupported));
        }
        let tab = cx.tab_anywhere().await?;
        let url = tab.url();
        tab.check_url().await?;
        let options = Options {
            max_width: clamped(self.max_width, 1280, 320..=2000),
            max_height: clamped(self.max_height, 1280, 320..=2000),
            quality: clamped(self.quality, 70, 30..=90),
        };
        let token = cx.service.screencasts.issue(Admission { tab: Arc::downgrade(&tab), options, authority: None });
        Ok(ScreencastReply {
            ws_path: format!("{SOCKET_PATH}?token={token}"),
            token,
            expires_at_ms: (epoch_ms() + TICKET_LIFETIME.as_millis()) as u64,
            target_id: tab.target_id.0.clone(),
            url,
        })
    }
}

fn clamped(given: Option<f64>, default: i64, range: RangeInclusive<i64>) -> i64 {
    given.map_or(default, |number| (number as i64).clamp(*range.start(), *range.end()))
}
