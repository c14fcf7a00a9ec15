//! The command line: parse, send an operation to the daemon, print.

mod aftermath;
mod agents;
mod arguments;
mod completions;
mod daemon;
mod doctor;
mod extension;
mod files;
mod flow;
mod forms;
mod har;
mod input;
mod invocation;
mod lifecycle;
mod logs;
#[cfg(test)]
mod manual;
mod navigation;
mod nodes;
mod output;
mod pictures;
mod playwright;
mod pointer;
mod profiles;
mod reading;
mod sessions;
mod settings;
mod state;
mod tabs;
mod view;

use std::process::ExitCode;

use self::arguments::Arranged;
use self::invocation::{Invocation, Scope};
use self::output::{Format, Output, Printed};
use argh::{ArgsInfo, FromArgs};

use crate::error::Error;
use crate::wire::control::VERSION;

trait Command {
    /// Which of the shared flags it takes.
    const SCOPE: Scope;
    /// Those that it takes beyond its scope.
    const ALSO_TAKES: &[&str] = &[];

    fn run(self, cli: &Invocation) -> Printed;
}

/// Defines an enum of subcommands, each variant named as its type, and runs whichever was given.
macro_rules! subcommands {
    ($name:ident: $($($module:ident)?.$command:ident),+ $(,)?) => {
        #[derive(argh::FromArgs, argh::ArgsInfo)]
        #[argh(subcommand)]
        enum $name {
            $($command($($module::)?$command)),+
        }

        impl $name {
            fn run(self, cli: &$crate::cli::Invocation) -> $crate::cli::Printed {
                match self {
                    $(Self::$command(command) => cli.run(command)),+
                }
            }
        }
    };
}
use subcommands;

// In the order of the help.
subcommands! { TopLevel:
    tabs.Open,
    reading.Snapshot, reading.Find, reading.Text, reading.Get,
    // Acting
    pointer.Click, forms.Type, forms.Press, forms.Select, forms.Fill, pointer.Hover, pointer.Drag, pointer.Scroll,
    pointer.ScrollIntoView, pointer.ClickCoords, pointer.Mouse, flow.Wait, flow.Evaluate, flow.Batch, flow.Resize,
    navigation.Navigate, navigation.Back, navigation.Forward, navigation.Reload, navigation.Dialog,
    tabs.Tabs, tabs.Tab, tabs.Focus, tabs.Close,
    // Pictures, logs and state
    pictures.Screenshot, pictures.Pdf, pictures.Highlight, logs.Console, logs.Errors, logs.Requests, logs.ResponseBody,
    state.Cookies, state.Storage, settings.Set,
    // Files
    files.Upload, files.Download, files.WaitForDownload, files.Trace,
    // Browsers and the daemon
    lifecycle.Status, lifecycle.Start, lifecycle.Stop, doctor.Doctor,
    profiles.Profiles, profiles.CreateProfile, profiles.DeleteProfile, lifecycle.ResetProfile,
    sessions.Sessions, sessions.EndSession, extension.Extension,
    daemon.Allow, daemon.Serve, daemon.Shutdown, nodes.Node, nodes.Nodes,
    // A person
    view.View, view.Annotations,
    // Other programs
    playwright.CdpUrl, playwright.Playwright, har.Har,

    agents.Mcp, agents.Skill,
    completions.Completions,
    profiles.SystemProfiles, profiles.ImportProfile, profiles.CookieSync,
}

