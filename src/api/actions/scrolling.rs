//! Actions that scroll.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Kind, UnderPlaywright};
use crate::api::request::require_or;
use crate::api::values::choice::{choice, word_for};
use crate::api::{ActReply, Locator, LocatorOrSelector, Result, ScrollPosition};

/// Scroll the page, or a pane in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "scroll", example = "tabhand scroll down\ntabhand scroll right 300 --ref e7")]
pub struct Scroll {
    /// up, down, left, right, top or bottom
    #[argh(positional, from_str_fn(choice))]
    pub direction: Direction,
    /// in CSS pixels (default: most of a screen)
    #[argh(positional)]
    pub amount: Option<f64>,
    /// the pane, or anything in it
    #[argh(option, long = "ref", arg_name = "target")]
    #[serde(rename = "ref")]
    pub pane: Option<Locator>,
}

/// Which way to scroll.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    #[default]
    Down,
    Left,
    Right,
    Top,
    Bottom,
}

impl Kind for Scroll {
    fn success_line(&self, reply: &ActReply) -> String {
        match &reply.scroll {
            Some(ScrollPosition { x, y, max_x, max_y }) => format!("scrolled to {x},{y} of {max_x},{max_y}"),
            None => "scrolled".to_owned(),
        }
    }

    fn check(&self) -> Result<()> {
        require_or(
            self.amount.is_none_or(|amount| amount > 0.0),
            "amount must be more than 0",
            "direction gives the sign",
        )?;
        let goes_to_end = matches!(self.direction, Direction::Top | Direction::Bottom);
        require_or(self.amount.is_none() || !goes_to_end, "amount does not go with top or bottom", "use up or down")
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        self.pane.iter().cloned().map(Into::into).collect()
    }

    fn feed_detail(&self) -> Option<String> {
        Some(word_for(&self.direction))
    }
}

/// Scroll until an element shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "scrollintoview", example = "tabhand scrollintoview e12")]
pub struct ScrollIntoView {
    /// a ref such as e12, or a name such as Save or 'button "Save"'
    #[argh(positional, arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: LocatorOrSelector,
}

impl Kind for ScrollIntoView {
    fn success_line(&self, reply: &ActReply) -> String {
        format!("scrolled into view: {}", reply.effects.found.line().unwrap_or_else(|| self.element.to_string()))
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        vec![self.element.clone()]
    }

    fn under_playwright(&self) -> UnderPlaywright {
        UnderPlaywright::SentByPlaywright
    }
}
