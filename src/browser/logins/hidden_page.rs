//! A page that is no tab, and that takes on any origin without asking the site for anything.

use std::sync::Mutex;

use crate::api::{Failure, FailureKind, Result};
use crate::browser::Browser;
use crate::cdp::Session;
use crate::cdp::protocol::browser::BrowserContextId;
use crate::cdp::protocol::{Event, fetch, network, page, target};
use crate::runtime::on_drop::OnDrop;
use crate::runtime::sync::Locked;

/// Chromium opens a hidden page only while it has some other page. These contexts hold such pages, which are no tabs.
#[derive(Default)]
pub struct SeedContexts(Mutex<Vec<BrowserContextId>>);

impl SeedContexts {
    pub fn holds(&self, target: &target::TargetInfo) -> bool {
        target.browser_context_id.as_ref().is_some_and(|context| self.0.locked().contains(context))
    }
}

/// Dropping it closes it.
pub struct HiddenPage {
    pub session: Session,
    id: target::TargetId,
}

impl HiddenPage {
    pub async fn open(browser: &Browser, context: Option<&BrowserContextId>) -> Result<Self> {
        let id = match create(browser, context).await {
            Err(failure) if failure.kind == FailureKind::Protocol => create_beside_seed(browser, context).await?,
            created => created?,
        };
        let mut page = Self { session: browser.session().clone(), id };
        let attach = target::AttachToTarget { target_id: page.id.clone(), flatten: Some(true) };
        page.session = browser.session().connection().session(browser.session().send(attach).await?.session_id);
        let session = page.session.clone();
        page.session.on_events(move |event| match event {
            Event::FetchRequestPaused(paused) => session.post(empty_document(paused.request_id)),
            Event::InspectorTargetCrashed(_) | Event::InspectorDetached(_) => {
                session.fail_pending(&Failure::failed("tabhand's hidden page crashed or was closed"));
            }
            _ => {}
        });
        let network = page.session.send(network::Enable::default());
        let bypass = page.session.send(network::SetBypassServiceWorker { bypass: true });
        page.session.send(fetch::Enable::default()).await?;
        network.await?;
        bypass.await?;
        Ok(page)
    }

    /// Shows an empty document of `origin`.
    pub async fn visit(&self, origin: &str) -> Result<()> {
        let visit = self.session.send(page::Navigate { url: format!("{origin}/"), ..Default::default() }).await?;
        visit.error_text.map_or(Ok(()), |error| Err(Failure::invalid(format!("the browser refused it ({error})"))))
    }
}

impl Drop for HiddenPage {
    fn drop(&mut self) {
        self.session.stop_events();
        self.session.connection().browser_session().post(target::CloseTarget { target_id: self.id.clone() });
    }
}

async fn create(browser: &Browser, context: Option<&BrowserContextId>) -> Result<target::TargetId> {
    let hidden = target::CreateTarget { hidden: Some(true), ..blank(context) };
    Ok(browser.session().send(hidden).await?.target_id)
}

/// The seed has a context of its own, so that closing it does not end the profile's session.
async fn create_beside_seed(browser: &Browser, context: Option<&BrowserContextId>) -> Result<target::TargetId> {
    let request = target::CreateBrowserContext { dispose_on_detach: Some(true), ..Default::default() };
    let seed = browser.session().send(request).await?.browser_context_id;
    browser.seed_contexts.0.locked().push(seed.clone());
    let _finally =
        OnDrop::new(|| browser.session().post(target::DisposeBrowserContext { browser_context_id: seed.clone() }));
    browser.session().send(blank(Some(&seed))).await?;
    create(browser, context).await
}

fn blank(context: Option<&BrowserContextId>) -> target::CreateTarget {
    let browser_context_id = context.cloned();
    target::CreateTarget { url: "about:blank".into(), background: Some(true), browser_context_id, ..Default::default() }
}

fn empty_document(request_id: fetch::RequestId) -> fetch::FulfillRequest {
    let html = fetch::HeaderEntry { name: "Content-Type".into(), value: "text/html".into() };
    let (response_headers, body) = (Some(vec![html]), Some(String::new()));
    fetch::FulfillRequest { request_id, response_code: 200, response_headers, body, ..Default::default() }
}
