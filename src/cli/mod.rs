//! The command line: parse, send an operation to the daemon, print.

#[cfg(test)]
mod docs_tests;
mod invocation;
mod local;
mod print;

use std::process::ExitCode;

use argh::{ArgsInfo, FromArgs};

use self::invocation::Invocation;
use self::local::{agents, ask, completions, daemon, extension, login, node, playwright, secret, state, view};
use self::print::{Format, print};
use crate::api::actions::with_actions;
use crate::api::{self, Failure, Result};
use crate::commands::arguments::Arranged;
use crate::commands::{
    Command, Output, actions, approvals, cookies, files, flow, lifecycle, navigation, page_tools, pictures, profiles,
    recordings, relay, sessions, settings, snapshot, storage, tables, tabs, video,
};
use crate::wire::control::VERSION;

/// A command of either sort: one in `commands`, or one in `local`.
trait Execute {
    fn execute(self, cli: &Invocation) -> Result<Output>;
}

impl<C: Command> Execute for C {
    fn execute(self, cli: &Invocation) -> Result<Output> {
        cli.run(self)
    }
}

/// Defines an enum of subcommands, with each variant named as its type, that executes whichever was given.
macro_rules! subcommands {
    ($name:ident: $($($module:ident)?.$command:ident),+ $(,)?) => {
        #[derive(argh::FromArgs, argh::ArgsInfo)]
        #[argh(subcommand)]
        enum $name {
            $($command($($module::)?$command)),+
        }

        impl $name {
            fn execute(self, cli: &$crate::cli::Invocation) -> $crate::api::Result<$crate::commands::Output> {
                #[allow(unused_imports)]
                use $crate::cli::{Execute as _, local::Local as _};
                match self {
                    $(Self::$command(command) => command.execute(cli)),+
                }
            }
        }
    };
}
use subcommands;

/// Lists every command, in the order of the help. Those of the actions come from their table.
macro_rules! define_top_level {
    ($($_kind:ident $_name:literal [$($action:ident)?] => $_spec:expr,)+) => {
        subcommands! { TopLevel:
            flow.RunCommand, api.GetHistory,
            api.OpenTab, api.Look, snapshot.SnapshotCommand, snapshot.FindCommand, api.ReadText, api.GetElement,
            tables.TableCommand,
            $($(actions.$action,)?)+
            api.Navigate, api.Back, api.Forward, api.Reload, navigation.DialogCommand,
            api.ListTabs, tabs.TabCommand, api.FocusTab,
            // Pictures, logs and state
            pictures.ScreenshotCommand, pictures.PdfCommand, video.VideoCommand, api.Highlight, api.Console, api.Errors, api.Requests, api.ReadRequest, api.ResponseBody,
            cookies.CookiesCommand, storage.StorageCommand, settings.SetCommand, secret.Secret, state.State, login.Login,
            api.AddRoute, api.ListRoutes, api.RemoveRoutes, api.ReadClipboard, api.ListPageTools, page_tools.CallCommand,
            // Files
            api.Upload, files.DownloadCommand, api.WaitForDownload, recordings.TraceCommand,
            // Browsers and the daemon
            api.Status, lifecycle.StartCommand, api.Stop, api.Doctor,
            api.ListProfiles, api.CreateProfile, api.DeleteProfile, api.ResetProfile,
            api.ListSessions, sessions.EndSessionCommand, extension.Extension,
            daemon.Allow, daemon.Serve, daemon.Shutdown, node.Node, api.ListNodes,
            // A person
            view.View, ask.Ask, api.ListAnnotations,
            api.ListApprovals, approvals.ApproveCommand, approvals.DenyCommand, api.WaitForApproval,
            // Other programs
            relay.CdpUrlCommand, playwright.Playwright, recordings.HarCommand,
            agents.Mcp, agents.Skill, agents.OpenApi, completions.Completions,
            profiles.SystemProfilesCommand, profiles.ImportProfileCommand, profiles.CookieSyncCommand,
        }
    };
}
with_actions!(define_top_level);

