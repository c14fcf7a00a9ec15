//! What one view hears of the agents' requests for a hand, and how the person answers them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::TargetId;
use super::overview::find_tab;
use crate::browser::Exposure;
use crate::ops::Service;
use crate::ops::asking::Answer;
use crate::ops::dispatch::masking;

/// How often the tabs that the person holds are checked for a caller's script.
const CHECK_INTERVAL: Duration = Duration::from_millis(300);
const TIME_TO_CHECK: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    id: String,
    is_declined: bool,
}

pub struct Helper {
    service: Arc<Service>,
    held: watch::Sender<Vec<TargetId>>,
}

impl Helper {
    pub fn new(service: Arc<Service>) -> Self {
        Self { service, held: watch::Sender::default() }
    }

    /// Handing a tab back answers its request. A view that only loses its connection answers nothing.
    pub fn note_held(&self, tabs: &[TargetId]) {
        let before = self.held.send_replace(tabs.to_vec());
        self.service
            .requests
            .answer(Answer::Done, &|it| before.contains(&it.target_id) && !tabs.contains(&it.target_id));
    }

    pub fn reply(&self, Reply { id, is_declined }: Reply) {
        self.service.requests.answer(if is_declined { Answer::Declined } else { Answer::Done }, &|it| it.id == id);
    }

    /// Yields the open requests, and the held tabs in which a password is not safe, whenever either changes.
    pub fn news(&self) -> BoxStream<'static, String> {
        let start =
            (Arc::clone(&self.service), self.service.requests.subscribe(), self.held.subscribe(), String::new());
        let news = stream::unfold(start, |(service, mut requests, mut held, sent)| async move {
            loop {
                let tabs = held.borrow_and_update().clone();
                let exposed = exposures(&service, &tabs).await;
                let message =
                    json!({ "type": "asking", "requests": *requests.borrow_and_update(), "exposed": exposed });
                let message = masking::masked(message.to_string());
                if message != sent {
                    return Some((message.clone(), (service, requests, held, message)));
                }
                tokio::select! {
                    changed = requests.changed() => changed.ok()?,
                    changed = held.changed() => changed.ok()?,
                    () = sleep(CHECK_INTERVAL), if !tabs.is_empty() => {}
                }
            }
        });
        news.boxed()
    }
}

async fn exposures(service: &Service, tabs: &[TargetId]) -> BTreeMap<String, Exposure> {
    let mut exposed = BTreeMap::new();
    for found in tabs.iter().filter_map(|id| find_tab(service, id).ok()) {
        if let Ok(Some(exposure)) = timeout(TIME_TO_CHECK, found.browser.exposure(&found.tab)).await {
            exposed.insert(found.tab.target_id.0.clone(), exposure);
        }
    }
    exposed
}
