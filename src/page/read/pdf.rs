//! The text of a PDF, as the browser's viewer gives it. Each document is asked once.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::{Purpose, TIME_FOR_PARENT};
use crate::api::{Failure, FailureKind, Result};
use crate::cdp::protocol::page::FrameId;
use crate::cdp::protocol::runtime;
use crate::mask::{self, Place};
use crate::page::{ContextKind, Frame, State, Tab, World};
use crate::runtime::deadline::Deadline;
use crate::runtime::task::spawn;
use crate::snapshot::{Node, Outline};

/// These count from the first time that a document is asked, so that one which never loads is waited for only once.
const TIME_IN_COMPARISON: Duration = Duration::from_secs(2);
const TIME_IN_VIEW: Duration = Duration::from_secs(8);
const VIEWER: &str = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai/";
const WHOLE_TEXT: &str = include_str!(concat!(env!("OUT_DIR"), "/pdf-text.js"));

/// Why a PDF gives no text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lack {
    Loading,
    Locked,
    Damaged,
    Blank,
    Unreachable,
}

impl Lack {
    pub(super) fn note(self) -> &'static str {
        match self {
            Self::Loading => "This PDF is still loading; read it again in a moment",
            Self::Locked => "This PDF asks for a password, and cannot be read without it",
            Self::Damaged => "The browser could not open this PDF: it is damaged, or did not arrive whole",
            Self::Blank => "This PDF has no text, as with a scan; take a screenshot to see it",
            Self::Unreachable => "This browser's PDF viewer does not give its text; take a screenshot, or download it",
        }
    }
}

type Outcome = std::result::Result<Arc<str>, Lack>;

/// One request for a document's text. It goes on when its caller stops waiting.
#[derive(Clone)]
pub(super) struct Extraction {
    began: Instant,
    outcome: watch::Receiver<Outcome>,
}

impl Extraction {
    /// A password may have been entered since, or a viewer may have been replaced.
    fn is_worth_repeating(&self) -> bool {
        matches!(*self.outcome.borrow(), Err(Lack::Locked | Lack::Unreachable))
    }

    /// The text is not yet masked.
    pub(super) async fn outcome_by(mut self, end: Instant) -> Outcome {
        let _ = timeout_at(end, self.outcome.wait_for(|outcome| *outcome != Err(Lack::Loading))).await;
        self.outcome.borrow().clone()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Load {
    Loaded,
    Locked,
    Damaged,
}

/// When to stop waiting, so that there is still time to say why.
pub(super) fn shortly_before(deadline: Deadline) -> Instant {
    Instant::now() + deadline.remaining().saturating_sub(TIME_FOR_PARENT)
}

impl Tab {
    pub(super) fn shows_pdf(&self, world: &World) -> bool {
        self.read(|state| state.frames.get(world.frame_id()).is_some_and(|frame| frame.is_pdf))
    }

    /// Puts the document's lines under its `pdf` node, or else the reason for having none in that node.
    pub(super) async fn add_pdf_lines(
        self: &Arc<Self>,
        world: &World,
        outline: &mut Outline,
        purpose: Purpose,
        deadline: Deadline,
    ) {
        let Some(document) = outline.nodes.last_mut().filter(|node| node.is("pdf")) else { return };
        let extraction = self.pdf_extraction(world);
        let patience = if matches!(purpose, Purpose::Comparison) { TIME_IN_COMPARISON } else { TIME_IN_VIEW };
        let end = shortly_before(deadline).min(extraction.began + patience);
        let text = match extraction.outcome_by(end).await {
            Ok(text) => text,
            Err(lack) => return document.text = lack.note().into(),
        };
        document.text = Box::default();
        let mut line = Node::default();
        (line.depth, line.role, line.frame) = (document.depth + 1, "text".into(), document.frame);
        let text = mask::text(Place::Page, &text);
        outline.nodes.extend(text.lines().map(str::trim).filter(|words| !words.is_empty()).map(|words| {
            let mut line = line.clone();
            line.text = words.into();
            line
        }));
    }

    pub(super) fn pdf_extraction(self: &Arc<Self>, world: &World) -> Extraction {
        let mut memory = world.memory();
        if let Some(known) = memory.pdf.as_ref().filter(|known| !known.is_worth_repeating()) {
            return known.clone();
        }
        let (sender, outcome) = watch::channel(Err(Lack::Loading));
        let (tab, frame) = (Arc::clone(self), world.frame_id().clone());
        spawn(async move {
            tokio::select! {
                outcome = tab.extract(&frame) => drop(sender.send(outcome)),
                // The document is gone, and its memory with it.
                () = sender.closed() => {}
                () = tab.closed() => {}
            }
        });
        memory.pdf.insert(Extraction { began: Instant::now(), outcome }).clone()
    }

    async fn extract(self: &Arc<Self>, frame: &FrameId) -> Outcome {
        loop {
            let before = self.read(super::documents);
            match self.ask_viewer(frame).await {
                // The viewer's frames move to processes of their own as they load.
                Err(Failure { kind: FailureKind::DocumentGone, .. }) => self.documents_changed(&before).await,
                outcome => return outcome.unwrap_or(Err(Lack::Unreachable)),
            }
        }
    }

    async fn ask_viewer(self: &Arc<Self>, frame: &FrameId) -> Result<Outcome> {
        let document = self.frame(frame).ok_or(Failure::document_gone())?;
        if self.world(&document).await?.call("read/pdf.hasViewerApart", ()).await? {
            return Ok(Err(Lack::Unreachable));
        }
        let viewer = self.until(|state| children(state, frame).find(|it| it.url.starts_with(VIEWER)).cloned()).await;
        match self.world(&viewer).await?.call("read/pdf.loadOutcome", ()).await? {
            Load::Loaded => {}
            Load::Locked => return Ok(Err(Lack::Locked)),
            Load::Damaged => return Ok(Err(Lack::Damaged)),
        }
        let plugin = self.until(|state| {
            let frame = children(state, &viewer.id).find(|it| !super::is_blank(it))?;
            state.frames.context(frame, ContextKind::Main).cloned()
        });
        let plugin = plugin.await;
        let request = runtime::CallFunctionOn {
            function_declaration: WHOLE_TEXT.to_owned(),
            unique_context_id: Some(plugin.unique_id),
            await_promise: Some(true),
            silent: Some(true),
            ..Default::default()
        };
        let answer = plugin.session.send(request).await?.result.value;
        Ok(match answer.as_ref().and_then(Value::as_str).map(tidied) {
            None => Err(Lack::Unreachable),
            Some(text) if text.is_empty() => Err(Lack::Blank),
            Some(text) => Ok(text.into()),
        })
    }
}

fn children<'a>(state: &'a State, parent: &'a FrameId) -> impl Iterator<Item = &'a Frame> {
    state.frames.iter().filter(move |frame| frame.parent.as_ref() == Some(parent))
}

/// The viewer marks a hyphen at the end of a line with U+FFFE, and gives control characters for glyphs that it cannot name.
fn tidied(text: &str) -> String {
    let kept = text.chars().filter(|letter| !letter.is_control() || matches!(letter, '\n' | '\t'));
    kept.map(|letter| if letter == '\u{fffe}' { '-' } else { letter }).collect::<String>().trim().to_owned()
}
