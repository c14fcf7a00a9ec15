//! Commands that work the mouse.

use argh::{ArgsInfo, FromArgs};

use super::aftermath::{place, report};
use super::input::{choice, comma_separated, word_for};
use super::{Command, Invocation, Printed, Scope};
use crate::api::values::refs::Ref;
use crate::error::Error;
use crate::ops::act::{self, Action, Button, Direction, Modifier, MouseEvent, OnElement, Side};

/// Click an element.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "click")]
#[argh(example = "tabhand click e12\ntabhand click e12 --button right --modifiers Shift,Alt")]
pub struct Click {
    /// the element, as a snapshot names it: e12, or just 12
    #[argh(positional, arg_name = "ref")]
    target: Ref,
    /// click twice
    #[argh(switch)]
    double: bool,
    /// left (default), right or middle
    #[argh(option, from_str_fn(choice))]
    button: Option<Button>,
    /// keys to hold, with commas between: Alt, Control, ControlOrMeta, Meta, Shift
    #[argh(option, from_str_fn(modifiers))]
    modifiers: Option<Vec<Modifier>>,
}

impl Command for Click {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.perform(Action::Click(act::Click {
            r#ref: Some(self.target),
            double_click: self.double,
            button: self.button,
            modifiers: self.modifiers.unwrap_or_default(),
            ..Default::default()
        }))?;
        let success = format!("clicked ref {}{}", self.target, place(&reply));
        Ok(report(reply, success))
    }
}

fn modifiers(list: &str) -> Result<Vec<Modifier>, String> {
    comma_separated(list).map(choice).collect()
}

/// Click a point of the viewport, whatever is there.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "click-coords", example = "tabhand click-coords 320 240.5")]
pub struct ClickCoords {
    /// in CSS pixels from the left
    #[argh(positional)]
    x: f64,
    /// in CSS pixels from the top
    #[argh(positional)]
    y: f64,
    /// click twice
    #[argh(switch)]
    double: bool,
    /// left (default), right or middle
    #[argh(option, from_str_fn(choice))]
    button: Option<Button>,
    /// how long to hold the button
    #[argh(option, arg_name = "ms")]
    delay_ms: Option<u64>,
}

impl Command for ClickCoords {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { x, y, double, button, delay_ms } = self;
        let reply = cli.perform(Action::ClickCoords(act::ClickCoords {
            x,
            y,
            double_click: double,
            button,
            delay_ms,
            timeout_ms: None,
        }))?;
        let success = format!("clicked {x},{y}{}", place(&reply));
        Ok(report(reply, success))
    }
}

/// Move the pointer onto an element.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "hover", example = "tabhand hover e12")]
pub struct Hover {
    /// the element, as a snapshot names it: e12, or just 12
    #[argh(positional, arg_name = "ref")]
    target: Ref,
}

impl Command for Hover {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let element = OnElement { r#ref: Some(self.target), ..Default::default() };
        cli.act(Action::Hover(element), format!("hovered ref {}", self.target))
    }
}

/// Scroll until an element shows.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "scrollintoview", example = "tabhand scrollintoview e12")]
pub struct ScrollIntoView {
    /// the element, as a snapshot names it: e12, or just 12
    #[argh(positional, arg_name = "ref")]
    target: Ref,
}

impl Command for ScrollIntoView {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let element = OnElement { r#ref: Some(self.target), ..Default::default() };
        cli.act(Action::ScrollIntoView(element), format!("scrolled into view: {}", self.target))
    }
}

/// Scroll the page, or a pane in it.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "scroll", example = "tabhand scroll down\ntabhand scroll right 300 --ref e7")]
pub struct Scroll {
    /// up, down, left, right, top or bottom
    #[argh(positional, from_str_fn(choice))]
    direction: Direction,
    /// in CSS pixels (default: most of a screen)
    #[argh(positional)]
    amount: Option<f64>,
    /// the pane, or anything in it
    #[argh(option, long = "ref", arg_name = "ref")]
    pane: Option<Ref>,
}

impl Command for Scroll {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { direction, amount, pane } = self;
        let reply = cli.perform(Action::Scroll(act::Scroll { direction, amount, r#ref: pane, timeout_ms: None }))?;
        let at = &reply["scroll"];
        let success = format!("scrolled to {},{} of {},{}", at["x"], at["y"], at["maxX"], at["maxY"]);
        Ok(report(reply, success))
    }
}

/// Send one raw mouse event, for canvases and maps.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "mouse")]
#[argh(example = "tabhand mouse move 200 150\ntabhand mouse down\ntabhand mouse wheel --delta-y -120")]
pub struct Mouse {
    /// move, down, up or wheel
    #[argh(positional, from_str_fn(choice))]
    event: MouseEvent,
    /// where, in CSS pixels of the viewport (default: where the pointer is)
    #[argh(positional, arg_name = "x y")]
    point: Vec<f64>,
    /// left (default), right or middle
    #[argh(option, from_str_fn(choice))]
    button: Option<Button>,
    /// how far the wheel scrolls to the right
    #[argh(option, arg_name = "px")]
    delta_x: Option<f64>,
    /// how far the wheel scrolls down
    #[argh(option, arg_name = "px")]
    delta_y: Option<f64>,
}

impl Command for Mouse {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { event, point, button, delta_x, delta_y } = self;
        let (x, y) = match point[..] {
            [] => (None, None),
            [x, y] => (Some(x), Some(y)),
            _ => return Err(Error::Invalid("a point is two numbers, X and Y".to_owned()).into()),
        };
        cli.act(
            Action::Mouse(act::Mouse { event, x, y, button, delta_x, delta_y, timeout_ms: None }),
            format!("mouse {}", word_for(&event)),
        )
    }
}

/// Drag an element onto another, beside it, or by an offset.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "drag")]
#[argh(example = "tabhand drag e4 e9\ntabhand drag e4 e9 --position after\ntabhand drag e4 --offset-x 80")]
pub struct Drag {
    /// the element to drag
    #[argh(positional)]
    from: Ref,
    /// the element to drop it on
    #[argh(positional)]
    to: Option<Ref>,
    /// before or after: drop it on that side, as in a list
    #[argh(option, from_str_fn(choice))]
    position: Option<Side>,
    /// pixels to the right of the second element's middle, or of the start
    #[argh(option, arg_name = "px")]
    offset_x: Option<f64>,
    /// pixels below it
    #[argh(option, arg_name = "px")]
    offset_y: Option<f64>,
}

impl Command for Drag {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { from, to, position, offset_x, offset_y } = self;
        let drag = act::Drag { start_ref: Some(from), end_ref: to, position, offset_x, offset_y, ..Default::default() };
        cli.act(Action::Drag(drag), to.map_or_else(|| format!("dragged {from}"), |to| format!("dragged {from} → {to}")))
    }
}
