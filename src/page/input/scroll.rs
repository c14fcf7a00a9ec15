//! Scrolling the page, a pane, or an element into view.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Direction, Hand, Subject};
use crate::error::Result;

#[derive(Deserialize)]
pub struct Scrolled {
    pub moved: bool,
    pub position: ScrollPosition,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScrollPosition {
    x: i64,
    y: i64,
    max_x: i64,
    max_y: i64,
}

impl Hand<'_> {
    pub async fn scroll_into_view(&self, subject: &Subject) -> Result<()> {
        self.perform(self.when_ready(subject, "act/scroll.intoView", json!([subject.key()]))).await
    }

    /// Scrolls the pane in or around `near`, else the page's main one, by `amount` or by most of a screen.
    pub async fn scroll(&self, near: Option<&Subject>, direction: Direction, amount: Option<f64>) -> Result<Scrolled> {
        let args = json!([near.map(Subject::key), direction, amount]);
        self.perform(async {
            match near {
                Some(subject) => subject.call("act/scroll.scrollPane", args).await,
                None => self.tab.main_world().await?.call("act/scroll.scrollPane", args).await,
            }
        })
        .await
    }
}
