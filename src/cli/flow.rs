//! Commands that wait, run a script, or run several actions.

use argh::{ArgsInfo, FromArgs};
use serde_json::Value;

use super::aftermath::report;
use super::input::{choice, json_list};
use super::{Command, Invocation, Printed, Scope};
use crate::api::values::refs::Ref;
use crate::error::Error;
use crate::ops::Fields;
use crate::ops::act::{self, Act, Action, LoadState};
use crate::wire::reply::items;

/// Wait until every given condition holds.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "wait")]
#[argh(example = "tabhand wait --text \"Saved\"\ntabhand wait \"#main\" --url \"**/dashboard\" --load networkidle")]
pub struct Wait {
    /// a CSS selector, any match of which is visible
    #[argh(positional, arg_name = "css")]
    selector: Option<String>,
    /// this many milliseconds have passed
    #[argh(option, arg_name = "ms")]
    time: Option<u64>,
    /// this text is visible
    #[argh(option)]
    text: Option<String>,
    /// this text is not
    #[argh(option, arg_name = "text")]
    text_gone: Option<String>,
    /// the whole URL matches; * stops at a slash, and ** does not
    #[argh(option, arg_name = "glob")]
    url: Option<String>,
    /// load, domcontentloaded or networkidle
    #[argh(option, arg_name = "state", from_str_fn(choice))]
    load: Option<LoadState>,
    /// this JavaScript gives a truthy value
    #[argh(option, long = "fn", arg_name = "js")]
    script: Option<String>,
}

impl Command for Wait {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { selector, time, text, text_gone, url, load, script } = self;
        if let Some(number) = selector.as_deref().filter(|word| word.parse::<u64>().is_ok()) {
            return Err(
                Error::Invalid(format!("{number} is not a CSS selector; to pause, give --time {number}")).into()
            );
        }
        let wait = act::Wait {
            time_ms: time,
            text,
            text_gone,
            selector,
            url,
            load_state: load,
            r#fn: script,
            timeout_ms: None,
        };
        cli.act(Action::Wait(wait), "wait complete")
    }
}

/// Run JavaScript in the page, and print its result as JSON.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "evaluate")]
#[argh(example = "tabhand evaluate --fn document.title\ntabhand evaluate --fn 'el => el.href' --ref e12")]
pub struct Evaluate {
    /// a function, an expression, or statements that end in return
    #[argh(option, long = "fn", arg_name = "js")]
    script: String,
    /// an element to pass to it
    #[argh(option, long = "ref", arg_name = "ref")]
    target: Option<Ref>,
}

impl Command for Evaluate {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let reply =
            cli.perform(Action::Evaluate(act::Evaluate { r#fn: self.script, r#ref: self.target, timeout_ms: None }))?;
        let result = format!("{:#}", reply["result"]);
        Ok(report(reply, result))
    }
}

/// Run several actions in one call.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "batch")]
#[argh(
    example = "tabhand batch --actions '[{{\"kind\": \"click\", \"ref\": \"e3\"}}]'\ntabhand batch --actions-file plan.json --continue"
)]
pub struct Batch {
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

impl Command for Batch {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let actions = json_list("--actions", self.actions, self.actions_file)?;
        let success = format!("batch ran {} action(s)", items(&actions).len());
        let batch = [("kind", Value::from("batch")), ("actions", actions), ("stopOnError", (!self.keep_going).into())];
        cli.act(
            Act::from_fields(Fields::from_iter(batch.map(|(name, value)| (name.to_owned(), value))))?.action,
            success,
        )
    }
}

/// Set the size of the tab's viewport.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "resize", example = "tabhand resize 1280 720")]
pub struct Resize {
    /// in CSS pixels, from 1 to 8192
    #[argh(positional)]
    width: u32,
    /// likewise
    #[argh(positional)]
    height: u32,
}

impl Command for Resize {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { width, height } = self;
        cli.act(Action::Resize(act::Resize { width, height, timeout_ms: None }), format!("resized to {width}x{height}"))
    }
}
