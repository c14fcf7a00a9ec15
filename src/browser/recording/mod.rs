//! HAR recordings, traces and videos: starting them, masking secrets in them, and saving them, even after a crash.
//!
//! This file tracks the running ones: who owns each, and which tabs and calls it covers.

mod draft;
pub mod har;
pub(super) mod masked_trace;
mod saving;
pub mod trace;
pub mod unclaimed;
mod video;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::OptionFuture;
use serde::{Deserialize, Serialize};
use tokio::sync::{OnceCell, RwLock};

use self::trace::{Recorder, Trace};
use super::playwright::trace::PlaywrightTrace;
use super::tabs::handles::Owner;
use super::{AgentSession, Browser, run_to_completion};
use crate::api::{Failure, Result, Step};
use crate::cdp::Session;
use crate::cdp::protocol::Event;
use crate::host::home::Home;
use crate::host::random;
use crate::host::safe_paths::Destination;
use crate::page::Tab;
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;
pub use draft::Draft;
pub use saving::recover;

const MOST_RECORDINGS: usize = 16;
/// How long to wait for the browser to start keeping response bodies.
const STARTING_TIME: Duration = Duration::from_secs(2);
const COLLECTING_TIME: Duration = Duration::from_secs(40);
/// How long a new isolated session waits for Chrome's trace to end.
const CHROME_STOP_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Har,
    Trace,
    Video,
}

impl Kind {
    pub fn destination(self, home: &Home, requested: Option<&str>) -> Result<Destination> {
        let fresh = || match self {
            Self::Har => format!("browser-{}.har", random::uuid()),
            Self::Trace => format!("browser-trace-{}.zip", random::uuid()),
            Self::Video => format!("browser-video-{}.mp4", random::uuid()),
        };
        Destination::for_recording(home, &requested.map_or_else(fresh, str::to_owned))
    }
}

#[derive(Default)]
pub(super) struct Recordings {
    running: Mutex<Vec<Running>>,
    /// Stopping a recording takes the read lock. Starting one, or saving all that are left, takes the write lock.
    work: RwLock<()>,
}

/// A running recording. Each session can have one of each kind, and so can the calls that name no session.
struct Running {
    owner: Owner,
    draft: Draft,
    content: Content,
}

enum Content {
    /// The browser's version is noted at the start, since it may be gone at the end.
    Har {
        recording: Box<har::Recording>,
        version: String,
    },
    Own(Arc<OwnTrace>),
    Video(video::Video),
    Playwright {
        trace: Arc<PlaywrightTrace>,
        /// Our own list of the steps, which is saved instead if the sidecar or the daemon dies. Playwright's files
        /// cannot be used then, because they are masked only when the trace is stopped.
        steps: Arc<Trace>,
    },
}

struct OwnTrace {
    trace: Arc<Trace>,
    /// Empty while Chrome's performance trace is running for this trace.
    chrome_part: OnceCell<ChromePart>,
}

#[derive(Clone, Copy, PartialEq)]
enum ChromePart {
    Whole,
    /// It was stopped early or never started, because of an isolated session or another trace.
    LeftOut,
    Lost,
}

impl Running {
    fn kind(&self) -> Kind {
        match self.content {
            Content::Har { .. } => Kind::Har,
            Content::Own(_) | Content::Playwright { .. } => Kind::Trace,
            Content::Video(_) => Kind::Video,
        }
    }

    fn har(&mut self) -> Option<&mut har::Recording> {
        if let Content::Har { recording, .. } = &mut self.content { Some(recording) } else { None }
    }

    fn session_name(&self) -> Option<&str> {
        self.owner.as_deref().map(|owner| owner.name.as_str())
    }

    fn belongs_to(&self, session: Option<&AgentSession>) -> bool {
        self.session_name() == session.map(|session| session.name.as_str())
    }

