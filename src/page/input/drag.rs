//! Drags with the mouse in small steps. The browser turns the same events into HTML drag and drop.

use futures_util::FutureExt;
use serde::de::IgnoredAny;
use serde_json::json;

use super::driver::{Attempt, Guards};
use super::mouse_guard::MouseGuard;
use super::pointer::{Approach, Purpose};
use super::{InputDriver, Point, Subject};
use crate::api::Result;
use crate::api::actions::{Button, Side};
use crate::api::values::keys::Modifiers;

/// More than the distance at which browsers and libraries treat a press as a drag.
const LIFT_PIXELS: f64 = 12.0;
const LIFT_STEPS: u32 = 4;
const CARRY_STEPS: u32 = 8;
/// A drop zone reacts only to the second move inside it, and some libraries check only every few frames.
const DWELL_STEPS: u32 = 5;

pub struct Destination {
    /// Without one, the offset counts from where the drag starts.
    pub end: Option<Subject>,
    pub side: Option<Side>,
    pub offset: Point,
}

impl InputDriver<'_> {
    pub async fn drag(&self, start: &Subject, to: &Destination) -> Result<()> {
        let outcome = self
            .perform(async {
                let mut heading = None;
                if let Some(end) = &to.end {
                    heading = Some(self.check_end(end).await?);
                }
                let approach = Approach::new(start, Purpose::Grab);
                let _mouse_guard = MouseGuard(self.tab);
                let origin = self.grab(start, &approach).await?;
                let heading = heading.unwrap_or(origin).plus(to.offset);
                let lifted = origin.towards(heading, (LIFT_PIXELS / origin.distance(heading)).min(1.0));
                self.move_in_steps(origin, lifted, LIFT_STEPS).await?;
                // Picking something up can rearrange the page, so the end is only located now.
                let goal = match &to.end {
                    Some(end) => self.drop_point(end, to.side).await?,
                    None => origin,
                };
                let goal = goal.plus(to.offset);
                self.move_in_steps(lifted, goal, CARRY_STEPS).await?;
                self.move_in_steps(goal, goal, DWELL_STEPS).await?;
                let is_html_drag = start.call("act/pointer.hasStartedDrag", json!([])).await?;
                drop(approach);
                self.drop_at(start, to, is_html_drag).await
            })
            .await;
        if outcome.is_err() {
            // Let the cancelled drag end before we report the failure, if the deadline allows.
            let _ = self.perform(self.tab.drag_cancelled().map(Ok)).await;
        }
        outcome
    }

    /// Waits until the end is exposed, and says roughly where it is.
    async fn check_end(&self, end: &Subject) -> Result<Point> {
        let how = json!({ "framed": false, "timesBlocked": 0 });
        self.when_ready::<()>(end, "act/drag.checkTarget", json!([end.key(), how])).await?;
        self.drop_point(end, None).await
    }

    /// Presses on the element, and returns the point.
    async fn grab(&self, start: &Subject, approach: &Approach<'_>) -> Result<Point> {
        let world = &start.element.world;
        let attempt = |is_repeat| async move {
            if is_repeat {
                self.tab.release_mouse(Button::Left, 1, Modifiers::NONE).await?;
            }
            self.arrive(approach).await?.ok_or_else(|| start.failure("cannot be dragged"))?;
            start.call::<()>("act/drag.noteOrigin", json!([start.key()])).await?;
            self.clear_obstacle();
            self.tab.press_mouse(Button::Left, 1, Modifiers::NONE).await?;
            self.receipt::<IgnoredAny>(world, "act/pointer.pressReceipt", json!([])).await
        };
        let pressed = self.once(&start.name, world, &approach.guards, attempt).await?;
        pressed.ok_or_else(|| start.failure("took the page away when it was pressed, so it was not dragged"))?;
        Ok(self.tab.read(|state| state.mouse.at))
    }

    async fn drop_point(&self, end: &Subject, side: Option<Side>) -> Result<Point> {
        let mut points: Vec<Point> = self.when_ready(end, "act/drag.dropPoint", json!([end.key(), side])).await?;
        for owner in self.tab.owners(&end.element.world).await? {
            points = match owner.world.call("act/frames.reachThrough", (owner.key, &points)).await? {
                Attempt::Ready(points) => points,
                Attempt::Blocked(why) => return Err(why.completing(&end.name)),
            };
        }
        points.first().copied().ok_or_else(|| end.failure("has no place to drop on"))
    }

    /// Moves in steps, and waits for an animation frame after each.
    async fn move_in_steps(&self, from: Point, to: Point, steps: u32) -> Result<()> {
        for step in 1..=steps {
            self.tab.move_mouse(from.towards(to, f64::from(step) / f64::from(steps)), Modifiers::NONE).await?;
            self.tab.ask::<()>("act/motion.nextFrame", ()).await?;
        }
        Ok(())
    }

    async fn drop_at(&self, start: &Subject, to: &Destination, is_html_drag: bool) -> Result<()> {
        let end = to.end.as_ref().unwrap_or(start);
        let world = &end.element.world;
        let guards = Guards::default();
        guards.add(world);
        end.call::<()>("act/drag.watchDrop", json!([])).await?;
        self.delivered(self.tab.release_mouse(Button::Left, 1, Modifiers::NONE)).await?;
        let verdict = async {
            let took_drop = !is_html_drag || world.call("act/drag.tookDrop", ()).await?;
            let has_moved: bool = start.element.world.call("act/drag.hasMoved", (start.key(),)).await?;
            if !took_drop && !has_moved {
                return Err(start
                    .failure("was dragged, but the page did not take the drop there")
                    .advice("choose a drop zone"));
            }
            let Some(side) = to.side.filter(|_| *world == start.element.world) else { return Ok(()) };
            if world.call("act/drag.isMisplaced", (start.key(), end.key(), side)).await? {
                let side = if side == Side::Before { "before" } else { "after" };
                let name = &end.name;
                let failure = start.failure(format!("was dragged, but is not directly {side} {name}"));
                return Err(failure.advice("take a snapshot"));
            }
            Ok(())
        };
        self.unless_leaving(world, verdict).await.map(drop)
    }
}
