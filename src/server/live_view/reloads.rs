//! Keeps a person's tabs held while their view reloads, so that no agent can act in between.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::ops::live_view::Controls;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

/// A view that closes and one that reloads end their connection alike. Only the second asks for the page again.
const TIME_TO_RETURN: Duration = Duration::from_secs(2);
/// How long a page that was asked for has to connect.
const TIME_TO_LOAD: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Reloads {
    /// By the key of the view that left them.
    left: Mutex<Vec<(String, Instant, Controls)>>,
    /// When the page was last served, if no view has connected since.
    loading_since: Mutex<Option<Instant>>,
}

impl Reloads {
    pub fn note_page_served(&self) {
        *self.loading_since.locked() = Some(Instant::now());
    }

    fn is_page_loading(&self) -> bool {
        self.loading_since.locked().is_some_and(|since| since.elapsed() < TIME_TO_LOAD)
    }

    /// Keeps the tabs of a view that has gone until it is back, or is not coming.
    pub fn keep(self: &Arc<Self>, key: String, mut controls: Controls) {
        if controls.is_empty() {
            return;
        }
        controls.let_go();
        let (reloads, left_at) = (Arc::clone(self), Instant::now());
        self.left.locked().push((key, left_at, controls));
        spawn(async move {
            sleep(TIME_TO_RETURN).await;
            while reloads.is_page_loading() && left_at.elapsed() < TIME_TO_LOAD {
                sleep(TIME_TO_RETURN).await;
            }
            reloads.left.locked().retain(|(_, at, _)| *at != left_at);
        });
    }

    /// Call it once a view that has connected holds the tabs that it wants.
    pub fn note_return(&self, key: &str) {
        *self.loading_since.locked() = None;
        self.left.locked().retain(|(its, ..)| its != key);
    }
}
