//! The browser's processes, from spawn to the last one's exit.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStderr, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::api::{Failure, Result};
use crate::cdp::Transport;
use crate::host::env;
use crate::os::{self, BrowserChild};
use crate::runtime::task::spawn;

/// The process that writes the cookies may end a moment after the main one.
const HELPERS_EXIT_TIME: Duration = Duration::from_secs(3);
const OUTPUT_KEPT: usize = 1500;
const LONGEST_LINE: u64 = 8 << 10;

/// Dropping it kills the browser and all its helpers.
pub struct Process {
    pub pid: u32,
    child: Child,
    /// The end of the error output, once every process that shares it has exited.
    output: JoinHandle<String>,
}

impl Process {
    /// Enough to write cookies and storage on a busy machine.
    pub const CLOSING_TIME: Duration = Duration::from_secs(12);

    pub fn spawn(
        executable: &Path,
        arguments: &[OsString],
        search_path: Option<OsString>,
        secret_variables: &[String],
    ) -> Result<(Self, Transport)> {
        let spawned = os::spawn_browser(executable, &env, |command| {
            remove_secret_variables(command, secret_variables);
            command.args(arguments).envs(search_path.as_ref().map(|folders| ("PATH", folders)));
        });
        let BrowserChild { child, from_browser, to_browser } =
            spawned.map_err(Failure::while_trying(format!("start {}", executable.display())))?;
        Ok((Self::of(child), Transport::pipe(from_browser, to_browser)))
    }

    /// Starts a browser that has no pipe.
    pub fn spawn_for_person(executable: &Path, arguments: &[OsString], secret_variables: &[String]) -> Result<Self> {
        let mut command = Command::new(executable);
        remove_secret_variables(command.args(arguments), secret_variables);
        let spawned = os::spawn_undriven_browser(&mut command, &env);
        spawned.map(Self::of).map_err(Failure::while_trying(format!("start {}", executable.display())))
    }

    fn of(mut child: Child) -> Self {
        let (Some(pid), Some(errors)) = (child.id(), child.stderr.take()) else {
            unreachable!("a new browser has an id and piped error output")
        };
        Self { pid, child, output: spawn(last_output(errors)) }
    }

    /// Waits for the browser to exit, and returns whether it did so without an error.
    pub async fn wait(&mut self) -> bool {
        self.child.wait().await.is_ok_and(|status| status.success())
    }

    /// Waits up to `grace` for the browser to exit, then kills what remains. Returns whether it exited in time.
    pub async fn end(mut self, grace: Duration) -> bool {
        let exited = timeout(grace, self.child.wait()).await.is_ok();
        if !exited {
            os::kill_group(self.pid);
            let _ = timeout(HELPERS_EXIT_TIME, self.child.wait()).await;
        }
        let _ = timeout(HELPERS_EXIT_TIME, &mut self.output).await;
        exited
    }

    pub async fn kill_and_read_errors(mut self) -> String {
        os::kill_group(self.pid);
        timeout(HELPERS_EXIT_TIME, &mut self.output).await.ok().and_then(Result::ok).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        os::kill_group(self.pid);
        self.output.abort();
    }
}

fn remove_secret_variables(command: &mut Command, secret_variables: &[String]) {
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_ascii_uppercase();
        if upper.ends_with("_PROXY") || upper.starts_with("OPENCLAW_GATEWAY_") || secret_variables.contains(&upper) {
            command.env_remove(name);
        }
    }
}

/// Reads a child's error output until it closes, and returns the last part.
pub async fn last_output(errors: ChildStderr) -> String {
    let (mut errors, mut kept, mut line) = (BufReader::new(errors), Vec::new(), Vec::new());
    while (&mut errors).take(LONGEST_LINE).read_until(b'\n', &mut line).await.is_ok_and(|count| count > 0) {
        // Without a desktop, D-Bus errors would push out the line that matters.
        if !String::from_utf8_lossy(&line).contains(":ERROR:dbus/") {
            kept.extend_from_slice(&line);
            kept.drain(..kept.len().saturating_sub(OUTPUT_KEPT));
        }
        line.clear();
    }
    String::from_utf8_lossy(&kept).trim().into()
}
