//! `trace` and `har`.

use argh::{ArgsInfo, FromArgs};

use super::{Command, Context, Next, Output, Reach, Simple, path_line, subcommands};
use crate::api::values::choice::choice;
use crate::api::{Engine, Result, SavedRecording, StartHar, StartTrace, StopHar, StopTrace};

/// Record what happens in the profile's browser.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "trace", example = "tabhand trace start\ntabhand trace stop --out checkout.zip")]
pub struct TraceCommand {
    #[argh(subcommand)]
    command: OfTrace,
}

impl Command for TraceCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        self.command.start(cx)
    }
}

subcommands! { OfTrace: StartTraceCommand, StopTrace }

/// Begin a trace.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "start", example = "tabhand trace start --no-snapshots")]
struct StartTraceCommand {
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
    #[argh(option, from_str_fn(choice))]
    engine: Option<Engine>,
}

impl Command for StartTraceCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let Self { no_screenshots, no_snapshots, sources, engine } = self;
        let request =
            StartTrace { screenshots: Some(!no_screenshots), snapshots: Some(!no_snapshots), sources, engine };
        cx.send(request, |request, reply| {
            let fell_back = request.engine.is_none() && reply.kind != Engine::Playwright;
            let hint = "this is tabhand's own kind of trace; for Playwright's, run `tabhand playwright install`";
            Output::new("trace started").warning(fell_back.then_some(hint)).warning(&reply.note)
        })
    }
}

impl Simple for StopTrace {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        saved("TRACE", &reply.saved)
    }
}

/// Record the requests of all tabs in a HAR file.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "har", example = "tabhand har start\ntabhand har stop --out checkout.har")]
pub struct HarCommand {
    #[argh(subcommand)]
    command: OfHar,
}

impl Command for HarCommand {
    fn reach(&self) -> Reach {
        Reach::Profile
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        self.command.start(cx)
    }
}

subcommands! { OfHar: StartHar, StopHar }

impl Simple for StartHar {
    const REACH: Reach = Reach::Profile;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new("recording started").warning(&reply.note)
    }
}

impl Simple for StopHar {
    const REACH: Reach = Reach::Profile;

    fn output(&self, reply: Self::Reply) -> Output {
        saved("HAR", &reply)
    }
}

fn saved(marker: &str, recording: &SavedRecording) -> Output {
    Output::new(format!("{marker}:{}", path_line(&recording.path)))
        .warning(&recording.note)
        .warning(recording.truncated.then_some("the recording is incomplete: some of it did not fit, or was lost"))
        .moved_aside(recording.moved_aside.as_ref())
}
