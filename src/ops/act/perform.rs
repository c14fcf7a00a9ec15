//! Carries out one action, and follows the navigation that it starts.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use serde::Serialize;
use serde_json::Value;

use super::kinds::*;
use super::{Action, Batch};
use crate::api::values::keys::{Chord, Key, Modifiers, Platform};
use crate::api::values::refs::Ref;
use crate::error::{Error, Result};
use crate::ops::observe::popups;
use crate::ops::{Context, Engine};
use crate::page::input::{Clicking, Destination, InputDriver, Point, Remark, ScrollPosition, Subject, is_unheard};
use crate::page::script::evaluate::Script;
use crate::page::tab::emulation::Setting;
use crate::page::{Download, Tab, TabEvent};
use crate::runtime::deadline::{Deadline, TimeoutRange};

const INPUT_TIME: TimeoutRange = TimeoutRange::new(8000, 500..=60_000);
pub(super) const WAITING_TIME: TimeoutRange = TimeoutRange::new(20_000, 500..=120_000);
/// Slow typing gets this much on top of its timeout for each character.
const TIME_PER_KEY_MS: u64 = 100;

/// What an action adds to its reply.
#[derive(Default, Serialize)]
pub struct Effect {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scroll: Option<ScrollPosition>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<Download>,
    #[serde(flatten)]
    pub remark: Remark,
    /// The action was made, and a dialog now holds the page.
    #[serde(skip)]
    pub led_to_dialog: bool,
}

impl Effect {
    fn of_dialog() -> Self {
        Self { led_to_dialog: true, ..Self::default() }
    }
}

