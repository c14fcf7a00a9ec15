//! One run of the program: its shared flags, its way to a daemon, and its files.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::Arguments;
use super::print::tell;
use crate::api::reply::{Common, decode};
use crate::api::request::{require, require_or};
use crate::api::{Bounds, Call, Failure, Machine, Observe, Request, Result, Scope, Screenshot, bounds, fields};
use crate::client::{LocalDaemon, Remote};
use crate::commands::{Command, Context, Next, Output, OwnFiles, Reach, Surroundings, blank_tab, inapplicable};
use crate::formats::framing::text::Text;
use crate::host::config_file::ConfigFile;
use crate::host::home::Home;
use crate::host::{env, saving, user_file};

const MAX_FILE_BYTES: u64 = 1_000_000;
/// In base64, this just fits into a message to the gateway's socket.
const MAX_GATEWAY_PICTURE_BYTES: u64 = 768 << 10;

pub struct Invocation {
    pub home: Home,
    pub(super) flags: Arguments,
    bounds: Bounds,
}

impl Invocation {
    pub(super) fn new(flags: Arguments) -> Result<Self> {
        require(
            flags.timeout != Some(0) && flags.timeout_ms != Some(0),
            "a timeout is a number of milliseconds, from 1",
        )?;
        // A blank name is likely a script's variable that was never set. The API would take it for the default.
        require_or(!is_blank(&flags.session), "the session's name is empty", "give one, or leave --session out")?;
        for (flag, name) in [("--browser-profile", &flags.browser_profile), ("--node", &flags.node)] {
            require_or(!is_blank(name), "the name is empty", &format!("give one, or leave {flag} out"))?;
        }
        require(!(flags.host && flags.node.is_some()), "give either --host or --node")?;
        let sites = (!flags.sites.is_empty()).then(|| flags.sites.clone());
        let given: [Value; 3] = [sites.into(), flags.writes.clone().into(), flags.allow_write.clone().into()];
        let bounds = Bounds::read(
            &bounds::FIELDS.map(str::to_owned).into_iter().zip(given).filter(|(_, value)| !value.is_null()).collect(),
        )?;
        Ok(Self { home: Home::from_env()?, flags, bounds })
    }

    /// Sends each call that the command asks for.
    pub(super) fn run(&self, command: impl Command) -> Result<Output> {
        self.check_flags(command.reach(), &[])?;
        self.follow(command.start(&Context {
            scope: self.scope(),
            patience_ms: self.flags.timeout,
            surroundings: self,
        })?)
    }

    fn follow(&self, mut next: Next<'_>) -> Result<Output> {
        loop {
            next = match next {
                Next::Send(call, then) => then(self.send(&call))?,
                Next::Print(output) => return Ok(output),
            };
        }
    }

    /// Refuses a shared flag that the command would ignore, since the user meant something by it.
    pub(super) fn check_flags(&self, reach: Reach, also: &[&str]) -> Result<()> {
        let flags = &self.flags;
        let needs = [
            ("--url", flags.url.is_some(), Reach::Profile),
            ("--token", flags.token.is_some(), Reach::Profile),
            ("--browser-profile", flags.browser_profile.is_some(), Reach::Profile),
            ("--node", flags.node.is_some(), Reach::Profile),
            ("--host", flags.host, Reach::Profile),
            ("--session", flags.session.is_some(), Reach::Profile),
            ("--isolated", flags.isolated, Reach::Profile),
            ("--sites", !flags.sites.is_empty(), Reach::Profile),
            ("--writes", flags.writes.is_some(), Reach::Profile),
            ("--allow-write", !flags.allow_write.is_empty(), Reach::Profile),
            ("--target-id", flags.target_id.is_some(), Reach::Tab),
            ("--timeout-ms", flags.timeout_ms.is_some(), Reach::NewTab),
            ("--observe", flags.observe && reach != Reach::NewTab, Reach::Action),
        ];
        if is_blank(&flags.target_id) {
            return Err(blank_tab());
        }
        match needs.into_iter().find(|(flag, is_given, least)| *is_given && reach < *least && !also.contains(flag)) {
            Some((flag, ..)) => Err(inapplicable(flag)),
            None if flags.token.is_some() && flags.url.is_none() && reach > Reach::Machine => {
                Err(Failure::invalid("--token needs --url; this machine's daemon asks for no secret"))
            }
            None => Ok(()),
        }
    }

    /// For a command that makes no single call which `--timeout` could cancel.
    pub fn refuse_timeout(&self) -> Result<()> {
        self.flags.timeout.map_or(Ok(()), |_| Err(inapplicable("--timeout")))
    }

    pub fn patience(&self) -> Option<Duration> {
        self.flags.timeout.map(Duration::from_millis)
    }