/// Drive Chromium: take a snapshot, get refs, act on them.
#[derive(FromArgs, ArgsInfo)]
#[argh(usage = "<command> [<args>] [<options>]")]
#[argh(example = "tabhand open https://docs.python.org/3/
tabhand snapshot --interactive
tabhand type e3 json --submit
tabhand click e41
tabhand screenshot")]
#[argh(note = "The options above may stand anywhere. `tabhand COMMAND --help` gives a command's own, with examples.")]
struct Arguments {
    /// print the reply as JSON
    #[argh(switch)]
    json: bool,
    /// the tab, by label, tN id or target id (default: the current one)
    #[argh(option, arg_name = "tab")]
    target_id: Option<String>,
    /// how long a command on a tab may wait for the page
    #[argh(option, arg_name = "ms")]
    timeout_ms: Option<u64>,
    /// after an action or navigation, print what changed in the page
    #[argh(switch)]
    observe: bool,
    /// the profile to use, in place of the default one
    #[argh(option, arg_name = "name")]
    browser_profile: Option<String>,
    /// work apart from others, with a current tab of its own (default: $TABHAND_SESSION)
    #[argh(option, arg_name = "name")]
    session: Option<String>,
    /// give the session its own cookies and storage (default: $TABHAND_ISOLATED)
    #[argh(switch)]
    isolated: bool,
    /// cancel the call after this long (default: its own limits end it)
    #[argh(option, arg_name = "ms")]
    timeout: Option<u64>,
    /// use the server at this http(s) or ws(s) address
    #[argh(option)]
    url: Option<String>,
    /// that server's secret (default: $OPENCLAW_GATEWAY_TOKEN, or the config's)
    #[argh(option)]
    token: Option<String>,
    /// use the browser of this node
    #[argh(option, arg_name = "name")]
    node: Option<String>,
    /// use the daemon's own browser, even if the config names a node
    #[argh(switch)]
    host: bool,
    /// accepted for OpenClaw's scripts; changes nothing
    #[argh(switch, hidden_help)]
    _expect_final: bool,
    /// print the version
    #[argh(switch)]
    version: bool,
    #[argh(subcommand)]
    command: Option<TopLevel>,
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let words: Result<Vec<_>, _> = std::env::args_os().skip(1).map(|word| word.into_string()).collect();
    let words = match words {
        Ok(words) => words,
        Err(word) => return usage_error(format!("the argument {word:?} is not UTF-8")).print(Format::Text),
    };
    match parse(&words) {
        Ok(arguments) => {
            let format = if arguments.json { Format::Json } else { Format::Text };
            run(arguments).unwrap_or_else(|failure| Output::failed(&failure)).print(format)
        }
        Err(output) => {
            let wants_json = words.iter().take_while(|word| *word != "--").any(|word| word == "--json");
            let format = if wants_json && output.failure.is_some() { Format::Json } else { Format::Text };
            output.print(format)
        }
    }
}

/// The error is what to print instead of running a command: help, or a complaint.
fn parse(words: &[String]) -> Result<Arguments, Box<Output>> {
    let arranged =
        Arranged::new(&Arguments::get_args_info(), words).map_err(|error| Box::new(usage_error(error.to_string())))?;
    Arguments::from_args(&["tabhand"], &arranged.for_argh()).map_err(|exit| {
        let text = exit.output.trim_end();
        Box::new(match exit.status {
            Ok(()) if arranged.path.is_empty() => Output::plain(text),
            Ok(()) => Output::plain(format!("{text}\n\n`tabhand --help` lists shared options, such as --target-id.")),
            Err(()) => {
                let complaint = text.split_whitespace().collect::<Vec<_>>().join(" ");
                usage_error(format!("{}; {}", complaint.trim_end_matches('.'), arranged.advice()))
            }
        })
    })
}

fn run(mut arguments: Arguments) -> Printed {
    match arguments.command.take() {
        Some(_) if arguments.version => Ok(usage_error("--version goes with no command".to_owned())),
        None if arguments.version => Ok(Output::plain(format!("tabhand {VERSION}"))),
        Some(command) => command.run(&Invocation::new(arguments)?),
        None => Ok(usage_error("a command is needed, such as `tabhand open URL`; see `tabhand --help`".to_owned())),
    }
}

fn usage_error(message: String) -> Output {
    Output::failed(&Error::Invalid(message).into())
}