/// Drive Chromium: name what to click and type, one command at a time or in a flow.
#[derive(FromArgs, ArgsInfo)]
#[argh(usage = "<command> [<args>] [<options>]")]
#[argh(example = "tabhand open https://docs.python.org/3/
tabhand click 'Library reference' --observe
tabhand find json
tabhand history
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
    /// keep a new session to these hosts, with a copy of their logins
    #[argh(option, arg_name = "hosts")]
    sites: Vec<String>,
    /// stop a new session's writes (deny), or hold them for your approval (ask)
    #[argh(option, arg_name = "mode")]
    writes: Option<String>,
    /// let such writes pass all the same, as in 'POST **/graphql'
    #[argh(option, arg_name = "rule")]
    allow_write: Vec<String>,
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
        Err(word) => return print(usage_error(format!("the argument {word:?} is not UTF-8")), Format::Text),
    };
    match parse(&words) {
        Ok(arguments) => {
            let format = if arguments.json { Format::Json } else { Format::Text };
            print(run(arguments).unwrap_or_else(|failure| Output::failed(&failure)), format)
        }
        Err(output) => {
            let wants_json = words.iter().take_while(|word| *word != "--").any(|word| word == "--json");
            let format = if wants_json && output.failure.is_some() { Format::Json } else { Format::Text };
            print(*output, format)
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
            Err(()) => usage_error(arranged.complaint(text)),
        })
    })
}

fn run(mut arguments: Arguments) -> Result<Output> {
    match arguments.command.take() {
        Some(_) if arguments.version => Ok(usage_error("--version goes with no command".to_owned())),
        None if arguments.version => Ok(Output::plain(format!("tabhand {VERSION}"))),
        Some(command) => command.execute(&Invocation::new(arguments)?),
        None => Ok(usage_error("a command is needed, such as `tabhand open URL`; see `tabhand --help`".to_owned())),
    }
}

fn usage_error(message: String) -> Output {
    Output::failed(&Failure::invalid(message))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arranged(line: &str) -> String {
        let words: Vec<String> = line.split('|').map(String::from).collect();
        Arranged::new(&Arguments::get_args_info(), &words).map_or_else(|e| e.to_string(), |a| a.for_argh().join("|"))
    }

    #[test]
    fn flags_and_positionals_mix_freely() {
        for (given, expected) in [
            ("type|e1|--json|help|--submit", "--json|type|--submit|--|e1|help"),
            ("set|geo|-1.5|--origin=a=b|-.5", "set|geo|--origin|a=b|--|-1.5|-.5"),
            ("select|e2||-|- item|--|--json", "select|--|e2||-|- item|--json"),
            ("--url|server|wait|--url|glob|--text|--json", "--url|server|wait|--url|glob|--text|--json|--"),
            ("tabs|--url|server", "--url|server|tabs|--"),
            ("cookies|--target-id|t1|set|a|b|--url|u", "--target-id|t1|cookies|set|--url|u|--|a|b"),
            ("storage|local|set|get|set", "storage|local|set|--|get|set"),
            ("tab|-h|new", "tab|new|--help"),
            ("help|click", "click|--help"),
        ] {
            assert_eq!(arranged(given), expected);
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_likely_fix() {
        for (given, expected) in [
            ("snapshto", "unknown command snapshto; did you mean snapshot? see `tabhand --help`"),
            ("click|e1|--dubble|--x", "unknown flag --dubble; did you mean --double? see `tabhand click --help`"),
            ("tab|new|-z", "unknown flag -z; see `tabhand tab new --help`"),
            ("status|--json=yes", "--json takes no value"),
            ("open|u|--label", "--label needs a value"),
        ] {
            assert_eq!(arranged(given), expected);
        }
    }
}
