//! A throwaway `TABHAND_HOME`, and the command line run in it.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::{TOKEN, merged};

pub const BINARY: &str = env!("CARGO_BIN_EXE_tabhand");

/// Cleans up when its stdin closes, so that even a test process that is killed leaves no daemon or folder behind.
const JANITOR: &str = r#"trap '' INT TERM HUP; read -r _; "$0" shutdown; rm -rf "$TABHAND_HOME""#;

pub struct Home {
    pub path: PathBuf,
    env: Vec<(String, String)>,
    janitor: Child,
}

impl Home {
    /// A home whose config is `overrides` laid on: headless, token auth, private networks allowed.
    pub fn new(overrides: Value) -> Home {
        // Short, because a socket's path is limited to about a hundred bytes.
        let path = std::env::temp_dir().join(format!("tabhand-test-{:08x}", getrandom::u32().unwrap()));
        fs::DirBuilder::new().mode(0o700).create(&path).unwrap();
        let janitor = Command::new("sh")
            .args(["-c", JANITOR, BINARY])
            .env("TABHAND_HOME", &path)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let home = Home { path, env: Vec::new(), janitor };
        home.configure(overrides);
        home
    }

    /// Sets a variable for every command run here, `serve` included.
    pub fn with_env(mut self, name: &str, value: &str) -> Home {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Replaces the config, as `new` writes it.
    pub fn configure(&self, overrides: Value) {
        let defaults = json!({
            "gateway": { "auth": { "mode": "token", "token": TOKEN } },
            "browser": { "headless": true, "ssrfPolicy": { "dangerouslyAllowPrivateNetwork": true } },
        });
        let draft = self.path.join("config.draft");
        fs::write(&draft, merged(defaults, overrides).to_string()).unwrap();
        fs::rename(draft, self.config_path()).unwrap();
    }

    pub fn config_path(&self) -> PathBuf {
        self.path.join("config.json")
    }

    pub fn temp_root(&self) -> PathBuf {
        self.path.join("tmp")
    }

    /// `tabhand ARGS`, ready to run in this home and unaffected by the developer's own settings.
    pub fn command(&self, args: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(BINARY);
        for (name, _) in std::env::vars_os() {
            if ["TABHAND_", "OPENCLAW_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.args(args).env("TABHAND_HOME", &self.path).env("TABHAND_TEMP_ROOT", self.temp_root());
        command.envs(self.env.iter().cloned());
        command
    }

    /// Runs a command that must succeed, and returns what it printed.
    #[track_caller]
    pub fn cli(&self, args: &[&str]) -> String {
        let outcome = self.try_cli(args);
        assert_eq!(outcome.code, Some(0), "tabhand {args:?}: {outcome:#?}");
        outcome.stdout
    }

    pub fn try_cli(&self, args: &[&str]) -> Outcome {
        self.try_cli_with_input(args, b"")
    }

    pub fn try_cli_with_input(&self, args: &[&str], input: &[u8]) -> Outcome {
        let mut command = self.command(args);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A command may rightly exit without reading it all.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).expect("output is UTF-8");
        Outcome { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        // `wait` closes the janitor's stdin first.
        self.janitor.wait().ok();
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