    /// Whether it records the session's tabs and calls, which it does if both use the same cookies.
    fn covers(&self, session: Option<&AgentSession>) -> bool {
        let is_isolated = |session: Option<&AgentSession>| session.is_some_and(|session| session.isolated);
        self.belongs_to(session) || !is_isolated(session) && !is_isolated(self.owner.as_deref())
    }
}

impl OwnTrace {
    async fn end_chrome_part(&self, browser: &Browser, if_collected: ChromePart) -> ChromePart {
        let collect = async || match Deadline::after(COLLECTING_TIME).within(self.trace.collect(browser)).await {
            Some(Ok(())) => if_collected,
            _ => ChromePart::Lost,
        };
        *self.chrome_part.get_or_init(collect).await
    }
}

impl Browser {
    pub async fn start_har(self: &Arc<Self>, owner: Owner, mut recording: har::Recording) -> Result<()> {
        let _exclusive = self.recordings.work.write().await;
        self.check_can_start(&owner, Kind::Har).await?;
        let version = self.product().await.unwrap_or_default();
        let draft = self.begin_draft(&owner, Kind::Har)?;
        recording.keep_journal(draft.clone(), self.environment.policy_checker.clone());
        let mut running = Running { owner, draft, content: Content::Har { recording: Box::new(recording), version } };
        let mut tabs = self.tabs();
        tabs.retain(|tab| running.covers(self.host_of(tab).as_deref()));
        let covering = running.har().map(|recording| recording.cover(tabs));
        self.recordings.running.locked().push(running);
        Deadline::after(STARTING_TIME).within(OptionFuture::from(covering)).await;
        Ok(())
    }

    /// Finishes even if the request is cancelled, or Chrome's trace would be left running with no owner.
    pub async fn start_own_trace(self: &Arc<Self>, owner: Owner, screenshots: bool, snapshots: bool) -> Result<()> {
        let browser = Arc::clone(self);
        run_to_completion(async move {
            let _exclusive = browser.recordings.work.write().await;
            browser.check_can_start(&owner, Kind::Trace).await?;
            let is_taken = |it: &Running| matches!(&it.content, Content::Own(own) if !own.chrome_part.initialized());
            let with_chrome =
                browser.isolated.locked().is_empty() && !browser.recordings.running.locked().iter().any(is_taken);
            let draft = browser.begin_draft(&owner, Kind::Trace)?;
            if with_chrome {
                Trace::start_chrome_part(&browser).await.inspect_err(|_| draft.discard())?;
            }
            let trace = Arc::new(Trace::new(draft.clone(), screenshots, snapshots));
            let chrome_part = OnceCell::new_with((!with_chrome).then_some(ChromePart::LeftOut));
            let content = Content::Own(Arc::new(OwnTrace { trace, chrome_part }));
            browser.recordings.running.locked().push(Running { owner, draft, content });
            if !browser.isolated.locked().is_empty() {
                browser.end_chrome_traces().await;
            }
            Ok(())
        })
        .await
    }

    pub async fn start_playwright_trace(
        self: &Arc<Self>,
        owner: Owner,
        [screenshots, snapshots, sources]: [bool; 3],
    ) -> Result<Arc<PlaywrightTrace>> {
        let _exclusive = self.recordings.work.write().await;
        self.check_can_start(&owner, Kind::Trace).await?;
        if self.is_playwright_tracing(owner.as_deref()) {
            return Err(Failure::conflict("Playwright is tracing these tabs for another session")
                .suggest(Step::StartOwnTrace, "needs no Playwright, or wait"));
        }
        let context = match &owner {
            Some(session) => session.context_in(self).await?,
            None => None,
        };
        let sidecar = self.sidecar_for_trace(context).await?;
        let trace = Arc::new(PlaywrightTrace::start(sidecar, screenshots, snapshots, sources).await?);
        let draft = self.begin_draft(&owner, Kind::Trace)?;
        let steps = Arc::new(Trace::new(draft.clone(), false, false));
        let content = Content::Playwright { trace: Arc::clone(&trace), steps };
        self.recordings.running.locked().push(Running { owner, draft, content });
        Ok(trace)
    }

