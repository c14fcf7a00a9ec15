//! The fields of each kind of action, and their limits.

use serde::{Deserialize, Serialize};

use crate::api::fields::{self, Verbatim};
use crate::api::values::keys::{Chord, Platform};
use crate::api::values::refs::Ref;
use crate::error::{Error, Result};
pub use crate::page::input::{Button, Direction, Side};

const LONGEST_DELAY_MS: u64 = 5000;
const LONGEST_PAUSE_MS: u64 = 30_000;
const LARGEST_VIEWPORT: u32 = 8192;
const FARTHEST_PIXEL: f64 = 1e6;

pub trait Kind {
    /// Whatever the field types alone do not rule out.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Click {
    pub r#ref: Option<Ref>,
    pub selector: Option<String>,
    pub double_click: bool,
    pub button: Option<Button>,
    pub modifiers: Vec<Modifier>,
    /// How long to hover first.
    pub delay_ms: Option<u64>,
    pub timeout_ms: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Modifier {
    Alt,
    Control,
    ControlOrMeta,
    Meta,
    Shift,
}

impl Kind for Click {
    fn check(&self) -> Result<()> {
        check_element("ref", self.r#ref, &self.selector)?;
        check_at_most("delayMs", self.delay_ms, LONGEST_DELAY_MS)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClickCoords {
    pub x: f64,
    pub y: f64,
    #[serde(default)]
    pub double_click: bool,
    pub button: Option<Button>,
    /// How long to hold the button.
    pub delay_ms: Option<u64>,
    pub timeout_ms: Option<u64>,
}

impl Kind for ClickCoords {
    fn check(&self) -> Result<()> {
        check_point(self.x, self.y)?;
        check_at_most("delayMs", self.delay_ms, LONGEST_DELAY_MS)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Type {
    pub r#ref: Option<Ref>,
    pub selector: Option<String>,
    pub text: Verbatim,
    #[serde(default)]
    pub submit: bool,
    #[serde(default)]
    pub slowly: bool,
    pub timeout_ms: Option<u64>,
}

impl Kind for Type {
    fn check(&self) -> Result<()> {
        check_element("ref", self.r#ref, &self.selector)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InsertText {
    pub text: Verbatim,
    pub timeout_ms: Option<u64>,
}

impl Kind for InsertText {}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Press {
    pub key: Verbatim,
    /// How long to hold the keys.
    pub delay_ms: Option<u64>,
    pub timeout_ms: Option<u64>,
}

impl Kind for Press {
    fn check(&self) -> Result<()> {
        Chord::parse(&self.key.0, Platform::LOCAL)?;
        check_at_most("delayMs", self.delay_ms, LONGEST_PAUSE_MS)
    }
}

/// The fields of `hover` and `scrollIntoView`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OnElement {
    pub r#ref: Option<Ref>,
    pub selector: Option<String>,
    pub timeout_ms: Option<u64>,
}

impl Kind for OnElement {
    fn check(&self) -> Result<()> {
        check_element("ref", self.r#ref, &self.selector)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scroll {
    pub direction: Direction,
    /// In CSS pixels.
    pub amount: Option<f64>,
    pub r#ref: Option<Ref>,
    pub timeout_ms: Option<u64>,
}

impl Kind for Scroll {
    fn check(&self) -> Result<()> {
        require(self.amount.is_none_or(|amount| amount > 0.0), "amount must be more than 0; direction gives the sign")?;
        let goes_to_end = matches!(self.direction, Direction::Top | Direction::Bottom);
        require(self.amount.is_none() || !goes_to_end, "amount does not go with top or bottom; use up or down")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mouse {
    pub event: MouseEvent,
    pub x: Option<f64>,
    pub y: Option<f64>,
    pub button: Option<Button>,
    pub delta_x: Option<f64>,
    pub delta_y: Option<f64>,
    pub timeout_ms: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MouseEvent {
    #[default]
    Move,
    Down,
    Up,
    Wheel,
}

impl Kind for Mouse {
    fn check(&self) -> Result<()> {
        match (self.x, self.y) {
            (Some(x), Some(y)) => check_point(x, y)?,
            (None, None) if self.event != MouseEvent::Move => {}
            _ => return Err(invalid("x and y are both required, in viewport pixels")),
        }
        let has_delta = self.delta_x.or(self.delta_y).is_some();
        require(has_delta || self.event != MouseEvent::Wheel, "deltaX or deltaY is required for wheel")?;
        let turns = [self.delta_x, self.delta_y].iter().flatten().any(|delta| *delta != 0.0);
        require(!turns || self.event == MouseEvent::Wheel, "deltaX and deltaY are for wheel; give x and y to move")?;
        let is_of_button = matches!(self.event, MouseEvent::Down | MouseEvent::Up);
        require(is_of_button || self.button.unwrap_or_default() == Button::Left, "button is for down and up")?;
        check_distances("deltaX and deltaY", [self.delta_x, self.delta_y])
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Drag {
    pub start_ref: Option<Ref>,
    pub start_selector: Option<String>,
    pub end_ref: Option<Ref>,
    pub end_selector: Option<String>,
    pub position: Option<Side>,
    /// From the middle of the end, or from the start if there is no end.
    pub offset_x: Option<f64>,
    pub offset_y: Option<f64>,
    pub timeout_ms: Option<u64>,
}

impl Kind for Drag {
    fn check(&self) -> Result<()> {
        check_element("startRef", self.start_ref, &self.start_selector)?;
        if self.offset_x.or(self.offset_y).is_some() {
            require(self.position.is_none(), "position and an offset exclude each other; give one")?;
            check_not_both("endRef", self.end_ref, &self.end_selector)?;
        } else {
            check_element("endRef", self.end_ref, &self.end_selector)?;
        }
        check_distances("offsetX and offsetY", [self.offset_x, self.offset_y])
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Select {
    pub r#ref: Option<Ref>,
    pub selector: Option<String>,
    pub values: Vec<Verbatim>,
    pub timeout_ms: Option<u64>,
}

impl Kind for Select {
    fn check(&self) -> Result<()> {
        check_element("ref", self.r#ref, &self.selector)?;
        require(!self.values.is_empty(), "values must list at least one value or label")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fill {
    pub fields: Vec<FillField>,
    pub timeout_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FillField {
    pub r#ref: Ref,
    pub r#type: Option<String>,
    #[serde(default, deserialize_with = "fields::verbatim")]
    pub value: Option<Verbatim>,
}

impl FillField {
    pub fn is_toggle(&self) -> bool {
        matches!(self.r#type.as_deref(), Some("checkbox" | "radio"))
    }

    pub fn text(&self) -> &str {
        self.value.as_ref().map_or("", |value| &value.0)
    }

    pub fn is_checked(&self) -> Option<bool> {
        if self.text().is_empty() { Some(false) } else { fields::boolean(&self.text().into()) }
    }
}

impl Kind for Fill {
    fn check(&self) -> Result<()> {
        require(!self.fields.is_empty(), "fields must list at least one {ref, value}")?;
        let unclear = self.fields.iter().position(|field| field.is_toggle() && field.is_checked().is_none());
        unclear.map_or(Ok(()), |index| Err(invalid(format!("fields[{index}].value must be true or false"))))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resize {
    pub width: u32,
    pub height: u32,
    pub timeout_ms: Option<u64>,
}

impl Kind for Resize {
    fn check(&self) -> Result<()> {
        let fits = [self.width, self.height].iter().all(|side| (1..=LARGEST_VIEWPORT).contains(side));
        require(fits, format!("width and height must be from 1 to {LARGEST_VIEWPORT}"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wait {
    pub time_ms: Option<u64>,
    pub text: Option<String>,
    pub text_gone: Option<String>,
    pub selector: Option<String>,
    pub url: Option<String>,
    pub load_state: Option<LoadState>,
    pub r#fn: Option<String>,
    pub timeout_ms: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LoadState {
    DomContentLoaded,
    Load,
    NetworkIdle,
}

impl Kind for Wait {
    fn check(&self) -> Result<()> {
        let texts = [&self.text, &self.text_gone, &self.selector, &self.url, &self.r#fn];
        require(
            self.time_ms.is_some() || self.load_state.is_some() || texts.iter().any(|text| text.is_some()),
            "wait needs one of timeMs, text, textGone, selector, url, fn, or loadState (domcontentloaded, load or \
             networkidle)",
        )?;
        check_at_most("timeMs", self.time_ms, LONGEST_PAUSE_MS)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluate {
    pub r#fn: String,
    pub r#ref: Option<Ref>,
    pub timeout_ms: Option<u64>,
}

impl Kind for Evaluate {}

pub fn invalid(why: impl Into<String>) -> Error {
    Error::ActInvalid(why.into())
}

fn require(holds: bool, complaint: impl Into<String>) -> Result<()> {
    if holds { Ok(()) } else { Err(invalid(complaint)) }
}

fn check_element(field: &str, reference: Option<Ref>, selector: &Option<String>) -> Result<()> {
    require(reference.is_some() || selector.is_some(), format!("{field} is required; take a snapshot to get one"))?;
    check_not_both(field, reference, selector)
}

fn check_not_both(field: &str, reference: Option<Ref>, selector: &Option<String>) -> Result<()> {
    require(reference.is_none() || selector.is_none(), format!("{field} does not go with a selector; give one of them"))
}

fn check_at_most(field: &str, value: Option<u64>, most: u64) -> Result<()> {
    require(value.is_none_or(|value| value <= most), format!("{field} must be at most {most}"))
}

fn check_point(x: f64, y: f64) -> Result<()> {
    let fits = [x, y].iter().all(|place| (0.0..=FARTHEST_PIXEL).contains(place));
    require(fits, format!("x and y must be from 0 to {FARTHEST_PIXEL}, in viewport pixels"))
}

fn check_distances(fields: &str, distances: [Option<f64>; 2]) -> Result<()> {
    let fits = distances.iter().flatten().all(|distance| distance.abs() <= FARTHEST_PIXEL);
    require(fits, format!("{fields} must be within {FARTHEST_PIXEL} pixels either way"))
}
