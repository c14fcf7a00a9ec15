//! A tab's alerts, confirmations and prompts. We answer one only when a caller tells us to.

use std::collections::VecDeque;
use std::time::Duration;

use crate::api::{Answerer, BrowserState, Dialog, DialogLists, Failure, Result};
use crate::cdp::Session;
use crate::cdp::protocol::Event;
use crate::cdp::protocol::page::{DialogType, HandleJavaScriptDialog};
use crate::page::logs::{clipped, now};
use crate::page::{State, Tab};
use crate::runtime::bounded::push_bounded;

const RECENT_KEPT: usize = 20;

#[derive(Clone, Debug)]
pub struct Answer {
    pub accept: bool,
    pub prompt_text: Option<String>,
}

#[derive(Default)]
pub struct Dialogs {
    count: u64,
    /// Its `closed_by` is set from when we send an answer until the browser confirms it.
    open: Option<Dialog>,
    recent: VecDeque<Dialog>,
    dropped: usize,
}

impl Answer {
    fn command(self) -> HandleJavaScriptDialog {
        HandleJavaScriptDialog { accept: self.accept, prompt_text: Some(self.prompt_text.unwrap_or_default()) }
    }
}

impl Dialogs {
    pub fn is_blocking(&self) -> bool {
        self.pending().is_some()
    }

    pub fn pending(&self) -> Option<&Dialog> {
        self.open.as_ref().filter(|dialog| dialog.closed_by.is_none())
    }

    pub fn is_asking_to_leave(&self) -> bool {
        self.open.as_ref().is_some_and(|dialog| dialog.r#type == DialogType::Beforeunload.as_str())
    }

    /// Moves the open dialog, if there is one, to the list of closed ones.
    pub fn abandon(&mut self) {
        if let Some(dialog) = self.open.take() {
            let closed_by = dialog.closed_by.or(Some(Answerer::Remote));
            self.dropped += usize::from(self.recent.len() == RECENT_KEPT);
            push_bounded(&mut self.recent, Dialog { closed_at: Some(now()), closed_by, ..dialog }, RECENT_KEPT);
        }
    }
}

pub fn follow(state: &mut State, event: &Event, page: &Session) {
    match event {
        Event::PageJavascriptDialogOpening(opening) => {
            let armed = state.take_answer(&opening.frame_id);
            let dialogs = &mut state.dialogs;
            dialogs.abandon();
            dialogs.count += 1;
            dialogs.open = Some(Dialog {
                id: format!("d{}", dialogs.count),
                r#type: opening.r#type.as_str().to_owned(),
                message: clipped(&opening.message),
                default_value: (opening.r#type == DialogType::Prompt)
                    .then(|| clipped(opening.default_prompt.as_deref().unwrap_or_default())),
                opened_at: now(),
                closed_at: None,
                closed_by: armed.map(|answer| page.post(answer.command())).map(|()| Answerer::Armed),
            });
        }
        Event::PageJavascriptDialogClosed(_) => state.dialogs.abandon(),
        _ => {}
    }
}

impl BrowserState {
    pub(crate) fn is_empty(&self) -> bool {
        self.dialogs.pending.is_empty() && self.dialogs.recent.is_empty()
    }
}

impl Tab {
    pub fn browser_state(&self) -> BrowserState {
        self.read(|state| {
            let pending = state.dialogs.pending().into_iter().cloned().collect();
            let recent = state.dialogs.recent.iter().cloned().collect();
            BrowserState { dialogs: DialogLists { pending, recent, dropped: state.dialogs.dropped } }
        })
    }

    /// Answers the pending dialog and returns its id. With none pending and none named, arms the answer for the next.
    pub async fn answer_dialog(&self, answer: Answer, id: Option<&str>, armed_for: Duration) -> Result<Option<String>> {
        let answered = self.update(|state| {
            let answerer = if state.holds > 0 { Answerer::Remote } else { Answerer::Agent };
            let dialogs = &mut state.dialogs;
            match (dialogs.open.as_mut().filter(|dialog| dialog.closed_by.is_none()), id) {
                (Some(dialog), _) if id.is_none_or(|id| id == dialog.id) => {
                    dialog.closed_by = Some(answerer);
                    Ok(Some(dialog.id.clone()))
                }
                (_, Some(id)) => Err(Failure::not_found(format!("dialog {id} is not pending"))
                    .advice("leave the id out to answer the one that is, or the next")),
                (_, None) => {
                    state.armed.answer.arm(answer.clone(), armed_for);
                    Ok(None)
                }
            }
        })?;
        if answered.is_some() {
            self.session.send(answer.command()).await?;
        }
        Ok(answered)
    }
}
