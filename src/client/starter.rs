//! Starts the daemon in the background.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::api::{Failure, Result};
use crate::host::home::Home;
use crate::wire::control::READY;

/// Returns once a daemon listens: this one, or one that a racing command started.
pub fn start_daemon(home: &Home, program: Option<&Path>) -> Result<()> {
    let program = program
        .map_or_else(std::env::current_exe, |path| Ok(path.into()))
        .map_err(Failure::while_trying("find the tabhand program"))?;
    let mut command = Command::new(&program);
    command.args(["serve", "--background"]).env("TABHAND_HOME", home.root());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut daemon = command.spawn().map_err(Failure::while_trying(format!("run {}", program.display())))?;

    let mut printed = String::new();
    if let Some(mut output) = daemon.stdout.take().map(BufReader::new) {
        output.read_line(&mut printed).ok();
        if printed.trim_end() == READY {
            // A long-lived client would otherwise collect a zombie for every daemon that ends.
            std::thread::spawn(move || daemon.wait());
            return Ok(());
        }
        output.read_to_string(&mut printed).ok();
    }
    let status = daemon.wait().map_err(Failure::while_trying("start the daemon"))?;
    Err(match printed.trim() {
        "" => {
            Failure::failed(format!("the daemon did not start ({status})")).ask_user("run `tabhand serve` to see why")
        }
        reason => Failure::failed(reason),
    })
}
