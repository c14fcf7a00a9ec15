//! The commands that go to a daemon: from their words to a call, and from its reply to text.
//!
//! Nothing here does any I/O. A command says what to send and how to go on, and whoever runs it does the sending.
//! A request whose fields are its command's arguments derives `FromArgs` in `api`, and needs only its wording here.

pub mod action_text;
pub mod actions;
pub mod annotations;
pub mod approvals;
pub mod arguments;
pub mod asking;
pub mod clipboard;
pub mod cookies;
pub mod files;
pub mod flow;
pub mod json_input;
pub mod lifecycle;
pub mod logs;
pub mod mocks;
pub mod navigation;
pub mod nodes;
mod out_file;
mod output;
pub mod page_tools;
pub mod pictures;
pub mod profiles;
pub mod reading;
pub mod recordings;
pub mod relay;
mod secrets;
pub mod sessions;
pub mod settings;
pub mod snapshot;
pub mod storage;
pub mod tables;
pub mod tabs;
pub mod video;

pub use output::{Output, listing, path_line};

pub trait Command {
    /// Which of the shared flags it takes.
    fn reach(&self) -> Reach;

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>>;
}

/// A command that is its own request, and sends nothing else.
pub trait Simple: Request {
    const REACH: Reach;

    fn output(&self, reply: Self::Reply) -> Output;
}

impl<R: Simple> Command for R {
    fn reach(&self) -> Reach {
        R::REACH
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        cx.send(self, |request, reply| request.output(reply))
    }
}

/// What a command works on. Each takes the shared flags of those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reach {
    Machine,
    Profile,
    /// It makes its own tab, and waits for a page.
    NewTab,
    Tab,
    /// It changes the page.
    Action,
}

/// What a command needs done next.
pub enum Next<'a> {
    /// Send the call, and hand its outcome to the function.
    Send(Call, Box<dyn FnOnce(Result<String>) -> Result<Next<'a>> + Send + 'a>),
    Print(Output),
}

/// What a command may ask of the machine that it runs on. Whoever runs it decides which paths are allowed.
pub trait Surroundings: Sync {
    /// Reads a file, or stdin for `-`.
    fn read(&self, path: &str) -> Result<Text>;
    /// Fails if `save` would refuse any path, so that a command can be refused before it is sent.
    fn check_saving(&self) -> Result<()> {
        Ok(())
    }
    /// Writes a file. If another had its name, this gives where that one went.
    fn save(&self, path: &Path, content: &[u8]) -> Result<Option<PathBuf>>;
    fn absolute(&self, path: &str) -> Result<PathBuf>;
    /// The config's `snapshotDefaults.mode` is `efficient`.
    fn prefers_efficient_snapshots(&self) -> Result<bool>;
    /// Whether this machine's config governs the call, and refuses this address.
    fn denies(&self, url: &str) -> bool;
    /// Only the command line's own process has these. Elsewhere a path goes to the daemon, which checks it.
    fn own_files(&self) -> Option<&dyn OwnFiles> {
        None
    }
}

/// Files at any path.
pub trait OwnFiles: Sync {
    fn read_bytes(&self, path: &Path, max_bytes: u64) -> Result<Vec<u8>>;
    /// Whether the paths in a reply are on this machine.
    fn shares_disk_with_daemon(&self) -> bool;
    /// Does nothing if both paths are of one file.
    fn remove_daemons_copy(&self, path: &Path, ours: &Path);
    /// If that fails, saving the file will say why.
    fn make_folders_for(&self, file: &Path);
    /// How large a picture may be that goes into a request.
    fn max_picture_bytes(&self) -> u64;
}

#[derive(Clone)]
pub struct Context<'a> {
    /// From the shared flags.
    pub scope: Scope,
    /// `--timeout`, which cancels the call.
    pub patience_ms: Option<u64>,
    pub surroundings: &'a dyn Surroundings,
}

