//! Forwards a person's mouse and keyboard from the live view to a tab.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, select_ok};
use serde::Deserialize;
use serde_json::json;

use super::Point;
use super::mouse_guard::MouseGuard;
use crate::api::actions::Button;
use crate::api::values::keys::{Key, Modifiers};
use crate::api::{Failure, Result};
use crate::cdp::protocol::input::{DispatchTouchEvent, DispatchTouchEventType, ImeSetComposition, TouchPoint};
use crate::page::Tab;

/// More than a person can hold down.
const MOST_KEYS_DOWN: usize = 16;

/// Resolves when the page has got the input. A call that is sent sooner may overtake the input.
pub type Delivery = BoxFuture<'static, ()>;

#[derive(Deserialize)]
#[serde(rename = "tagged by kind", rename_all = "camelCase")]
pub enum Gesture {
    Move {
        at: Point,
    },
    Press {
        at: Point,
        button: Button,
        count: i64,
    },
    Release {
        at: Point,
        button: Button,
        count: i64,
    },
    Wheel {
        at: Point,
        by: Point,
    },
    /// One finger. A second one zooms the view itself.
    Touch {
        phase: TouchPhase,
        at: Point,
    },
    KeyDown {
        key: Key,
    },
    KeyUp {
        key: Key,
    },
    /// Text that an input method is still composing. Empty text ends the composition.
    Compose {
        text: String,
    },
    /// Text that came with no key, such as an input method's result.
    Insert {
        text: String,
    },
    /// The person's window lost the focus, so it will not see keys and buttons being released.
    LetGo,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TouchPhase {
    Start,
    Move,
    End,
    Cancel,
}

/// A person's control of the tab. Dropping it ends that, and releases all keys and buttons.
pub struct PersonControl {
    pub tab: Arc<Tab>,
    keys_down: Vec<Key>,
    last_key: Option<Shared<Delivery>>,
    is_touching: bool,
}

impl Tab {
    pub fn hold(self: &Arc<Self>) -> PersonControl {
        self.claim();
        self.follow_policy();
        self.disarm_for_person();
        self.update(|state| {
            state.holds += 1;
            state.copies.forget_actor();
        });
        self.refresh_interception();
        PersonControl { tab: Arc::clone(self), keys_down: Vec::new(), last_key: None, is_touching: false }
    }

    /// Pastes into the frame that has the focus. That is found first, because the paste may move the focus to another.
    pub async fn paste(self: &Arc<Self>, text: &str, html: &str) -> Result<()> {
        let frames = self.frames();
        let candidates = frames.iter().map(|frame| {
            Box::pin(async {
                let world = self.world(frame).await?;
                let has_focus: bool = world.call("paste.hasFocus", json!([])).await?;
                has_focus.then_some(world).ok_or(Failure::document_gone())
            })
        });
        match select_ok(candidates).await.map(|(world, _)| world) {
            Ok(world) => {
                world.call::<bool>("paste.paste", json!([[["text/plain", text], ["text/html", html]]])).await.map(drop)
            }
            // Our scripts don't run everywhere: not in the browser's PDF viewer, for one.
            Err(_) => self.insert_text(text).await.map(drop),
        }
    }

    pub fn is_held(&self) -> bool {
        self.read(|state| state.holds > 0)
    }
}

impl PersonControl {
    /// Sends the gesture at once.
    pub fn pass_on(&mut self, gesture: Gesture, held: Modifiers) -> Option<Delivery> {
        let tab = &self.tab;
        let is_release = matches!(gesture, Gesture::Release { .. } | Gesture::KeyUp { .. } | Gesture::LetGo)
            || matches!(gesture, Gesture::Touch { phase: TouchPhase::End | TouchPhase::Cancel, .. });
        // The browser would keep input until the dialog closes, and then deliver it all.
        if !is_release && tab.read(|state| state.dialogs.is_blocking()) {
            return None;
        }
        match gesture {
            Gesture::Move { at } => delivery(tab.move_mouse(at, held)),
            Gesture::Press { at, button, count } => delivery(tab.mouse_at(at).press_mouse(button, count, held)),
            Gesture::Release { at, button, count } => delivery(tab.mouse_at(at).release_mouse(button, count, held)),
            Gesture::Wheel { at, by } => delivery(tab.mouse_at(at).turn_wheel(by, held)),
            Gesture::Touch { phase, at } => self.touch(phase, at, held),
            Gesture::KeyDown { key } => {
                let is_repeat = self.keys_down.contains(&key);
                // While the page is busy, repeats of Enter would queue up, and each would press the same button again.
                if is_repeat
                    && key.name == "Enter"
                    && self.last_key.clone().is_some_and(|it| it.now_or_never().is_none())
                {
                    return None;
                }
                if !is_repeat && self.keys_down.len() < MOST_KEYS_DOWN {
                    self.keys_down.push(key.clone());
                }
                self.last_key = delivery(tab.key_down(&key, held)).map(FutureExt::shared);
                self.last_key.clone().map(FutureExt::boxed)
            }
            Gesture::KeyUp { key } => {
                self.keys_down.retain(|down| down.code != key.code);
                delivery(tab.key_up(&key, held))
            }
            Gesture::Compose { text } => {
                let end = text.encode_utf16().count() as i64;
                let draft = ImeSetComposition { text, selection_start: end, selection_end: end, ..Default::default() };
                delivery(tab.session.send(draft))
            }
            Gesture::Insert { text } => delivery(tab.insert_text(&text)),
            Gesture::LetGo => {
                self.release_all();
                None
            }
        }
    }

    fn touch(&mut self, phase: TouchPhase, Point { x, y }: Point, held: Modifiers) -> Option<Delivery> {
        if !self.is_touching && phase != TouchPhase::Start {
            return None;
        }
        self.is_touching = matches!(phase, TouchPhase::Start | TouchPhase::Move);
        let r#type = match phase {
            TouchPhase::Start => DispatchTouchEventType::TouchStart,
            TouchPhase::Move => DispatchTouchEventType::TouchMove,
            TouchPhase::End => DispatchTouchEventType::TouchEnd,
            TouchPhase::Cancel => DispatchTouchEventType::TouchCancel,
        };
        let touch_points = Vec::from_iter(self.is_touching.then(|| TouchPoint { x, y, ..Default::default() }));
        let modifiers = Some(held.bits().into());
        delivery(self.tab.session.send(DispatchTouchEvent { r#type, touch_points, modifiers, ..Default::default() }))
    }

    pub fn release_all(&mut self) {
        drop(self.touch(TouchPhase::Cancel, Point::default(), Modifiers::NONE));
        self.keys_down.drain(..).rev().for_each(|key| drop(self.tab.key_up(&key, Modifiers::NONE)));
        drop(MouseGuard(&self.tab));
    }
}

impl Drop for PersonControl {
    fn drop(&mut self) {
        self.release_all();
        self.tab.update(|state| {
            state.holds -= 1;
            if state.holds == 0 {
                state.cancel_sign_ins();
            }
        });
        self.tab.refresh_interception();
    }
}

fn delivery(sent: impl Future + Send + 'static) -> Option<Delivery> {
    Some(sent.map(drop).boxed())
}
