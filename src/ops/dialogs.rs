//! Seeing and answering a tab's dialogs.

use super::history::Before;
use super::observe::{Observer, Since};
use super::{Context, Handler, on_page, promptly};
use crate::api::{AnswerDialog, AnswerDialogReply, Done, Effects, ListDialogs, ListDialogsReply, Result};
use crate::history::Deed;
use crate::page::Tab;
use crate::page::tab::dialogs::Answer;

/// What a reply says in place of its result when a dialog holds the page.
pub(super) fn blocked(tab: &Tab, performed: Option<bool>) -> Effects {
    Effects { blocked_by_dialog: true, browser_state: Some(tab.browser_state()), performed, ..Effects::default() }
}

impl Handler for AnswerDialog {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let answer = Answer { accept: self.accept, prompt_text: self.prompt_text.clone().map(|text| text.0) };
        let tab = cx.tab().await?;
        let is_pending = tab.read(|state| state.dialogs.is_blocking());
        let observer = Observer::begin(cx, &tab, is_pending.then_some(Since::LastLook)).await;
        let before = Before::of(&tab);
        let answered = promptly(tab.answer_dialog(answer, self.dialog_id.as_deref(), cx.time_limit())).await?;
        cx.record_input(&tab, before, Deed::Dialog { answer: &self, was_open: answered.is_some() });
        Ok(Done::with(AnswerDialogReply { answered, effects: observer.finish(cx, Effects::default()).await }))
    }
}

impl Handler for ListDialogs {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        let (armed, lapsed) = tab.read(|state| (state.armed.answer.is_armed(), state.armed.answer.lapse()));
        on_page(&tab, ListDialogsReply { browser_state: tab.browser_state(), armed, lapsed: lapsed.map(str::to_owned) })
            .await
    }
}
