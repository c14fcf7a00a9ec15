//! Raw mouse, touch and key events, with no checks. Each is sent at once, so several can be in flight together.

use futures_util::future::try_join_all;

use super::Point;
use crate::api::Result;
use crate::api::actions::{Button, is_paste_key};
use crate::api::values::keys::{Key, Modifiers, Platform};
use crate::cdp::Pending;
use crate::cdp::protocol::input::{
    self, DispatchKeyEvent, DispatchKeyEventType, DispatchMouseEvent, DispatchMouseEventType, DispatchTouchEvent,
    DispatchTouchEventType, MouseButton, TouchPoint,
};
use crate::page::Tab;

/// An editing command that always succeeds. It takes the place of a key's own, so that no key reads the clipboard.
const DOES_NOTHING: &str = "DefaultParagraphSeparator";

/// Where a tab's pointer is and which buttons are down. The browser remembers neither.
#[derive(Clone, Copy, Default)]
pub struct Mouse {
    pub(super) at: Point,
    buttons: i64,
    /// Whether its last move was made with a button down.
    pub(super) has_dragged: bool,
    pub(super) is_cancelling_drag: bool,
}

impl Button {
    fn bit(self) -> i64 {
        match self {
            Self::Left => 1,
            Self::Right => 2,
            Self::Middle => 4,
        }
    }

    fn to_protocol(self) -> MouseButton {
        match self {
            Self::Left => MouseButton::Left,
            Self::Right => MouseButton::Right,
            Self::Middle => MouseButton::Middle,
        }
    }
}

impl Mouse {
    pub(super) fn held(self) -> impl Iterator<Item = Button> {
        [Button::Left, Button::Right, Button::Middle].into_iter().filter(move |button| self.buttons & button.bit() != 0)
    }
}

impl Tab {
    pub fn move_mouse(&self, to: Point, held: Modifiers) -> Pending<DispatchMouseEvent> {
        self.session.send(self.mouse_event(DispatchMouseEventType::MouseMoved, held, |mouse| {
            mouse.at = to;
            mouse.has_dragged = mouse.buttons != 0;
        }))
    }

    /// Puts the next event at `point`, with no move before it.
    pub(super) fn mouse_at(&self, point: Point) -> &Self {
        self.update(|state| state.mouse.at = point);
        self
    }

    /// `count` is 2 for the second press of a double click.
    pub fn press_mouse(&self, button: Button, count: i64, held: Modifiers) -> Pending<DispatchMouseEvent> {
        let event = self.mouse_event(DispatchMouseEventType::MousePressed, held, |mouse| mouse.buttons |= button.bit());
        self.session.send(DispatchMouseEvent { button: Some(button.to_protocol()), click_count: Some(count), ..event })
    }

    pub fn release_mouse(&self, button: Button, count: i64, held: Modifiers) -> Pending<DispatchMouseEvent> {
        let event =
            self.mouse_event(DispatchMouseEventType::MouseReleased, held, |mouse| mouse.buttons &= !button.bit());
        // By this mark, `copies.js` keeps the button from pasting what someone else has selected.
        let twist = (button == Button::Middle).then_some(1);
        self.session.send(DispatchMouseEvent {
            button: Some(button.to_protocol()),
            click_count: Some(count),
            twist,
            ..event
        })
    }

