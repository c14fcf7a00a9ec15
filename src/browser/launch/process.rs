//! The browser's processes, from spawn to the last one's exit.

use std::ffi::OsString;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStderr, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::api::{Failure, Result};
use crate::cdp::Transport;
use crate::host::{env, os};
use crate::runtime::task::spawn;

/// Chromium reads descriptor 3 and writes 4, and exits when they close: so it never outlives us.
const ONTO_PIPE_DESCRIPTORS: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
/// The process that writes the cookies may end a moment after the main one.
const HELPERS_TIME: Duration = Duration::from_secs(3);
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
    pub fn spawn(
        executable: &Path,
        arguments: &[OsString],
        search_path: Option<OsString>,
        secret_variables: &[String],
    ) -> Result<(Self, Transport)> {
        let mut command = Command::new("/bin/sh");
        command.arg("-c").arg(ONTO_PIPE_DESCRIPTORS).arg(executable).args(arguments);
        // In a group of its own, Ctrl-C reaches only us, and we close it in good order.
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        set_environment(&mut command, secret_variables);
        command.envs(search_path.map(|folders| ("PATH", folders)));
        let mut child = command.spawn().map_err(Failure::while_trying(format!("start {}", executable.display())))?;
        let (Some(pid), Some(input), Some(output), Some(errors)) =
            (child.id(), child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("a new child has an id, and the pipes that were asked for")
        };
        Ok((Self { pid, child, output: spawn(last_output(errors)) }, Transport::pipe(output, input)))
    }

    /// Gives the browser `grace` to leave by itself, then kills what remains. Returns whether it left.
    pub async fn end(mut self, grace: Duration) -> bool {
        let left = timeout(grace, self.child.wait()).await.is_ok();
        if !left {
            os::kill_group(self.pid);
            let _ = timeout(HELPERS_TIME, self.child.wait()).await;
        }
        let _ = timeout(HELPERS_TIME, &mut self.output).await;
        left
    }

    pub async fn last_words(mut self) -> String {
        os::kill_group(self.pid);
        timeout(HELPERS_TIME, &mut self.output).await.ok().and_then(Result::ok).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        os::kill_group(self.pid);
        self.output.abort();
    }
}

fn set_environment(command: &mut Command, secret_variables: &[String]) {
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_ascii_uppercase();
        if upper.ends_with("_PROXY") || upper.starts_with("OPENCLAW_GATEWAY_") || secret_variables.contains(&upper) {
            command.env_remove(name);
        }
    }
    // In any other locale, Chromium cannot name files outside ASCII.
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(env).unwrap_or_default();
    if cfg!(target_os = "linux") && !locale.to_ascii_lowercase().replace('-', "").contains("utf8") {
        command.env_remove("LC_ALL").env("LC_CTYPE", "C.UTF-8");
    }
}

/// Reads a child's error output until it closes, and gives its end.
pub async fn last_output(errors: ChildStderr) -> String {
    let (mut errors, mut kept, mut line) = (BufReader::new(errors), Vec::new(), Vec::new());
    while (&mut errors).take(LONGEST_LINE).read_until(b'\n', &mut line).await.is_ok_and(|count| count > 0) {
        // Without a desktop, complaints about D-Bus would push out the line that matters.
        if !String::from_utf8_lossy(&line).contains(":ERROR:dbus/") {
            kept.extend_from_slice(&line);
            kept.drain(..kept.len().saturating_sub(OUTPUT_KEPT));
        }
        line.clear();
    }
    String::from_utf8_lossy(&kept).trim().into()
}