/// A dialog that opens once all the input is sent is what the action led to. An earlier one kept it from being done.
pub(super) fn counting_dialog(input: &InputDriver<'_>, outcome: Result<Effect>) -> Result<Effect> {
    match outcome {
        Err(Error::DialogOpen) if input.has_sent_all() => Ok(Effect::of_dialog()),
        outcome => outcome,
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

impl Action {
    /// Starts the action's time, which leaves out the pauses that it asks for.
    pub(super) fn deadline(&self) -> Deadline {
        let (limit, pauses_ms) = match self {
            Self::Click(click) => (INPUT_TIME.limit(click.timeout_ms), click.delay_ms),
            Self::ClickCoords(click) => (INPUT_TIME.limit(click.timeout_ms), click.delay_ms.map(|each| 2 * each)),
            Self::Press(press) => (INPUT_TIME.limit(press.timeout_ms), press.delay_ms),
            Self::Type(Type { text, slowly, timeout_ms, .. }) => {
                (INPUT_TIME.limit(*timeout_ms), slowly.then(|| TIME_PER_KEY_MS * text.0.chars().count() as u64))
            }
            Self::Hover(OnElement { timeout_ms, .. })
            | Self::Scroll(Scroll { timeout_ms, .. })
            | Self::Drag(Drag { timeout_ms, .. })
            | Self::Select(Select { timeout_ms, .. })
            | Self::Fill(Fill { timeout_ms, .. }) => (INPUT_TIME.limit(*timeout_ms), None),
            Self::ScrollIntoView(OnElement { timeout_ms, .. })
            | Self::Wait(Wait { timeout_ms, .. })
            | Self::Evaluate(Evaluate { timeout_ms, .. })
            | Self::InsertText(InsertText { timeout_ms, .. })
            | Self::Mouse(Mouse { timeout_ms, .. })
            | Self::Resize(Resize { timeout_ms, .. })
            | Self::Batch(Batch { timeout_ms, .. }) => (WAITING_TIME.limit(*timeout_ms), None),
            Self::Close => (WAITING_TIME.limit(None), None),
        };
        Deadline::after(limit + Duration::from_millis(pauses_ms.unwrap_or(0)))
    }

    /// Fails with `Error::DialogOpen` only if the action, or a part of it, was not made.
    pub async fn perform(
        &self,
        engine: Engine,
        cx: &Context,
        tab: &Arc<Tab>,
        mut deadline: Deadline,
    ) -> Result<Effect> {
        if *self != Self::Close && tab.read(|state| state.dialogs.is_blocking()) {
            return Err(Error::DialogOpen);
        }
        let watch = tab.watch();
        let by_playwright = engine == Engine::Playwright && self.sends_input();
        let applied = if by_playwright {
            self.apply_by_playwright(cx, tab, &mut deadline).await
        } else {
            let input = tab.input(deadline);
            counting_dialog(&input, self.apply(cx, tab, &input, deadline).await)
        };
        let mut effect = match applied {
            Err(error @ Error::DialogOpen) => return Err(error),
            Err(error) if is_unheard(&error) => return Err(tab.close_password_prompt().await.unwrap_or(error)),
            Err(error) => return Err(watch.denial().unwrap_or(error)),
            Ok(effect) if effect.led_to_dialog => return Ok(effect),
            Ok(effect) => effect,
        };
        // Each field or condition has had the whole timeout, and so does what follows them.
        if matches!(self, Self::Fill(_) | Self::Wait(_)) {
            deadline = self.deadline();
        }
        let followed = match self {
            Self::Close | Self::Resize(_) | Self::Wait(Wait { r#fn: None, .. }) => return Ok(effect),
            _ if !by_playwright && self.ends_in_sync(tab) => watch.follow(deadline).await,
            _ => watch.settle(deadline).await,
        };
        if tab.is_closed() {
            effect.remark.note = Some(tab.loss().map_or("the tab has closed".into(), |loss| loss.to_string()));
            return Ok(effect);
        }
        if followed == Err(Error::DialogOpen) {
            return Ok(Effect { led_to_dialog: true, ..effect });
        }
        followed?;
        if let Some(denial) = deadline.within(popups::denial(cx, &watch)).await.flatten() {
            return Err(denial);
        }
        if watch.seen().contains(&TabEvent::ChooserMissed) {
            effect.remark.note = Some("that opens a file chooser; use upload, with this element as its ref".into());
        }
        for outcome in watch.downloads(deadline).await {
            match outcome {
                Ok(download) => effect.downloads.push(download),
                Err(error) => effect.remark.note = Some(error.to_string()),
            }
        }
        if tab.read(|state| state.frames.main().pending.is_some()) {
            effect.remark.note = Some("the next page is still on its way; wait for it".into());
        }
        Ok(effect)
    }

    /// Whether the page answered a call after the last input, so that any navigation it asked for is already known.
    fn ends_in_sync(&self, tab: &Tab) -> bool {
        match self {
            Self::Evaluate(Evaluate { r#ref: None, .. }) | Self::Wait(_) => true,
            Self::InsertText(_) => false,
            _ => tab.frame_sessions().len() == 1,
        }
    }

    async fn apply(&self, cx: &Context, tab: &Arc<Tab>, input: &InputDriver<'_>, deadline: Deadline) -> Result<Effect> {
        // These are made as soon as they begin.
        if matches!(self, Self::Hover(_) | Self::ScrollIntoView(_) | Self::Scroll(_)) {
            input.expect_inputs(0);
        }
        Ok(match self {
            Self::Click(click) => click.apply(input).await?.into(),
            Self::ClickCoords(ClickCoords { x, y, double_click, button, delay_ms, .. }) => {
                let point = Point { x: *x, y: *y };
                input.click_at(point, button.unwrap_or_default(), *double_click, pause(*delay_ms)).await?.into()
            }
            Self::Type(typing) => typing.apply(input).await?.into(),
            Self::InsertText(InsertText { text, .. }) => input.insert_at_caret(&text.0).await?.into(),
            Self::Press(Press { key, delay_ms, .. }) => {
                input.press(&Chord::parse(&key.0, Platform::LOCAL)?, pause(*delay_ms)).await?.into()
            }
            Self::Hover(on) => input.hover(&subject(input, on.r#ref, &on.selector).await?).await?.into(),
            Self::ScrollIntoView(on) => {
                input.scroll_into_view(&subject(input, on.r#ref, &on.selector).await?).await?.into()
            }
            Self::Scroll(scroll) => scroll.apply(input).await?,
            Self::Mouse(mouse) => input.raw(mouse.apply(tab)).await?.into(),
            Self::Drag(drag) => drag.apply(input).await?.into(),
            Self::Select(select) => {
                let values: Vec<_> = select.values.iter().map(|value| value.0.as_str()).collect();
                input.select(&subject(input, select.r#ref, &select.selector).await?, &values, false).await?.into()
            }
            Self::Fill(fill) => fill.apply(tab).await?,
            Self::Resize(Resize { width, height, .. }) => {
                let viewport = Setting::Viewport { width: *width, height: *height };
                tab.run(deadline, "the page to be resized", tab.emulate(viewport)).await?.into()
            }
            Self::Wait(wait) => wait.apply(tab).await?.into(),
            Self::Evaluate(evaluate) => evaluate.apply(tab, input, deadline).await?,
            Self::Close => cx.close_tab(&*cx.browser().await?, tab).await?.into(),
            Self::Batch(_) => return Err(invalid("a batch is not a single action")),
        })
    }
}

impl Click {
    async fn apply(&self, input: &InputDriver<'_>) -> Result<Remark> {
        let keys = self.modifiers.iter().map(|modifier| Key::parse(&format!("{modifier:?}"), Platform::LOCAL));
        let how = Clicking {
            modifiers: keys.collect::<Result<_>>()?,
            button: self.button.unwrap_or_default(),
            twice: self.double_click,
            hover: pause(self.delay_ms),
        };
        input.click(&subject(input, self.r#ref, &self.selector).await?, &how).await
    }
}

impl Type {
    async fn apply(&self, input: &InputDriver<'_>) -> Result<Remark> {
        let (field, text) = (subject(input, self.r#ref, &self.selector).await?, &self.text.0);
        let remark = if self.slowly {
            input.type_keys(&field, text).await
        } else {
            input.replace_text(&field, text, false).await
        };
        if self.submit {
            input.expect_inputs(1);
            remark.as_ref().map_err(Error::clone)?;
            input.submit(&field).await?;
        }
        remark
    }
}

impl Evaluate {
    /// A script that pressed something, or opened the dialog itself, was made. One that waited for its result was not.
    async fn apply(&self, tab: &Arc<Tab>, input: &InputDriver<'_>, deadline: Deadline) -> Result<Effect> {
        let element = optional_subject(input, self.r#ref, &None).await?.map(|subject| subject.element);
        let (watch, mut script) = (tab.watch(), Script::for_value(&self.r#fn));
        match tab.run(deadline, "the script", tab.evaluate(&mut script, element.as_ref())).await {
            Err(Error::DialogOpen) if script.holds_thread() || watch.seen().contains(&TabEvent::Pressed) => {
                Ok(Effect::of_dialog())
            }
            result => Ok(Effect { result: result?, ..Effect::default() }),
        }
    }
}

impl Scroll {
    async fn apply(&self, input: &InputDriver<'_>) -> Result<Effect> {
        let near = optional_subject(input, self.r#ref, &None).await?;
        let scrolled = input.scroll(near.as_ref(), self.direction, self.amount).await?;
        let remark = match (scrolled.moved, &scrolled.position) {
            (true, Some(_)) => Remark::default(),
            (true, None) => Remark::noting("the page moved its content for the wheel, and tells no position"),
            (false, _) => Remark::noting("it scrolls no further that way"),
        };
        Ok(Effect { scroll: scrolled.position, ..remark.into() })
    }
}

impl Mouse {
    async fn apply(&self, tab: &Tab) -> Result<()> {
        let (button, held) = (self.button.unwrap_or_default(), Modifiers::NONE);
        let moved = self.x.zip(self.y).map(|(x, y)| tab.move_mouse(Point { x, y }, held));
        let then = match self.event {
            MouseEvent::Move => None,
            MouseEvent::Down => Some(tab.press_mouse(button, 1, held)),
            MouseEvent::Up => Some(tab.release_mouse(button, 1, held)),
            MouseEvent::Wheel => Some(tab.turn_wheel(offset(self.delta_x, self.delta_y), held)),
        };
        try_join_all([moved, then].into_iter().flatten().collect::<Vec<_>>()).await.map(drop)
    }
}

impl Drag {
    async fn apply(&self, input: &InputDriver<'_>) -> Result<()> {
        let start = subject(input, self.start_ref, &self.start_selector).await?;
        let end = optional_subject(input, self.end_ref, &self.end_selector).await?;
        input
            .drag(&start, &Destination { end, side: self.position, offset: offset(self.offset_x, self.offset_y) })
            .await
    }
}

impl Fill {
    async fn apply(&self, tab: &Arc<Tab>) -> Result<Effect> {
        let new_hand = || tab.input(INPUT_TIME.start(self.timeout_ms));
        let mut filled = Vec::new();
        for field in &self.fields {
            let (input, is_last) = (new_hand(), filled.len() + 1 == self.fields.len());
            match field.apply(&input).await {
                Ok(control) => filled.push(control),
                Err(Error::ActFailed(why)) if !filled.is_empty() => {
                    return Err(Error::ActFailed(format!("{why} (the fields before it were set)")));
                }
                Err(error) if is_last => return counting_dialog(&input, Err(error)),
                Err(error) => return Err(error),
            }
        }
        match new_hand().review(&mut filled).await {
            Err(Error::DialogOpen) => return Ok(Effect::of_dialog()),
            reviewed => reviewed?,
        }
        let mut notes = Vec::new();
        for (control, remark) in filled {
            notes.extend(remark.note);
            notes.extend(remark.value.map(|value| format!("{} now holds {value:?}", control.name)));
        }
        Ok(if notes.is_empty() { Effect::default() } else { Remark::noting(notes.join("; ")).into() })
    }
}

impl FillField {
    async fn apply(&self, input: &InputDriver<'_>) -> Result<(Subject, Remark)> {
        let control = input.subject(&self.r#ref).await?;
        let remark = match self.is_checked().filter(|_| self.is_toggle()) {
            Some(is_checked) => input.toggle(&control, &is_checked.to_string()).await?,
            None => input.fill(&control, self.text()).await?,
        };
        Ok((control, remark))
    }
}

pub(super) async fn subject(
    input: &InputDriver<'_>,
    reference: Option<Ref>,
    selector: &Option<String>,
) -> Result<Subject> {
    optional_subject(input, reference, selector).await?.ok_or_else(|| invalid("ref is required"))
}

async fn optional_subject(
    input: &InputDriver<'_>,
    reference: Option<Ref>,
    selector: &Option<String>,
) -> Result<Option<Subject>> {
    match (reference, selector) {
        (Some(reference), _) => input.subject(&reference).await.map(Some),
        (None, Some(selector)) => input.only_match(selector).await.map(Some),
        (None, None) => Ok(None),
    }
}

fn pause(milliseconds: Option<u64>) -> Duration {
    Duration::from_millis(milliseconds.unwrap_or(0))
}

fn offset(x: Option<f64>, y: Option<f64>) -> Point {
    Point { x: x.unwrap_or(0.0), y: y.unwrap_or(0.0) }
}
