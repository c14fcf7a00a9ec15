//! Actions of the mouse.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reader::missing_element;
use super::{Kind, UnderPlaywright, aside, check_at_most};
use crate::api::request::{require, require_or};
use crate::api::values::choice::{choice, word_for};
use crate::api::{ActReply, Failure, LocatorOrSelector, Result};
use crate::text::quote::one_line;

const LONGEST_DELAY_MS: u64 = 5000;
const FARTHEST_PIXEL: f64 = 1e6;

/// A mouse button.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

/// A key that is held during a click.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "PascalCase")]
pub enum Modifier {
    Alt,
    Control,
    ControlOrMeta,
    Meta,
    Shift,
}

/// argh would take a field of type `Vec` for a flag that is repeated, and this one has commas.
type Modifiers = Vec<Modifier>;

fn modifiers(list: &str) -> Result<Modifiers, String> {
    list.split(',').filter(|word| !word.trim().is_empty()).map(choice).collect()
}

/// Click an element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "click")]
#[argh(
    example = "tabhand click Save\ntabhand click 'button \"Cancel\" in \"Grace Desk\"'\ntabhand click e12 --button right --modifiers Shift,Alt"
)]
pub struct Click {
    /// a ref such as e12, or a name such as Save or 'button "Save"'
    #[argh(positional, arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: LocatorOrSelector,
    /// click twice
    #[argh(switch, long = "double")]
    #[serde(default)]
    pub double_click: bool,
    /// left (default), right or middle
    #[argh(option, from_str_fn(choice))]
    pub button: Option<Button>,
    /// keys to hold, with commas between: Alt, Control, ControlOrMeta, Meta, Shift
    #[argh(option, from_str_fn(modifiers), default = "Vec::new()")]
    #[serde(default)]
    #[schemars(description = "keys to hold")]
    pub modifiers: Modifiers,
    /// how long to hover first
    #[argh(option, arg_name = "ms")]
    pub delay_ms: Option<u64>,
}

impl Click {
    /// One click of the left button.
    pub fn new(element: impl Into<LocatorOrSelector>) -> Self {
        Self { element: element.into(), double_click: false, button: None, modifiers: Vec::new(), delay_ms: None }
    }
}

impl Kind for Click {
    fn success_line(&self, reply: &ActReply) -> String {
        format!("clicked {}{}", self.element.described(&reply.effects.found), on_page(reply))
    }

    fn check(&self) -> Result<()> {
        check_at_most("delayMs", self.delay_ms, LONGEST_DELAY_MS)
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        vec![self.element.clone()]
    }

    fn pause_ms(&self) -> u64 {
        self.delay_ms.unwrap_or(0)
    }

    fn under_playwright(&self) -> UnderPlaywright {
        under_playwright(self.button)
    }
}

/// Click a point of the viewport, whatever is there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "click-coords", example = "tabhand click-coords 320 240.5")]
pub struct ClickCoords {
    /// in CSS pixels from the left
    #[argh(positional)]
    pub x: f64,
    /// in CSS pixels from the top
    #[argh(positional)]
    pub y: f64,
    /// click twice
    #[argh(switch, long = "double")]
    #[serde(default)]
    pub double_click: bool,
    /// left (default), right or middle
    #[argh(option, from_str_fn(choice))]
    pub button: Option<Button>,
    /// how long to hold the button
    #[argh(option, arg_name = "ms")]
    pub delay_ms: Option<u64>,
}

impl Kind for ClickCoords {
    fn success_line(&self, reply: &ActReply) -> String {
        let hit = reply.effects.found.line().map(|element| format!("\nhit {element}"));
        format!("clicked {},{}{}{}", self.x, self.y, on_page(reply), hit.unwrap_or_default())
    }

    fn check(&self) -> Result<()> {
        check_point(self.x, self.y)?;
        check_at_most("delayMs", self.delay_ms, LONGEST_DELAY_MS)
    }

    /// A double click holds the button twice.
    fn pause_ms(&self) -> u64 {
        2 * self.delay_ms.unwrap_or(0)
    }

    fn under_playwright(&self) -> UnderPlaywright {
        under_playwright(self.button)
    }
}

/// Move the pointer onto an element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "hover", example = "tabhand hover e12")]
pub struct Hover {
    /// a ref such as e12, or a name such as Save or 'button "Save"'
    #[argh(positional, arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: LocatorOrSelector,
}

impl Kind for Hover {
    fn success_line(&self, reply: &ActReply) -> String {
        format!("hovered {}", self.element.described(&reply.effects.found))
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        vec![self.element.clone()]
    }

    fn under_playwright(&self) -> UnderPlaywright {
        UnderPlaywright::SentByPlaywright
    }
}

