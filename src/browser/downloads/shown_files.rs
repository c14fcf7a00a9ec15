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
pub struct ResponseInterceptor {
    session: Session,
    expected_files: Arc<Mutex<Vec<Weak<ExpectedFile>>>>,
    _listening: Receiver<()>,
}

/// A click that is expected to lead to a file.
struct ExpectedFile {
    tab: Arc<Tab>,
    /// Tabs that were there before the click, and so are not its popups.
    earlier_tabs: Vec<Arc<Tab>>,
    /// The clicked frame, and frames that a link navigated. Other frames may just be loading an advert's tracking
    /// pixel.
    frames: Mutex<HashSet<FrameId>>,
    refusals: mpsc::Sender<i64>,
}

/// Until this is dropped, files that the tab and its new popups navigate to are saved, not displayed.
pub struct Diversion {
    refusals: Receiver<i64>,
    _held: (Arc<ExpectedFile>, Arc<ResponseInterceptor>, Receiver<()>),
}

impl Diversion {
    /// Waits until a server refuses the file, and returns the HTTP status.
    pub async fn refused(&mut self) -> Option<i64> {
        self.refusals.recv().await
    }
}

impl Browser {
    /// Call this before a click in `frame` that should download a file.
    pub async fn save_shown_files(self: &Arc<Self>, tab: &Arc<Tab>, frame: &FrameId) -> Result<Diversion> {
        let (sender, refusals) = mpsc::channel(1);
        let frames = Mutex::new(HashSet::from([frame.clone()]));
        let expected =
            Arc::new(ExpectedFile { tab: Arc::clone(tab), earlier_tabs: self.tabs(), frames, refusals: sender });
        let interceptor = self.interceptor();
        interceptor.expected_files.locked().push(Arc::downgrade(&expected));
        let followed = Arc::downgrade(&expected);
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
        Ok(Diversion { refusals, _held: (expected, interceptor, links) })
    }

    /// All callers share one interceptor, because a paused response can be continued only once.
    fn interceptor(self: &Arc<Self>) -> Arc<ResponseInterceptor> {
        if let Some(interceptor) = self.downloads.locked().interceptor.upgrade() {
            return interceptor;
        }
        let expected_files = Arc::<Mutex<Vec<Weak<ExpectedFile>>>>::default();
        let (browser, shared) = (Arc::downgrade(self), Arc::clone(&expected_files));
        let listening = self.listeners.subscribe(move |_, event| {
            if let Event::FetchRequestPaused(paused) = event {
                let mut expected_files = shared.locked();
                expected_files.retain(|expected| expected.strong_count() > 0);
                browser.upgrade()?.continue_response(paused, &expected_files);
            }
            None
        });
        let interceptor =
            Arc::new(ResponseInterceptor { session: self.session().clone(), expected_files, _listening: listening });
        self.downloads.locked().interceptor = Arc::downgrade(&interceptor);
        interceptor
    }

    fn continue_response(&self, paused: &fetch::RequestPaused, expected_files: &[Weak<ExpectedFile>]) {
        let request_id = paused.request_id.clone();
        let source = self.tabs().into_iter().find(|tab| tab.frame(&paused.frame_id).is_some());
        let mut expected_files = expected_files.iter().filter_map(Weak::upgrade);
        if !source.is_some_and(|source| expected_files.any(|expected| expected.should_save(&source, paused))) {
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

impl Drop for ResponseInterceptor {
    fn drop(&mut self) {
        // This also continues the responses that are still paused.
        self.session.post(fetch::Disable {});
    }
}

impl ExpectedFile {
    /// Whether the response should be saved. Also reports an error status to the `Diversion`.
    fn should_save(&self, source: &Arc<Tab>, paused: &fetch::RequestPaused) -> bool {
        let is_popup = source.opener.as_ref() == Some(&self.tab.target_id)
            && !self.earlier_tabs.iter().any(|tab| Arc::ptr_eq(tab, source));
        if !is_popup && !Arc::ptr_eq(source, &self.tab) {
            return false;
        }
        let is_target_frame =
            source.main_frame().id == paused.frame_id || self.frames.locked().contains(&paused.frame_id);
        let mut headers = paused.response_headers.iter().flatten();
        let kind = headers.rfind(|it| it.name.eq_ignore_ascii_case("content-type")).map(|it| media_type(&it.value));
        // HTML may be a sign-in or a countdown before the file. A response with no type is left to the browser's
        // sniffing.
        let is_file = kind.as_deref().is_some_and(|kind| !matches!(kind, "" | "text/html" | "application/xhtml+xml"));
        match paused.response_status_code.unwrap_or_default() {
            200..=203 => is_file && (is_target_frame || kind.as_deref() == Some("application/pdf")),
            // HTML with one of these statuses may be a bot check, which continues to the file by itself.
            403 | 429 | 503 if !is_file => false,
            status @ 400.. if is_target_frame => {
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