impl Context<'_> {
    /// Sends one request, and words its reply. `--json` prints the reply as it came, unless the output has its own.
    pub fn send<'a, R: Request>(
        &self,
        request: R,
        word: impl FnOnce(R, R::Reply) -> Output + Send + 'a,
    ) -> Result<Next<'a>> {
        self.send_then(request, |request, reply, json| Ok(Next::Print(word(request, reply).or_json(json))))
    }

    /// Sends one request, and goes on with its reply, both typed and as JSON.
    pub fn send_then<'a, R: Request>(
        &self,
        request: R,
        then: impl FnOnce(R, R::Reply, String) -> Result<Next<'a>> + Send + 'a,
    ) -> Result<Next<'a>> {
        let call = Call::new(&request, &self.scope);
        // The API would take it as a limit on the whole call, but on the command line that is `--timeout`.
        if self.scope.timeout_ms.is_some() && R::OPERATION.route().spec_for(&call.body).timeout.is_none() {
            return Err(inapplicable("--timeout-ms"));
        }
        Ok(Next::Send(call, Box::new(|outcome| outcome.and_then(|json| then(request, decode(&json)?, json)))))
    }

    pub fn with_scope(&self, change: impl FnOnce(&mut Scope)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.scope);
        changed
    }

    /// For commands that take their tab as an argument.
    pub fn with_tab(&self, argument: Option<String>) -> Result<Self> {
        match (argument, &self.scope.tab) {
            (Some(_), Some(_)) => Err(Failure::invalid("name the tab once: as an argument, or by --target-id")),
            (Some(tab), _) if tab.trim().is_empty() => Err(blank_tab()),
            (argument, _) => Ok(self.with_scope(|scope| scope.tab = argument.or(scope.tab.take()))),
        }
    }

    /// For commands that have no `--timeout-ms` in OpenClaw, which passes `--timeout` on to the page instead.
    pub fn with_patience_as_timeout(&self) -> Self {
        self.with_scope(|scope| scope.timeout_ms = scope.timeout_ms.or(self.patience_ms))
    }
}

impl<'a> Next<'a> {
    /// The daemon never repeats a denied host. If it is the one that the user has just typed, the remedy can name it.
    pub fn naming_host(self, url: String, cx: &'a Context) -> Self {
        let Self::Send(call, then) = self else { return self };
        let name_host = move |failure| match url::Url::parse(&url) {
            Ok(parsed) if cx.surroundings.denies(&url) => crate::policy::with_host_to_allow(failure, &parsed),
            _ => failure,
        };
        Self::Send(call, Box::new(|outcome| then(outcome.map_err(name_host))))
    }
}

pub fn inapplicable(flag: &str) -> Failure {
    Failure::invalid(format!("{flag} does not apply to this command"))
}

/// The API takes a blank handle for the current tab, but here it is likely a script's variable that was never set.
pub fn blank_tab() -> Failure {
    Failure::invalid("the tab's name is empty").advice("leave it out to mean the current tab")
}

/// Defines an enum of subcommands, with each variant named as its type, that stands for whichever was given.
macro_rules! subcommands {
    ($name:ident: $($command:ident),+ $(,)?) => {
        #[derive(argh::FromArgs, argh::ArgsInfo)]
        #[argh(subcommand)]
        enum $name {
            $($command($command)),+
        }

        impl $crate::commands::Command for $name {
            fn reach(&self) -> $crate::commands::Reach {
                match self {
                    $(Self::$command(command) => command.reach()),+
                }
            }

            fn start<'a>(self, cx: &'a $crate::commands::Context) -> $crate::api::Result<$crate::commands::Next<'a>> {
                match self {
                    $(Self::$command(command) => command.start(cx)),+
                }
            }
        }
    };
}
use std::path::{Path, PathBuf};

use subcommands;

use crate::api::reply::decode;
use crate::api::{Call, Failure, Request, Result, Scope};
use crate::formats::framing::text::Text;
