//! Clicking and hovering: aim, send the events, and ask the page where they landed.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::OnceCell;
use tokio::time::sleep;

use super::devices::HeldKeys;
use super::driver::{Attempt, Guards};
use super::once::Receipt;
use super::{InputDriver, Point, Remark, Subject};
use crate::api::actions::Button;
use crate::api::values::keys::{Key, Modifiers};
use crate::api::{FailureKind, Rect, Result};
use crate::page::script::refusal::Refusal;

#[derive(Default)]
pub struct ClickOptions {
    pub button: Button,
    pub twice: bool,
    pub modifiers: Vec<Key>,
    /// How long to hover first.
    pub hover: Duration,
}

impl ClickOptions {
    /// A finger has no other buttons, and does not hover.
    fn can_be_a_tap(&self) -> bool {
        self.button == Button::Left && !self.twice && self.modifiers.is_empty() && self.hover.is_zero()
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Purpose {
    Hover,
    Grab,
    Click,
    /// Completes a partial click. The guard swallows the events that the page already got.
    Finish,
}

/// The outcome of a click that reached the page, at least in part.
#[derive(Deserialize)]
#[serde(tag = "outcome", content = "reason", rename_all = "camelCase")]
enum Landing {
    Landed(serde::de::IgnoredAny),
    /// The element moved between the press and the release.
    Slipped(Refusal),
    /// Only the first click of two landed.
    HalfDone(Refusal),
    /// The press changed the element, so no click followed.
    PressOnly(String),
    /// The press went elsewhere, but the page still got a part of the click.
    #[serde(alias = "unseen")]
    Missed(Refusal),
    /// It is an option of a drop-down, and the script chose it.
    #[serde(skip)]
    Chosen,
}

/// The state of all tries to get the pointer onto one element.
pub(super) struct Approach<'a> {
    subject: &'a Subject,
    purpose: Purpose,
    times_blocked: AtomicU32,
    pub guards: Guards,
}

impl<'a> Approach<'a> {
    pub fn new(subject: &'a Subject, purpose: Purpose) -> Self {
        Self { subject, purpose, times_blocked: AtomicU32::new(0), guards: Guards::default() }
    }
}

impl InputDriver<'_> {
    /// Clicks the element and nothing else, or says why not. On a still page this takes three round trips.
    pub async fn click(&self, subject: &Subject, how: &ClickOptions) -> Result<Remark> {
        let keys = OnceCell::new();
        let mut landing = self.perform(self.click_once(subject, Purpose::Click, how, &keys)).await?;
        if let Some(Landing::Slipped(_)) = landing {
            let rest = self.perform(self.click_once(subject, Purpose::Finish, how, &keys)).await;
            landing = rest.map_err(|error| match error.kind {
                FailureKind::ActFailed => error.noting("it had the press, but no click"),
                _ => error,
            })?;
        }
        if let Some(keys) = keys.into_inner().filter(|_| !how.modifiers.is_empty()) {
            self.perform(self.delivered(keys.release())).await?;
        }
        match landing {
            None | Some(Landing::Landed(_)) => Ok(Remark::default()),
            Some(Landing::Chosen) => self.perform(self.check_choice(subject)).await.map(|()| Remark::default()),
            Some(Landing::PressOnly(effect)) => {
                Ok(Remark::noting(format!("pressing {} {effect}, so no click followed the press", subject.name)))
            }
            Some(Landing::HalfDone(why)) => {
                Err(why.completing(&format!("{} got one click of the two, and then", subject.name)))
            }
            Some(Landing::Slipped(why) | Landing::Missed(why)) => Err(
                why.completing(&format!("{} got only a part of the click, which was not sent again: it", subject.name))
            ),
        }
    }

