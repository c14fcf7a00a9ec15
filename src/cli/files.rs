//! Commands that move files into and out of the browser.

use argh::{ArgsInfo, FromArgs};
use serde_json::Value;

use super::aftermath::{blocking_dialogs, report};
use super::output::{inline, tell};
use super::{Command, Invocation, Output, Printed, Scope, subcommands};
use crate::api::values::refs::Ref;
use crate::ops::{Operation, download, trace, upload};
use crate::wire::reply::{downloads, items, remarks};

/// Give files to a page. Without an element, they wait for the tab's next file chooser.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "upload", example = "tabhand upload report.pdf --ref e12")]
pub struct Upload {
    /// files, or one folder, in the uploads folder, which `tabhand doctor` names
    #[argh(positional, arg_name = "path")]
    paths: Vec<String>,
    /// a file input, a drop zone, or whatever opens a chooser when it is clicked
    #[argh(option, long = "ref", arg_name = "ref")]
    trigger: Option<Ref>,
    /// a file input, which is set without a click
    #[argh(option, arg_name = "ref")]
    input_ref: Option<Ref>,
    /// a file input by CSS selector, even a hidden one
    #[argh(option, arg_name = "css")]
    element: Option<String>,
}

impl Command for Upload {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { paths, trigger, input_ref, element } = self;
        let count = paths.len();
        let request = upload::Upload { paths, r#ref: trigger, input_ref, element, ..Default::default() };
        let reply = cli.send(&request)?;
        let count = reply["filesInFolder"].as_u64().unwrap_or(count as u64);
        let verb = if reply["armed"] == true { "upload armed for" } else { "uploaded" };
        Ok(report(reply, format!("{verb} {count} file(s)")))
    }
}

/// Click an element, and save the download that it starts.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "download", example = "tabhand download e12 invoices/march.pdf")]
pub struct Download {
    /// the link or button
    #[argh(positional, arg_name = "ref")]
    target: Ref,
    /// where to put it, inside the downloads folder
    #[argh(positional)]
    path: String,
}

impl Command for Download {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        save(cli, &download::Download { r#ref: Some(self.target), path: Some(self.path), ..Default::default() })
    }
}

/// Wait for the tab's next download, and save it.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "waitfordownload", example = "tabhand waitfordownload export.csv")]
pub struct WaitForDownload {
    /// where to put it, inside the downloads folder (default: a fresh name)
    #[argh(positional)]
    path: Option<String>,
}

impl Command for WaitForDownload {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        save(cli, &download::WaitForDownload { path: self.path, ..Default::default() })
    }
}

fn save(cli: &Invocation, request: &impl Operation) -> Printed {
    let reply = cli.send(request)?;
    let text = blocking_dialogs(&reply)
        .unwrap_or_else(|| downloads(&reply).chain(remarks(&reply)).collect::<Vec<_>>().join("\n"));
    Ok(Output { warning: moved_aside(&reply["download"]), ..Output::new(reply, text) })
}

fn moved_aside(file: &Value) -> Option<String> {
    file.get("movedAside").map(|path| format!("the earlier file is now {}", inline(path)))
}

/// Says on stderr what else became of files: the reply's note, a file that was moved aside, and recordings saved.
pub(super) fn with_aside_remarks(reply: Value, text: impl Into<String>) -> Output {
    let saved =
        items(&reply["saved"]).iter().map(|path| format!("a recording was running, and is at {}", inline(path)));
    let cut =
        (reply["truncated"] == true).then(|| "the recording is incomplete: some of it did not fit, or was lost".into());
    let lines: Vec<_> =
        reply.get("note").map(inline).into_iter().chain(cut).chain(moved_aside(&reply)).chain(saved).collect();
    Output { warning: (!lines.is_empty()).then(|| lines.join("\n")), ..Output::new(reply, text) }
}

/// Record what happens in the profile's browser.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "trace", example = "tabhand trace start\ntabhand trace stop --out checkout.zip")]
pub struct Trace {
    #[argh(subcommand)]
    command: OfTrace,
}

impl Command for Trace {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        self.command.run(cli)
    }
}

subcommands! { OfTrace: .StartTrace, .StopTrace }

/// Begin a trace.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "start", example = "tabhand trace start --no-snapshots")]
struct StartTrace {
    /// leave screenshots out
    #[argh(switch)]
    no_screenshots: bool,
    /// leave copies of the page out
    #[argh(switch)]
    no_snapshots: bool,
    /// include source files, in a Playwright trace
    #[argh(switch)]
    sources: bool,
    /// playwright or tabhand (default: playwright, if it is installed)
    #[argh(option, from_str_fn(super::input::choice))]
    engine: Option<crate::ops::Engine>,
}

impl Command for StartTrace {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&trace::StartTrace {
            screenshots: Some(!self.no_screenshots),
            snapshots: Some(!self.no_snapshots),
            sources: Some(self.sources),
            engine: self.engine,
        })?;
        if self.engine.is_none() && reply["kind"] != "playwright" {
            tell("this is tabhand's own kind of trace; for Playwright's, run `tabhand playwright install`");
        }
        Ok(with_aside_remarks(reply, "trace started"))
    }
}

/// End the trace, and save it as a zip.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "stop", example = "tabhand trace stop --out checkout.zip")]
struct StopTrace {
    /// where to put it, inside the recordings folder (default: a fresh name)
    #[argh(option, arg_name = "name")]
    out: Option<String>,
}

impl Command for StopTrace {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&trace::StopTrace { path: self.out })?;
        let text = format!("TRACE:{}", inline(&reply["path"]));
        Ok(with_aside_remarks(reply, text))
    }
}
