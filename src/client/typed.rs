//! The client that other Rust programs use.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::LocalDaemon;
use crate::api::actions::Action;
use crate::api::reply::{Common, decode};
use crate::api::{Act, ActReply, Call, OnTab, Request, Result, Scope};
use crate::host::home::Home;
use crate::runtime::sync::Locked;

/// A program that never takes its notices must not gather them for ever.
const LONGEST_NOTICE: usize = 8000;

/// Sends requests to this machine's daemon, and starts one if none runs.
///
/// It shares the daemon, and so the browser and its tabs, with the `tabhand` command. The daemon outlives the client.
/// A client is cheap to clone, and its clones can send at the same time.
///
/// ```no_run
/// use tabhand::Client;
/// use tabhand::api::actions::Click;
/// use tabhand::api::{OpenTab, ReadText, Scope, Snapshot};
///
/// let (client, scope) = (Client::local()?, Scope::default());
/// client.send(&scope, &OpenTab::new("https://example.com/"))?;
/// let page = client.send(&scope, &Snapshot::default())?;
/// if let Some(link) = page.find("link", "Learn more") {
///     client.act(&scope, Click::new(link))?;
/// }
/// println!("{}", client.send(&scope, &ReadText::default())?.text);
/// # Ok::<(), tabhand::api::Failure>(())
/// ```
#[derive(Clone, Debug)]
pub struct Client {
    daemon: LocalDaemon,
    /// By session. The daemon gives each notice only once.
    notices: Arc<Mutex<HashMap<String, String>>>,
}

impl Client {
    /// A client of the home folder that the command line would use: `TABHAND_HOME`, or else `~/.tabhand`.
    ///
    /// It starts a daemon with the `tabhand` on `PATH`, which must be of this crate's version.
    pub fn local() -> Result<Self> {
        Home::from_env().map(Self::of_program_on_path)
    }

    /// As [`local`](Self::local), for another home folder.
    pub fn in_home(folder: impl AsRef<Path>) -> Result<Self> {
        Home::in_folder(folder.as_ref()).map(Self::of_program_on_path)
    }

    /// Starts the daemon with this `tabhand` program, in place of the one on `PATH`.
    pub fn with_program(mut self, program: impl Into<PathBuf>) -> Self {
        self.daemon.program = Some(program.into());
        self
    }

    fn of_program_on_path(home: Home) -> Self {
        Self::of(LocalDaemon::new(home)).with_program("tabhand")
    }

    pub(crate) fn of(daemon: LocalDaemon) -> Self {
        Self { daemon, notices: Arc::default() }
    }

    /// Sends a request, and blocks until its reply comes.
    ///
    /// A reply can tell of less than success, as when a dialog holds the page: see [`Effects`](crate::api::Effects).
    pub fn send<R: Request>(&self, scope: &Scope, request: &R) -> Result<R::Reply> {
        let json = self.daemon.send(&Call::new(request, scope), None)?;
        self.read_common(scope, &json)?;
        decode(&json)
    }

    /// As [`send`](Self::send), inside a tokio runtime. Dropping the future cancels the call.
    pub async fn send_async<R: Request>(&self, scope: &Scope, request: &R) -> Result<R::Reply> {
        decode(&self.call_async(scope, Call::new(request, scope)).await?.0)
    }

    /// Performs an action, and fails unless all of it was done.
    ///
    /// To see how far a batch came, [`send`](Self::send) it as an [`Act`] instead.
    pub fn act(&self, scope: &Scope, action: impl Into<Action>) -> Result<OnTab<ActReply>> {
        let reply = self.send(scope, &Act::from(action))?;
        reply.failure().map_or(Ok(reply), Err)
    }

    /// Says once what replies have told a session: that it has lost its tabs and cookies, or what it has run into at
    /// its bounds.
    pub fn take_session_notice(&self, session: &str) -> Option<String> {
        self.notices.locked().remove(session)
    }

    pub(crate) async fn call_async(&self, scope: &Scope, call: Call) -> Result<(String, Common)> {
        let json = self.daemon.send_async(call).await?;
        self.read_common(scope, &json).map(|common| (json, common))
    }

    fn read_common(&self, scope: &Scope, json: &str) -> Result<Common> {
        let mut common: Common = decode(json)?;
        if let Some((session, notice)) = scope.session.clone().zip(common.session_notice.take()) {
            let mut notices = self.notices.locked();
            let earlier = notices.remove(&session).filter(|earlier| earlier.len() < LONGEST_NOTICE);
            notices.insert(session, earlier.map(|earlier| format!("{earlier}; ")).unwrap_or_default() + &notice);
        }
        Ok(common)
    }
}
