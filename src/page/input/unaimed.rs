//! Input that names no element: keys and text for whatever has the focus, and the mouse at a point.

use std::time::Duration;

use futures_util::future::try_join_all;
use futures_util::stream::{FuturesUnordered, StreamExt};
use serde::Deserialize;
use serde_json::json;
use tokio::time::sleep;

use super::devices::HeldKeys;
use super::driver::Guards;
use super::mouse_guard::MouseGuard;
use super::{InputDriver, KeyPaste, Point};
use crate::api::actions::Button;
use crate::api::values::keys::{Chord, Modifiers};
use crate::api::{Failure, Result};
use crate::page::World;
use crate::page::clipboard::Items;
use crate::runtime::on_drop::OnDrop;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Caret {
    /// The frame does not have the focus.
    Elsewhere,
    /// A frame inside it does.
    Frame,
    None,
    Editable,
}

impl InputDriver<'_> {
    /// Sends a chord to whatever has the focus, holding it for `hold`. `pasted` is for a chord that pastes.
    pub async fn press(&self, chord: &Chord, hold: Duration, pasted: Option<&Items>) -> Result<KeyPaste> {
        let press = || {
            self.delivered(async {
                let mut keys = HeldKeys::press(self.tab, chord.keys());
                if !hold.is_zero() {
                    keys.delivered().await?;
                    sleep(hold).await;
                }
                keys.release().await
            })
        };
        self.perform(async {
            let guards = Guards::default();
            match self.listen_for_keys(&guards).await? {
                Some((world, _)) => {
                    self.tab.watch_copies_if_expected(Some(&world)).await;
                    let Some(items) = pasted else {
                        return self.send_to_focus(&world, &guards, press).await.map(|()| KeyPaste::KeysTaken);
                    };
                    // Whatever becomes of this action, no later key may paste.
                    let _disarm = OnDrop::new(|| drop(world.call::<KeyPaste>("act/pasting.afterKeys", ())));
                    world.call::<()>("act/pasting.onNextKey", (items,)).await?;
                    self.send_to_focus(&world, &guards, press).await?;
                    let outcome = self.unless_leaving(&world, world.call("act/pasting.afterKeys", ())).await?;
                    Ok(outcome.unwrap_or(KeyPaste::KeysTaken))
                }
                // A plug-in or a frame without our scripts has the focus.
                None => {
                    press().await?;
                    self.tab.watch().sync().await.map(|()| KeyPaste::Unused)
                }
            }
        })
        .await
    }

    /// Inserts at the caret, which has to be in something editable.
    pub async fn insert_at_caret(&self, text: &str) -> Result<()> {
        self.perform(async {
            let guards = Guards::default();
            let Some((world, Caret::Editable)) = self.listen_for_keys(&guards).await? else {
                let cause = "nothing editable has the focus, so the text would be lost";
                return Err(Failure::act_failed(cause).advice("click a field first, or use type"));
            };
            let insert = || self.delivered(self.tab.insert_text(text));
            if text.is_empty() { insert().await } else { self.send_to_focus(&world, &guards, insert).await }
        })
        .await
    }

    /// Finds the frame that has the focus, and makes it listen for keys.
    async fn listen_for_keys(&self, guards: &Guards) -> Result<Option<(World, Caret)>> {
        let caret = self.tab.ask("act/unaimed.listenForKeys", ()).await?;
        if caret != Caret::Frame {
            let world = self.tab.main_world().await?;
            guards.add(&world);
            return Ok((caret != Caret::Elsewhere).then_some((world, caret)));
        }
        let frames = self.tab.frames();
        let mut answers: FuturesUnordered<_> = FuturesUnordered::new();
        for frame in frames.iter().skip(1) {
            answers.push(async move {
                let world = self.tab.world(frame).await.ok()?;
                guards.add(&world);
                let caret = world.call("act/unaimed.listenForKeys", ()).await.ok()?;
                matches!(caret, Caret::None | Caret::Editable).then_some((world, caret))
            });
        }
        while let Some(answer) = answers.next().await {
            if answer.is_some() {
                return Ok(answer);
            }
        }
        Ok(None)
    }

    async fn send_to_focus<F: Future<Output = Result<()>>>(
        &self,
        world: &World,
        guards: &Guards,
        input: impl Fn() -> F,
    ) -> Result<()> {
        let input = &input;
        let attempt = |is_repeat| async move {
            if is_repeat {
                world.call::<Caret>("act/unaimed.listenForKeys", ()).await?;
            }
            input().await?;
            self.receipt::<()>(world, "act/unaimed.conclude", json!([])).await
        };
        self.once("what has the focus", world, guards, attempt).await?;
        guards.forget(world);
        Ok(())
    }

    /// Clicks whatever is at a point of the viewport, holding the button for `hold`.
    pub async fn click_at(&self, point: Point, button: Button, twice: bool, hold: Duration) -> Result<()> {
        let is_tap = self.tab.has_touch_screen() && button == Button::Left && !twice && hold.is_zero();
        self.perform(async {
            let (world, guards) = (&self.tab.main_world().await?, Guards::default());
            guards.add(world);
            let attempt = |_| async move {
                if !world.call::<bool>("act/unaimed.listenAt", (point, is_tap)).await? {
                    return Err(Failure::act_failed("that point is outside the viewport").advice("scroll first"));
                }
                self.tab.watch_copies_if_expected(None).await;
                if is_tap {
                    self.delivered(self.tab.tap(point)).await?;
                } else {
                    self.press_at(point, button, twice, hold).await?;
                }
                self.receipt::<()>(world, "act/unaimed.conclude", json!([])).await
            };
            self.once("the point", world, &guards, attempt).await?;
            guards.forget(world);
            Ok(())
        })
        .await
    }

    async fn press_at(&self, point: Point, button: Button, twice: bool, hold: Duration) -> Result<()> {
        let _mouse_guard = MouseGuard(self.tab);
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
    }

    /// Waits until one unchecked event is delivered and the page has drawn its next frame.
    pub async fn raw<T>(&self, input: impl Future<Output = Result<T>>) -> Result<()> {
        self.perform(async {
            let world = self.tab.main_world().await?;
            self.delivered(input).await?;
            self.unless_leaving::<()>(&world, world.call("act/motion.nextFrame", ())).await.map(drop)
        })
        .await
    }
}
