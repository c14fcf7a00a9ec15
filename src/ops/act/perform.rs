//! Carries out one action of any kind, and follows the navigation or download that it starts.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::playwright;
use crate::api::actions::{Action, Evaluate, Select, UnderPlaywright, Wait, with_actions};
use crate::api::failure::Facts;
use crate::api::{DownloadedFile, Engine, Failure, FailureKind, Found, LocatorOrSelector, Result, ScrollPosition};
use crate::history::Deed;
use crate::ops::Context;
use crate::ops::history::Before;
use crate::ops::observe::popups;
use crate::page::input::{InputDriver, Remark, Subject};
use crate::page::{Aim, Tab, TabEvent, Watch};
use crate::runtime::deadline::Deadline;
use crate::snapshot::naming::Use;

/// The work of one kind of action in the page.
pub trait Perform {
    fn perform(&self, on: &Performance<'_>) -> impl Future<Output = Result<Effect>> + Send;

    /// Whether it presses something. Only such an action uses up an armed answer or upload.
    fn presses(&self) -> Option<Aim> {
        None
    }
}

macro_rules! define_dispatch {
    ($($kind:ident $_name:literal $_command:tt => $_spec:expr,)+) => {
        async fn perform_kind(action: &Action, on: &Performance<'_>) -> Result<Effect> {
            match action {
                $(Action::$kind(kind) => kind.perform(on).await,)+
            }
        }

        pub fn presses(action: &Action) -> Option<Aim> {
            match action {
                $(Action::$kind(kind) => kind.presses(),)+
            }
        }
    };
}
with_actions!(define_dispatch);

/// What an action works with.
pub struct Performance<'a> {
    pub cx: &'a Context,
    pub tab: &'a Arc<Tab>,
    pub input: InputDriver<'a>,
    pub deadline: Deadline,
    time_limit: Duration,
}

impl Performance<'_> {
    pub async fn subject(&self, element: &LocatorOrSelector, usage: Use) -> Result<Subject> {
        subject(self.cx, &self.input, element, usage).await
    }

    pub async fn optional_subject(
        &self,
        element: Option<impl Into<LocatorOrSelector>>,
        usage: Use,
    ) -> Result<Option<Subject>> {
        match element.map(Into::into) {
            Some(element) => self.subject(&element, usage).await.map(Some),
            None => Ok(None),
        }
    }

    /// For an action in parts, each of which gets the whole timeout.
    pub fn restart_time(&self) -> Deadline {
        Deadline::after(self.time_limit)
    }
}

pub fn check_selector_allowed(element: &LocatorOrSelector, cx: &Context) -> Result<()> {
    if cx.config().action_selectors || matches!(element, LocatorOrSelector::Locator(_)) {
        return Ok(());
    }
    Err(Failure::new(FailureKind::ActSelectorUnsupported, "actions take a ref from a snapshot, not a CSS selector")
        .ask_user("browser.actionSelectors: true allows both"))
}

pub async fn subject(
    cx: &Context,
    input: &InputDriver<'_>,
    element: &LocatorOrSelector,
    usage: Use,
) -> Result<Subject> {
    // A call is checked as a whole before it starts, but only for the elements that its kinds list.
    check_selector_allowed(element, cx)?;
    match element {
        LocatorOrSelector::Locator(locator) => cx.subject(input, locator, usage).await,
        LocatorOrSelector::Selector { selector } => input.only_match(selector).await,
    }
}

pub fn pause(milliseconds: Option<u64>) -> Duration {
    Duration::from_millis(milliseconds.unwrap_or(0))
}

/// What an action adds to its reply.
#[derive(Default)]
pub struct Effect {
    pub result: Option<Value>,
    pub scroll: Option<ScrollPosition>,
    pub selected: Option<String>,
    pub found: Found,
    pub downloads: Vec<DownloadedFile>,
    pub remark: Remark,
    /// A box and the state that it was given, to look at again once the page has settled.
    pub toggled: Option<(Subject, bool)>,
    /// The action was made, and a dialog now holds the page.
    pub led_to_dialog: bool,
}

impl Effect {
    pub fn of_dialog() -> Self {
        Self { led_to_dialog: true, ..Self::default() }
    }

    pub fn of_notes(notes: &[String]) -> Self {
        if notes.is_empty() { Self::default() } else { Remark::noting(notes.join("; ")).into() }
    }
}

impl From<Remark> for Effect {
    fn from(remark: Remark) -> Self {
        Self { remark, ..Self::default() }
    }
}

impl From<()> for Effect {
    fn from((): ()) -> Self {
        Self::default()
    }
}

/// A dialog that opens after all the input was sent is the action's effect. An earlier one kept it from being done.
pub fn counting_dialog(input: &InputDriver<'_>, outcome: Result<Effect>) -> Result<Effect> {
    match outcome {
        Err(failure) if failure.kind == FailureKind::DialogOpen && input.has_sent_all() => Ok(Effect::of_dialog()),
        Err(failure) if failure.is_of_held_form() && input.has_sent_all() => Ok(Effect::default()),
        outcome => outcome,
    }
}

/// Performs the actions of one call.
#[derive(Clone, Copy)]
pub struct Performer<'a> {
    pub cx: &'a Context,
    pub tab: &'a Arc<Tab>,
    pub engine: Engine,
    pub timeout_ms: Option<u64>,
}