    /// The modifiers go down before the first try, and stay down for any others.
    async fn click_once<'a>(
        &'a self,
        subject: &Subject,
        purpose: Purpose,
        how: &'a ClickOptions,
        keys: &OnceCell<HeldKeys<'a>>,
    ) -> Result<Option<Landing>> {
        let (approach, world) = (&Approach::new(subject, purpose), &subject.element.world);
        let attempt = |is_repeat: bool| async move {
            // A page that the click navigates away cannot answer afterwards, so we ask now. Input can overtake calls,
            // so we ask before aiming: the answer to the aim proves that this call has arrived.
            let first_press = subject.call("act/pointer.nextPress", json!([]));
            // No guard sees a press that lands in another frame, so we test the point with a harmless move first.
            let must_move_first = self.tab.frames().len() > 1 || !how.hover.is_zero();
            let point = if must_move_first { self.arrive(approach).await? } else { self.aim(approach).await? };
            let Some(point) = point else {
                let hidden = (purpose == Purpose::Finish).then(|| Landing::PressOnly("hid it".to_owned()));
                return Ok(Receipt::heard(hidden.unwrap_or(Landing::Chosen)));
            };
            if !how.hover.is_zero() {
                sleep(how.hover).await;
            }
            self.tab.watch_copies_if_expected(Some(world)).await;
            self.clear_obstacle();
            // If a tap has missed, retry with the mouse, which is more precise.
            if self.tab.has_touch_screen() && how.can_be_a_tap() && purpose == Purpose::Click && !is_repeat {
                self.delivered(self.tab.tap(point)).await?;
            } else {
                let held = keys.get_or_try_init(|| HeldKeys::hold(self.tab, &how.modifiers)).await?;
                self.press_and_release(point, how, held.modifiers).await?;
            }
            let conclusion = world.call("act/pointer.concludeClick", ());
            approach.guards.forget(world);
            match self.unless_leaving(world, conclusion).await? {
                Some(receipt) => Ok(receipt),
                None => match first_press.await {
                    // Through the extension, the event that a tab closed can arrive before its last reply.
                    Err(_) if self.tab.is_closed() && self.tab.loss().is_none() => Ok(Receipt::or_left(None)),
                    receipt => receipt,
                },
            }
        };
        self.once(&subject.name, world, &approach.guards, attempt).await
    }

    async fn press_and_release(&self, point: Point, how: &ClickOptions, held: Modifiers) -> Result<()> {
        // The browser delays a lone move until the next frame. A press right behind it makes it go at once.
        let mut sent = vec![self.tab.move_mouse(point, held)];
        for count in 1..=1 + i64::from(how.twice) {
            sent.push(self.tab.press_mouse(how.button, count, held));
            sent.push(self.tab.release_mouse(how.button, count, held));
        }
        self.delivered(try_join_all(sent)).await
    }

    pub async fn hover(&self, subject: &Subject) -> Result<()> {
        let (approach, world) = (&Approach::new(subject, Purpose::Hover), &subject.element.world);
        let attempt = |_| async move {
            let Some(point) = self.aim(approach).await? else { return Ok(Receipt::heard(())) };
            self.tab.move_mouse(point, Modifiers::NONE).await?;
            self.receipt(world, "act/pointer.concludeHover", json!([])).await
        };
        self.perform(self.once(&subject.name, world, &approach.guards, attempt)).await.map(drop)
    }

    /// Waits until some point of the viewport hits the element, and sets a guard in each document that contains it.
    /// `None` if the page script did the work without the pointer.
    async fn aim(&self, approach: &Approach<'_>) -> Result<Option<Point>> {
        let subject = approach.subject;
        loop {
            let times_blocked = approach.times_blocked.load(Ordering::Relaxed);
            let how =
                json!({ "framed": subject.element.world.frame_number().is_some(), "timesBlocked": times_blocked });
            approach.guards.add(&subject.element.world);
            let mut attempt: Attempt<Vec<Point>> =
                subject.call("act/pointer.aim", json!([subject.key(), approach.purpose, how])).await?;
            for owner in self.tab.owners(&subject.element.world).await? {
                let Attempt::Ready(points) = &attempt else { break };
                if points.is_empty() {
                    break;
                }
                approach.guards.add(&owner.world);
                attempt = owner.world.call("act/frames.clickThrough", (owner.key, points)).await?;
            }
            match attempt {
                Attempt::Ready(points) => return Ok(points.first().copied()),
                Attempt::Blocked(why) => {
                    approach.times_blocked.fetch_add(1, Ordering::Relaxed);
                    self.note_obstacle(&subject.name, &why);
                    if times_blocked == 0 && why.is_disabled {
                        self.leave_field_in_other_frame(subject);
                    }
                    self.hover_to_reveal(subject).await?;
                    self.wait_out(subject, &why).await?;
                }
            }
        }
    }

    /// A button may stay disabled until a field in another frame loses the focus, such as a card number. The script has
    /// already done this in the element's own frame.
    fn leave_field_in_other_frame(&self, subject: &Subject) {
        let worlds = self.tab.frames().into_iter().filter_map(|frame| frame.world);
        for world in worlds.filter(|world| *world != subject.element.world) {
            drop(world.call::<()>("act/leaving.leaveFocusedField", ()));
        }
    }

    /// Some controls appear only while the pointer is over their row.
    async fn hover_to_reveal(&self, subject: &Subject) -> Result<()> {
        let place = subject.call("act/pointer.placeToHover", json!([subject.key()])).await?;
        let Some(Point { x, y }) = place else { return Ok(()) };
        let Rect { x, y, .. } =
            self.tab.box_in_viewport(&subject.element.world, Rect { x, y, ..Rect::default() }).await?;
        self.tab.move_mouse(Point { x, y }, Modifiers::NONE).await.map(drop)
    }

    /// As `aim`, and moves the pointer until it is over the element.
    pub(super) async fn arrive(&self, approach: &Approach<'_>) -> Result<Option<Point>> {
        let subject = approach.subject;
        while let Some(point) = self.aim(approach).await? {
            self.tab.move_mouse(point, Modifiers::NONE).await?;
            let obstacle: Option<Refusal> = subject.call("act/pointer.moveObstacle", json!([])).await?;
            let Some(why) = obstacle else { return Ok(Some(point)) };
            self.note_obstacle(&subject.name, &why);
            subject.call::<()>("act/motion.nextFrame", json!([])).await?;
        }
        Ok(None)
    }
}