    fn begin_draft(&self, owner: &Owner, kind: Kind) -> Result<Draft> {
        self.environment.home.prepare_temp_root()?;
        Draft::begin(&self.environment.home, &unclaimed::Key::new(&self.profile, owner.as_deref(), kind))
    }

    /// Playwright makes one trace at a time of the tabs that share cookies.
    pub fn is_playwright_tracing(&self, session: Option<&AgentSession>) -> bool {
        let is_live = |it: &Running| matches!(&it.content, Content::Playwright { trace, .. } if !trace.is_lost());
        self.recordings.running.locked().iter().any(|it| it.covers(session) && is_live(it))
    }

    async fn check_can_start(self: &Arc<Self>, owner: &Owner, kind: Kind) -> Result<()> {
        if let Some(session) = owner {
            session.register_browser(self).await?;
        }
        let running = self.recordings.running.locked();
        if running.iter().any(|it| it.kind() == kind && it.belongs_to(owner.as_deref())) {
            return Err(match kind {
                Kind::Har => {
                    Failure::conflict("requests are already being recorded").suggest(Step::StopHar, "saves them")
                }
                Kind::Trace => Failure::conflict("a trace is already running").suggest(Step::StopTrace, "saves it"),
                Kind::Video => Failure::conflict("a video has been started already").advice("`video stop` saves it"),
            });
        }
        if running.len() >= MOST_RECORDINGS {
            return Err(
                Failure::conflict(format!("{MOST_RECORDINGS} recordings run in this browser")).advice("stop one first")
            );
        }
        Ok(())
    }

    pub(super) fn record_event(&self, tab: &Arc<Tab>, session: &Session, event: &Event) {
        let mut running = self.recordings.running.locked();
        if running.is_empty() {
            return;
        }
        let isolated_owner = self.host_of(tab);
        let covering = running.iter_mut().filter(|it| it.covers(isolated_owner.as_deref()));
        let covering = covering.filter(|it| tab.shows_files_to(it.session_name()));
        covering.filter_map(Running::har).for_each(|recording| recording.follow(tab, session, event));
    }

    /// The traces that a call in `session` is a step of.
    pub fn traces_for(&self, session: Option<&AgentSession>) -> Vec<Recorder> {
        let running = self.recordings.running.locked();
        let recording_sessions = running.iter().filter(|it| it.covers(session)).flat_map(|it| match &it.content {
            Content::Har { .. } | Content::Video(_) => vec![],
            Content::Own(own) => vec![Recorder::Own(Arc::clone(&own.trace))],
            Content::Playwright { trace, steps } => {
                vec![Recorder::Playwright(Arc::clone(trace)), Recorder::Own(Arc::clone(steps))]
            }
        });
        recording_sessions.collect()
    }

    /// The sessions that have a recording running. `None` stands for the calls that name no session.
    pub fn recording_sessions(&self, kind: Option<Kind>) -> Vec<Option<String>> {
        let running = self.recordings.running.locked();
        let chosen = running.iter().filter(|it| kind.is_none_or(|kind| it.kind() == kind));
        chosen.map(|it| it.session_name().map(str::to_owned)).collect()
    }

    /// Call this when an isolated session begins. Chrome's trace covers the whole browser, so it would record that
    /// session's URLs.
    pub(super) async fn end_chrome_traces(self: &Arc<Self>) {
        let own = |it: &Running| if let Content::Own(own) = &it.content { Some(Arc::clone(own)) } else { None };
        let traces: Vec<_> = self.recordings.running.locked().iter().filter_map(own).collect();
        let endings = traces.into_iter().map(|own| {
            let browser = Arc::clone(self);
            spawn(async move { own.end_chrome_part(&browser, ChromePart::LeftOut).await })
        });
        Deadline::after(CHROME_STOP_TIME).within(join_all(endings)).await;
    }
}
