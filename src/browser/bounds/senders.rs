//! Which browser context a paused request comes from. The browser names only its frame, or its worker.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::mpsc::Receiver;
use tokio::sync::watch;

use crate::browser::Browser;
use crate::cdp::protocol::Event;
use crate::cdp::protocol::browser::BrowserContextId;
use crate::cdp::protocol::page::FrameId;
use crate::cdp::protocol::target::{self, SessionId, TargetId};
use crate::page::Tab;
use crate::runtime::sync::Locked;

const FRAMES_KEPT: usize = 4096;
/// A page reports a new frame only when its script yields, which may be after the frame's first request.
const TIME_TO_REPORT: Duration = Duration::from_secs(5);

/// `None` is the profile's own context, on a browser that gives it no id.
type Context = Option<BrowserContextId>;

/// Frames are remembered after they have gone, since a page may send as it unloads.
#[derive(Default)]
pub struct Senders {
    frames: watch::Sender<VecDeque<(String, Context)>>,
    followed: Mutex<HashMap<Option<SessionId>, Receiver<()>>>,
}

impl Senders {
    pub fn follow(self: &Arc<Self>, tab: &Tab) {
        tab.frames().iter().for_each(|frame| self.note(&frame.id.0, &tab.browser_context));
        let (senders, context) = (Arc::downgrade(self), tab.browser_context.clone());
        let listening = tab.listeners.subscribe(move |_, event| {
            if let Event::PageFrameAttached(attached) = event {
                senders.upgrade()?.note(&attached.frame_id.0, &context);
            }
            None
        });
        self.followed.locked().insert(tab.session.id().cloned(), listening);
    }

    pub fn forget_tab(&self, session: &SessionId) {
        self.followed.locked().remove(&Some(session.clone()));
    }

    pub fn note(&self, id: &str, context: &Context) {
        self.frames.send_modify(|frames| {
            crate::runtime::bounded::push_bounded(frames, (id.to_owned(), context.clone()), FRAMES_KEPT);
        });
    }

    /// What is known without asking the browser.
    pub fn known(&self, browser: &Browser, frame: &FrameId) -> Option<Context> {
        find(&self.frames.borrow(), frame).or_else(|| Some(tab_with(browser, frame)?.browser_context.clone()))
    }

    /// `None` if the sender cannot be told.
    pub async fn look_up(&self, browser: &Browser, frame: &FrameId) -> Option<Context> {
        let target_id = Some(TargetId(frame.0.clone()));
        if let Ok(reply) = browser.session().send(target::GetTargetInfo { target_id }).await {
            return Some(reply.target_info.browser_context_id);
        }
        let mut frames = self.frames.subscribe();
        let _ = tokio::time::timeout(TIME_TO_REPORT, frames.wait_for(|frames| find(frames, frame).is_some())).await;
        self.known(browser, frame)
    }
}

fn find(frames: &VecDeque<(String, Context)>, frame: &FrameId) -> Option<Context> {
    frames.iter().rfind(|(id, _)| *id == frame.0).map(|(_, context)| context.clone())
}

pub fn tab_with(browser: &Browser, frame: &FrameId) -> Option<Arc<Tab>> {
    browser.tabs().into_iter().find(|tab| tab.read(|state| state.frames.get(frame).is_some()))
}
