//! Commands that work the keyboard and form fields.

use argh::{ArgsInfo, FromArgs};
use serde_json::Value;

use super::input::json_list;
use super::{Command, Invocation, Printed, Scope};
use crate::api::fields::Verbatim;
use crate::api::values::refs::Ref;
use crate::ops::Fields;
use crate::ops::act::{self, Act, Action};
use crate::wire::reply::items;

/// Replace a field's text.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "type", example = "tabhand type e3 \"hello world\" --submit")]
pub struct Type {
    /// the element, as a snapshot names it: e12, or just 12
    #[argh(positional, arg_name = "ref")]
    target: Ref,
    /// the new text; it may be empty
    #[argh(positional)]
    text: String,
    /// press Enter afterwards
    #[argh(switch)]
    submit: bool,
    /// add to what the field holds, one key at a time
    #[argh(switch)]
    slowly: bool,
}

impl Command for Type {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { target, text, submit, slowly } = self;
        let typing = act::Type { r#ref: Some(target), text: Verbatim(text), submit, slowly, ..Default::default() };
        cli.act(Action::Type(typing), format!("typed into ref {target}"))
    }
}

/// Press a key or a chord.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "press", example = "tabhand press Enter\ntabhand press Control+Shift+T")]
pub struct Press {
    /// a key's name or a character, after any modifiers joined by +
    #[argh(positional)]
    key: String,
}

impl Command for Press {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let success = format!("pressed {}", self.key);
        cli.act(Action::Press(act::Press { key: Verbatim(self.key), ..Default::default() }), success)
    }
}

/// Choose options of a list.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "select", example = "tabhand select e5 Small Large")]
pub struct Select {
    /// the element, as a snapshot names it: e12, or just 12
    #[argh(positional, arg_name = "ref")]
    target: Ref,
    /// the value or label of each option
    #[argh(positional)]
    values: Vec<String>,
}

impl Command for Select {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let success = format!("selected {}", self.values.join(", "));
        let values = self.values.into_iter().map(Verbatim).collect();
        cli.act(Action::Select(act::Select { r#ref: Some(self.target), values, ..Default::default() }), success)
    }
}

/// Fill several fields, in order.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "fill", example = "tabhand fill --fields '[{{\"ref\": \"e3\", \"value\": \"Ada\"}}]'")]
pub struct Fill {
    /// a JSON array of objects with ref, value and, for a checkbox or radio, type
    #[argh(option, arg_name = "json")]
    fields: Option<String>,
    /// a file that holds the array, or - for stdin
    #[argh(option, arg_name = "file")]
    fields_file: Option<String>,
}

impl Command for Fill {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let fields = json_list("--fields", self.fields, self.fields_file)?;
        let success = format!("filled {} field(s)", items(&fields).len());
        let fill = Fields::from_iter([("kind".to_owned(), Value::from("fill")), ("fields".to_owned(), fields)]);
        cli.act(Act::from_fields(fill)?.action, success)
    }
}
