//! Clicking and hovering: aim, send the events, and ask the page where they landed.

use std::time::Duration;

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::sleep;

use super::devices::HeldKeys;
use super::hand::{Attempt, Guards};
use super::let_go::LetGo;
use super::{Button, Hand, Point, Rect, Remark, Subject};
use crate::error::Result;
use crate::keys::{Key, Modifiers};

const UNREACHED: &str = "does not get the pointer's events: something outside its document is in front of it";

#[derive(Default)]
pub struct Clicking {
    pub button: Button,
    pub twice: bool,
    pub modifiers: Vec<Key>,
    /// How long to hover first.
    pub hover: Duration,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Purpose {
    Hover,
    Grab,
    Click,
    /// A click whose press the page has already had.
    Finish,
}

#[derive(Deserialize)]
pub(super) struct Landing {
    pub outcome: Outcome,
    reason: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Outcome {
    Unseen,
    /// The events went elsewhere, and were swallowed.
    Missed,
    Landed,
    /// The element moved between the press and the release.
    Slipped,
    /// Only the first click of two landed.
    HalfDone,
    /// What the press did to the element kept the click from it.
    PressOnly,
}

impl Landing {
    pub fn why_not(&self) -> &str {
        if self.reason.is_empty() { UNREACHED } else { &self.reason }
    }
}

/// The pointer's way to one element, over as many tries as it takes.
pub(super) struct Approach<'a> {
    subject: &'a Subject,
    pub purpose: Purpose,
    times_blocked: u32,
    guards: Guards,
}

impl<'a> Approach<'a> {
    pub fn new(subject: &'a Subject, purpose: Purpose) -> Self {
        Self { subject, purpose, times_blocked: 0, guards: Guards::default() }
    }
}

impl Hand<'_> {
    /// Clicks the element and nothing else, or says why not. On a still page this takes three round trips.
    pub async fn click(&self, subject: &Subject, how: &Clicking) -> Result<Remark> {
        self.perform(async {
            let mut approach = Approach::new(subject, Purpose::Click);
            loop {
                // A page that the click takes away answers nothing afterwards. Input overtakes calls, so this goes
                // ahead of the aim, whose answer proves that it has arrived.
                let first_press = subject.call::<Landing>("act/pointer.nextPress", json!([]));
                let Some(point) = self.aim(&mut approach).await? else {
                    return self.check_choice(subject).await.map(|()| Remark::default());
                };
                // A press that strays into another frame is seen by no guard, so a harmless move tests the way.
                let is_doubtful = self.tab.frames().len() > 1 || !how.hover.is_zero();
                if is_doubtful && !self.arrive(subject, point).await? {
                    continue;
                }
                if !how.hover.is_zero() {
                    sleep(how.hover).await;
                }
                let landing = match self.press_and_release(&mut approach, point, how).await? {
                    Some(landing) => landing,
                    None => first_press.await?,
                };
                match landing.outcome {
                    Outcome::Landed => return Ok(Remark::default()),
                    Outcome::PressOnly => {
                        let (name, effect) = (&subject.name, &landing.reason);
                        return Ok(Remark::noting(format!("pressing {name} {effect}, so no click followed the press")));
                    }
                    Outcome::HalfDone => {
                        return Err(subject.failure(format!("got one click of the two, and then {}", landing.reason)));
                    }
                    Outcome::Slipped => approach.purpose = Purpose::Finish,
                    Outcome::Unseen | Outcome::Missed => {}
                }
                self.try_again(subject, &landing).await?;
            }
        })
        .await
    }

    pub async fn hover(&self, subject: &Subject) -> Result<()> {
        self.perform(async {
            let mut approach = Approach::new(subject, Purpose::Hover);
            while let Some(point) = self.aim(&mut approach).await? {
                self.tab.move_mouse(point, Modifiers::NONE).await?;
                let world = &subject.element.world;
                match self.unless_leaving::<Landing>(world, world.call("act/pointer.conclude", ())).await? {
                    Some(landing) if landing.outcome != Outcome::Landed => self.try_again(subject, &landing).await?,
                    _ => break,
                }
            }
            Ok(())
        })
        .await
    }