/// Send one raw mouse event, for canvases and maps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Mouse {
    pub event: MouseEvent,
    /// In CSS pixels of the viewport. By default, where the pointer is.
    #[schemars(extend("x-mcp" = "offIsMeant"))]
    pub x: Option<f64>,
    #[schemars(extend("x-mcp" = "offIsMeant"))]
    pub y: Option<f64>,
    pub button: Option<Button>,
    /// How far the wheel scrolls to the right.
    #[schemars(extend("x-mcp" = "offIsMeant"))]
    pub delta_x: Option<f64>,
    /// How far the wheel scrolls down.
    #[schemars(extend("x-mcp" = "offIsMeant"))]
    pub delta_y: Option<f64>,
}

/// What the mouse does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MouseEvent {
    #[default]
    Move,
    Down,
    Up,
    Wheel,
}

impl Kind for Mouse {
    fn success_line(&self, _: &ActReply) -> String {
        format!("mouse {}", word_for(&self.event))
    }

    fn check(&self) -> Result<()> {
        match (self.x, self.y) {
            (Some(x), Some(y)) => check_point(x, y)?,
            (None, None) if self.event != MouseEvent::Move => {}
            _ => return Err(Failure::invalid("x and y are both required, in viewport pixels")),
        }
        let has_delta = self.delta_x.or(self.delta_y).is_some();
        require(has_delta || self.event != MouseEvent::Wheel, "deltaX or deltaY is required for wheel")?;
        let turns = [self.delta_x, self.delta_y].iter().flatten().any(|delta| *delta != 0.0);
        require_or(
            !turns || self.event == MouseEvent::Wheel,
            "deltaX and deltaY are for wheel",
            "give x and y to move",
        )?;
        let is_of_button = matches!(self.event, MouseEvent::Down | MouseEvent::Up);
        require(is_of_button || self.button.unwrap_or_default() == Button::Left, "button is for down and up")?;
        check_distances("deltaX and deltaY", [self.delta_x, self.delta_y])
    }

    fn under_playwright(&self) -> UnderPlaywright {
        under_playwright(self.button)
    }
}

/// Drag an element onto another, beside it, or by an offset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "drag")]
#[argh(example = "tabhand drag e4 e9\ntabhand drag e4 e9 --position after\ntabhand drag e4 --offset-x 80")]
pub struct Drag {
    /// the element to drag
    #[argh(positional, arg_name = "target")]
    #[serde(rename = "startRef")]
    pub from: LocatorOrSelector,
    /// the element to drop it on
    #[argh(positional, arg_name = "end-target")]
    #[serde(rename = "endRef")]
    pub to: Option<LocatorOrSelector>,
    /// before or after: drop it on that side, as in a list
    #[argh(option, from_str_fn(choice))]
    pub position: Option<Side>,
    /// pixels to the right of the second element's middle, or of the start
    #[argh(option, arg_name = "px")]
    pub offset_x: Option<f64>,
    /// pixels below it
    #[argh(option, arg_name = "px")]
    pub offset_y: Option<f64>,
}

/// Where a dragged item goes, beside another item of its list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Before,
    After,
}

impl Drag {
    fn has_offset(&self) -> bool {
        self.offset_x.or(self.offset_y).is_some()
    }
}

impl Kind for Drag {
    fn success_line(&self, reply: &ActReply) -> String {
        let end = self.to.as_ref().map(|to| format!(" → {to}"));
        format!("dragged {}{}{}", self.from, end.unwrap_or_default(), aside(reply))
    }

    fn check(&self) -> Result<()> {
        if !self.has_offset() && self.to.is_none() {
            return Err(missing_element("endRef"));
        }
        require_or(
            !self.has_offset() || self.position.is_none(),
            "position and an offset exclude each other",
            "give one",
        )?;
        check_distances("offsetX and offsetY", [self.offset_x, self.offset_y])
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        [&self.from].into_iter().chain(&self.to).cloned().collect()
    }

    fn under_playwright(&self) -> UnderPlaywright {
        if self.has_offset() || self.position.is_some() {
            UnderPlaywright::Refused
        } else {
            UnderPlaywright::SentByPlaywright
        }
    }
}

/// " on URL", if the reply may show one.
fn on_page(reply: &ActReply) -> String {
    reply.url.as_ref().map(|url| format!(" on {}", one_line(url))).unwrap_or_default()
}

fn check_point(x: f64, y: f64) -> Result<()> {
    let fits = [x, y].iter().all(|place| (0.0..=FARTHEST_PIXEL).contains(place));
    require(fits, format!("x and y must be from 0 to {FARTHEST_PIXEL}, in viewport pixels"))
}

fn check_distances(fields: &str, distances: [Option<f64>; 2]) -> Result<()> {
    let fits = distances.iter().flatten().all(|distance| distance.abs() <= FARTHEST_PIXEL);
    require(fits, format!("{fields} must be within {FARTHEST_PIXEL} pixels either way"))
}

/// On Linux the middle button pastes.
fn under_playwright(button: Option<Button>) -> UnderPlaywright {
    if button == Some(Button::Middle) { UnderPlaywright::Unchanged } else { UnderPlaywright::SentByPlaywright }
}
