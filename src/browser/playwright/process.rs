//! The sidecar's process, and the calls that wait for its replies.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::install::Playwright;
use super::protocol::{Reply, Request};
use crate::api::{Failure, Result};
use crate::browser::launch::last_output;
use crate::browser::relay::Relay;
use crate::host::folders::make_private;
use crate::host::home::Home;
use crate::host::{log, random};
use crate::os;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

/// The sidecar answers at most a second after a call's timeout. If it is this much later, it has hung.
const GRACE_TIME: Duration = Duration::from_secs(5);
/// How long to wait for the stderr of a sidecar that crashed.
const STDERR_TIME: Duration = Duration::from_secs(1);
const LONGEST_REPLY: u64 = 1 << 20;
const UNSENT_REQUESTS: usize = 1024;

pub struct Sidecar {
    /// Playwright's temporary folder. Its files are not masked, so the next daemon deletes it if it was left behind.
    temp_dir: PathBuf,
    requests: mpsc::Sender<String>,
    state: Mutex<State>,
}

struct State {
    last_id: u64,
    waiting: HashMap<u64, oneshot::Sender<Option<String>>>,
    /// The process, or the reason why it ended.
    running: Result<Running>,
}

struct Running {
    child: Child,
    _relay: Relay,
}

impl Sidecar {
    pub(super) fn spawn(playwright: &Playwright, home: &Home, relay: Relay) -> Result<Arc<Self>> {
        let temp_dir = home.unfinished_dir().join(format!("playwright-{}", random::hex(6)));
        let mut command = Command::from(playwright.command("sidecar.mjs")?);
        make_private(&temp_dir)?;
        command.arg(&temp_dir).env("TMPDIR", &temp_dir);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let spawned = os::spawn_group(&mut command).inspect_err(|_| drop(std::fs::remove_dir(&temp_dir)));
        let mut child = spawned.map_err(Failure::while_trying("start node"))?;
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("a new child has the pipes that were asked for")
        };
        let (requests, unsent) = mpsc::channel(UNSENT_REQUESTS);
        let state = State { last_id: 0, waiting: HashMap::new(), running: Ok(Running { child, _relay: relay }) };
        let sidecar = Arc::new(Self { temp_dir, requests, state: state.into() });
        let (reader, stderr) = (Arc::downgrade(&sidecar), spawn(last_output(errors)));
        spawn(write(input, unsent));
        spawn(async move {
            let end = |what_it_did: &str| drop(reader.upgrade().inspect(|sidecar| sidecar.end(what_it_did)));
            if Self::read(&reader, output).await {
                return end("printed something other than a reply");
            }
            let stderr = timeout(STDERR_TIME, stderr).await.ok().and_then(Result::ok).unwrap_or_default();
            let cause = stderr.lines().rfind(|line| line.contains("Error")).map(|line| format!(" ({})", line.trim()));
            end(&format!("crashed{}", cause.unwrap_or_default()));
        });
        Ok(sidecar)
    }

    pub fn temp_dir(&self) -> &Path {
        &self.temp_dir
    }

    /// Fails with the reason if the sidecar has ended.
    pub fn check(&self) -> Result<()> {
        self.state.locked().running.as_ref().map(drop).map_err(Clone::clone)
    }

    /// Dropping the future cancels the request.
    pub async fn call(&self, request: &Request<'_>, limit: Duration) -> Result<()> {
        let (sender, reply) = oneshot::channel();
        let id = self.send(request, limit, Some(sender))?;
        let _cancel = CancelOnDrop(self, id);
        match timeout(limit + GRACE_TIME, reply).await {
            Ok(Ok(None)) => return Ok(()),
            Ok(Ok(Some(error))) => return Err(Failure::act_failed(format!("Playwright: {error}"))),
            Ok(Err(_)) => {}
            Err(_) => self.end("hung"),
        }
        self.check()
    }

    /// Sends a request without waiting for its reply.
    pub fn post(&self, request: &Request<'_>) {
        let _ = self.send(request, GRACE_TIME, None);
    }

    fn send(
        &self,
        request: &Request<'_>,
        limit: Duration,
        caller: Option<oneshot::Sender<Option<String>>>,
    ) -> Result<u64> {
        let mut state = self.state.locked();
        state.last_id += 1;
        let id = state.last_id;
        let line = request.line(id, limit).map_err(Failure::while_trying("encode a request for Playwright"))?;
        state.waiting.extend(caller.map(|caller| (id, caller)));
        drop(state);
        if let Err(mpsc::error::TrySendError::Full(_)) = self.requests.try_send(line) {
            self.end("stopped reading");
        }
        self.check().map(|()| id)
    }

    /// Hands each reply to its caller until the output ends. Returns true if it stopped at a line that is not a reply.
    async fn read(this: &Weak<Self>, output: ChildStdout) -> bool {
        let (mut output, mut line) = (BufReader::new(output), Vec::new());
        while (&mut output).take(LONGEST_REPLY).read_until(b'\n', &mut line).await.is_ok_and(|count| count > 0) {
            let Some(Reply { id, error }) = Reply::read(&line) else { return true };
            this.upgrade().and_then(|this| this.state.locked().waiting.remove(&id)).map(|caller| caller.send(error));
            line.clear();
        }
        false
    }

    /// Kills it, and fails its calls with "the Playwright sidecar WHAT_IT_DID".
    pub(super) fn end(&self, what_it_did: &str) {
        let mut state = self.state.locked();
        let Ok(running) = &state.running else { return };
        running.child.id().inspect(|pid| os::kill_group(*pid));
        let error =
            Failure::failed(format!("the Playwright sidecar {what_it_did}")).advice("the next call starts a new one");
        log::info(&error);
        state.running = Err(error);
        state.waiting.clear();
        let _ = std::fs::remove_dir_all(&self.temp_dir);
    }
}

impl Drop for Sidecar {
    fn drop(&mut self) {
        self.end("was stopped");
    }
}

struct CancelOnDrop<'a>(&'a Sidecar, u64);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        let was_waiting = self.0.state.locked().waiting.remove(&self.1).is_some();
        if was_waiting {
            self.0.post(&Request::Cancel { call: self.1 });
        }
    }
}

async fn write(mut input: ChildStdin, mut unsent: mpsc::Receiver<String>) {
    while let Some(line) = unsent.recv().await
        && input.write_all(line.as_bytes()).await.is_ok()
    {}
}
