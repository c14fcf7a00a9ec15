//! Waits for text, an element, a URL or a script's result. The caller sets the deadline.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::stream::{FuturesUnordered, StreamExt};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};

use super::open_closed_roots;
use crate::api::{Failure, FailureKind, Result};
use crate::mask::{self, Place};
use crate::page::script::evaluate::{Gate, Script};
use crate::page::{Frame, LoadState, Tab};
use crate::text::glob::Glob;

/// A frame that does not answer for this long counts as frozen, and as not showing the text.
const FROZEN_AFTER: Duration = Duration::from_secs(3);
/// A page at the awaited URL gets this long to load. Some never finish.
const TIME_TO_LOAD: Duration = Duration::from_secs(3);
/// The pause between tries while a document is being replaced.
const RETRY_PAUSE: Duration = Duration::from_millis(50);

/// Something that a person could see, in any frame.
#[derive(Clone, Copy)]
pub enum Sought<'a> {
    Text(&'a str),
    Selector(&'a str),
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Presence {
    Absent,
    /// Laid out, but transparent or out of reach.
    Unseen,
    Shown,
}

/// What is known of one document.
struct DocumentCheck {
    is_shown: Option<bool>,
    /// When we asked, if we are still waiting for the answer.
    asked: Option<Instant>,
}

impl Tab {
    /// Waits until some frame shows `text`, or until none does if `wanted` is false. Frames are asked independently,
    /// so a frozen one blocks no other. Sets `met_unseen` if it was found but is not visible.
    pub async fn until_shown(
        self: &Arc<Self>,
        sought: Sought<'_>,
        wanted: bool,
        met_unseen: &AtomicBool,
    ) -> Result<()> {
        let mut checks: HashMap<u64, DocumentCheck> = HashMap::new();
        let mut looks = FuturesUnordered::new();
        loop {
            let mut frames = self.frames();
            frames.retain(|frame| !frame.url.is_empty());
            checks.retain(|document, _| frames.iter().any(|frame| frame.document == *document));
            let mut is_gone = true;
            for frame in frames {
                let check = checks.entry(frame.document).or_insert(DocumentCheck { is_shown: None, asked: None });
                let is_frozen = check.asked.is_some_and(|asked| asked.elapsed() > FROZEN_AFTER);
                is_gone &= check.is_shown.map_or(is_frozen && frame.parent.is_some(), |is_shown| !is_shown);
                if check.asked.is_none() {
                    check.asked = Some(Instant::now());
                    let after_change = check.is_shown.is_some();
                    looks.push(async move {
                        (frame.document, self.presence_in(&frame, sought, wanted, after_change).await)
                    });
                }
            }
            if is_gone && !wanted {
                return Ok(());
            }
            let Some((document, answer)) = looks.next().await else { return Err(Failure::document_gone()) };
            let is_shown = match answer {
                Ok(Presence::Shown) if wanted => return Ok(()),
                Ok(presence) => {
                    met_unseen.fetch_or(presence == Presence::Unseen, Ordering::Relaxed);
                    Some(presence == Presence::Shown)
                }
                Err(Failure { kind: FailureKind::DocumentGone | FailureKind::Protocol, .. }) => {
                    sleep(RETRY_PAUSE).await;
                    // A child frame that cannot be read counts as showing nothing. The main frame has to answer.
                    (document != self.main_frame().document).then_some(false)
                }
                Err(error) => return Err(error),
            };
            checks.insert(document, DocumentCheck { is_shown, asked: None });
        }
    }

    async fn presence_in(
        self: &Arc<Self>,
        frame: &Frame,
        sought: Sought<'_>,
        wanted: bool,
        after_change: bool,
    ) -> Result<Presence> {
        let world = self.world(frame).await?;
        if after_change {
            world.call::<()>("act/motion.nextChange", ()).await?;
        }
        let (function, text) = match sought {
            Sought::Text(text) => ("act/wait.showsText", text),
            Sought::Selector(selector) => ("act/wait.showsMatch", selector),
        };
        loop {
            world.find_secrets().await?;
            let mut presence = world.call(function, (text, !wanted)).await?;
            // The match may be in a secret that has appeared since the search for them.
            if presence != Presence::Absent && mask::has_stored() {
                world.find_secrets().await?;
                presence = world.call(function, (text, !wanted)).await?;
            }
            if presence == Presence::Shown {
                break;
            }
            if !open_closed_roots(&world, world.call("act/wait.findPossibleShadowHosts", ()).await?).await? {
                return Ok(presence);
            }
        }
        for owner in self.owners(&world).await? {
            if !owner.world.call::<bool>("act/wait.showsFrame", (owner.key,)).await? {
                return Ok(Presence::Unseen);
            }
        }
        Ok(Presence::Shown)
    }

    pub async fn until_url(&self, glob: &Glob) {
        self.until(|state| glob.matches(&mask::text(Place::Data, &state.frames.main().url)).then_some(())).await;
    }

    /// Waits a short time for the page to load.
    pub async fn wait_briefly_for_load(&self) {
        let _ = timeout(TIME_TO_LOAD, self.reached(LoadState::Loaded)).await;
    }

    /// As `reached`, for the next document if one is on its way.
    pub async fn until_loaded(&self, load_state: LoadState) {
        self.until(|state| {
            let main = state.frames.main();
            let is_leaving = main.pending.as_ref().is_some_and(|pending| pending.loader.is_some());
            (!is_leaving && main.load_state >= load_state).then_some(())
        })
        .await;
    }

    /// Runs the script on each animation frame, across navigations, until its value is truthy.
    pub async fn until_truthy(self: &Arc<Self>, source: &str, gate: Gate<'_>) -> Result<()> {
        let mut script = Script::for_truth(source, gate);
        loop {
            match self.evaluate(&mut script, None).await {
                Ok(Some(Value::Bool(true))) => return Ok(()),
                Ok(_) | Err(Failure { kind: FailureKind::DocumentGone, .. }) => {
                    self.ask::<()>("act/motion.nextFrame", ()).await?
                }
                Err(error) => return Err(error),
            }
        }
    }
}
