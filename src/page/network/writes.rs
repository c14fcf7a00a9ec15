//! What a tab knows of the writes that its session's bounds judge, so that no action waits for a held one.

use std::time::Duration;

use tokio::time::timeout;

use crate::api::failure::Facts;
use crate::api::{Failure, Result, Step};
use crate::cdp::protocol::fetch::RequestPaused;
use crate::cdp::protocol::page;
use crate::page::{State, Tab};

/// A write may never come to be judged, as when a service worker answers it.
const TIME_TO_JUDGE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq)]
pub enum WriteStage {
    Unjudged,
    Held,
    /// A person let it go.
    Approved,
    /// It was stopped, or needed no approval.
    Judged,
}

impl Tab {
    pub fn note_write(&self, paused: &RequestPaused, stage: WriteStage) {
        self.update(|state| state.traffic.note_write(paused.network_id.as_ref(), &paused.request.url, stage));
    }

    /// Waits until each write that the page is known to have begun has been judged.
    pub async fn writes_judged(&self) {
        let judged = self.until(|state| (!state.traffic.has_write_at(WriteStage::Unjudged)).then_some(()));
        if timeout(TIME_TO_JUDGE, judged).await.is_err() {
            self.update(|state| state.traffic.give_up_unjudged_writes());
        }
    }

    /// Waits until the server has begun to answer each approved write.
    pub async fn approved_writes_answered(&self) -> Result<()> {
        let answered = self.until(|state| (!state.traffic.has_write_at(WriteStage::Approved)).then_some(Ok(())));
        self.unless_gone(answered).await
    }

    /// Gives up a form that is held, so that the tab can go elsewhere.
    pub(in crate::page) fn give_up_held_form(&self) {
        if self.read(State::is_form_held) {
            self.session.post(page::StopLoading {});
            self.update(|state| state.traffic.forget_held_forms());
        }
    }
}

impl State {
    /// The browser holds back every call to a page while it navigates, and so for as long as its form is held.
    pub fn is_form_held(&self) -> bool {
        self.traffic.holds_frame(&self.frames.main().id)
    }
}

pub fn form_held() -> Failure {
    Failure::conflict("this tab has sent a form that is held until the user approves it")
        .suggest(Step::WaitForApproval, "waits for their answer, and navigating elsewhere gives the form up")
        .with_facts(Facts::FormHeld)
}
