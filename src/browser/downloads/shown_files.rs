//! While a `download` waits, makes the browser save files that it would normally display, such as PDFs.
//!
//! We add `Content-Disposition: attachment` to the response. That way the page makes the request itself, and only once.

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

/// Pauses every document response in the browser. Interception on a single tab would miss a new tab's first response.
pub struct Checkpoint {
    session: Session,
    wishes: Arc<Mutex<Vec<Weak<Wish>>>>,
    _listening: Receiver<()>,
}

/// A click that is expected to lead to a file.
struct Wish {
    tab: Arc<Tab>,
    /// Tabs that were there before the click, and so are not its popups.
    earlier: Vec<Arc<Tab>>,
    /// The clicked frame, and frames that a link navigated. Other frames may just be loading an advert's tracking
    /// pixel.
    frames: Mutex<HashSet<FrameId>>,
    refusals: mpsc::Sender<i64>,
}

/// Until this is dropped, files that the tab and its new popups navigate to are saved, not displayed.
pub struct Diversion {
    refusals: Receiver<i64>,
    _held: (Arc<Wish>, Arc<Checkpoint>, Receiver<()>),
}

impl Diversion {
    /// Waits until a server refuses the file, and returns the HTTP status.
    pub async fn refused(&mut self) -> Option<i64> {
        self.refusals.recv().await
    }
}

impl Browser {
    /// Call this before a click in `frame` that should download a file.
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

    /// All callers share one interceptor, because a paused response can be continued only once.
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
        // This also continues the responses that are still paused.
        self.session.post(fetch::Disable {});
    }
}

impl Wish {
    /// Whether the response should be saved. Also reports an error status to the `Diversion`.
    fn judge(&self, source: &Arc<Tab>, paused: &fetch::RequestPaused) -> bool {
        let is_popup = source.opener.as_ref() == Some(&self.tab.target_id)
            && !self.earlier.iter().any(|earlier| Arc::ptr_eq(earlier, source));
        if !is_popup && !Arc::ptr_eq(source, &self.tab) {
            return false;
        }
        let is_aimed_at = source.main_frame().id == paused.frame_id || self.frames.locked().contains(&paused.frame_id);
        let mut headers = paused.response_headers.iter().flatten();
        let kind = headers.rfind(|it| it.name.eq_ignore_ascii_case("content-type")).map(|it| media_type(&it.value));
        // HTML may be a sign-in or a countdown before the file. A response with no type is left to the browser's
        // sniffing.
        let is_file = kind.as_deref().is_some_and(|kind| !matches!(kind, "" | "text/html" | "application/xhtml+xml"));
        match paused.response_status_code.unwrap_or_default() {
            200..=203 => is_file && (is_aimed_at || kind.as_deref() == Some("application/pdf")),
            // HTML with one of these statuses may be a bot check, which continues to the file by itself.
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
