//! Scrolling the page, a pane, or an element into view.

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join};
use serde::Deserialize;
use serde_json::json;

use super::driver::Guards;
use super::{InputDriver, Point, Subject};
use crate::api::actions::Direction;
use crate::api::values::keys::Modifiers;
use crate::api::{Rect, Result, ScrollPosition};
use crate::page::World;

#[derive(Deserialize)]
pub struct Scrolled {
    pub moved: bool,
    /// `None` if the page moves its content itself instead of scrolling.
    pub position: Option<ScrollPosition>,
}

/// How far the page script got.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Step {
    Done(Scrolled),
    /// The element with this key holds a frame, and that frame is what scrolls.
    InFrame(i64),
    Wheel {
        at: Point,
        by: Point,
    },
}

#[derive(Clone, Copy)]
struct Motion {
    direction: Direction,
    amount: Option<f64>,
}

impl InputDriver<'_> {
    pub async fn scroll_into_view(&self, subject: &Subject) -> Result<()> {
        self.perform(self.when_ready(subject, "act/scroll.intoView", json!([subject.key()]))).await
    }

    /// Scrolls the pane in or around `near`, else the page's main one, by `amount` or by most of a screen.
    pub async fn scroll(&self, near: Option<&Subject>, direction: Direction, amount: Option<f64>) -> Result<Scrolled> {
        let motion = Motion { direction, amount };
        self.perform(async {
            let Some(subject) = near else { return self.scroll_in(self.tab.main_world().await?, None, motion).await };
            let world = &subject.element.world;
            let first = subject.call("act/wheel.begin", json!([subject.key(), direction, amount, false])).await?;
            let mut scrolled = self.carry_on(world, first, motion).await?;
            // A frame that is as tall as its content is scrolled with the page around it.
            if scrolled.has_no_range(direction) {
                for owner in self.tab.owners(world).await? {
                    scrolled = self.scroll_in(owner.world, Some(owner.key), motion).await?;
                    if !scrolled.has_no_range(direction) {
                        break;
                    }
                }
            }
            Ok(scrolled)
        })
        .await
    }

    /// Scrolls the main pane of a document, or the pane around one of its frames.
    fn scroll_in(&self, world: World, frame: Option<i64>, motion: Motion) -> BoxFuture<'_, Result<Scrolled>> {
        async move {
            let first =
                world.call("act/wheel.begin", (frame, motion.direction, motion.amount, frame.is_some())).await?;
            self.carry_on(&world, first, motion).await
        }
        .boxed()
    }

    async fn carry_on(&self, world: &World, step: Step, motion: Motion) -> Result<Scrolled> {
        match step {
            Step::Done(scrolled) => Ok(scrolled),
            Step::Wheel { at, by } => self.turn_wheel(world, at, by).await,
            Step::InFrame(key) => {
                if let Some(inner) = self.world_held_by(world, key).await? {
                    let scrolled = self.scroll_in(inner, None, motion).await?;
                    if !scrolled.has_no_range(motion.direction) {
                        return Ok(scrolled);
                    }
                }
                self.scroll_in(world.clone(), Some(key), motion).await
            }
        }
    }

    async fn world_held_by(&self, parent: &World, key: i64) -> Result<Option<World>> {
        for frame in self.tab.frames() {
            let is_child = frame.parent.as_ref() == Some(parent.frame_id());
            if is_child && self.tab.frame_owner(&frame).await.is_ok_and(|owner| owner.key == key) {
                return self.tab.world(&frame).await.map(Some);
            }
        }
        Ok(None)
    }

    async fn turn_wheel(&self, world: &World, at: Point, by: Point) -> Result<Scrolled> {
        let guards = Guards::default();
        guards.add(world);
        let place = self.tab.box_in_viewport(world, Rect { x: at.x, y: at.y, ..Rect::default() }).await?;
        let attempt = |is_repeat| async move {
            if is_repeat {
                world.call::<()>("act/wheel.listen", ()).await?;
            }
            let moved = self.tab.move_mouse(Point { x: place.x, y: place.y }, Modifiers::NONE);
            self.delivered(try_join(moved, self.tab.turn_wheel(by, Modifiers::NONE))).await?;
            self.receipt(world, "act/wheel.afterTurn", json!([])).await
        };
        Ok(self.once("the pane", world, &guards, attempt).await?.unwrap_or(Scrolled { moved: true, position: None }))
    }
}

impl Scrolled {
    fn has_no_range(&self, direction: Direction) -> bool {
        let is_sideways = matches!(direction, Direction::Left | Direction::Right);
        !self.moved && self.position.as_ref().is_some_and(|at| if is_sideways { at.max_x } else { at.max_y } <= 0)
    }
}
