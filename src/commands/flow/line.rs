//! One line of a flow: the commands that it may be, and how its variables are filled in.

use argh::{ArgsInfo, CommandInfoWithArgs, FromArgs};
use indexmap::IndexMap;
use serde_json::Value;

use crate::api::actions::with_actions;
use crate::api::{
    AddRoute, Back, Console, Errors, Failure, FocusTab, Forward, GetElement, ListAnnotations, ListPageTools,
    ListRoutes, ListTabs, Locator, Look, Navigate, OpenTab, ReadClipboard, ReadRequest, ReadText, Reload, RemoveRoutes,
    Requests, Result, Upload, Verbatim, WaitForApproval, WaitForDownload,
};
use crate::commands::actions::*;
use crate::commands::arguments::Arranged;
use crate::commands::asking::AskLine;
use crate::commands::files::DownloadCommand;
use crate::commands::navigation::DialogCommand;
use crate::commands::page_tools::CallCommand;
use crate::commands::pictures::{PdfCommand, ScreenshotCommand};
use crate::commands::settings::SetCommand;
use crate::commands::snapshot::{FindCommand, SnapshotCommand};
use crate::commands::tables::TableCommand;
use crate::commands::video::VideoCommand;
use crate::commands::{Command, subcommands};
use crate::formats::flow::{Statement, filled, unfilled, variables};
use crate::formats::framing::jsonc;
use crate::text::glob::Glob;
use crate::text::spelling::nearest;

pub type Variables = IndexMap<String, Verbatim>;

macro_rules! define_flow_commands {
    ($($_kind:ident $_name:literal [$($action:ident)?] => $_spec:expr,)+) => {
        subcommands! { FlowCommand:
            OpenTab, Navigate, Back, Forward, Reload, $($($action,)?)+ DialogCommand, Upload, DownloadCommand,
            WaitForDownload, Look, SnapshotCommand, FindCommand, ReadText, GetElement, ScreenshotCommand, PdfCommand, ListTabs,
            FocusTab, Console, Errors, Requests, ReadRequest, ListAnnotations, SetCommand, TableCommand, WaitForApproval,
            AskLine, VideoCommand, ReadClipboard, ListPageTools, CallCommand, AddRoute, ListRoutes, RemoveRoutes,
        }
    };
}
with_actions!(define_flow_commands);

/// A command, with those of the shared flags that one line may have.
#[derive(FromArgs, ArgsInfo)]
pub struct Line {
    /// the tab
    #[argh(option, arg_name = "tab")]
    pub target_id: Option<String>,
    /// how long it may wait for the page
    #[argh(option, arg_name = "ms")]
    pub timeout_ms: Option<u64>,
    /// print what it changed
    #[argh(switch)]
    pub observe: bool,
    #[argh(subcommand)]
    command: FlowCommand,
}

impl Line {
    /// `grammar` is `Line::get_args_info()`, which is slow to make.
    pub fn read(grammar: &CommandInfoWithArgs, statement: &Statement, values: &Variables) -> Result<Self> {
        let names: Vec<_> = grammar.commands.iter().map(|command| command.name).collect();
        let first = &statement.words[0];
        if !names.contains(&&**first) {
            let guess = nearest(first, &names).map(|name| format!("did you mean {name}? ")).unwrap_or_default();
            let cause = format!("a flow has no command {:.60}", unfilled(first));
            return Err(Failure::invalid(cause).advice(format!("{guess}it has {}", names.join(", "))));
        }
        // The flags are told from the arguments first, so that no value can turn into one.
        let arranged = Arranged::new(grammar, &statement.words)
            .map_err(|failure| Failure::invalid(unfilled(&failure.to_string())))?;
        let words = arranged.named_words().into_iter().map(|(word, name)| fill(word, name, values));
        let words = words.collect::<Result<Vec<_>>>()?;
        let parsed = Self::from_args(&["tabhand"], &words.iter().map(String::as_str).collect::<Vec<_>>());
        parsed.map_err(|exit| match exit.status {
            Ok(()) => Failure::invalid(format!("it asks for help, so no line was run\n{}", exit.output.trim_end())),
            Err(()) => Failure::invalid(arranged.complaint(&exit.output)),
        })
    }

    pub fn into_command(self) -> impl Command {
        self.command
    }
}

/// `name` is that of the argument in the command's help.
fn fill(word: &str, name: &str, values: &Variables) -> Result<String> {
    let Some(first) = variables(word).next() else { return Ok(word.to_owned()) };
    // `${…}` is JavaScript's own, and a value must never become code. A route's body may be a script or a page.
    if name == "js" || name == "body" {
        return match variables(word).find(|name| values.contains_key(*name)) {
            Some(name) => Err(Failure::invalid(format!("${{{name}}} cannot go into a script, where it would be code"))),
            None => Ok(unfilled(word)),
        };
    }
    if let Some(missing) = variables(word).find(|name| !values.contains_key(*name)) {
        return Err(Failure::invalid(format!("${{{missing}}} has no value"))
            .advice(format!("give --var {missing}=VALUE, or vars")));
    }
    let plain = |text: &str| filled(text, |name| values.get(name).map(|value| value.0.clone()).unwrap_or_default());
    let target = |text: &str| match text.parse() {
        Ok(Locator::Name(name)) => name.map_text(plain).map(|name| name.to_string()),
        other => other.map(|locator| locator.to_string()),
    };
    let unusable = |cause: String| Failure::invalid(format!("the {name} with ${{{first}}} {}", unfilled(&cause)));
    match name {
        "target" | "end-target" => target(word).map_err(unusable),
        "json" => {
            let mut json =
                jsonc::parse(word).map_err(|_| unusable("is not JSON; a variable goes inside a string".into()))?;
            fill_json(&mut json, false, &|text, is_target| if is_target { target(text) } else { Ok(plain(text)) })
                .map_err(unusable)?;
            Ok(json.to_string())
        }
        "glob" => Ok(filled(word, |name| values.get(name).map(|value| Glob::escaped(&value.0)).unwrap_or_default())),
        _ => Ok(plain(word)),
    }
}

fn fill_json(
    json: &mut Value,
    is_target: bool,
    fill: &dyn Fn(&str, bool) -> Result<String, String>,
) -> Result<(), String> {
    match json {
        Value::String(text) => fill(text, is_target).map(|filled| *text = filled),
        Value::Array(items) => items.iter_mut().try_for_each(|item| fill_json(item, false, fill)),
        Value::Object(fields) => fields.iter_mut().try_for_each(|(name, value)| match value {
            Value::String(script) if name == "fn" => {
                *script = unfilled(script);
                Ok(())
            }
            _ => fill_json(value, Locator::is_field(name), fill),
        }),
        _ => Ok(()),
    }
}
