//! One `tabhand serve` in a home of its own.

use std::fs::{self, File};
use std::process::{Child, ExitStatus, Stdio};

use super::{Api, Home, eventually_some};

pub const TOKEN: &str = "a-secret-for-tests-only";

pub struct Daemon {
    pub api: Api,
    pub home: Home,
    process: Child,
}

impl Daemon {
    pub fn start(home: Home) -> Daemon {
        let (process, api) = serve(&home);
        Daemon { api, home, process }
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// Sends a signal such as `libc::SIGTERM`, and waits for the daemon to end.
    pub fn end_with(&mut self, signal: i32) -> ExitStatus {
        if self.process.try_wait().unwrap().is_none() {
            // SAFETY: `kill` takes no pointers, and the id is still our child's because we have not reaped it.
            unsafe { libc::kill(self.pid() as i32, signal) };
        }
        self.process.wait().unwrap()
    }

    /// Serves the same home again, on a new port.
    pub fn restart(&mut self) {
        self.end_with(libc::SIGTERM);
        (self.process, self.api) = serve(&self.home);
    }

    /// What `serve` has printed, on either stream.
    pub fn output(&self) -> String {
        output_in(&self.home)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.end_with(libc::SIGTERM);
        if std::thread::panicking() {
            eprintln!("tabhand serve printed:\n{}", self.output());
        }
    }
}

fn serve(home: &Home) -> (Child, Api) {
    let output = File::create(home.path.join("serve.out")).unwrap();
    let mut command = home.command(&["serve", "--port", "0"]);
    let mut process = command.stdin(Stdio::null()).stdout(output.try_clone().unwrap()).stderr(output).spawn().unwrap();
    let port = eventually_some("the daemon says where it listens", || {
        assert!(process.try_wait().unwrap().is_none(), "tabhand serve ended: {}", output_in(home));
        announced_port(&output_in(home))
    });
    (process, Api { port, token: TOKEN.into(), profile: None })
}

fn output_in(home: &Home) -> String {
    fs::read_to_string(home.path.join("serve.out")).unwrap_or_default()
}

fn announced_port(output: &str) -> Option<u16> {
    let (_, rest) = output.split_once("http://127.0.0.1:")?;
    rest.split_once(|c: char| !c.is_ascii_digit())?.0.parse().ok()
}