    /// Pastes as the browser's menu would. A page could take `Control+v` for something else, as a terminal does.
    pub fn paste_command(&self) -> Pending<DispatchKeyEvent> {
        let (r#type, commands) = (DispatchKeyEventType::RawKeyDown, Some(vec!["Paste".to_owned()]));
        self.session.send(DispatchKeyEvent { r#type, commands, ..Default::default() })
    }

    pub fn turn_wheel(&self, by: Point, held: Modifiers) -> Pending<DispatchMouseEvent> {
        let event = self.mouse_event(DispatchMouseEventType::MouseWheel, held, |_| {});
        self.session.send(DispatchMouseEvent { delta_x: Some(by.x), delta_y: Some(by.y), ..event })
    }

    pub(super) async fn tap(&self, Point { x, y }: Point) -> Result<()> {
        let touch =
            |r#type, touch_points| self.session.send(DispatchTouchEvent { r#type, touch_points, ..Default::default() });
        let down = touch(DispatchTouchEventType::TouchStart, vec![TouchPoint { x, y, ..Default::default() }]);
        try_join_all([down, touch(DispatchTouchEventType::TouchEnd, Vec::new())]).await.map(drop)
    }

    fn mouse_event(
        &self,
        r#type: DispatchMouseEventType,
        held: Modifiers,
        change: impl FnOnce(&mut Mouse),
    ) -> DispatchMouseEvent {
        let mouse = self.update(|state| {
            change(&mut state.mouse);
            state.mouse
        });
        DispatchMouseEvent {
            r#type,
            x: mouse.at.x,
            y: mouse.at.y,
            modifiers: Some(held.bits().into()),
            button: Some(mouse.held().next().map_or(MouseButton::None, Button::to_protocol)),
            buttons: Some(mouse.buttons),
            force: (mouse.buttons != 0).then_some(0.5),
            ..Default::default()
        }
    }

    /// `held` includes the key itself, if it is a modifier.
    pub fn key_down(&self, key: &Key, held: Modifiers) -> Pending<DispatchKeyEvent> {
        let text = key.text(held).map(str::to_owned);
        let r#type = if text.is_some() { DispatchKeyEventType::KeyDown } else { DispatchKeyEventType::RawKeyDown };
        let command = if is_paste_key(key, held) { Some(DOES_NOTHING) } else { key.command(held, Platform::LOCAL) };
        let commands = command.map(|command| vec![command.to_owned()]);
        self.session.send(DispatchKeyEvent {
            unmodified_text: text.clone(),
            text,
            commands,
            ..key_event(r#type, key, held)
        })
    }

    pub fn key_up(&self, key: &Key, held: Modifiers) -> Pending<DispatchKeyEvent> {
        self.session.send(key_event(DispatchKeyEventType::KeyUp, key, held))
    }

    /// Inserts at the caret, as an input method does: with no key events.
    pub fn insert_text(&self, text: &str) -> Pending<input::InsertText> {
        self.session.send(input::InsertText { text: text.to_owned() })
    }

    /// Presses the keys in order and releases them in reverse.
    pub(super) async fn press_keys(&self, keys: &[Key]) -> Result<()> {
        HeldKeys::press(self, keys).release().await
    }
}

fn key_event(r#type: DispatchKeyEventType, key: &Key, held: Modifiers) -> DispatchKeyEvent {
    DispatchKeyEvent {
        r#type,
        modifiers: Some(held.bits().into()),
        key: Some(key.name.clone()),
        code: Some(key.code.clone()),
        windows_virtual_key_code: Some(key.virtual_code.into()),
        // The protocol's location knows only left and right.
        location: (!key.is_on_numpad()).then_some(key.location.into()),
        is_keypad: Some(key.is_on_numpad()),
        ..Default::default()
    }
}

/// Pressed keys. Dropping this releases them, so that a cancelled action leaves none down.
pub(super) struct HeldKeys<'a> {
    tab: &'a Tab,
    keys: &'a [Key],
    pub modifiers: Modifiers,
    sent: Vec<Pending<DispatchKeyEvent>>,
}

impl<'a> HeldKeys<'a> {
    pub fn press(tab: &'a Tab, keys: &'a [Key]) -> Self {
        let mut held = Self { tab, keys, modifiers: Modifiers::NONE, sent: Vec::new() };
        for key in keys {
            held.modifiers = held.modifiers.with(key.modifier());
            held.sent.push(tab.key_down(key, held.modifiers));
        }
        held
    }

    /// As `press`, and waits until the page has got the keys.
    pub async fn hold(tab: &'a Tab, keys: &'a [Key]) -> Result<Self> {
        let mut held = Self::press(tab, keys);
        held.delivered().await?;
        Ok(held)
    }

    pub async fn delivered(&mut self) -> Result<()> {
        try_join_all(std::mem::take(&mut self.sent)).await.map(drop)
    }

    pub async fn release(mut self) -> Result<()> {
        self.send_releases();
        self.delivered().await
    }

    fn send_releases(&mut self) {
        for key in std::mem::take(&mut self.keys).iter().rev() {
            self.modifiers = self.modifiers.without(key.modifier());
            self.sent.push(self.tab.key_up(key, self.modifiers));
        }
    }
}

impl Drop for HeldKeys<'_> {
    fn drop(&mut self) {
        self.send_releases();
    }
}
