//! The tools that a page offers through WebMCP.

use argh::{ArgsInfo, FromArgs};
use serde_json::Value;

use super::action_text::Report;
use super::{Command, Context, Next, Output, Reach, Simple, json_input, listing};
use crate::api::{CallPageTool, Failure, ListPageTools, PageTool, Result};
use crate::text::quote::{inert, quoted};

impl Simple for ListPageTools {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(lines(&reply.tools)).warning(&reply.note)
    }
}

/// A line for each tool.
pub fn lines(tools: &[PageTool]) -> String {
    listing(tools, "the page offers no tools", |PageTool { name, description, input_schema, frame }| {
        let place = frame.as_ref().map(|origin| format!(" (in a frame of {})", inert(origin))).unwrap_or_default();
        format!("{}{place} {} input: {}", inert(name), quoted(description), inert(&input_schema.to_string()))
    })
}

/// Run a tool that the page offers through WebMCP.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "call", example = "tabhand call reserve '{{\"seats\": 2}}'")]
pub struct CallCommand {
    /// as `tools` lists it
    #[argh(positional)]
    name: String,
    /// its arguments, as a JSON object
    #[argh(positional, arg_name = "json")]
    input: Option<String>,
}

impl Command for CallCommand {
    fn reach(&self) -> Reach {
        Reach::Action
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let Value::Object(input) = json_input::argument("the input", self.input.as_deref().unwrap_or("{}"))? else {
            return Err(Failure::invalid("the input must be a JSON object, such as {\"seats\": 2}"));
        };
        cx.send(CallPageTool { name: self.name, input }, |call, reply| {
            Report::from(&*reply).output(match &reply.result {
                Some(result) => inert(&result.to_string()).into_owned(),
                None => format!("called {}", inert(&call.name)),
            })
        })
    }
}
