//! Has the browser save a file that it would rather show, such as a PDF, while a `download` waits for one.
//!
//! The response is marked as an attachment on its way in. So the request is the page's own, and is sent once.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::mpsc::{self, Receiver};

use crate::api::Result;
use crate::browser::Browser;
use crate::cdp::Session;
use crate::cdp::protocol::Event;
use crate::cdp::protocol::fetch::{self, HeaderEntry};
use crate::cdp::protocol::network::ResourceType;
use crate::cdp::protocol::page::{ClientNavigationReason, FrameId};
use crate::page::Tab;
use crate::page::network::body::media_type;
use crate::runtime::sync::Locked;

const DISPOSITION: &str = "content-disposition";

/// Holds the response to each document of the browser, which is the only way to meet the first one of a new tab.
pub struct Checkpoint {
    session: Session,
    wishes: Arc<Mutex<Vec<Weak<Wish>>>>,
    _listening: Receiver<()>,
}

struct Wish {
    tab: Arc<Tab>,
    /// Tabs that were there before the click, and so are not its popups.
    earlier: Vec<Arc<Tab>>,
    /// That of the click, and those that a link sent somewhere. What other frames load may be an advert's pixel.
    frames: Mutex<HashSet<FrameId>>,
    refusals: mpsc::Sender<i64>,
}

/// While this lives, the files that a tab and its new popups go to are saved.
pub struct Diversion {
    refusals: Receiver<i64>,
    _held: (Arc<Wish>, Arc<Checkpoint>, Receiver<()>),
}

impl Diversion {
    /// The status with which a server refused to give the file.
    pub async fn refused(&mut self) -> Option<i64> {
        self.refusals.recv().await
    }
}

impl Browser {
    /// For a click in `frame`.
    pub async fn divert_files(self: &Arc<Self>, tab: &Arc<Tab>, frame: &FrameId) -> Result<Diversion> {
        let (sender, refusals) = mpsc::channel(1);
        let frames = Mutex::new(HashSet::from([frame.clone()]));
        let wish = Arc::new(Wish { tab: Arc::clone(tab), earlier: self.tabs(), frames, refusals: sender });
        let checkpoint = self.checkpoint();
        checkpoint.wishes.locked().push(Arc::downgrade(&wish));
        let followed = Arc::downgrade(&wish);
        let links = tab.listeners.subscribe(move |_, event| {
            if let Event::PageFrameRequestedNavigation(request) = event
                && request.reason == ClientNavigationReason::AnchorClick
            {
                followed.upgrade()?.frames.locked().insert(request.frame_id.clone());
            }
            None
        });
        let documents = fetch::RequestPattern {
            resource_type: Some(ResourceType::Document),
            request_stage: Some(fetch::RequestStage::Response),
            ..Default::default()
        };
        self.session().send(fetch::Enable { patterns: Some(vec![documents]), ..Default::default() }).await?;
        Ok(Diversion { refusals, _held: (wish, checkpoint, links) })
    }

    /// All callers share one, since a response can be let through only once.
    fn checkpoint(self: &Arc<Self>) -> Arc<Checkpoint> {
        if let Some(checkpoint) = self.downloads.locked().checkpoint.upgrade() {
            return checkpoint;
        }
        let wishes = Arc::<Mutex<Vec<Weak<Wish>>>>::default();
        let (browser, heeded) = (Arc::downgrade(self), Arc::clone(&wishes));
        let listening = self.listeners.subscribe(move |_, event| {
            if let Event::FetchRequestPaused(paused) = event {
                let mut wishes = heeded.locked();
                wishes.retain(|wish| wish.strong_count() > 0);
                browser.upgrade()?.let_through(paused, &wishes);
            }
            None
        });
        let checkpoint = Arc::new(Checkpoint { session: self.session().clone(), wishes, _listening: listening });
        self.downloads.locked().checkpoint = Arc::downgrade(&checkpoint);
        checkpoint
    }

    fn let_through(&self, paused: &fetch::RequestPaused, wishes: &[Weak<Wish>]) {
        let request_id = paused.request_id.clone();
        let source = self.tabs().into_iter().find(|tab| tab.frame(&paused.frame_id).is_some());
        let mut wishes = wishes.iter().filter_map(Weak::upgrade);
        if !source.is_some_and(|source| wishes.any(|wish| wish.judge(&source, paused))) {
            return self.session().post(fetch::ContinueRequest { request_id, ..Default::default() });
        }
        self.session().post(fetch::ContinueResponse {
            request_id,
            response_code: paused.response_status_code,
            response_phrase: paused.response_status_text.clone().filter(|phrase| !phrase.is_empty()),
            response_headers: Some(as_attachment(paused.response_headers.clone().unwrap_or_default())),
            ..Default::default()
        });
    }
}

impl Drop for Checkpoint {
    fn drop(&mut self) {
        // This also lets go of what is held.
        self.session.post(fetch::Disable {});
    }
}

impl Wish {
    /// Returns whether the response is to be saved, and reports one that is a refusal.
    fn judge(&self, source: &Arc<Tab>, paused: &fetch::RequestPaused) -> bool {
        let is_popup = source.opener.as_ref() == Some(&self.tab.target_id)
            && !self.earlier.iter().any(|earlier| Arc::ptr_eq(earlier, source));
        if !is_popup && !Arc::ptr_eq(source, &self.tab) {
            return false;
        }
        let is_aimed_at = source.main_frame().id == paused.frame_id || self.frames.locked().contains(&paused.frame_id);
        let mut headers = paused.response_headers.iter().flatten();
        let kind = headers.rfind(|it| it.name.eq_ignore_ascii_case("content-type")).map(|it| media_type(&it.value));
        // A page may be a sign-in or a countdown, and only the browser can tell what an untyped response is.
        let is_file = kind.as_deref().is_some_and(|kind| !matches!(kind, "" | "text/html" | "application/xhtml+xml"));
        match paused.response_status_code.unwrap_or_default() {
            200..=203 => is_file && (is_aimed_at || kind.as_deref() == Some("application/pdf")),
            // A page with one of these may be a check for robots, which goes on by itself.
            403 | 429 | 503 if !is_file => false,
            status @ 400.. if is_aimed_at => {
                let _ = self.refusals.try_send(status);
                false
            }
            _ => false,
        }
    }
}

/// Keeps the file name that the server gave.
fn as_attachment(mut headers: Vec<HeaderEntry>) -> Vec<HeaderEntry> {
    let given = headers.extract_if(.., |header| header.name.eq_ignore_ascii_case(DISPOSITION)).last();
    let given = given.map(|header| header.value).unwrap_or_default();
    let parameters = given.split(';').skip_while(|part| !part.contains('='));
    let value = ["attachment"].into_iter().chain(parameters).collect::<Vec<_>>().join(";");
    headers.push(HeaderEntry { name: DISPOSITION.into(), value });
    headers
}
