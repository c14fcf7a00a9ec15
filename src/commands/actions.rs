//! The commands for actions. Most kinds are their own command. These are the ones whose words differ from their fields.

use argh::{ArgsInfo, FromArgs};
use serde_json::Value;

use super::action_text::Report;
use super::{Command, Context, Next, Output, Reach, json_input};
pub use crate::api::actions::*;
use crate::api::values::choice::choice;
use crate::api::{Act, CloseTab, Done, Failure, Locator, Nothing, Result};

macro_rules! define_commands {
    ($($kind:ident $_name:literal $_command:tt => $_spec:expr,)+) => {$(
        impl Command for $kind {
            fn reach(&self) -> Reach {
                Reach::Action
            }

            fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
                act(cx, self.into())
            }
        }
    )+};
}
with_actions!(define_commands);

fn act<'a>(cx: &Context, action: Action) -> Result<Next<'a>> {
    cx.send(Act::from(action), |act, reply| Report::from(&*reply).output(act.action.kind().success_line(&reply)))
}

/// Reads an action as the daemon would, so that JSON from the user is checked before anything is sent.
fn read<const N: usize>(fields: [(&str, Value); N]) -> Result<Action> {
    let mut fields = fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    Locator::quote_bare_words(&mut fields);
    read_action(fields, &[])
}

/// Fill several fields, in order.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "fill", example = "tabhand fill --fields '[{{\"ref\": \"e3\", \"value\": \"Ada\"}}]'")]
pub struct FillCommand {
    /// a JSON array of objects with ref, value and, for a checkbox or radio, type
    #[argh(option, arg_name = "json")]
    fields: Option<String>,
    /// a file that holds the array, or - for stdin
    #[argh(option, arg_name = "file")]
    fields_file: Option<String>,
}

impl Command for FillCommand {
    fn reach(&self) -> Reach {
        Reach::Action
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let fields = json_input::list(cx, "--fields", self.fields, self.fields_file)?;
        act(cx, read([("kind", "fill".into()), ("fields", fields)])?)
    }
}

/// Run several actions in one call.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "batch")]
#[argh(
    example = "tabhand batch --actions '[{{\"kind\": \"click\", \"ref\": \"e3\"}}]'\ntabhand batch --actions-file plan.json --continue"
)]
pub struct BatchCommand {
    /// a JSON array of actions, each as the body of POST /act
    #[argh(option, arg_name = "json")]
    actions: Option<String>,
    /// a file that holds the array, or - for stdin
    #[argh(option, arg_name = "file")]
    actions_file: Option<String>,
    /// go on after an action that fails
    #[argh(switch, long = "continue")]
    keep_going: bool,
}

impl Command for BatchCommand {
    fn reach(&self) -> Reach {
        Reach::Action
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let actions = json_input::list(cx, "--actions", self.actions, self.actions_file)?;
        act(cx, read([("kind", "batch".into()), ("actions", actions), ("stopOnError", (!self.keep_going).into())])?)
    }
}

/// Send one raw mouse event, for canvases and maps.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "mouse")]
#[argh(example = "tabhand mouse move 200 150\ntabhand mouse down\ntabhand mouse wheel --delta-y -120")]
pub struct MouseCommand {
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

impl Command for MouseCommand {
    fn reach(&self) -> Reach {
        Reach::Action
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let Self { event, point, button, delta_x, delta_y } = self;
        let (x, y) = match point[..] {
            [] => (None, None),
            [x, y] => (Some(x), Some(y)),
            _ => return Err(Failure::invalid("a point is two numbers, X and Y")),
        };
        Mouse { event, x, y, button, delta_x, delta_y }.start(cx)
    }
}

/// Close a tab.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "close", example = "tabhand close\ntabhand close docs")]
pub struct CloseCommand {
    /// its label, tN id or target id (default: the current tab)
    #[argh(positional)]
    tab: Option<String>,
}

impl Command for CloseCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let closed = || Output::new("closed tab").with_json(&Done::with(Nothing {}));
        match cx.with_tab(self.tab)?.scope.tab {
            Some(target_id) => cx.send(CloseTab { target_id, target_id_mode: None }, move |_, _| closed()),
            None => cx.send(Act::from(Close {}), move |_, _| closed()),
        }
    }
}