    /// Clicks whatever is at a point of the viewport, holding the button for `hold`.
    pub async fn click_at(&self, point: Point, button: Button, twice: bool, hold: Duration) -> Result<()> {
        self.perform(async {
            let _let_go = LetGo(self.tab);
            let mut sent = vec![self.tab.move_mouse(point, Modifiers::NONE)];
            for count in 1..=1 + i64::from(twice) {
                sent.push(self.tab.press_mouse(button, count, Modifiers::NONE));
                if !hold.is_zero() {
                    self.delivered(try_join_all(std::mem::take(&mut sent))).await?;
                    sleep(hold).await;
                }
                sent.push(self.tab.release_mouse(button, count, Modifiers::NONE));
            }
            self.delivered(try_join_all(sent)).await
        })
        .await
    }

    /// Waits for one unchecked event to be delivered, and for the page to draw what came of it.
    pub async fn raw<T>(&self, input: impl Future<Output = Result<T>>) -> Result<()> {
        self.perform(async {
            let world = self.tab.main_world().await?;
            self.delivered(input).await?;
            self.unless_leaving::<()>(&world, world.call("act/motion.nextFrame", ())).await.map(drop)
        })
        .await
    }

    /// Waits for a point of the page's viewport that reaches the element, and has every document on the way watch it.
    /// `None` if the page script did the work without the pointer.
    pub(super) async fn aim(&self, approach: &mut Approach<'_>) -> Result<Option<Point>> {
        let subject = approach.subject;
        loop {
            let how = json!({ "framed": subject.element.world.frame_number().is_some(), "timesBlocked": approach.times_blocked });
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
                    approach.times_blocked += 1;
                    self.note_obstacle(&subject.name, &why);
                    self.coax_out(subject).await?;
                    self.wait_out(subject, &why).await?;
                }
            }
        }
    }

    /// Some controls come out only while the pointer is over their row.
    async fn coax_out(&self, subject: &Subject) -> Result<()> {
        let place = subject.call("act/pointer.placeToHover", json!([subject.key()])).await?;
        let Some(Point { x, y }) = place else { return Ok(()) };
        let Rect { x, y, .. } =
            self.tab.box_in_viewport(&subject.element.world, Rect { x, y, ..Rect::default() }).await?;
        self.tab.move_mouse(Point { x, y }, Modifiers::NONE).await.map(drop)
    }

    /// Moves the pointer to `point`, and says whether the element is what it met.
    pub(super) async fn arrive(&self, subject: &Subject, point: Point) -> Result<bool> {
        self.tab.move_mouse(point, Modifiers::NONE).await?;
        let landing: Landing = subject.call("act/pointer.moveLanding", json!([])).await?;
        if landing.outcome != Outcome::Landed {
            self.try_again(subject, &landing).await?;
        }
        Ok(landing.outcome == Outcome::Landed)
    }

    pub(super) async fn try_again(&self, subject: &Subject, landing: &Landing) -> Result<()> {
        self.note_obstacle(&subject.name, landing.why_not());
        subject.call("act/motion.nextFrame", json!([])).await
    }

    /// `None` if the page left before it could say how the click ended.
    async fn press_and_release(
        &self,
        approach: &mut Approach<'_>,
        point: Point,
        how: &Clicking,
    ) -> Result<Option<Landing>> {
        let (tab, world) = (self.tab, &approach.subject.element.world);
        let mut keys = HeldKeys::press(tab, &how.modifiers);
        keys.delivered().await?;
        self.clear_obstacle();
        // A move alone waits for the next frame. The press behind it brings it forward.
        let mut sent = vec![tab.move_mouse(point, keys.modifiers)];
        for count in 1..=1 + i64::from(how.twice) {
            sent.push(tab.press_mouse(how.button, count, keys.modifiers));
            sent.push(tab.release_mouse(how.button, count, keys.modifiers));
        }
        self.delivered(try_join_all(sent)).await?;
        self.delivered(keys.release()).await?;
        let conclusion = world.call("act/pointer.conclude", ());
        approach.guards.forget(world);
        self.unless_leaving(world, conclusion).await
    }
}
