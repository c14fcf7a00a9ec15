//! Commands that show what a page logged and fetched.

use argh::{ArgsInfo, FromArgs};
use serde_json::Value;

use super::output::{inline, listing};
use super::{Command, Invocation, Output, Printed, Scope};
use crate::api::fields::Count;
use crate::ops::logs;

/// Print the console's messages as JSON.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "console", example = "tabhand console --level error")]
pub struct Console {
    /// the least to show: error, warn, info or debug
    #[argh(option)]
    level: Option<String>,
    /// then empty the log
    #[argh(switch)]
    clear: bool,
}

impl Command for Console {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&logs::Console { level: self.level, clear: self.clear })?;
        // The text has to stay JSON.
        Ok(Output { warning: losses(&reply), ..Output::field(reply, "messages") })
    }
}

/// List the page's uncaught exceptions and rejections.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "errors", example = "tabhand errors --clear")]
pub struct Errors {
    /// then empty the log
    #[argh(switch)]
    clear: bool,
}

impl Command for Errors {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&logs::Errors { clear: self.clear })?;
        let text = listing(&reply["errors"], "No page errors.", |error| {
            let name = error.get("name").map(|name| format!("{}: ", inline(name))).unwrap_or_default();
            format!("{} {name}{}", inline(&error["timestamp"]), inline(&error["message"]))
        });
        Ok(with_losses(reply, text))
    }
}

/// List the tab's requests, with their status or why they failed.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "requests", example = "tabhand requests --filter /api/")]
pub struct Requests {
    /// only those whose URL or resource type holds this
    #[argh(option, arg_name = "text")]
    filter: Option<String>,
    /// then empty the log
    #[argh(switch)]
    clear: bool,
}

impl Command for Requests {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&logs::Requests { filter: self.filter, clear: self.clear })?;
        let text = listing(&reply["requests"], "No requests recorded.", request_line);
        Ok(with_losses(reply, text))
    }
}

/// What the log no longer has.
fn losses(reply: &Value) -> Option<String> {
    let dropped =
        reply.get("dropped").map(|count| format!("the log was full, and dropped {count} of its older entries"));
    let cleared = reply.get("cleared").map(|count| format!("--clear also discarded {count} not shown here"));
    dropped.into_iter().chain(cleared).reduce(|first, second| format!("{first}; {second}"))
}

fn with_losses(reply: Value, text: String) -> Output {
    let last_line = losses(&reply).map(|losses| format!("\n({losses})")).unwrap_or_default();
    Output::new(reply, text + &last_line)
}

fn request_line(request: &Value) -> String {
    let field = |name| request.get(name).map(inline);
    let outcome = request["ok"].as_bool().map(|ok| if ok { "ok" } else { "fail" }.to_owned());
    let failure = field("failureText").map(|text| format!("({text})"));
    let parts = [field("timestamp"), field("method"), field("status"), outcome, field("url"), failure];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// Wait for the next matching response, and print its body.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "responsebody", example = "tabhand responsebody /api/items --max-chars 5000")]
pub struct ResponseBody {
    /// a part of the URL, or a glob of all of it
    #[argh(positional)]
    pattern: String,
    /// cut the body here (default: 200000)
    #[argh(option, arg_name = "n")]
    max_chars: Option<std::num::NonZeroU64>,
}

impl Command for ResponseBody {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let max_chars = Count(self.max_chars.map(Into::into));
        let reply = cli.send(&logs::ResponseBody { url: self.pattern, max_chars, ..Default::default() })?;
        let response = &reply["response"];
        let cut = (response["truncated"] == true).then_some("the body was truncated; raise --max-chars");
        let binary = response.get("base64").map(|_| "the body is not text; --json gives its bytes as base64");
        let warning =
            [cut, binary].into_iter().flatten().map(String::from).reduce(|all, next| format!("{all}; {next}"));
        let body = response["body"].as_str().unwrap_or_default().to_owned();
        Ok(Output { warning, is_data: true, ..Output::new(reply, body) })
    }
}