    /// From the shared flags and the environment.
    pub fn scope(&self) -> Scope {
        let flags = &self.flags;
        // Only a plain "no" means no: a misspelt "yes" must not hand over the profile's cookies.
        let env_isolates = env("TABHAND_ISOLATED").is_some_and(|value| fields::boolean(&value.into()) != Some(false));
        Scope {
            profile: flags.browser_profile.clone(),
            session: flags.session.clone().or_else(|| env("TABHAND_SESSION")),
            isolated: flags.isolated || env_isolates,
            bounds: self.bounds.clone(),
            folders: Vec::new(),
            tab: flags.target_id.clone(),
            machine: match (flags.host, &flags.node) {
                (true, _) => Machine::Host,
                (false, Some(name)) => Machine::Node(Some(name.clone())),
                (false, None) => Machine::Configured,
            },
            timeout_ms: flags.timeout_ms,
            observe: if flags.observe { Observe::Text } else { Observe::Off },
        }
    }

    pub fn remote(&self, url: &str) -> Result<Remote> {
        Remote::new(&self.home, url, self.flags.token.as_deref())
    }

    pub fn ask<R: Request>(&self, request: &R, scope: &Scope) -> Result<R::Reply> {
        decode(&self.send(&Call::new(request, scope))?)
    }

    pub fn send(&self, call: &Call) -> Result<String> {
        let json = match &self.flags.url {
            Some(url) => self.remote(url)?.send(call, self.patience())?,
            None => LocalDaemon::new(self.home.clone()).send(call, self.patience())?,
        };
        // Only a session gets notices, so other calls are spared a second pass over the reply.
        if call.query.contains_key("session") {
            decode::<Common>(&json)?.session_notice.inspect(|notice| tell(notice));
        }
        Ok(json)
    }
}

/// The program runs as the user, so any path is allowed.
impl Surroundings for Invocation {
    fn read(&self, path: &str) -> Result<Text> {
        match path {
            "-" => user_file::read_from(io::stdin(), MAX_FILE_BYTES).map_err(|cause| unreadable("stdin", cause)),
            _ => user_file::read(path.as_ref(), MAX_FILE_BYTES).map_err(|cause| unreadable(path, cause)),
        }
    }

    fn save(&self, path: &Path, content: &[u8]) -> Result<Option<PathBuf>> {
        saving::save_as(path, content)
    }

    fn absolute(&self, path: &str) -> Result<PathBuf> {
        std::path::absolute(path).map_err(Failure::while_trying(format!("find {path:?}")))
    }

    fn prefers_efficient_snapshots(&self) -> Result<bool> {
        Ok(ConfigFile::new(&self.home).current()?.efficient_snapshots)
    }

    fn denies(&self, url: &str) -> bool {
        let is_local = self.flags.url.is_none() && self.flags.node.is_none();
        is_local && ConfigFile::new(&self.home).current().is_ok_and(|config| config.policy.judge_document(url).is_err())
    }

    fn own_files(&self) -> Option<&dyn OwnFiles> {
        Some(self)
    }
}

impl OwnFiles for Invocation {
    fn read_bytes(&self, path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read =
            std::fs::File::open(path).and_then(|it| it.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes));
        read.map_err(|cause| unreadable(&path.to_string_lossy(), cause))?;
        let complaint = format!("cannot use {}: it is larger than {} KiB", path.display(), max_bytes >> 10);
        let failure = Failure::invalid(complaint);
        match bytes.len() as u64 > max_bytes {
            true if max_bytes == MAX_GATEWAY_PICTURE_BYTES => Err(failure.advice("an http:// --url takes more")),
            true => Err(failure),
            false => Ok(bytes),
        }
    }

    fn shares_disk_with_daemon(&self) -> bool {
        self.flags.url.is_none()
    }

    fn make_folders_for(&self, file: &Path) {
        file.parent().map(std::fs::create_dir_all);
    }

    fn remove_daemons_copy(&self, path: &Path, ours: &Path) {
        if path.canonicalize().ok() != ours.canonicalize().ok() {
            std::fs::remove_file(path).ok();
        }
    }

    fn max_picture_bytes(&self) -> u64 {
        let is_gateway = self.flags.url.as_ref().is_some_and(|url| url.starts_with("ws"));
        if is_gateway { MAX_GATEWAY_PICTURE_BYTES } else { Screenshot::MAX_EARLIER_BYTES }
    }
}

pub fn unreadable(source: &str, cause: io::Error) -> Failure {
    match cause.kind() {
        io::ErrorKind::InvalidData => Failure::invalid(format!("cannot use {source}: {cause}")),
        _ => Failure::while_trying(format!("read {source}"))(cause),
    }
}

fn is_blank(flag: &Option<String>) -> bool {
    flag.as_ref().is_some_and(|text| text.trim().is_empty())
}
