//! Forwards a person's mouse and keyboard from the live view to a tab.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use serde::Deserialize;

use super::Point;
use super::mouse_guard::MouseGuard;
use crate::api::actions::Button;
use crate::api::values::keys::{Key, Modifiers};
use crate::cdp::protocol::input::ImeSetComposition;
use crate::page::Tab;

/// More than a person can hold down.
const MOST_KEYS_DOWN: usize = 16;

/// Resolves when the page has got the input. A call that is sent sooner may overtake the input.
pub type Delivery = BoxFuture<'static, ()>;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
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
    /// Pasted text, or an input method's result.
    Insert {
        text: String,
    },
    /// The person's window lost the focus, so it will not see keys and buttons being released.
    LetGo,
}

/// A person's control of the tab. Dropping it ends that, and releases all keys and buttons.
pub struct PersonControl {
    pub tab: Arc<Tab>,
    keys_down: Vec<Key>,
    last_key: Option<Shared<Delivery>>,
}

impl Tab {
    pub fn hold(self: &Arc<Self>) -> PersonControl {
        self.claim();
        self.follow_policy();
        self.disarm_for_person();
        self.update(|state| state.holds += 1);
        PersonControl { tab: Arc::clone(self), keys_down: Vec::new(), last_key: None }
    }

    pub fn is_held(&self) -> bool {
        self.read(|state| state.holds > 0)
    }
}

impl PersonControl {
    /// Sends the gesture at once.
    pub fn pass_on(&mut self, gesture: Gesture, held: Modifiers) -> Option<Delivery> {
        let tab = &self.tab;
        let is_release = matches!(gesture, Gesture::Release { .. } | Gesture::KeyUp { .. } | Gesture::LetGo);
        // The browser would keep input until the dialog closes, and then deliver it all.
        if !is_release && tab.read(|state| state.dialogs.is_blocking()) {
            return None;
        }
        match gesture {
            Gesture::Move { at } => delivery(tab.move_mouse(at, held)),
            Gesture::Press { at, button, count } => delivery(tab.mouse_at(at).press_mouse(button, count, held)),
            Gesture::Release { at, button, count } => delivery(tab.mouse_at(at).release_mouse(button, count, held)),
            Gesture::Wheel { at, by } => delivery(tab.mouse_at(at).turn_wheel(by, held)),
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

    fn release_all(&mut self) {
        self.keys_down.drain(..).rev().for_each(|key| drop(self.tab.key_up(&key, Modifiers::NONE)));
        drop(MouseGuard(&self.tab));
    }
}

impl Drop for PersonControl {
    fn drop(&mut self) {
        self.release_all();
        self.tab.update(|state| state.holds -= 1);
    }
}

fn delivery(sent: impl Future + Send + 'static) -> Option<Delivery> {
    Some(sent.map(drop).boxed())
}
