//! Keeps a reload from sending a form again, which the browser would do without asking.

use std::collections::VecDeque;
use std::sync::Arc;

use super::interception::{Needs, Rule, Verdict};
use crate::api::failure::Facts;
use crate::api::{Explanation, Failure, Remedy, Step};
use crate::cdp::Session;
use crate::cdp::protocol::network::{LoaderId, ResourceType};
use crate::cdp::protocol::page::{FrameStartedNavigatingNavigationType, NavigatedWithinDocumentNavigationType};
use crate::cdp::protocol::{Event, fetch};
use crate::page::tab::frames::Frames;
use crate::page::{State, Tab, TabEvent};
use crate::runtime::bounded::push_bounded;

/// The main frame's document is tracked separately, so many frame loads cannot push it out.
const LOADS_KEPT: usize = 64;

#[derive(Default)]
pub struct Resending {
    /// For each recent load, whether its last redirect hop used a method other than GET.
    loads: VecDeque<(LoaderId, bool)>,
    reloads: VecDeque<LoaderId>,
    /// `None` if we did not see the document's request, for example because it loaded before we attached.
    pub main_was_posted: Option<bool>,
    /// Whether document requests are paused, so that we can stop one that resends a form.
    pub is_guarded: bool,
    /// The caller has asked for the main frame's next reload to send its form again.
    pub is_resend_requested: bool,
    /// The reload that may resend. If it fails, the permission does not pass to a later one.
    allowed_reload: Option<LoaderId>,
}

impl Resending {
    pub fn follow(&mut self, event: &Event, frames: &Frames) {
        use FrameStartedNavigatingNavigationType::{Reload, ReloadBypassingCache};
        match event {
            Event::NetworkRequestWillBeSent(sent) if sent.is_navigation() => {
                push_bounded(&mut self.loads, (sent.loader_id.clone(), sent.request.method != "GET"), LOADS_KEPT);
            }
            Event::PageFrameStartedNavigating(started)
                if matches!(started.navigation_type, Reload | ReloadBypassingCache) =>
            {
                if started.frame_id == frames.main().id && std::mem::take(&mut self.is_resend_requested) {
                    self.allowed_reload = Some(started.loader_id.clone());
                }
                push_bounded(&mut self.reloads, started.loader_id.clone(), LOADS_KEPT);
            }
            Event::PageFrameNavigated(navigated) => {
                let load = self.loads.iter().rfind(|(loader, _)| *loader == navigated.frame.loader_id);
                let was_posted = load.map(|(_, was_posted)| *was_posted);
                if navigated.frame.id == frames.main().id {
                    (self.main_was_posted, self.is_guarded, self.is_resend_requested) = (was_posted, false, false);
                }
                self.is_guarded |= was_posted == Some(true);
            }
            // The History API makes the browser forget the form. Some sites use that to make a reload safe.
            Event::PageNavigatedWithinDocument(moved)
                if moved.frame_id == frames.main().id
                    && moved.navigation_type == NavigatedWithinDocumentNavigationType::HistoryApi =>
            {
                self.main_was_posted.take_if(|was_posted| *was_posted);
            }
            _ => {}
        }
    }

    /// Whether this document request resends a form without the caller's permission.
    fn forbids(&self, paused: &fetch::RequestPaused) -> bool {
        let is_its = |loader: &LoaderId| paused.network_id.as_ref().is_some_and(|id| id.0 == loader.0);
        paused.request.method != "GET"
            && self.reloads.iter().any(is_its)
            && !self.allowed_reload.as_ref().is_some_and(is_its)
    }
}

/// Stops a reload that would send a form again, whoever started it.
pub(super) struct ResendRule;

impl Rule for ResendRule {
    fn add_needs(&self, _: &Tab, state: &State, needs: &mut Needs) {
        if state.resending.is_guarded {
            needs.add_kind(ResourceType::Document);
        }
    }

    fn judge(&self, tab: &Arc<Tab>, _: &Session, request: &fetch::RequestPaused) -> Verdict {
        let must_stop = |state: &State| {
            // A person who reloads in the browser's own window is asked by the browser.
            let is_our_reload = tab.environment.is_headless || state.holds > 0 || !state.watches.is_empty();
            state.may_refuse_requests() && is_our_reload && state.resending.forbids(request)
        };
        if request.resource_type != ResourceType::Document || !tab.read(must_stop) {
            return Verdict::Pass;
        }
        tab.update(|state| note_stopped_reload(state, request));
        Verdict::Refuse
    }
}

fn note_stopped_reload(state: &mut State, request: &fetch::RequestPaused) {
    state.logs.explain_failure(request.network_id.as_ref(), "stopped: it would send a form again".into());
    let explanation = if request.frame_id == state.frames.main().id {
        state.watches.record(TabEvent::ResendStopped);
        Explanation::new("a reload was stopped, as it would send the page's form again").with_remedy(how_to_resend())
    } else {
        Explanation::new("a frame's reload was stopped, as it would send the frame's form again")
    };
    state.report_withheld(explanation);
}

/// The remedy wherever a form was not sent again.
pub fn how_to_resend() -> Remedy {
    let effect = "sends it again, and navigating to the address, less any #part, loads it without the form";
    Remedy::Run { step: Step::Resend, effect: effect.into() }
}

pub fn refusal() -> Failure {
    Failure::conflict("this page is the answer to a form, and a reload would repeat what that did, such as an order")
        .with_remedy(how_to_resend())
        .with_facts(Facts::WouldResend)
}