impl Performer<'_> {
    fn time_limit(&self, action: &Action) -> Duration {
        action.spec().timeout_range().limit(self.timeout_ms)
    }

    /// The pauses that the action asks for come on top of its timeout.
    pub fn start_time(&self, action: &Action) -> Deadline {
        Deadline::after(self.time_limit(action) + Duration::from_millis(action.kind().pause_ms()))
    }

    /// Fails with `DialogOpen` only if the action, or a part of it, was not made.
    pub async fn perform(&self, action: &Action, mut deadline: Deadline) -> Result<Effect> {
        let hit = match action {
            Action::ClickCoords(click) => Some(deadline.excluding(click.target(self.tab)).await),
            _ => None,
        };
        let before = Before::of(self.tab);
        let effect = self.perform_and_follow(action, deadline).await?;
        let found = match action {
            Action::Wait(_) => self.cx.record(self.tab, Deed::Act(action)),
            // Every way to close a tab is recorded where the tab is closed.
            Action::Close(_) => Found::default(),
            // A history names the list, and a name goes by labels.
            Action::Select(select) if !effect.remark.labels.is_empty() => {
                let values = effect.remark.labels.iter().map(|label| label.as_str().into()).collect();
                let by_label = Select { element: select.element.clone(), values };
                self.cx.record_input(self.tab, before, Deed::Act(&by_label.into()))
            }
            _ => self.cx.record_input(self.tab, before, Deed::Act(action)),
        };
        Ok(Effect { found: hit.unwrap_or(found), ..effect })
    }

    async fn perform_and_follow(&self, action: &Action, mut deadline: Deadline) -> Result<Effect> {
        let Self { cx, tab, .. } = *self;
        if !matches!(action, Action::Close(_)) && tab.read(|state| state.dialogs.is_blocking()) {
            return Err(Failure::dialog_open());
        }
        // An earlier step of a batch, or an action that held the tab, may have brought a secret into the page.
        deadline.excluding(tab.find_secrets_unless_busy()).await;
        super::secrets::check_pastes_no_secret(action)?;
        let watch = tab.watch();
        let _copying = presses(action).map(|_| tab.copy_for(cx.scope.session.clone()));
        let by_playwright =
            self.engine == Engine::Playwright && action.kind().under_playwright() == UnderPlaywright::SentByPlaywright;
        let applied = if by_playwright {
            playwright::perform(action, cx, tab, &mut deadline).await
        } else {
            let on = Performance { cx, tab, input: tab.input(deadline), deadline, time_limit: self.time_limit(action) };
            counting_dialog(&on.input, perform_kind(action, &on).await)
        };
        let effect = match applied {
            Err(failure) if failure.kind == FailureKind::DialogOpen => return Err(failure),
            Err(failure) if failure.facts() == Some(&Facts::InputUnheard) => {
                return Err(tab.close_password_prompt().await.unwrap_or(failure));
            }
            Err(failure) => return Err(watch.denial().unwrap_or(failure)),
            Ok(effect) if effect.led_to_dialog => return Ok(effect),
            Ok(effect) => effect,
        };
        // Each field or condition has had the whole timeout, and so does what follows them.
        if matches!(action, Action::Fill(_) | Action::Select(_) | Action::Wait(_))
            || matches!(action, Action::Type(typing) if typing.secret.is_some())
        {
            deadline = self.start_time(action);
        }
        let followed = match action {
            Action::Close(_) | Action::Resize(_) | Action::Wait(Wait { script: None, .. }) => return Ok(effect),
            _ if !by_playwright && ends_in_sync(action, tab) => watch.follow(deadline).await,
            _ => watch.settle(deadline).await,
        };
        follow_up(cx, &watch, effect, followed, deadline).await
    }
}

/// Adds the downloads and other outcomes that `watch` saw. `followed` is how the wait for a navigation ended.
pub async fn follow_up(
    cx: &Context,
    watch: &Watch,
    mut effect: Effect,
    followed: Result<()>,
    deadline: Deadline,
) -> Result<Effect> {
    let tab = &watch.tab;
    if tab.is_closed() {
        effect.remark.note = Some(tab.loss().map_or("the tab has closed".into(), |loss| loss.to_string()));
        return Ok(effect);
    }
    match followed {
        Err(failure) if failure.kind == FailureKind::DialogOpen => {
            return Ok(Effect { led_to_dialog: true, ..effect });
        }
        Err(failure) if failure.is_of_held_form() => return Ok(effect),
        followed => followed?,
    }
    if let Some(denial) = deadline.within(popups::denial(cx, watch)).await.flatten() {
        return Err(denial);
    }
    if watch.seen().contains(&TabEvent::ChooserMissed) {
        effect.remark.note = Some("that opens a file chooser; use upload, with this element as its ref".into());
    }
    for outcome in watch.downloads(deadline).await {
        match outcome {
            Ok(download) => effect.downloads.push(download.into()),
            Err(failure) => effect.remark.note = Some(failure.to_string()),
        }
    }
    if tab.read(|state| state.frames.main().pending.is_some()) {
        effect.remark.note = Some("the next page is still on its way; wait for it".into());
    }
    Ok(effect)
}

/// Whether the page answered a call after the last input. If so, any navigation that it asked for is already known.
fn ends_in_sync(action: &Action, tab: &Tab) -> bool {
    match action {
        Action::Evaluate(Evaluate { element: None, .. }) | Action::Wait(_) => true,
        Action::InsertText(_) => false,
        _ => tab.frame_sessions().len() == 1,
    }
}
